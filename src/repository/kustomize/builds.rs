//! The finished builds. Each is worked out when a workload of it is first asked about.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::builder::KustomizeBuilder;
use super::built_resource::{BuiltResource, ResourceOrigin};
use super::kustomizations::{Kustomizations, Standing};
use super::repository::watched;
use super::value::{Blame, BuiltValue, PathSegment, Why};
use crate::k8s::{Field, Kinds, Store, keys};
use crate::repository::files::RepositoryFiles;
use crate::stream::{Address, Memo};

/// The fields of a pod spec that name another object, either by themselves or by their `name`.
const REFERENCES: [&str; 13] = [
    "claimName",
    "configMap",
    "configMapKeyRef",
    "configMapRef",
    "imagePullSecrets",
    "nodePublishSecretRef",
    "priorityClassName",
    "secret",
    "secretKeyRef",
    "secretName",
    "secretRef",
    "serviceAccountName",
    "serviceName",
];

/// The parts of a pod spec that can hold such a field.
const HOLDERS: [&str; 11] = [
    "containers",
    "csi",
    "env",
    "envFrom",
    "initContainers",
    "projected",
    "sources",
    "spec",
    "template",
    "valueFrom",
    "volumes",
];

fn is_reference(path: &[PathSegment]) -> bool {
    path.iter()
        .rev()
        .take(4)
        .any(|key| REFERENCES.contains(&key.name()))
}

/// Whether the value at `path` may decide which ConfigMaps and Secrets a pod uses.
pub fn may_name_config(path: &[PathSegment]) -> bool {
    let last = path
        .iter()
        .map(PathSegment::name)
        .rfind(|name| !name.is_empty());
    last.is_none_or(|last| {
        HOLDERS.contains(&last)
            || is_reference(path)
                && ![
                    "claimName",
                    "defaultMode",
                    "optional",
                    "priorityClassName",
                    "serviceAccountName",
                    "serviceName",
                ]
                .contains(&last)
    })
}

/// kustomize leaves out a resource that has this annotation.
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

pub struct Builds<'r> {
    kustomizations: &'r Kustomizations,
    release: &'r RepositoryFiles<'r>,
    kinds: &'r Kinds,
    /// The resources of each input, of the kinds that are followed.
    files: Memo<usize, Arc<Vec<BuiltResource>>>,
    /// What each kustomization that several others include has made.
    shared: Vec<OnceLock<KustomizeBuilder>>,
    finished: Vec<OnceLock<Arc<Build>>>,
    /// The builds that each input is part of.
    by_input: Memo<usize, Arc<[Arc<Build>]>>,
}

pub struct Build {
    /// The input that is its kustomization, or that names its folder.
    pub input: usize,
    /// The input of Flux or Argo CD that deploys the folder otherwise.
    pub superseded_by: Option<usize>,
    /// It stands for a file by itself, and does not say which ConfigMaps and Secrets there are.
    pub is_just_a_file: bool,
    /// The first input that adds resources from outside the repository.
    pub unseen_from: Option<usize>,
    members: Vec<BuiltResource>,
    /// The members that each resource or patch goes into.
    by_address: HashMap<Address, Vec<usize>>,
    /// By each name that they have had, or that they give a Secret. `None` has those whose name is not known.
    by_name: HashMap<Option<String>, Vec<usize>>,
}

/// Tells builds apart, and then their members, for as long as the builds live.
pub type WorkloadInBuildId = (usize, usize);

/// One resource in one build.
#[derive(Clone)]
pub struct WorkloadInBuild {
    pub build: Arc<Build>,
    place: usize,
}

impl WorkloadInBuild {
    pub fn member(&self) -> &BuiltResource {
        &self.build.members[self.place]
    }

    /// The input that tells it from `other`: its build, or if they share that, a step that only it has been through.
    pub fn name_beside(&self, other: &Self) -> usize {
        let mut own = self
            .member()
            .history
            .iter()
            .map(|change| change.by)
            .filter(|_| self.build.input == other.build.input);
        own.find(|&by| other.member().history.iter().all(|change| change.by != by))
            .unwrap_or(self.build.input)
    }

    pub fn id(&self) -> WorkloadInBuildId {
        (Arc::as_ptr(&self.build).addr(), self.place)
    }

    /// For a patch that stands in for its base: the input that brings resources from outside the repository.
    pub fn blame_if_partial(&self, member: &BuiltResource) -> Option<Blame> {
        self.build
            .unseen_from
            .filter(|_| matches!(member.origin, ResourceOrigin::Patch(_)))
            .map(|by| Blame {
                why: Why::Unseen,
                by,
            })
    }

