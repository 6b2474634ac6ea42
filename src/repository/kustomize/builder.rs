//! Takes the steps of a kustomization on the resources that it has so far.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::built_resource::{BuiltResource, Editor, FieldEffect, ResourceOrigin};
use super::field_spec::FieldSpec;
use super::merge::{self, Schema};
use super::step::{BuildStep, Transformation};
use super::target::{Fit, PatchTarget};
use super::value::{Blame, BuiltValue, PathSegment, Why};
use super::{json_patch, replacement};
use crate::k8s::Store;
use crate::stream::Address;

/// The versions whose schemas every kustomize has.
const WITH_SCHEMA: [&str; 3] = ["v1", "apps/v1", "batch/v1"];

#[derive(Clone, Default)]
pub struct KustomizeBuilder {
    /// A member that a patch has deleted is `None`.
    pub members: Vec<Option<BuiltResource>>,
    /// The first input that adds resources from outside the repository.
    pub unseen_from: Option<usize>,
    /// Each `$(NAME)`, with the input that defines it.
    pub variables: BTreeMap<Arc<str>, usize>,
    configured: HashMap<String, Vec<FieldSpec>>,
    index: NameIndex,
}

/// Spares each patch a look at every resource.
#[derive(Clone, Default)]
struct NameIndex {
    /// The members that have had each name. `None` has those whose name is not known.
    places: HashMap<Option<String>, Vec<usize>>,
    /// How many members it covers.
    length: usize,
}

impl NameIndex {
    fn add(&mut self, place: usize, member: &BuiltResource) {
        let names = member
            .names()
            .map(|name| Some(name.to_owned()))
            .chain(member.lost_by().map(|_| None));
        names.for_each(|name| self.places.entry(name).or_default().push(place));
    }
}

impl KustomizeBuilder {
    pub fn include(&mut self, base: Self) {
        self.members
            .extend(base.members.into_iter().filter(Option::is_some));
        self.unseen_from = self.unseen_from.or(base.unseen_from);
        self.variables.extend(base.variables);
        base.configured
            .into_iter()
            .for_each(|(section, specs)| self.configure(&section, &specs));
    }

    pub fn configured(&self, section: &str) -> impl Iterator<Item = &FieldSpec> {
        self.configured.get(section).into_iter().flatten()
    }

    fn configure(&mut self, section: &str, specs: &[FieldSpec]) {
        let known = self.configured.entry(section.to_owned()).or_default();
        let new: Vec<_> = specs
            .iter()
            .filter(|spec| !known.contains(spec))
            .cloned()
            .collect();
        known.extend(new);
    }

    /// Hands `act` each member that `target` may mean, and whether it surely does. Returns how many there are.
    fn each(
        &mut self,
        target: &PatchTarget,
        by: usize,
        mut act: impl FnMut(&mut Option<BuiltResource>, bool),
    ) -> usize {
        let mut places: Vec<_> = match target.name() {
            None => (0..self.members.len()).collect(),
            Some(name) => {
                let new = self.members.iter().enumerate().skip(self.index.length);
                new.for_each(|(place, member)| {
                    member
                        .iter()
                        .for_each(|member| self.index.add(place, member))
                });
                self.index.length = self.members.len();
                [Some(name.to_owned()), None]
                    .iter()
                    .filter_map(|name| self.index.places.get(name))
                    .flatten()
                    .copied()
                    .collect()
            }
        };
        places.sort_unstable();
        places.dedup();
        let mut count = 0;
        for place in places {
            let slot = &mut self.members[place];
            let identity = |member: &BuiltResource| (member.ids.len(), member.opaque_steps.len());
            let Some((fit, before)) = slot
                .as_mut()
                .map(|member| (target.fit(member, by), identity(member)))
            else {
                continue;
            };
            if fit > Fit::No {
                act(slot, fit == Fit::Surely);
                count += 1;
            }
            if let Some(member) = slot
                .as_ref()
                .filter(|member| place < self.index.length && identity(member) != before)
            {
                self.index.add(place, member);
            }
        }
        count
    }

