//! Pairs a workload with the object of the same name that runs in the cluster.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::deployer::Deployer;
use super::earlier::{self, EarlierWorkload};
use super::running_workload::{ObjectOrigin, RunningWorkload};
use super::tool::Tool;
use super::tools::{KAPP_KEEPS_ORIGINAL, KAPP_VERSIONED, split_kapp_version};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fault};
use crate::input::{Emptiness, Index, InputDocument, LocatedResource, Release};
use crate::k8s::Resource;
use crate::yaml::{Node, Problem};

/// The running workloads and Namespaces.
pub struct RunningObjects<'r> {
    config: &'r Config,
    objects: Vec<RunningObject<'r>>,
    by_name: Index<'r, ObjectId>,
    /// The objects that kapp has named `NAME-ver-N`, by `NAME`.
    kapp_versions: Index<'r, KappVersion>,
    has_earlier_manifests: bool,
    common_tool: OnceLock<Option<&'static Tool>>,
}

/// What the objects that show no sign of a cluster are taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BareObjects {
    Running,
    EarlierManifests,
}

struct RunningObject<'r> {
    resource: Resource<'r>,
    origin: ObjectOrigin<'r>,
    /// The input has a new manifest for it.
    is_paired: AtomicBool,
}

/// An index into `RunningObjects::objects`, which are in the order of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ObjectId(usize);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KappVersion {
    number: u64,
    object: ObjectId,
}

impl<'r> RunningObjects<'r> {
    pub fn new(config: &'r Config) -> Self {
        Self {
            config,
            objects: Vec::new(),
            by_name: Index::default(),
            kapp_versions: Index::default(),
            has_earlier_manifests: false,
            common_tool: OnceLock::new(),
        }
    }

    /// Of two running objects with one name, the later counts.
    pub fn add_release(
        &mut self,
        release: &'r Release<'r>,
        bare: BareObjects,
    ) -> Result<(), Diagnostic> {
        for found in read_objects(release, self.config)? {
            if bare == BareObjects::EarlierManifests
                && !earlier::shows_sign_of_cluster(&found.resource)
            {
                self.has_earlier_manifests = true;
                self.add(found.resource, ObjectOrigin::EarlierManifest(found.source));
            } else {
                self.add(found.resource, ObjectOrigin::Cluster(found.source));
            }
        }
        Ok(())
    }

    /// `old` is what an admission review's object is about to replace.
    #[cfg(feature = "webhook")]
    pub fn before_update(config: &'r Config, old: Resource<'r>) -> Self {
        let mut running = Self::new(config);
        running.add(old, ObjectOrigin::AdmissionReview);
        running
    }

    fn add(&mut self, resource: Resource<'r>, origin: ObjectOrigin<'r>) {
        let Some(name) = resource.name() else { return };
        let group = current_group(&resource);
        let namespace = self.config.namespace_of(resource.namespace);
        let object = ObjectId(self.objects.len());
        self.by_name
            .insert((group, resource.kind, name), namespace, object);
        if let Some((base_name, number)) = split_kapp_version(name)
            && resource.annotation(KAPP_VERSIONED).is_some()
        {
            let version = KappVersion { number, object };
            self.kapp_versions
                .insert((group, resource.kind, base_name), namespace, version);
        }
        self.objects.push(RunningObject {
            resource,
            origin,
            is_paired: AtomicBool::new(false),
        });
    }