    /// Every name by which a pod may refer to a resource of the build.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.build.by_name.keys().flatten().map(String::as_str)
    }

    /// The resources that this workload may mean by `name`. `assumed` is the namespace of those that state none.
    pub fn meant_by(&self, kind: &str, name: &str, assumed: Option<&str>) -> Vec<&BuiltResource> {
        let places = [Some(name.to_owned()), None].map(|name| self.build.by_name.get(&name));
        let mut places: Vec<_> = places.into_iter().flatten().flatten().collect();
        places.sort_unstable();
        places.dedup();
        let mut found: Vec<_> = places
            .into_iter()
            .map(|&place| &self.build.members[place])
            .filter(|one| one.kind() == kind)
            .collect();
        let own = self.member().namespace().or(assumed);
        let is_beside = |one: &&BuiltResource| {
            one.namespace().or(assumed).unwrap_or("default") == own.unwrap_or("default")
        };
        let has_exact = found.iter().any(is_beside);
        let may_be_beside =
            |one: &BuiltResource| !has_exact && own.and(one.namespace().or(assumed)).is_none();
        found.retain(|one| one.lost_by().is_some() || is_beside(one) || may_be_beside(one));
        found
    }
}

impl Build {
    fn new(input: usize, members: Vec<BuiltResource>) -> Self {
        let (mut by_address, mut by_name) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, member) in members.iter().enumerate() {
            let patches = member.history.iter().filter_map(|change| change.patch);
            member
                .address()
                .into_iter()
                .chain(patches)
                .for_each(|address| by_address.entry(address).or_default().push(place));
            let target = member
                .body
                .field("spec")
                .field("target")
                .text("name")
                .filter(|_| member.store() == Some(Store::ExternalSecret));
            let names: Vec<_> =
                target.map_or_else(|| member.names().collect(), |target| vec![target]);
            let names = names
                .into_iter()
                .map(|name| Some(name.to_owned()))
                .chain(member.lost_by().map(|_| None));
            names.for_each(|name| by_name.entry(name).or_default().push(place));
        }
        Self {
            input,
            superseded_by: None,
            is_just_a_file: false,
            unseen_from: None,
            members,
            by_address,
            by_name,
        }
    }
}

impl<'r> Builds<'r> {
    pub fn new(
        kustomizations: &'r Kustomizations,
        release: &'r RepositoryFiles<'r>,
        kinds: &'r Kinds,
    ) -> Self {
        let count = kustomizations.all.len();
        let (shared, finished) = (vec![OnceLock::new(); count], vec![OnceLock::new(); count]);
        Self {
            kustomizations,
            release,
            kinds,
            files: Memo::default(),
            shared,
            finished,
            by_input: Memo::default(),
        }
    }

    /// Where the resource or the patch at `address` ends up.
    pub fn appearances(&self, address: Address) -> Vec<WorkloadInBuild> {
        let builds = self
            .by_input
            .get(address.input, || self.builds_with(address.input));
        let within = |build: &Arc<Build>| {
            let places = build.by_address.get(&address).into_iter().flatten();
            places
                .map(|&place| WorkloadInBuild {
                    build: build.clone(),
                    place,
                })
                .collect::<Vec<_>>()
        };
        builds.iter().flat_map(within).collect()
    }

