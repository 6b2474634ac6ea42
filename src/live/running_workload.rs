//! One running workload, and how a deploy of its new manifest changes its annotations and labels.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;

use super::managers::Deployer;
use super::provenance::{Additions, Provenance, TrackedField};
use super::record::Record;
use super::tools::{ADMISSION, Apply, Handling, KAPP_ASSOCIATION, Tool};
use crate::diagnostic::{Fault, Source};
use crate::k8s::update::Update;
use crate::k8s::{Field, Kinds, PodMetadata, Resource, Workload, keys};
use crate::yaml::Problem;

pub struct RunningWorkload<'r> {
    /// It is never changed.
    pub workload: Workload<'r>,
    pub update: Update,
    pub apply: Apply,
    pub handling: Handling,
    deployer: Deployer<'r>,
    /// The webhook has none.
    source: Option<&'r Source>,
    provenance: OnceCell<Result<Provenance, Problem>>,
    record: OnceCell<Result<Option<Record>, Problem>>,
}

/// The keys that a deploy adds, changes or removes.
#[derive(Default)]
pub struct KeyChanges {
    pub changed: BTreeSet<MetadataKey>,
    /// Those on which server-side apply fails.
    pub conflicts: BTreeSet<MetadataKey>,
}

/// An annotation or a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MetadataKey {
    pub field: Field,
    pub name: String,
}

impl MetadataKey {
    pub fn new(field: Field, name: &str) -> Self {
        Self {
            field,
            name: name.to_owned(),
        }
    }

    /// As a sentence has it.
    pub fn quoted(&self) -> String {
        format!(
            "{}`{}`",
            if self.field == Field::Labels {
                "the label "
            } else {
                ""
            },
            self.name
        )
    }
}

impl fmt::Display for MetadataKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}",
            self.name,
            if self.field == Field::Labels {
                " (label)"
            } else {
                ""
            }
        )
    }
}

fn blame(problem: Problem, resource: &Resource<'_>, source: Option<&Source>) -> Fault {
    match source {
        Some(source) => Fault::Elsewhere(source.diagnose(problem).about(resource.id())),
        None => Fault::Here(problem),
    }
}

impl<'r> RunningWorkload<'r> {
    pub(super) fn open(
        running: &Resource<'r>,
        source: Option<&'r Source>,
        new: &Resource<'_>,
        kinds: &'r Kinds,
    ) -> Result<Self, Fault> {
        let deployer = if source.is_some() {
            Deployer::of(running)
        } else {
            Deployer::unnamed(&ADMISSION)
        };
        Ok(Self {
            workload: Workload::of(running, kinds)
                .map_err(|problem| blame(problem, running, source))?,
            update: kinds.update(new.group(), new.kind),
            apply: deployer.tool.apply(new, running),
            handling: deployer.tool.handling(new, running),
            deployer,
            source,
            provenance: OnceCell::new(),
            record: OnceCell::new(),
        })
    }

