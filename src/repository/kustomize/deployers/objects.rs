//! The Flux Kustomizations and Argo CD Applications of a repository, as they reach the cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memchr::memmem::Finder;

use crate::input::{Address, InputId, with_ids};
use crate::k8s::group_of;
use crate::repository::files::{FileRole, RepositoryFiles};
use crate::repository::kustomize::builder::KustomizeBuilder;
use crate::repository::kustomize::built_resource::{BuiltResource, ResourceOrigin};
use crate::repository::kustomize::documents::{self, DocumentValue};
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::ids::KustomizationId;
use crate::repository::kustomize::kustomizations::{KustomizationUse, Kustomizations};
use crate::repository::kustomize::sizes::MAX_DEPLOYER_VARIANTS;
use crate::repository::kustomize::value::BuiltValue;

const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";
const ARGO_GROUP: &str = "argoproj.io";

/// The deployers by their input. Namespaces are among them, since replacements often read one.
pub struct WrittenDeployers(BTreeMap<InputId, Arc<Vec<BuiltResource>>>);

/// One deployer, as it is written or as one build makes it.
#[derive(PartialEq)]
pub struct DeployerObject {
    pub address: Address,
    pub body: BuiltValue,
    /// What the builds make of it is not known, because they are too large to follow.
    pub is_too_large: bool,
}

struct BuiltDeployers {
    variants: Variants,
    /// The inputs whose deployers are in a build that is too large to follow.
    too_large: BTreeSet<InputId>,
}

/// What the builds make of each resource. No two variants of one have the same `spec`.
type Variants = BTreeMap<Address, Vec<BuiltResource>>;

impl DeployerObject {
    fn new(resource: &BuiltResource, address: Address) -> Self {
        Self {
            address,
            body: resource.body.clone(),
            is_too_large: false,
        }
    }

    pub fn is_of_flux(&self) -> bool {
        group_of(self.body.text("apiVersion").unwrap_or_default()) == FLUX_GROUP
    }
}

impl WrittenDeployers {
    pub fn find(tree: &FileTree<'_, '_>) -> Self {
        let deployers = Self::read(tree.files, &[FLUX_GROUP, ARGO_GROUP], is_deployer);
        if deployers.0.is_empty() {
            return deployers;
        }
        let words = [FLUX_GROUP, ARGO_GROUP, "kind: Namespace"];
        Self::read(tree.files, &words, |group, kind| {
            is_deployer(group, kind) || kind == "Namespace"
        })
    }

    /// The resources whose group and kind are `wanted`. A file that has none of `words` is not parsed.
    fn read(files: &RepositoryFiles<'_>, words: &[&str], wanted: fn(&str, &str) -> bool) -> Self {
        let words: Vec<_> = words.iter().map(Finder::new).collect();
        let mut by_input = BTreeMap::new();
        for (input, source) in with_ids(&files.sources) {
            let is_plain_file = source.chart.is_none() && source.real_path.is_some();
            if !is_plain_file || words.iter().all(|word| word.find(&source.bytes).is_none()) {
                continue;
            }
            let mut resources = Vec::new();
            for DocumentValue { value, mark } in documents::of_kinds(files, input, wanted) {
                let origin = ResourceOrigin::File(Address { input, mark });
                resources.push(BuiltResource::new(origin, value));
            }
            if !resources.is_empty() {
                by_input.insert(input, Arc::new(resources));
            }
        }
        Self(by_input)
    }

    pub fn as_written(&self) -> Vec<DeployerObject> {
        self.deployers()
            .map(|(address, written)| DeployerObject::new(written, address))
            .collect()
    }

    /// Each deployer once for each `spec` that the builds give it. One that no build has stays as it is written.
    pub fn as_built(&self, kustomizations: &Kustomizations) -> Vec<DeployerObject> {
        let BuiltDeployers {
            variants,
            too_large,
        } = self.build(kustomizations);
        let mut objects = Vec::new();
        for (address, written) in self.deployers() {
            if too_large.contains(&address.input) {
                objects.push(DeployerObject {
                    is_too_large: true,
                    ..DeployerObject::new(written, address)
                });
            } else if let Some(variants) = variants.get(&address) {
                for variant in variants {
                    // Other changes, such as a label, must not make discovery take another round.
                    let is_unchanged =
                        have_same_spec(variant, written) && variant.name() == written.name();
                    let resource = if is_unchanged { written } else { variant };
                    objects.push(DeployerObject::new(resource, address));
                }
            } else if kustomizations.role_of(address.input) != Some(FileRole::Patch) {
                objects.push(DeployerObject::new(written, address));
            }
        }
        objects
    }

    fn build(&self, kustomizations: &Kustomizations) -> BuiltDeployers {
        let use_of = |root: &KustomizationId| kustomizations.all[*root].used_as;
        let inputs: BTreeSet<_> = self.deployers().map(|(address, _)| address.input).collect();
        let mut too_large = BTreeSet::new();
        let mut in_builds = BTreeSet::new();
        let mut roots = BTreeSet::new();
        for input in inputs {
            let own_roots = kustomizations.roots_with(input);
            if own_roots
                .iter()
                .any(|root| use_of(root) == KustomizationUse::TooLarge)
            {
                too_large.insert(input);
            } else if !own_roots.is_empty() {
                in_builds.insert(input);
                roots.extend(own_roots);
            }
        }
        roots.retain(|root| use_of(root) == KustomizationUse::Root);

        let variants = self.variants(kustomizations, &roots);
        if variants.is_none() {
            too_large.append(&mut in_builds);
        }
        BuiltDeployers {
            variants: variants.unwrap_or_default(),
            too_large,
        }
    }

    /// `None` if there are too many.
    fn variants(
        &self,
        kustomizations: &Kustomizations,
        roots: &BTreeSet<KustomizationId>,
    ) -> Option<Variants> {
        let builder = KustomizeBuilder::new(kustomizations);
        let read_file = |input| self.0.get(&input).cloned().unwrap_or_default();
        let mut variants = Variants::new();
        let mut count = 0;
        for &root in roots {
            for resource in builder.build(root, &read_file).resources.into_resources() {
                let Some(address) = resource.address() else {
                    continue;
                };
                let known = variants.entry(address).or_default();
                if !known.iter().any(|other| have_same_spec(other, &resource)) {
                    known.push(resource);
                    count += 1;
                }
            }
            // The first variant of each is no more than its file has.
            if count - variants.len() > MAX_DEPLOYER_VARIANTS {
                return None;
            }
        }
        Some(variants)
    }

    fn deployers(&self) -> impl Iterator<Item = (Address, &BuiltResource)> {
        self.0
            .values()
            .flat_map(|resources| resources.iter())
            .filter(|resource| is_deployer(resource.group(), resource.kind()))
            .filter_map(|resource| Some((resource.address()?, resource)))
    }
}

fn is_deployer(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        (FLUX_GROUP, "Kustomization") | (ARGO_GROUP, "Application" | "ApplicationSet")
    )
}

fn have_same_spec(first: &BuiltResource, second: &BuiltResource) -> bool {
    first.body.field("spec") == second.body.field("spec")
}
