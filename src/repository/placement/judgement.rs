//! What stamping one build would give for one workload.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::config_in_build::ConfigInBuild;
use super::rendered::{Rendered, RuleInDoubt};
use crate::diagnostic::{Diagnostic, Fault, Notice};
use crate::k8s::{Cause, Covered, Facts, Field, Request, Requester, Selector, keys};
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    self, BuiltResource, BuiltValue, Doubt, DoubtCause, PathSegment, Rendering, WorkloadInBuild,
};
use crate::repository::lookups::FileLookups;
use crate::stamp::app::App;
use crate::stamp::{ConfigLookup, SkippedKey, Subject};
use crate::yaml::PathStep;

/// One annotation or label of a workload, in whichever file or build.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyLocation {
    pub site: String,
    pub field: Field,
    pub key: String,
}

#[derive(Clone)]
pub struct Want<'r> {
    /// `None` removes the key.
    pub value: Option<String>,
    pub cause: Cause,
    pub by: Requester<'r>,
    pub covered: Option<Arc<Covered>>,
    /// If there are any, `value` may be wrong.
    pub doubts: BTreeSet<Doubt>,
    /// The build lacks a stamp that its files could never have had, so nothing in them is false.
    pub is_only_lacking: bool,
    /// Whether the workload's selector has the key, and if so, whether `value` meets it.
    pub meets_selector: Option<bool>,
    is_stated: bool,
}

#[derive(Default)]
pub struct Judgement<'r> {
    /// Where the build has the map of each site.
    pub maps: HashMap<(String, Field), Vec<PathSegment>>,
    pub wants: BTreeMap<KeyLocation, Want<'r>>,
    /// They have no place, since the build is in no file.
    pub notices: Vec<Notice>,
    pub skipped_keys: Vec<SkippedKey>,
    pub app: Option<App>,
    /// Why stamping the build would fail.
    pub failure: Option<String>,
}

impl Want<'_> {
    /// Whether an old value is false, and so is better removed than left.
    pub fn is_derived(&self) -> bool {
        matches!(self.cause, Cause::Derived(facts) if facts != Facts::default())
    }

    fn rests_on_spec(&self) -> bool {
        matches!(self.cause, Cause::Derived(facts) if facts.images || facts.config)
    }
}

impl<'r> Judgement<'r> {
    pub fn of(appearance: &WorkloadInBuild, index: &RepositoryIndex<'r>) -> Self {
        let member = appearance.resource();
        let stamp = |body: &BuiltValue, rendering| {
            let in_doubt = match rendering {
                Rendering::Otherwise => RuleInDoubt::Applies,
                _ => RuleInDoubt::DoesNotApply,
            };
            Self::of_body(&Rendered::new(appearance, body, rendering, in_doubt), index)
        };
        let mut judgement = match stamp(&member.body, Rendering::AsBefore) {
            Ok(judgement) => judgement,
            Err(fault) => {
                return Self {
                    failure: Some(fault.into_diagnostic(Diagnostic::from).summary()),
                    ..Self::default()
                };
            }
        };

        let unknowns = member.unknowns();
        let partial = appearance.doubt_if_partial(member);
        if !(unknowns.is_empty() && member.opaque_steps.is_empty() && partial.is_none()) {
            // Flux fills in a copy of a placeholder as it does the original.
            let mut body = member.body.clone();
            for (path, _) in unknowns
                .iter()
                .filter(|(path, blame)| blame.cause == DoubtCause::Placeholder && is_metadata(path))
            {
                body.at_mut(path)
                    .into_iter()
                    .for_each(|value| *value = value.as_before().clone());
            }
            let all = unknowns
                .iter()
                .map(|(_, blame)| *blame)
                .chain(member.opaque_steps.iter().copied())
                .chain(partial);
            let has_others = all.clone().any(|blame| blame.cause != DoubtCause::Renamed);
            let blames = |slot: &KeyLocation| {
                let of_images = unknowns
                    .iter()
                    .filter(|(path, _)| keys::is_image_key(&slot.key) && is_image(path));
                let of_images: BTreeSet<_> = of_images.map(|(_, blame)| *blame).collect();
                if of_images.is_empty() {
                    all.clone()
                        .filter(|blame| blame.cause != DoubtCause::Renamed || !has_others)
                        .collect()
                } else {
                    of_images
                }
            };
            judgement.doubt_what_differs(member, stamp(&body, Rendering::Otherwise).ok(), blames);
            let references = unknowns.iter().filter(|(path, blame)| {
                blame.cause != DoubtCause::Renamed && kustomize::may_name_config(path)
            });
            let references: Vec<_> = references.map(|(_, blame)| *blame).collect();
            for want in judgement.wants.values_mut() {
                let Cause::Derived(facts) = want.cause else {
                    continue;
                };
                want.doubts
                    .extend(references.iter().filter(|_| facts.config));
                want.doubts.extend(
                    member
                        .opaque_steps
                        .iter()
                        .filter(|_| facts != Facts::default()),
                );
                // A patch shows only a part, and a default in it would hide the base's value.
                want.doubts
                    .extend(partial.filter(|_| !want.is_stated || facts.images || facts.metadata));
                want.is_only_lacking |= partial.is_some();
            }
            for want in judgement.wants.values_mut() {
                want.doubts.extend(
                    member
                        .opaque_steps
                        .iter()
                        .filter(|blame| blame.cause == DoubtCause::TooLarge),
                );
            }
        }

        let changers = |test: &dyn Fn(&[PathSegment]) -> bool| -> BTreeSet<_> {
            member
                .changed_by(|path| !is_metadata(path) && test(path))
                .collect()
        };
        if judgement.wants.values().any(Want::rests_on_spec)
            && member.body.get("spec") != member.written.get("spec")
        {
            // A stamp that rests on the spec must also be true of the file itself.
            let mut file = member.written.clone();
            let holders = judgement.maps.values().map(|map| &map[..map.len() - 1]);
            for (holder, built) in
                holders.filter_map(|holder| Some((holder, member.body.at(holder)?)))
            {
                // Where the maps lie among other fields of the spec, those stay as the file has them.
                let is_all_metadata = holder.last().is_some_and(|last| last.name() == "metadata");
                let has_parent = member
                    .written
                    .at(&holder[..holder.len().saturating_sub(1)])
                    .is_some();
                if is_all_metadata
                    && has_parent
                    && let Some(own) = file.at_mut(holder)
                {
                    *own = built.clone();
                }
            }
            let of_file = stamp(&file, Rendering::AsBefore).unwrap_or_default();
            judgement.require_truth_of_file(member, of_file, |slot| {
                let near = changers(&|path| !keys::is_image_key(&slot.key) || is_image(path));
                if near.is_empty() {
                    [Doubt {
                        cause: DoubtCause::Changes,
                        by: appearance.build.input,
                    }]
                    .into()
                } else {
                    near
                }
            });
        }
        judgement
    }

