//! Takes the steps of a kustomization on the resources that it has so far.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::field_spec::FieldSpec;
use super::member::{Editor, Effect, Member, Origin};
use super::merge::{self, Schema};
use super::step::{Action, Step};
use super::target::{Fit, Target};
use super::value::{Blame, Key, Value, Why};
use super::{json_patch, replacement};
use crate::k8s::Store;
use crate::release::Address;

/// The versions whose schemas every kustomize has.
const WITH_SCHEMA: [&str; 3] = ["v1", "apps/v1", "batch/v1"];

#[derive(Clone, Default)]
pub struct Builder {
    /// A member that a patch has deleted is `None`.
    pub members: Vec<Option<Member>>,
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
    fn add(&mut self, place: usize, member: &Member) {
        let names = member
            .names()
            .map(|name| Some(name.to_owned()))
            .chain(member.lost_by().map(|_| None));
        names.for_each(|name| self.places.entry(name).or_default().push(place));
    }
}

impl Builder {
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
        target: &Target,
        by: usize,
        mut act: impl FnMut(&mut Option<Member>, bool),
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
            let identity = |member: &Member| (member.ids.len(), member.wild.len());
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

    fn edit(&mut self, target: &Target, by: usize, mut step: impl FnMut(&mut Editor<'_>)) -> usize {
        self.each(target, by, |slot, is_sure| {
            slot.iter_mut()
                .for_each(|member| member.edit(by, None, is_sure, &mut step))
        })
    }

    /// Takes a step that needs no other kustomization and no file.
    pub fn take(&mut self, step: &Step, by: usize, has_own_schema: bool) {
        match step {
            Step::File(_) | Step::Base(_) | Step::Component(_) => {}
            Step::Unseen(_) => _ = self.unseen_from.get_or_insert(by),
            Step::Generate(store, entry, is_hashed) => self.generate(*store, entry, *is_hashed, by),
            Step::Merge {
                target,
                patch,
                whole,
                address,
            } => self.merge(target, [patch, whole], *address, by, has_own_schema),
            Step::JsonPatch(target, operations) => {
                self.edit(target, by, |editor| {
                    operations
                        .items()
                        .iter()
                        .for_each(|one| json_patch::apply(editor, one))
                });
            }
            Step::Transform(action, specs, sections) => {
                let configured = sections
                    .iter()
                    .filter_map(|section| self.configured.get(*section))
                    .flatten();
                let specs: Vec<_> = specs.iter().chain(configured).collect();
                self.members
                    .iter_mut()
                    .flatten()
                    .for_each(|member| transform(member, action, &specs, by));
                if matches!(action, Action::Affixes(..)) {
                    self.index = NameIndex::default();
                }
            }
            Step::Replicas(target, count) => {
                _ = self.edit(target, by, |editor| {
                    if matches!(
                        editor.body.text("kind"),
                        Some("Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet")
                    ) {
                        editor.update(&Key::path(&["spec", "replicas"]), |_| count.clone());
                    }
                })
            }
            Step::Replace(source, written, targets) => self.replace(source, written, targets, by),
            Step::Variable(object, variable) => {
                // `annotations[key]` is another spelling of `annotations.[key]`.
                let path = variable
                    .field("fieldref")
                    .text("fieldpath")
                    .unwrap_or_default()
                    .replace('[', ".[")
                    .replace(['"', '\''], "");
                self.edit(object, by, |editor| {
                    drop(replacement::read(editor, &path, &Value::Null))
                });
                self.variables.extend(
                    variable
                        .text("name")
                        .map(|name| (format!("$({name})").into(), by)),
                );
            }
            Step::Configure(section, specs) => self.configure(section, specs),
            Step::Substitute => {
                let blame = Blame {
                    why: Why::Placeholder,
                    by,
                };
                self.members
                    .iter_mut()
                    .flatten()
                    .for_each(|member| member.doubt_texts(blame, |_, text| text.contains("${")));
            }
            Step::Anything(target) => {
                _ = self.each(target, by, |slot, _| {
                    slot.iter_mut().for_each(|member| {
                        member.wild.push(Blame {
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
        target: &Target,
        [patch, whole]: [&Value; 2],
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
            let mut body = merge::merged(&Value::Null, whole, Schema::Known);
            // With a `target`, the name in the patch means nothing.
            if let Some(name) = body.at_mut(&Key::path(&["metadata", "name"])) {
                *name = target.name().map_or_else(
                    || {
                        name.doubted(Blame {
                            why: Why::Unseen,
                            by: unseen,
                        })
                    },
                    Value::from,
                );
            }
            self.members
                .push(Some(Member::new(Origin::Patch(address), body)));
        }
    }

    fn generate(&mut self, store: Store, entry: &Value, is_hashed: bool, by: usize) {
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
        let data: Value = literals
            .map(|(key, value)| (key, value.trim_matches(['"', '\'']).into()))
            .collect();
        let reads_files = store == Store::Secret
            || ["files", "envs", "env"]
                .iter()
                .any(|key| *entry.field(key) != Value::Null);
        let (path, behavior) = (Key::path(&["data"]), entry.text("behavior"));
        let fill = |member: &mut Member, is_sure| {
            // A hash that was turned off in the base stays off.
            member.generator = member
                .generator
                .filter(|earlier| earlier.why == Why::Generated)
                .or(Some(blame));
            if matches!(member.origin, Origin::File(_)) {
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
                    &Key::path(&["metadata"]),
                    &own.map(|(key, map)| (key.clone(), map.clone())).collect(),
                    Schema::Absent,
                );
            });
        };
        let target = Target::named("v1", store.kind(), entry);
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
            let mut member = Member::new(Origin::Generator, body.into_iter().collect());
            fill(&mut member, true);
            self.members.push(Some(member));
        }
    }

    fn replace(&mut self, source: &Target, written: &Value, targets: &[Target], by: usize) {
        let (from, mut values) = (written.field("source"), Vec::new());
        if *from != Value::Null {
            self.each(source, by, |slot, is_sure| {
                let Some(member) = slot else { return };
                let (path, is_known) = (
                    from.text("fieldPath").unwrap_or("metadata.name"),
                    is_sure && member.wild.is_empty(),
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

fn transform(member: &mut Member, action: &Action, specs: &[&FieldSpec], by: usize) {
    let mut places: Vec<_> = specs.iter().flat_map(|spec| spec.places(member)).collect();
    // What it does to a label or an annotation may depend on whether that, or its map, is there.
    let conditional = specs.iter().filter(|spec| {
        spec.is_in_a_map_of_keys() && (!spec.creates || matches!(action, Action::Affixes(..)))
    });
    for place in conditional
        .flat_map(|spec| spec.possible_places(member))
        .collect::<Vec<_>>()
    {
        let effect = if member.body.at(&place).is_some() {
            Effect::Relies
        } else {
            Effect::Reads
        };
        member.edit(by, None, true, |editor| editor.note(&place, effect));
    }
    match action {
        Action::Affixes(..) if member.kind() == "Namespace" => return,
        Action::Namespace(..) if member.kind() == "Namespace" => {
            places = vec![Key::path(&["metadata", "name"])]
        }
        _ => {}
    }
    if matches!(action, Action::Images(_)) {
        // `images` reaches every container, wherever it is.
        let is_image = |path: &[Key], _: &Value| matches!(path, [.., list, Key::Index(_), last] if last.name() == "image" && ["containers", "initContainers"].contains(&list.name()));
        places.extend(member.body.find(&is_image));
    }
    places.sort();
    places.dedup();
    if let Action::Images(rules) = action {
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
                Action::Pairs(pairs) => {
                    for (key, value) in pairs.entries() {
                        let text = if value.blame().is_some() {
                            value.clone()
                        } else {
                            value.scalar().unwrap_or_default().into()
                        };
                        editor.put(&[place, &[Key::Name(key.clone())][..]].concat(), text);
                    }
                }
                Action::Affixes(prefix, suffix) => editor.update(place, |old| match old.scalar() {
                    Some(text) => format!("{prefix}{text}{suffix}").as_str().into(),
                    None => old.clone(),
                }),
                Action::Namespace(name, is_default) => {
                    editor.update(place, |old| {
                        if *is_default && *old != Value::Null {
                            old
                        } else {
                            name
                        }
                        .clone()
                    });
                }
                Action::Images(_) => {}
            }
        }
    });
}
