//! The kustomizations of a repository, each as a list of steps, and which of them are builds.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::builder::KustomizeBuilder;
use super::built_resource::{BuiltResource, ResourceOrigin};
use super::reading::{FileUses, KustomizationReader, Layer};
use super::repository::Repository;
use super::step::{BuildStep, Unseen};
use super::target::Fit;
use super::value::BuiltValue;
use super::{deployers, sizes};
use crate::diagnostic::ResourceId;
use crate::repository::files::FileRole;
use crate::stream::Address;

/// A List counts as one resource for each this many bytes.
const BYTES_PER_RESOURCE: usize = 4 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Another kustomization includes it.
    Part,
    Build,
    /// Only `kustomize build` makes this of the folder. What is deployed is the build of this input, of Flux or Argo CD.
    Superseded(usize),
    TooLarge,
}

pub struct Kustomization {
    /// The input that has it, or that names its folder.
    pub input: usize,
    pub is_component: bool,
    pub standing: Standing,
    /// Each with the input that has it.
    pub steps: Vec<(BuildStep, usize)>,
    /// The kustomizations that include it, once for each time.
    pub parents: Vec<usize>,
}

#[derive(Default)]
pub struct Kustomizations {
    pub(super) all: Vec<Kustomization>,
    /// For each input, the kustomizations that have it as a resource or a patch.
    users: HashMap<usize, Vec<usize>>,
    roles: HashMap<usize, FileRole>,
    /// `openapi` replaces the schemas by which kustomize merges lists.
    has_own_schema: bool,
}

impl Kustomizations {
    /// `files` are the kustomizations by their folders, and `objects` those of Flux and Argo CD.
    pub(super) fn with(
        repository: &Repository<'_, '_>,
        files: &[(&Path, Layer)],
        objects: &[Layer],
    ) -> Self {
        let (release, mut uses) = (repository.release, FileUses::default());
        let mut steps_of = |folder: &Path, layers: &[Layer]| {
            KustomizationReader {
                repository,
                all: files,
                folder,
                uses: &mut uses,
                by: layers[0].1,
                steps: Vec::new(),
            }
            .read(layers)
        };
        let mut steps: Vec<_> = files
            .iter()
            .map(|(folder, layer)| steps_of(folder, std::slice::from_ref(layer)))
            .collect();
        let mut heads: Vec<_> = files
            .iter()
            .map(|(_, (body, input))| {
                (
                    *input,
                    body.text("kind") == Some("Component"),
                    Standing::Build,
                )
            })
            .collect();
        for deployment in deployers::find(repository, objects) {
            let (own, input) = (
                repository.folders.get(&deployment.folder).copied(),
                deployment.edits[0].1,
            );
            if let Some(own) = own {
                heads[own].2 = if deployment.edits_anything() {
                    Standing::Superseded(input)
                } else {
                    Standing::Part
                };
            }
            let mut all = steps_of(
                &deployment.folder,
                &deployment.layers(repository, own.map(|own| &files[own].1)),
            );
            let is_plain = !deployment.edits_anything();
            all.extend(deployment.last_steps);
            steps.push(all);
            heads.push((
                own.filter(|_| is_plain).map_or(input, |own| heads[own].0),
                false,
                Standing::Build,
            ));
        }
        uses.of_plugins
            .iter()
            .for_each(|&index| heads[index].2 = Standing::Part);
        uses.roles.extend(
            files
                .iter()
                .map(|(_, (_, input))| (*input, FileRole::Kustomization)),
        );

        let resources_in = |input| {
            release
                .entries_of(input)
                .len()
                .max(release.sources[input].bytes.len() / BYTES_PER_RESOURCE)
        };
        let sizes = sizes::measure(&mut steps, resources_in);
        let new = |((input, is_component, standing), steps)| Kustomization {
            input,
            is_component,
            standing,
            steps,
            parents: Vec::new(),
        };
        let has_own_schema = files
            .iter()
            .any(|(_, (body, _))| body.field("openapi").text("path").is_some());
        let mut found = Self {
            all: heads.into_iter().zip(steps).map(new).collect(),
            users: HashMap::new(),
            roles: uses.roles,
            has_own_schema,
        };
        found.link();
        let builds = (0..found.all.len())
            .filter(|&index| found.all[index].standing != Standing::Part)
            .collect();
        sizes::too_large(builds, &sizes)
            .into_iter()
            .for_each(|build| found.all[build].standing = Standing::TooLarge);
        found
    }

