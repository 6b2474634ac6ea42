//! Tests at the model's boundary: a few files in, the built workload out.

mod deployers;
mod named_builds;
mod sizes;
mod steps;

use std::path::{Path, PathBuf};

use super::{
    Builds, BuiltValue, DoubtCause, Kustomizations, NamedOverlays, PathSegment, WorkloadInBuild,
};
use crate::diagnostic::Source;
use crate::input::Address;
use crate::k8s::Kinds;
use crate::repository::files::RepositoryFiles;
use crate::repository::roles;

const ROOT: &str = "/repository";
const IMAGE: &str = "spec/template/spec/containers/0/image";

const WEB: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  template:
    spec:
      containers:
      - {name: app, image: 'example.com/app:1', envFrom: [{configMapRef: {name: settings}}]}
      - {name: proxy, image: 'proxy:1'}
";

/// The path and the text of each file.
type Files<'t> = &'t [(&'t str, &'t str)];

struct Model<'r> {
    files: &'r RepositoryFiles<'r>,
    kustomizations: &'r Kustomizations,
    builds: Builds<'r>,
}

fn with_model<T>(targets: Files<'_>, context: Files<'_>, ask: impl FnOnce(&Model<'_>) -> T) -> T {
    let targets: Vec<_> = targets.iter().map(source).collect();
    let context: Vec<_> = context.iter().map(source).collect();
    let mut files = RepositoryFiles::new(&targets, &context);
    let real_path = |path: &Path| {
        let mut paths = targets
            .iter()
            .chain(&context)
            .flat_map(|file| &file.real_path);
        let exists = paths.any(|file| file.starts_with(path));
        exists.then(|| path.to_owned())
    };
    let kustomizations = Kustomizations::of(&files, NamedOverlays::MayBeParts, &real_path);
    let kinds = Kinds::default();
    files.set_roles(roles::classify(&files, &kustomizations, &kinds));
    ask(&Model {
        files: &files,
        kustomizations: &kustomizations,
        builds: Builds::new(&kustomizations, &files, &kinds),
    })
}

fn source((name, text): &(&str, &str)) -> Source {
    let mut source = Source::new(*name, text.as_bytes().to_vec().into()).unwrap();
    source.path = Some(PathBuf::from(name));
    source.real_path = Some(Path::new(ROOT).join(name));
    source.work_tree = Some(PathBuf::from(ROOT));
    source
}

impl Model<'_> {
    /// The first resource of a file.
    fn address_in(&self, name: &str) -> Address {
        let mut inputs = self.files.ids();
        let input = inputs.find(|&input| self.files.sources[input].name == name);
        self.files.resources_of(input.unwrap(), |_, _| true)[0].address()
    }

    /// The first resource of a file, in each build that is deployed.
    fn deployed(&self, name: &str) -> Vec<WorkloadInBuild> {
        let mut workloads = self.builds.workloads_at(self.address_in(name));
        workloads.retain(|workload| workload.build.superseded_by.is_none());
        workloads
    }
}

/// `base/web.yaml` in each build that is deployed, where `base` is a kustomization with only that file.
fn builds_of_web(others: Files<'_>) -> Vec<WorkloadInBuild> {
    let base = [
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
    ];
    with_model(&base, others, |model| model.deployed("base/web.yaml"))
}

/// The one build of `base/web.yaml`, through an overlay in `prod` with these fields.
fn web_through(fields: &str, others: Files<'_>) -> WorkloadInBuild {
    let overlay = format!("resources: [../base]\n{fields}");
    let files = [&[("prod/kustomization.yaml", &*overlay)], others].concat();
    let mut builds = builds_of_web(&files);
    assert_eq!(builds.len(), 1);
    builds.remove(0)
}

/// The value at a path such as `spec/containers/0/image`.
fn value_at<'w>(workload: &'w WorkloadInBuild, path: &str) -> Option<&'w BuiltValue> {
    let segment = |part: &str| part.parse().map_or(part.into(), PathSegment::Index);
    let path: Vec<_> = path.split('/').map(segment).collect();
    workload.resource().body.at(&path)
}

fn text_at<'w>(workload: &'w WorkloadInBuild, path: &str) -> Option<&'w str> {
    value_at(workload, path)?.scalar()
}

fn doubt_at(workload: &WorkloadInBuild, path: &str) -> Option<DoubtCause> {
    Some(value_at(workload, path)?.doubt()?.cause)
}