    fn of_body(rendered: &Rendered<'_>, index: &RepositoryIndex<'r>) -> Result<Self, Fault> {
        let config = index.config;
        let document = rendered.parse()?;
        let mut subject = rendered.open(&document, config)?;
        let mut surroundings = rendered.surroundings(index, &document);
        let input = surroundings
            .location
            .map(|location| location.address.input)
            .unwrap_or_default();
        let in_files = FileLookups { index, input };
        let in_build = ConfigInBuild {
            workload: rendered.workload,
            files: &in_files,
        };
        let is_just_a_file = rendered.workload.build.is_just_a_file;
        let lookup: &dyn ConfigLookup = if is_just_a_file { &in_files } else { &in_build };
        surroundings.config_objects = Some(lookup);
        let results = index.stamper.ask_for_keys(&mut subject, &surroundings)?;

        let Subject {
            workload,
            markers,
            mut notices,
            skipped_keys,
            ..
        } = subject;
        if !is_just_a_file {
            let sources = markers
                .checksum_sources
                .as_ref()
                .map(|(sources, _)| sources);
            for checksum in &results.checksums {
                notices.extend(in_build.notes(checksum, sources));
            }
        }
        for notice in &mut notices {
            notice.problem.mark = None;
        }
        let app = results.app;
        let mut judgement = Self {
            notices,
            skipped_keys,
            app,
            ..Self::default()
        };
        for (template, field) in workload
            .with_mirrors()
            .flat_map(|template| Field::BOTH.map(|field| (template, field)))
        {
            let (site, draft) = (&template.site, template.draft(field));
            let step = |step: &PathStep<'_>| match *step {
                PathStep::Key(name) | PathStep::LeadingKey(name) => name.into(),
                PathStep::Index(index) => PathSegment::Index(index),
            };
            let path = site
                .path
                .iter()
                .map(step)
                .chain([site.key(field).unwrap_or(field.key()).into()]);
            judgement
                .maps
                .insert((site.identity.clone(), field), path.collect());
            let selector = site
                .selector()
                .filter(|_| field == Field::Labels)
                .map(Selector::from_node)
                .unwrap_or_default();
            for (key, request) in draft.requests() {
                let meets = || {
                    selector
                        .failing_keys(|key| draft.text(key))
                        .all(|failing| failing != key)
                };
                let want = Want {
                    value: draft.text(key).map(str::to_owned),
                    covered: request.covered.clone(),
                    meets_selector: selector.keys().any(|selected| selected == key).then(meets),
                    is_stated: draft.is_stated(key),
                    ..Want::new(request.cause, config.own_origin(request.by))
                };
                judgement.wants.insert(
                    KeyLocation {
                        site: site.identity.clone(),
                        field,
                        key: key.to_owned(),
                    },
                    want,
                );
            }
        }
        for checksum in &results.checksums {
            let site = checksum.metadata_path.clone();
            let by = checksum.by;
            let unreadable = checksum.unreadable.iter();
            let mut doubts: Vec<_> = unreadable
                .map(|&by| Doubt {
                    cause: DoubtCause::Changes,
                    by,
                })
                .collect();
            if !is_just_a_file {
                doubts.extend(in_build.doubts(checksum));
            }

            let (slot, facts) = (
                KeyLocation {
                    site,
                    field: Field::Annotations,
                    key: keys::CONFIG_CHECKSUM.to_owned(),
                },
                Facts {
                    config: true,
                    ..Facts::default()
                },
            );
            // With nothing to cover, an old checksum stays.
            let value = judgement
                .built(rendered.workload.resource(), &slot)
                .and_then(BuiltValue::scalar)
                .map(str::to_owned);
            let lacking = || Want {
                is_only_lacking: value.is_none() && checksum.covered.is_empty(),
                value,
                ..Want::new(Cause::Derived(facts), config.own_origin(by))
            };
            judgement
                .wants
                .entry(slot)
                .or_insert_with(lacking)
                .doubts
                .extend(doubts);
        }
        Ok(judgement)
    }

    pub fn path_of(&self, slot: &KeyLocation) -> Option<Vec<PathSegment>> {
        Some(
            [
                self.maps.get(&(slot.site.clone(), slot.field))?,
                &[slot.key.as_str().into()][..],
            ]
            .concat(),
        )
    }

    /// The value that the build has now.
    pub fn built<'m>(
        &self,
        member: &'m BuiltResource,
        slot: &KeyLocation,
    ) -> Option<&'m BuiltValue> {
        member.body.at(&self.path_of(slot)?)
    }

    /// `other` is the result with other values for what is unknown, if there is one.
    fn doubt_what_differs(
        &mut self,
        member: &BuiltResource,
        other: Option<Self>,
        blames: impl Fn(&KeyLocation) -> BTreeSet<Doubt>,
    ) {
        let slots: BTreeSet<_> = self
            .wants
            .keys()
            .chain(other.iter().flat_map(|other| other.wants.keys()))
            .cloned()
            .collect();
        for slot in slots {
            let (own, others) = (
                self.wants.get(&slot),
                other.as_ref().and_then(|other| other.wants.get(&slot)),
            );
            let built = self
                .built(member, &slot)
                .and_then(|value| value.as_before().scalar());
            let result = |want: Option<&Want<'_>>| {
                want.map_or(built.map(str::to_owned), |want| want.value.clone())
            };
            // A renamed reference changes the other checksum, so references are judged apart.
            let is_checksum =
                slot.key == keys::CONFIG_CHECKSUM && own.is_some() && others.is_some();
            if let Some(want) = own
                .or(others)
                .filter(|_| other.is_none() || !is_checksum && result(own) != result(others))
                .cloned()
            {
                self.wants
                    .entry(slot.clone())
                    .or_insert(want)
                    .doubts
                    .extend(blames(&slot));
            }
        }
    }

    fn require_truth_of_file(
        &mut self,
        member: &BuiltResource,
        of_file: Self,
        blames: impl Fn(&KeyLocation) -> BTreeSet<Doubt>,
    ) {
        // If a patch has the key, that is the file, and it holds only for the builds that use it.
        let is_in_base = |slot: &KeyLocation| {
            !self
                .path_of(slot)
                .is_some_and(|path| member.is_set_by_patch(&path))
        };
        let stamps = self.wants.iter().filter(|(slot, own)| {
            own.rests_on_spec() && own.doubts.is_empty() && own.value.is_some() && is_in_base(slot)
        });
        let in_file = |slot| of_file.wants.get(slot).and_then(|want| want.value.as_ref());
        let untrue = stamps
            .filter(|(slot, own)| own.value.as_ref() != in_file(slot))
            .map(|(slot, own)| {
                let is_only_lacking = in_file(slot).is_none() && keys::is_image_key(&slot.key);
                (
                    slot.clone(),
                    Want {
                        doubts: blames(slot),
                        is_only_lacking,
                        ..own.clone()
                    },
                )
            });
        self.wants.extend(untrue.collect::<Vec<_>>());
    }
}