    pub fn tool(&self) -> &'static Tool {
        self.deployer.tool
    }

    /// Whether the update is already on its way to the API server, as it is in the webhook.
    pub fn is_being_updated(&self) -> bool {
        self.source.is_none()
    }

    /// The fault for a problem in the running object.
    pub fn fault(&self, problem: Problem) -> Fault {
        blame(problem, &self.workload.resource, self.source)
    }

    pub fn record(&self) -> Result<Option<&Record>, Fault> {
        let read = self
            .record
            .get_or_init(|| Record::of(&self.workload.resource));
        read.as_ref()
            .map(Option::as_ref)
            .map_err(|problem| self.fault(problem.clone()))
    }

    /// The webhook never reads it, since that would take memory that no one has counted.
    pub fn provenance(&self) -> Result<&Provenance, Fault> {
        let read = self
            .provenance
            .get_or_init(|| match self.is_being_updated() {
                true => Ok(Provenance::default()),
                false => Provenance::of(&self.workload.resource, self.deployer),
            });
        read.as_ref().map_err(|problem| self.fault(problem.clone()))
    }

    /// The place of a map in one of its own templates.
    pub fn place_of(
        &self,
        template: &PodMetadata<'_>,
        field: Field,
    ) -> Result<TrackedField<'_>, Fault> {
        Ok(self
            .provenance()?
            .above(&template.site, 0)
            .child(template.site.key(field).unwrap_or_default()))
    }

    /// Its own version of `template`.
    pub fn matching(&self, template: &PodMetadata<'_>) -> Option<&PodMetadata<'r>> {
        self.workload
            .everywhere()
            .find(|own| own.site.identity == template.site.identity)
    }

    /// Whether its tool adds this label after podstamp has run. With `-a label:KEY=VALUE`, kapp's has any name.
    pub(super) fn is_tools_label(&self, key: &str, new: &Workload<'_>) -> bool {
        let own = &self.workload.own.labels;
        key.starts_with(keys::KAPP_PREFIX)
            || self.tool().edits_pods
                && own.has(KAPP_ASSOCIATION)
                && !own.has(keys::KAPP_APP)
                && own.has(key)
                && !new.own.labels.will_hold(key)
    }

    /// What deploying `templates`, which are those of `new`, does to their keys.
    pub fn key_changes(
        &self,
        new: &Workload<'_>,
        templates: &[PodMetadata<'_>],
    ) -> Result<KeyChanges, Fault> {
        let mut found = KeyChanges::default();
        for (template, field) in templates
            .iter()
            .flat_map(|template| Field::BOTH.map(|field| (template, field)))
        {
            let Some(map) = template.site.key(field) else {
                continue;
            };
            let (draft, own) = (template.draft(field), self.matching(template));
            let place = own.map(|own| self.place_of(own, field)).transpose()?;
            // kapp's own annotations, such as its `nonce`, are reason enough for it to send an object.
            let counts = |key: &str| {
                !is_tools_key(template, key)
                    || key.starts_with(keys::KAPP_PREFIX) && !new.is_bare_pod()
            };
            for (key, text) in draft.result().filter(|(key, _)| counts(key)) {
                let is_null = || draft.request(key).is_none() && draft.written()[key].is_null();
                if own
                    .and_then(|own| own.draft(field).text(key))
                    .map_or_else(|| !is_null(), |running| running != text)
                {
                    found.changed.insert(MetadataKey::new(field, key));
                    let conflicts =
                        place.is_some_and(|place| place.child(key).conflicts(self.apply));
                    found
                        .conflicts
                        .extend(conflicts.then(|| MetadataKey::new(field, key)));
                }
            }

            let mut removed = self.removed_keys(new, template, field, self.apply)?;
            // A patch removes the whole map if that is `null` or was dropped, with the keys that were added by hand.
            let written = template.site.holder().and_then(|holder| holder.get(map));
            let is_dropped = match written.filter(|_| draft.differences().next().is_none()) {
                Some(written) => written.is_null(),
                None => {
                    draft.result().next().is_none()
                        && (!removed.is_empty() || place.is_some_and(TrackedField::is_listed))
                }
            };
            if is_dropped && self.apply == Apply::ClientSide {
                removed.extend(self.removed_keys(new, template, field, Apply::Whole)?);
            }
            found.changed.extend(removed);
        }
        Ok(found)
    }

    /// The keys that the deploy removes from `template`, even if its maps stay.
    pub fn dropped_keys(
        &self,
        new: &Workload<'_>,
        template: &PodMetadata<'_>,
    ) -> Result<Vec<MetadataKey>, Fault> {
        let [annotations, labels] =
            Field::BOTH.map(|field| self.removed_keys(new, template, field, self.apply));
        Ok([annotations?, labels?].concat())
    }

    fn removed_keys(
        &self,
        new: &Workload<'_>,
        template: &PodMetadata<'_>,
        field: Field,
        apply: Apply,
    ) -> Result<Vec<MetadataKey>, Fault> {
        let Some(own) = self
            .matching(template)
            .filter(|own| own.site.key(field).is_some())
        else {
            return Ok(Vec::new());
        };
        let is_outer = template.site.is_own() && !new.is_bare_pod();
        let additions = if is_outer {
            Additions::Unknown
        } else {
            Additions::Known
        };
        // podstamp's record also knows a key that was edited by hand since, and a patch removes that too.
        let is_record_read = field == Field::Annotations
            && (apply == Apply::ClientSide || !self.provenance()?.is_known());
        let (record, place) = (
            self.record()?.filter(|_| is_record_read),
            self.place_of(own, field)?,
        );
        let is_removed = |key: &&str| {
            let is_added_again = || {
                is_job_label(key) && !place.child(key).is_listed()
                    || self.is_tools_label(key, new)
                    || template.site.is_own() && self.tool().label == Some(key)
            };
            !(template.draft(field).will_hold(key)
                || is_tools_key(template, key)
                || field == Field::Labels && is_added_again())
                && (record.is_some_and(|record| record.lists(&own.site.identity, key))
                    || place.child(key).is_removed(apply, additions))
        };
        Ok(own
            .draft(field)
            .keys()
            .filter(is_removed)
            .map(|key| MetadataKey::new(field, key))
            .collect())
    }
}

/// A deploy tool adds its own keys to an object after podstamp has run, and strips its temporary ones.
fn is_tools_key(template: &PodMetadata<'_>, key: &str) -> bool {
    template.site.is_own() && (key == keys::DECLARED || keys::stays_off_pods(key))
}

/// The API server adds these to a Job's pods.
fn is_job_label(key: &str) -> bool {
    matches!(
        key.strip_prefix("batch.kubernetes.io/").unwrap_or(key),
        "controller-uid" | "job-name"
    )
}
