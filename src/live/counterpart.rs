//! One running workload, and how the result of a run differs from it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;

use super::declared::Declared;
use super::record::Record;
use crate::diagnostic::{Fault, Source};
use crate::k8s::update::Effect;
use crate::k8s::{Field, Kinds, Resource, Template, Workload, keys};
use crate::yaml::Problem;

pub struct Counterpart<'r> {
    /// It is never changed.
    pub workload: Workload<'r>,
    /// The webhook has none.
    source: Option<&'r Source>,
    kinds: &'r Kinds,
    declared: OnceCell<Result<Option<Declared>, Problem>>,
}

/// An annotation or a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub field: Field,
    pub name: String,
}

impl Key {
    pub fn new(field: Field, name: &str) -> Self {
        Self { field, name: name.to_owned() }
    }

    pub fn list<'k>(keys: impl IntoIterator<Item = &'k Self>) -> String {
        keys.into_iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.name, if self.field == Field::Labels { " (label)" } else { "" })
    }
}

fn blame(problem: Problem, resource: &Resource<'_>, source: Option<&Source>) -> Fault {
    match source {
        Some(source) => Fault::Elsewhere(source.diagnose(problem).about(resource.id())),
        None => Fault::Here(problem),
    }
}

impl<'r> Counterpart<'r> {
    pub(super) fn open(resource: &Resource<'r>, source: Option<&'r Source>, kinds: &'r Kinds) -> Result<Self, Fault> {
        let workload = Workload::of(resource, kinds).map_err(|problem| blame(problem, resource, source))?;
        Ok(Self { workload, source, kinds, declared: OnceCell::new() })
    }

    /// The fault for a problem in the running object.
    pub fn fault(&self, problem: Problem) -> Fault {
        blame(problem, &self.workload.resource, self.source)
    }

    pub fn record(&self) -> Result<Option<Record>, Fault> {
        Record::of(&self.workload.resource).map_err(|problem| self.fault(problem))
    }

    /// What its deploy tool last applied, if that is known.
    pub fn declared(&self) -> Result<Option<&Declared>, Fault> {
        let read = self.declared.get_or_init(|| Declared::of(&self.workload, self.kinds));
        read.as_ref().map(Option::as_ref).map_err(|problem| self.fault(problem.clone()))
    }

    /// Its own version of `template`.
    pub fn matching(&self, template: &Template<'_>) -> Option<&Template<'r>> {
        self.workload.everywhere().find(|own| own.site.identity == template.site.identity)
    }

    /// What it does when `new` changes its pods' metadata.
    pub fn reaction_to(&self, new: &Resource<'_>) -> Effect {
        self.kinds.update(new.group(), new.kind).effect(new.node, self.workload.resource.node)
    }

    /// Containers that only it has may have been injected, and do not count.
    pub fn has_other_images(&self, new: &Workload<'_>) -> bool {
        new.pods().iter().any(|pod| {
            let running: BTreeSet<_> = self.matching(pod).into_iter().flat_map(|own| own.site.images()).collect();
            pod.site.images().any(|image| !running.contains(&image))
        })
    }

    /// The keys that only its pods have, if nothing says whether the next release will remove them.
    pub fn keys_in_doubt(&self, new: &Workload<'_>) -> Result<BTreeSet<Key>, Fault> {
        let mut doubtful = BTreeSet::new();
        if self.record()?.is_none() && self.declared()?.is_none() {
            for (pod, field) in new.pods().iter().flat_map(|pod| Field::BOTH.map(|field| (pod, field))) {
                let running = self.matching(pod).into_iter().flat_map(|own| own.draft(field).keys());
                let extra = running.filter(|key| !pod.draft(field).will_hold(key) && !keys::is_added_by_cluster(key));
                doubtful.extend(extra.map(|key| Key::new(field, key)));
            }
        }
        Ok(doubtful)
    }

    /// The keys of `templates` that applying them would add, change or remove.
    pub fn differences<'t, 'd: 't>(
        &self,
        templates: impl IntoIterator<Item = &'t Template<'d>>,
    ) -> Result<BTreeSet<Key>, Fault> {
        let (record, declared, mut differing) = (self.record()?, self.declared()?, BTreeSet::new());
        for template in templates {
            let site = &template.site.identity;
            for field in Field::BOTH.into_iter().filter(|&field| template.site.key(field).is_some()) {
                let (draft, running) = (template.draft(field), self.matching(template).map(|own| own.draft(field)));
                let changed = draft.result().filter(|&(key, text)| running.and_then(|map| map.text(key)) != Some(text));
                let was_declared = |key| {
                    declared.is_some_and(|declared| declared.lists(site, field, key))
                        || field == Field::Annotations && record.as_ref().is_some_and(|record| record.lists(site, key))
                };
                let dropped = running.iter().flat_map(|map| map.keys()).filter(|key| !draft.will_hold(key));
                let dropped = dropped.filter(|key| was_declared(key) && !key.starts_with(keys::KAPP_PREFIX));
                let all = changed.map(|(key, _)| key).chain(dropped);
                // A deploy tool adds its own keys after podstamp has run. Only kapp adds them to the pods too.
                let counts =
                    |key: &&str| !(template.site.is_own() && (*key == keys::DECLARED || keys::stays_off_pods(key)));
                differing.extend(all.filter(counts).map(|key| Key::new(field, key)));
            }
        }
        Ok(differing)
    }
}