    fn link(&mut self) {
        let mut includes = Vec::new();
        for (index, kustomization) in self.all.iter().enumerate() {
            for (step, _) in &kustomization.steps {
                match *step {
                    BuildStep::Base(other) | BuildStep::Component(other) => {
                        includes.push((index, other))
                    }
                    BuildStep::File(input)
                    | BuildStep::Merge {
                        address: Some(Address { input, .. }),
                        ..
                    } => self.users.entry(input).or_default().push(index),
                    _ => {}
                }
            }
        }
        for (parent, other) in includes {
            self.all[other].parents.push(parent);
            self.all[other].standing = Standing::Part;
        }
    }

    /// Takes the steps of one kustomization. `file` gives the resources of an input, and `shared` has a place for each
    /// kustomization, which keeps what it made if several others include it.
    pub(super) fn follow(
        &self,
        index: usize,
        builder: &mut KustomizeBuilder,
        file: &dyn Fn(usize) -> Arc<Vec<BuiltResource>>,
        shared: &[OnceLock<KustomizeBuilder>],
    ) {
        for (step, by) in &self.all[index].steps {
            match *step {
                BuildStep::File(input) => builder
                    .members
                    .extend(file(input).iter().cloned().map(Some)),
                BuildStep::Component(component) => self.follow(component, builder, file, shared),
                BuildStep::Base(base) => {
                    let build = || {
                        let mut builder = KustomizeBuilder::default();
                        self.follow(base, &mut builder, file, shared);
                        builder
                    };
                    let is_shared = self.all[base].parents.len() > 1;
                    builder.include(if is_shared {
                        shared[base].get_or_init(build).clone()
                    } else {
                        build()
                    });
                }
                _ => builder.take(step, *by, self.has_own_schema),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The role that a kustomization gives an input.
    pub fn role_of(&self, input: usize) -> Option<FileRole> {
        self.roles.get(&input).copied()
    }

    /// The inputs that can put a marker on a workload that has none in its own file.
    pub fn inputs_with_steps(&self) -> impl Iterator<Item = usize> {
        self.all
            .iter()
            .map(|one| one.input)
            .chain(self.roles.keys().copied())
    }

    /// What they bring from outside the repository, each with the input that names it.
    pub fn unseen(&self) -> impl Iterator<Item = (&Unseen, usize)> {
        // Flux and Argo CD repeat the steps of the folder's own kustomization.
        let own =
            self.all.iter().enumerate().flat_map(|(index, one)| {
                one.steps.iter().map(move |(step, by)| (index, step, *by))
            });
        let mut first = HashMap::new();
        own.filter_map(move |(index, step, by)| match step {
            BuildStep::Unseen(unseen) if *first.entry(by).or_insert(index) == index => {
                Some((unseen, by))
            }
            _ => None,
        })
    }

    /// The inputs that are resources or patches.
    pub fn used_inputs(&self) -> impl Iterator<Item = usize> {
        self.users.keys().copied()
    }

    /// An input with a patch or a replacement that would also apply to `resource`, if that were added to `input`.
    pub fn would_patch(&self, input: usize, resource: &ResourceId) -> Option<usize> {
        let metadata = BuiltValue::from_iter([("name", BuiltValue::from(&*resource.name))]);
        let body = [
            ("apiVersion", (&*resource.api_version).into()),
            ("kind", (&*resource.kind).into()),
            ("metadata", metadata),
        ];
        let (mut member, builds) = (
            BuiltResource::new(ResourceOrigin::Generator, body.into_iter().collect()),
            self.builds_with(input),
        );
        let steps = self
            .all
            .iter()
            .enumerate()
            .flat_map(|(index, one)| one.steps.iter().map(move |step| (index, step)));
        let mut applying = steps.filter(|(_, (step, by))| {
            step.targets()
                .iter()
                .any(|target| target.fit(&mut member, *by) > Fit::No)
        });
        applying
            .find(|(index, _)| {
                self.builds_above(vec![*index])
                    .iter()
                    .any(|it| builds.contains(it))
            })
            .map(|(_, (_, by))| *by)
    }

    /// `None` if one of the inputs is in no build at all.
    pub fn share_a_build(&self, one: usize, other: usize) -> Option<bool> {
        let (own, others) = (self.builds_with(one), self.builds_with(other));
        (!own.is_empty() && !others.is_empty())
            .then(|| own.iter().any(|build| others.binary_search(build).is_ok()))
    }

    /// The builds that an input is part of, in order.
    pub(super) fn builds_with(&self, input: usize) -> Vec<usize> {
        self.builds_above(self.users.get(&input).cloned().unwrap_or_default())
    }

    fn builds_above(&self, mut pending: Vec<usize>) -> Vec<usize> {
        let mut seen = HashSet::new();
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                pending.extend(&self.all[index].parents);
            }
        }
        let mut builds: Vec<_> = seen
            .into_iter()
            .filter(|&index| self.all[index].standing != Standing::Part)
            .collect();
        builds.sort_unstable();
        builds
    }
}