impl<'r> Want<'r> {
    /// What a file asks for by itself.
    pub fn of_file(request: &Request<'r>, text: Option<&str>) -> Self {
        Self {
            value: text.map(str::to_owned),
            ..Self::new(request.cause, request.by)
        }
    }

    pub fn as_removal(&self) -> Self {
        Self::new(self.cause, self.by)
    }

    fn new(cause: Cause, by: Requester<'r>) -> Self {
        let (value, covered, doubts, is_only_lacking, meets_selector, is_stated) =
            Default::default();
        Self {
            value,
            cause,
            by,
            covered,
            doubts,
            is_only_lacking,
            meets_selector,
            is_stated,
        }
    }
}

/// Whether `path` is a label or an annotation, or the map of those.
fn is_metadata(path: &[PathSegment]) -> bool {
    path.first().is_some_and(|key| key.name() == "metadata")
        || path
            .iter()
            .rev()
            .take(2)
            .any(|key| ["labels", "annotations", "matchLabels"].contains(&key.name()))
}

/// Whether `path` is an image, or may hold one.
fn is_image(path: &[PathSegment]) -> bool {
    let holds = |key: &PathSegment| {
        [
            "",
            "image",
            "containers",
            "initContainers",
            "spec",
            "template",
        ]
        .contains(&key.name())
    };
    path.last().is_none_or(holds)
}