    fn edit(
        &mut self,
        target: &PatchTarget,
        by: usize,
        mut step: impl FnMut(&mut Editor<'_>),
    ) -> usize {
        self.each(target, by, |slot, is_sure| {
            slot.iter_mut()
                .for_each(|member| member.edit(by, None, is_sure, &mut step))
        })
    }

    /// Takes a step that needs no other kustomization and no file.
    pub fn take(&mut self, step: &BuildStep, by: usize, has_own_schema: bool) {
        match step {
            BuildStep::File(_) | BuildStep::Base(_) | BuildStep::Component(_) => {}
            BuildStep::Unseen(_) => _ = self.unseen_from.get_or_insert(by),
            BuildStep::Generate(store, entry, is_hashed) => {
                self.generate(*store, entry, *is_hashed, by)
            }
            BuildStep::Merge {
                target,
                patch,
                whole,
                address,
            } => self.merge(target, [patch, whole], *address, by, has_own_schema),
            BuildStep::JsonPatch(target, operations) => {
                self.edit(target, by, |editor| {
                    operations
                        .items()
                        .iter()
                        .for_each(|one| json_patch::apply(editor, one))
                });
            }
            BuildStep::Transform(action, specs, sections) => {
                let configured = sections
                    .iter()
                    .filter_map(|section| self.configured.get(*section))
                    .flatten();
                let specs: Vec<_> = specs.iter().chain(configured).collect();
                self.members
                    .iter_mut()
                    .flatten()
                    .for_each(|member| transform(member, action, &specs, by));
                if matches!(action, Transformation::Affixes(..)) {
                    self.index = NameIndex::default();
                }
            }
            BuildStep::Replicas(target, count) => {
                _ = self.edit(target, by, |editor| {
                    if matches!(
                        editor.body.text("kind"),
                        Some("Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet")
                    ) {
                        editor.update(&PathSegment::path(&["spec", "replicas"]), |_| count.clone());
                    }
                })
            }
            BuildStep::Replace(source, written, targets) => {
                self.replace(source, written, targets, by)
            }
            BuildStep::Variable(object, variable) => {
                // `annotations[key]` is another spelling of `annotations.[key]`.
                let path = variable
                    .field("fieldref")
                    .text("fieldpath")
                    .unwrap_or_default()
                    .replace('[', ".[")
                    .replace(['"', '\''], "");
                self.edit(object, by, |editor| {
                    drop(replacement::read(editor, &path, &BuiltValue::Null))
                });
                self.variables.extend(
                    variable
                        .text("name")
                        .map(|name| (format!("$({name})").into(), by)),
                );
            }
            BuildStep::Configure(section, specs) => self.configure(section, specs),
            BuildStep::Substitute => {
                let blame = Blame {
                    why: Why::Placeholder,
                    by,
                };
                self.members
                    .iter_mut()
                    .flatten()
                    .for_each(|member| member.doubt_texts(blame, |_, text| text.contains("${")));
            }
            BuildStep::Anything(target) => {
                _ = self.each(target, by, |slot, _| {
                    slot.iter_mut().for_each(|member| {
                        member.opaque_steps.push(Blame {
                            why: Why::Changes,
                            by,
                        })
                    });
                })
            }
        }
    }

    fn merge(
        &mut self,
        target: &PatchTarget,
        [patch, whole]: [&BuiltValue; 2],
        address: Option<Address>,
        by: usize,
        has_own_schema: bool,
    ) {
        let deletes = merge::directive(patch) == Some("delete");
        let count = self.each(target, by, |slot, is_sure| match slot {
            Some(_) if deletes && is_sure => *slot = None,
            Some(member) if deletes => {
                member.generator = member.store().map(|_| Blame {
                    why: Why::Changes,
                    by,
                })
            }
            Some(member) => {
                let schema = match WITH_SCHEMA.contains(&member.api_version()) {
                    _ if has_own_schema => Schema::Custom,
                    true => Schema::Known,
                    false => Schema::Absent,
                };
                member.edit(by, address, is_sure, |editor| {
                    merge::apply(editor, &[], patch, schema)
                });
            }
            None => {}
        });
        if let (0, false, Some(address), Some(unseen)) = (count, deletes, address, self.unseen_from)
        {
            let mut body = merge::merged(&BuiltValue::Null, whole, Schema::Known);
            // With a `target`, the name in the patch means nothing.
            if let Some(name) = body.at_mut(&PathSegment::path(&["metadata", "name"])) {
                *name = target.name().map_or_else(
                    || {
                        name.doubted(Blame {
                            why: Why::Unseen,
                            by: unseen,
                        })
                    },
                    BuiltValue::from,
                );
            }
            self.members.push(Some(BuiltResource::new(
                ResourceOrigin::Patch(address),
                body,
            )));
        }
    }

    fn generate(&mut self, store: Store, entry: &BuiltValue, is_hashed: bool, by: usize) {
        let blame = Blame {
            why: if is_hashed {
                Why::Hashed
            } else {
                Why::Generated
            },
            by,
        };
        let literals = entry
            .texts("literals")
            .filter_map(|literal| literal.split_once('='));
        let data: BuiltValue = literals
            .map(|(key, value)| (key, value.trim_matches(['"', '\'']).into()))
            .collect();
        let reads_files = store == Store::Secret
            || ["files", "envs", "env"]
                .iter()
                .any(|key| *entry.field(key) != BuiltValue::Null);
        let (path, behavior) = (PathSegment::path(&["data"]), entry.text("behavior"));
        let fill = |member: &mut BuiltResource, is_sure| {
            // A hash that was turned off in the base stays off.
            member.generator = member
                .generator
                .filter(|earlier| earlier.why == Why::Generated)
                .or(Some(blame));
            if matches!(member.origin, ResourceOrigin::File(_)) {
                member.generator = Some(Blame {
                    why: Why::Changes,
                    by,
                });
            }
            member.edit(by, None, is_sure, |editor| {
                editor.update(&path, |old| match behavior {
                    _ if reads_files => old.doubted(blame),
                    Some("merge") => merge::merged(old, &data, Schema::Absent),
                    _ => data.clone(),
                });
                let own = entry
                    .field("options")
                    .entries()
                    .filter(|(key, _)| ["labels", "annotations"].contains(&&***key));
                merge::apply(
                    editor,
                    &PathSegment::path(&["metadata"]),
                    &own.map(|(key, map)| (key.clone(), map.clone())).collect(),
                    Schema::Absent,
                );
            });
        };
        let target = PatchTarget::named("v1", store.kind(), entry);
        let overrides = matches!(behavior, Some("merge" | "replace"));
        if !overrides
            || self.each(&target, by, |slot, is_sure| {
                slot.iter_mut().for_each(|it| fill(it, is_sure))
            }) == 0
        {
            let metadata = ["name", "namespace"]
                .map(|key| (key, entry.field(key).clone()))
                .into_iter()
                .collect();
            let body = [
                ("apiVersion", "v1".into()),
                ("kind", store.kind().into()),
                ("metadata", metadata),
            ];
            let mut member =
                BuiltResource::new(ResourceOrigin::Generator, body.into_iter().collect());
            fill(&mut member, true);
            self.members.push(Some(member));
        }
    }

    fn replace(
        &mut self,
        source: &PatchTarget,
        written: &BuiltValue,
        targets: &[PatchTarget],
        by: usize,
    ) {
        let (from, mut values) = (written.field("source"), Vec::new());
        if *from != BuiltValue::Null {
            self.each(source, by, |slot, is_sure| {
                let Some(member) = slot else { return };
                let (path, is_known) = (
                    from.text("fieldPath").unwrap_or("metadata.name"),
                    is_sure && member.opaque_steps.is_empty(),
                );
                member.edit(by, None, true, |editor| {
                    values.push(
                        replacement::read(editor, path, from.field("options")).filter(|_| is_known),
                    )
                });
            });
        }
        // A source of a kind that is not followed is not found, and so is unknown.
        let value = if let [Some(value)] = &values[..] {
            Some(value)
        } else {
            written.get("sourceValue")
        };
        for (target, entry) in targets.iter().zip(written.field("targets").items()) {
            let default = entry
                .field("fieldPaths")
                .items()
                .is_empty()
                .then_some("metadata.name");
            for path in entry.texts("fieldPaths").chain(default) {
                self.edit(target, by, |editor| {
                    replacement::write(editor, path, entry.field("options"), value)
                });
            }
        }
    }
}

fn transform(member: &mut BuiltResource, action: &Transformation, specs: &[&FieldSpec], by: usize) {
    let mut places: Vec<_> = specs.iter().flat_map(|spec| spec.places(member)).collect();
    // What it does to a label or an annotation may depend on whether that, or its map, is there.
    let conditional = specs.iter().filter(|spec| {
        spec.is_in_a_map_of_keys()
            && (!spec.creates || matches!(action, Transformation::Affixes(..)))
    });
    for place in conditional
        .flat_map(|spec| spec.possible_places(member))
        .collect::<Vec<_>>()
    {
        let effect = if member.body.at(&place).is_some() {
            FieldEffect::Relies
        } else {
            FieldEffect::Reads
        };
        member.edit(by, None, true, |editor| editor.note(&place, effect));
    }
    match action {
        Transformation::Affixes(..) if member.kind() == "Namespace" => return,
        Transformation::Namespace(..) if member.kind() == "Namespace" => {
            places = vec![PathSegment::path(&["metadata", "name"])]
        }
        _ => {}
    }
    if matches!(action, Transformation::Images(_)) {
        // `images` reaches every container, wherever it is.
        let is_image = |path: &[PathSegment], _: &BuiltValue| matches!(path, [.., list, PathSegment::Index(_), last] if last.name() == "image" && ["containers", "initContainers"].contains(&list.name()));
        places.extend(member.body.find(&is_image));
    }
    places.sort();
    places.dedup();
    if let Transformation::Images(rules) = action {
        for place in places {
            let Some((image, by)) = member.body.at(&place).and_then(|old| rules.apply(old)) else {
                continue;
            };
            member.edit(by, None, true, |editor| editor.update(&place, |_| image));
        }
        return;
    }
    member.edit(by, None, true, |editor| {
        for place in &places {
            match action {
                Transformation::Pairs(pairs) => {
                    for (key, value) in pairs.entries() {
                        let text = if value.blame().is_some() {
                            value.clone()
                        } else {
                            value.scalar().unwrap_or_default().into()
                        };
                        editor.put(
                            &[place, &[PathSegment::Name(key.clone())][..]].concat(),
                            text,
                        );
                    }
                }
                Transformation::Affixes(prefix, suffix) => {
                    editor.update(place, |old| match old.scalar() {
                        Some(text) => format!("{prefix}{text}{suffix}").as_str().into(),
                        None => old.clone(),
                    })
                }
                Transformation::Namespace(name, is_default) => {
                    editor.update(place, |old| {
                        if *is_default && *old != BuiltValue::Null {
                            old
                        } else {
                            name
                        }
                        .clone()
                    });
                }
                Transformation::Images(_) => {}
            }
        }
    });
}