    /// What the builds whose kustomization is a target have from the inputs that pass `test`.
    pub fn of_targets_from(&self, test: impl Fn(usize) -> bool) -> Vec<WorkloadInBuild> {
        let (all, mut found) = (&self.kustomizations.all, Vec::new());
        let is_named = |root: &usize| {
            all[*root].standing == Standing::Build && self.release.is_target(all[*root].input)
        };
        let roots = self
            .kustomizations
            .used_inputs()
            .filter(|&input| test(input))
            .flat_map(|input| self.kustomizations.builds_with(input));
        for build in roots
            .filter(is_named)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|root| self.finished(root))
        {
            let places = (0..build.members.len()).filter(
                |&at| matches!(build.members[at].origin, ResourceOrigin::File(Address { input, .. }) if test(input)),
            );
            found.extend(places.map(|place| WorkloadInBuild {
                build: build.clone(),
                place,
            }));
        }
        found
    }

    fn finished(&self, root: usize) -> Arc<Build> {
        self.finished[root]
            .get_or_init(|| self.finish(root).into())
            .clone()
    }

    fn builds_with(&self, input: usize) -> Arc<[Arc<Build>]> {
        let alone = |opaque_steps: Option<Blame>| {
            let members = self
                .file(input)
                .iter()
                .map(|member| BuiltResource {
                    opaque_steps: opaque_steps.into_iter().collect(),
                    ..member.clone()
                })
                .collect();
            Arc::new(Build {
                is_just_a_file: true,
                ..Build::new(opaque_steps.map_or(input, |blame| blame.by), members)
            })
        };
        let (all, roots) = (
            &self.kustomizations.all,
            self.kustomizations.builds_with(input),
        );
        if let Some(&root) = roots
            .iter()
            .find(|&&root| all[root].standing == Standing::TooLarge)
        {
            return [alone(Some(Blame {
                why: Why::TooLarge,
                by: all[root].input,
            }))]
            .into();
        }
        match roots.is_empty() && watched(self.release.sources[input], input).is_some() {
            true => [alone(None)].into(),
            false => roots.into_iter().map(|root| self.finished(root)).collect(),
        }
    }

    fn file(&self, input: usize) -> Arc<Vec<BuiltResource>> {
        self.files.get(input, || {
            // A marker can make a workload of any kind.
            let has_marker = ["podstamp/", keys::KBLD_MARKER].iter().any(|it| {
                memchr::memmem::find(&self.release.sources[input].bytes, it.as_bytes()).is_some()
            });
            let is_followed = |group: &str, kind: &str| {
                self.kinds.is_workload(group, kind)
                    || Store::of(group, kind).is_some()
                    || has_marker
                    || group == "lifecycle.keptn.sh"
                    || (group, kind) == ("", "Namespace")
            };
            let watched = watched(self.release.sources[input], input);
            let found = self.release.resources_of(input, is_followed).into_iter();
            Arc::new(
                found
                    .map(|one| {
                        BuiltResource::new(
                            ResourceOrigin::File(one.address()),
                            BuiltValue::of(one.resource.node, watched),
                        )
                    })
                    .collect(),
            )
        })
    }

    fn finish(&self, root: usize) -> Build {
        let kustomization = &self.kustomizations.all[root];
        // Something outside the repository completes a component that nothing here includes.
        let mut builder = KustomizeBuilder::default();
        builder.unseen_from = kustomization.is_component.then_some(kustomization.input);
        self.kustomizations
            .follow(root, &mut builder, &|input| self.file(input), &self.shared);

        let is_built = |member: &BuiltResource| {
            member
                .own_map(Field::Annotations)
                .get(LOCAL_CONFIG)
                .is_none_or(|it| it.scalar() == Some("false"))
        };
        let mut members: Vec<_> = std::mem::take(&mut builder.members)
            .into_iter()
            .flatten()
            .filter(is_built)
            .collect();
        let renames = |member: &BuiltResource| {
            member.generator.or_else(|| {
                member
                    .changed_by(|path| path == PathSegment::path(&["metadata", "name"]))
                    .next()
            })
        };
        let renamed = members
            .iter()
            .filter(|member| member.kind() != "Namespace")
            .find_map(renames)
            .map(|Blame { by, .. }| Blame {
                why: Why::Renamed,
                by,
            });
        for member in &mut members {
            if let Some((_, &by)) = builder.variables.first_key_value() {
                let is_defined = |text: &str| {
                    builder
                        .variables
                        .keys()
                        .any(|mention| text.contains(&**mention))
                };
                member.doubt_texts(
                    Blame {
                        why: Why::Changes,
                        by,
                    },
                    |_, text| text.contains("$(") && is_defined(text),
                );
            }
            if let Some(blame) = renamed {
                let configured: Vec<_> = builder
                    .configured("nameReference")
                    .flat_map(|spec| spec.places(member))
                    .collect();
                let is_workload = member.store().is_none();
                let is_name =
                    |last: &PathSegment| last.name() == "name" || last.name().ends_with("Name");
                member.doubt_texts(blame, |path, _| {
                    is_workload && path.last().is_some_and(is_name) && is_reference(path)
                        || configured.iter().any(|it| it == path)
                });
            }
        }
        let superseded_by = if let Standing::Superseded(by) = kustomization.standing {
            Some(by)
        } else {
            None
        };
        Build {
            superseded_by,
            unseen_from: builder.unseen_from,
            ..Build::new(kustomization.input, members)
        }
    }
}
