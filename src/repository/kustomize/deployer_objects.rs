//! The Flux Kustomizations and Argo CD Applications of a repository, as they reach the cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

use super::builder::KustomizeBuilder;
use super::built_resource::{BuiltResource, ResourceOrigin};
use super::deployers::FLUX;
use super::kustomizations::{Kustomizations, Standing};
use super::reading::Layer;
use super::repository::Repository;
use crate::k8s::group_of;
use crate::repository::files::FileRole;
use crate::stream::Address;

const ARGO: &str = "argoproj.io";

fn is_deployer(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        (FLUX, "Kustomization") | (ARGO, "Application")
    )
}

/// The objects by their input. Namespaces are among them, since replacements often read one.
pub struct Deployers(BTreeMap<usize, Arc<Vec<BuiltResource>>>);

impl Deployers {
    pub fn in_files(repository: &Repository<'_, '_>) -> Self {
        let sources = repository.release.sources.iter().enumerate();
        let files =
            sources.filter(|(_, source)| source.chart.is_none() && source.real_path.is_some());
        let read = |words: &[&str], is_wanted: fn(&str, &str) -> bool| {
            let words: Vec<_> = words.iter().map(Finder::new).collect();
            let likely = files
                .clone()
                .filter(|(_, source)| words.iter().any(|word| word.find(&source.bytes).is_some()));
            let members = |input| {
                let found = repository.resources(input, is_wanted).into_iter();
                found
                    .map(|(mark, body)| {
                        BuiltResource::new(ResourceOrigin::File(Address { input, mark }), body)
                    })
                    .collect::<Vec<_>>()
            };
            let all = likely.map(|(input, _)| (input, Arc::new(members(input))));
            all.filter(|(_, members)| !members.is_empty())
                .collect::<BTreeMap<_, _>>()
        };
        match read(&[FLUX, ARGO], is_deployer) {
            none if none.is_empty() => Self(none),
            _ => Self(read(&[FLUX, ARGO, "kind: Namespace"], |group, kind| {
                is_deployer(group, kind) || kind == "Namespace"
            })),
        }
    }

    fn objects(&self) -> impl Iterator<Item = (Address, &BuiltResource)> {
        let all = self.0.values().flat_map(|members| members.iter());
        all.filter(|one| is_deployer(group_of(one.api_version()), one.kind()))
            .filter_map(|one| Some((one.address()?, one)))
    }

    pub fn as_written(&self) -> Vec<Layer> {
        self.objects()
            .map(|(Address { input, .. }, member)| (member.body.clone(), input))
            .collect()
    }

    /// Each object once for each `spec` that the builds give it. One that no build has stays as it is written.
    pub fn as_built(&self, kustomizations: &Kustomizations) -> Vec<Layer> {
        let roots: BTreeSet<_> = self
            .objects()
            .flat_map(|(Address { input, .. }, _)| kustomizations.builds_with(input))
            .collect();
        let (shared, mut built) = (
            vec![OnceLock::new(); kustomizations.all.len()],
            BTreeMap::<_, Vec<BuiltResource>>::new(),
        );
        for root in roots
            .into_iter()
            .filter(|&root| kustomizations.all[root].standing == Standing::Build)
        {
            let mut builder = KustomizeBuilder::default();
            kustomizations.follow(
                root,
                &mut builder,
                &|input| self.0.get(&input).cloned().unwrap_or_default(),
                &shared,
            );
            for member in builder.members.into_iter().flatten() {
                let Some(known) = member
                    .address()
                    .map(|address| built.entry(address).or_default())
                else {
                    continue;
                };
                if known
                    .iter()
                    .all(|other| other.body.field("spec") != member.body.field("spec"))
                {
                    known.push(member);
                }
            }
        }
        let is_only_a_patch = |address: &Address| {
            kustomizations.role_of(address.input) == Some(FileRole::Patch)
                && !built.contains_key(address)
        };
        let bodies = self
            .objects()
            .filter(|(address, _)| !is_only_a_patch(address))
            .flat_map(|(address, written)| {
                let members = built
                    .get(&address)
                    .map_or(std::slice::from_ref(written), Vec::as_slice);
                let is_unchanged = |member: &&BuiltResource| {
                    member.body.field("spec") == written.body.field("spec")
                        && member.name() == written.name()
                };
                members.iter().map(move |member| {
                    (
                        if is_unchanged(&member) {
                            written
                        } else {
                            member
                        }
                        .body
                        .clone(),
                        address.input,
                    )
                })
            });
        bodies.collect()
    }
}