    fn object(&self, id: ObjectId) -> &RunningObject<'r> {
        &self.objects[id.0]
    }

    /// The running workload that a deploy of `new` updates. `file` is where `new` is written.
    pub fn workload_for(
        &self,
        new: &Resource<'_>,
        file: Option<&Path>,
    ) -> Result<Option<RunningWorkload<'r>>, Fault> {
        let matches = self.find(new, file)?;
        for id in &matches {
            self.object(*id).is_paired.store(true, Ordering::Relaxed);
        }
        let Some(last) = matches.last() else {
            return Ok(None);
        };
        let RunningObject {
            resource, origin, ..
        } = self.object(*last);
        RunningWorkload::open(resource, *origin, new, &self.config.kinds).map(Some)
    }

    /// Whether `resource` states no namespace, and could mean objects in several.
    pub fn is_ambiguous(&self, resource: &Resource<'_>) -> bool {
        self.namesakes(&self.by_name, resource).is_err()
    }

    /// The objects that `new` replaces, in the order of the input.
    fn find(&self, new: &Resource<'_>, file: Option<&Path>) -> Result<Vec<ObjectId>, Problem> {
        let runs_only_as_versions = new.annotation(KAPP_VERSIONED).is_some()
            && new.annotation(KAPP_KEEPS_ORIGINAL).is_none();
        if runs_only_as_versions
            && let Some(latest) = self.namesakes(&self.kapp_versions, new)?.iter().max()
        {
            return Ok(vec![latest.object]);
        }
        let namesakes = self.namesakes(&self.by_name, new)?;
        let mut candidates = Vec::new();
        for &id in namesakes {
            let object = self.object(id);
            let ObjectOrigin::EarlierManifest(source) = object.origin else {
                return Ok(namesakes.to_vec());
            };
            candidates.push(earlier::EarlierCandidate {
                id,
                file: source.path.as_deref(),
                manifest: object.resource.node,
            });
        }
        Ok(earlier::closest(candidates, new.node, file))
    }

    /// The earlier manifests' workloads for which `workload_for` has not been given a new manifest.
    pub fn unpaired_earlier_workloads(&self) -> Vec<EarlierWorkload> {
        let mut unpaired = Vec::new();
        for object in &self.objects {
            if let ObjectOrigin::EarlierManifest(source) = object.origin
                && !object.resource.is("", "Namespace")
                && !object.is_paired.load(Ordering::Relaxed)
            {
                unpaired.push(EarlierWorkload::new(&object.resource, source));
            }
        }
        unpaired
    }

    /// The entries of `index` that have the name and the namespace of `resource`.
    fn namesakes<'i, T>(
        &self,
        index: &'i Index<'r, T>,
        resource: &Resource<'_>,
    ) -> Result<&'i [T], Problem> {
        let Some(name) = resource.name() else {
            return Ok(&[]);
        };
        let Some(by_namespace) = index.named(current_group(resource), resource.kind, name) else {
            return Ok(&[]);
        };
        let namespace = self.config.namespace_of(resource.namespace);
        let found = match namespace {
            Some(_) => {
                let exact = by_namespace.iter().find(|(known, _)| **known == namespace);
                exact.map(|(_, found)| found).or(by_namespace.get(&None))
            }
            None if by_namespace.len() == 1 => by_namespace.values().next(),
            // A running object always has a namespace, but an earlier manifest may lack one as this does.
            None if self.has_earlier_manifests && by_namespace.contains_key(&None) => {
                by_namespace.get(&None)
            }
            None => return Err(several_namespaces(resource, by_namespace.keys().copied())),
        };
        Ok(found.map_or(&[], Vec::as_slice))
    }

    /// The Namespace of that name.
    pub fn namespace(&self, name: &str) -> Option<Node<'r>> {
        let namesakes = self.by_name.named("", "Namespace", name)?;
        let last = namesakes.values().flatten().max()?;
        Some(self.object(*last).resource.node)
    }

    /// The tool that deploys the running workloads, if all that show one agree.
    pub(super) fn common_tool(&self) -> Option<&'static Tool> {
        *self.common_tool.get_or_init(|| self.find_common_tool())
    }

    fn find_common_tool(&self) -> Option<&'static Tool> {
        let mut common: Option<&'static Tool> = None;
        for object in &self.objects {
            if object.resource.is("", "Namespace") {
                continue;
            }
            let tool = Deployer::of(&object.resource).tool;
            if tool.name.is_none() {
                continue;
            }
            if common.is_some_and(|common| common.name != tool.name) {
                return None;
            }
            common = Some(tool);
        }
        common
    }
}

/// The API server may answer in a newer group than the manifest's.
fn current_group<'d>(resource: &Resource<'d>) -> &'d str {
    match (resource.group(), resource.kind) {
        ("extensions", _) => "apps",
        ("", "DeploymentConfig") => "apps.openshift.io",
        (group, _) => group,
    }
}

fn several_namespaces<'n>(
    resource: &Resource<'_>,
    namespaces: impl Iterator<Item = Option<&'n str>>,
) -> Problem {
    let names: Vec<_> = namespaces.map(|name| name.unwrap_or("(none)")).collect();
    let names = names.join(", ");
    let message = format!("the previous release holds it in several namespaces: {names}");
    Problem::at(resource.node.mark(), message).help("say which with --namespace")
}

/// The workloads and Namespaces in `release`.
fn read_objects<'r>(
    release: &'r Release<'r>,
    config: &Config,
) -> Result<Vec<LocatedResource<'r>>, Diagnostic> {
    release.require_manifests(Emptiness::Allowed)?;
    for document in release.documents() {
        require_one_object(document, config)?;
    }
    let objects = release
        .resources(|group, kind| (group, kind) == ("", "Status") || is_kept(config, group, kind))?;
    match objects.iter().find(|found| found.resource.is("", "Status")) {
        Some(status) => Err(api_server_error(status)),
        None => Ok(objects),
    }
}

fn is_kept(config: &Config, group: &str, kind: &str) -> bool {
    (group, kind) == ("", "Namespace") || config.kinds.is_workload(group, kind)
}

/// With no `---` between two objects, one of them would be lost, and its workload taken for new.
fn require_one_object(input: &InputDocument<'_>, config: &Config) -> Result<(), Diagnostic> {
    if let Some((group, kind)) = input.plain_type()
        && !is_kept(config, group, kind)
    {
        return Ok(());
    }
    let Ok(document) = input.document() else {
        return Ok(());
    };
    let second_object = match document.root().and_then(Node::repeated_key) {
        Some(("apiVersion", mark)) => Some(mark),
        _ => document.ignored_text(),
    };
    let Some(mark) = second_object else {
        return Ok(());
    };
    let problem = Problem::at(mark, "another object starts here, within the same document")
        .help("put a `---` line between the outputs of two commands");
    Err(input.source.diagnose(problem))
}

fn api_server_error(status: &LocatedResource<'_>) -> Diagnostic {
    let node = status.resource.node;
    let reason = node
        .find_text(&["message"])
        .or(node.find_text(&["reason"]))
        .unwrap_or("no reason");
    let message =
        format!("this is an error from the API server, not the running objects: {reason}");
    let problem = Problem::at(node.mark(), message).help("for a first release, give an empty file");
    status.source.diagnose(problem)
}
