//! How a deploy changes a running workload's annotations and labels.

use std::collections::BTreeSet;

use super::metadata_key::MetadataKey;
use super::provenance::Additions;
use super::running_workload::RunningWorkload;
use super::tool::Apply;
use crate::diagnostic::Fault;
use crate::k8s::{Draft, Field, PodMetadata, Selector, Workload, keys};

/// The keys that a deploy adds, changes or removes.
#[derive(Default)]
pub struct KeyChanges {
    pub changed: BTreeSet<MetadataKey>,
    /// Those of `changed` on which server-side apply fails.
    pub conflicts: BTreeSet<MetadataKey>,
}

impl RunningWorkload<'_> {
    /// What deploying `new` does to the keys in `places`, which are parts of `new`.
    pub fn key_changes(
        &self,
        new: &Workload<'_>,
        places: &[PodMetadata<'_>],
    ) -> Result<KeyChanges, Fault> {
        let mut changes = KeyChanges::default();
        for metadata in places {
            for field in Field::BOTH {
                if metadata.location.key(field).is_none() {
                    continue;
                }
                self.add_stated_keys(new, metadata, field, &mut changes)?;
                let mut removed = self.removed_keys(new, metadata, field, self.apply)?;
                // A patch that removes the map also removes the keys that were added by hand.
                if self.apply == Apply::ClientSide
                    && self.is_map_dropped(metadata, field, &removed)?
                {
                    removed.extend(self.removed_keys(new, metadata, field, Apply::Whole)?);
                }
                changes.changed.extend(removed);
            }
        }
        Ok(changes)
    }

    /// Adds the keys that `metadata` states, and that the running object lacks or has otherwise.
    fn add_stated_keys(
        &self,
        new: &Workload<'_>,
        metadata: &PodMetadata<'_>,
        field: Field,
        changes: &mut KeyChanges,
    ) -> Result<(), Fault> {
        let draft = metadata.draft(field);
        let running = self.matching(metadata);
        let tracked_map = match running {
            Some(running) => Some(self.tracked_map(running, field)?),
            None => None,
        };
        for (key, text) in draft.result() {
            // kapp's own annotations, such as its `nonce`, are reason enough for it to send an object.
            let makes_kapp_send = key.starts_with(keys::KAPP_PREFIX) && !new.is_bare_pod();
            if is_tools_key(metadata, key) && !makes_kapp_send {
                continue;
            }
            let differs = match running.and_then(|running| running.draft(field).text(key)) {
                Some(running_text) => running_text != text,
                None => !is_null(draft, key),
            };
            if !differs {
                continue;
            }
            changes.changed.insert(MetadataKey::new(field, key));
            if tracked_map.is_some_and(|map| map.child(key).conflicts(self.apply)) {
                changes.conflicts.insert(MetadataKey::new(field, key));
            }
        }
        Ok(())
    }

    /// Whether the manifest says `null` for the whole map, or lacks one that the last release had.
    fn is_map_dropped(
        &self,
        metadata: &PodMetadata<'_>,
        field: Field,
        removed: &[MetadataKey],
    ) -> Result<bool, Fault> {
        let draft = metadata.draft(field);
        if let Some(holder) = metadata.location.holder()
            && let Some(map_name) = metadata.location.key(field)
            && let Some(written) = holder.get(map_name)
            && draft.differences().next().is_none()
        {
            return Ok(written.is_null());
        }
        if draft.result().next().is_some() {
            return Ok(false);
        }
        let Some(running) = self.matching(metadata) else {
            return Ok(false);
        };
        Ok(!removed.is_empty() || self.tracked_map(running, field)?.is_in_last_manifest())
    }

    /// The keys that the deploy removes from `metadata`, even if its maps stay.
    pub fn dropped_keys(
        &self,
        new: &Workload<'_>,
        metadata: &PodMetadata<'_>,
    ) -> Result<Vec<MetadataKey>, Fault> {
        let mut dropped = Vec::new();
        for field in Field::BOTH {
            dropped.extend(self.removed_keys(new, metadata, field, self.apply)?);
        }
        Ok(dropped)
    }

    fn removed_keys(
        &self,
        new: &Workload<'_>,
        metadata: &PodMetadata<'_>,
        field: Field,
        apply: Apply,
    ) -> Result<Vec<MetadataKey>, Fault> {
        let mut removed = Vec::new();
        let Some(running) = self.matching(metadata) else {
            return Ok(removed);
        };
        if running.location.key(field).is_none() {
            return Ok(removed);
        }
        let additions = if metadata.location.is_own() && !new.is_bare_pod() {
            Additions::Unknown
        } else {
            Additions::Known
        };
        // podstamp's record also knows a key that was edited by hand since, and a patch removes that too.
        let record_counts = field == Field::Annotations
            && (apply == Apply::ClientSide || !self.provenance()?.is_known());
        let record = self.record()?;
        let tracked_map = self.tracked_map(running, field)?;

        for key in running.draft(field).keys() {
            if metadata.draft(field).will_hold(key) || is_tools_key(metadata, key) {
                continue;
            }
            let tracked = tracked_map.child(key);
            if field == Field::Labels {
                let is_servers = is_job_label(key) && !tracked.is_in_last_manifest();
                let is_tools = metadata.location.is_own() && self.tool().label == Some(key);
                if is_servers || is_tools || self.is_kapps_label(key, new) {
                    continue;
                }
            }
            let is_recorded = record_counts
                && record.is_some_and(|record| record.lists(&running.location.identity, key));
            if is_recorded || tracked.is_removed(apply, additions) {
                removed.push(MetadataKey::new(field, key));
            }
        }
        Ok(removed)
    }

    /// The labels among `changed` that take the pods out of the running selector, where the
    /// manifest states no selector and so leaves that one in place.
    pub fn leaving_selector(
        &self,
        new: &Workload<'_>,
        changed: &BTreeSet<MetadataKey>,
    ) -> Vec<MetadataKey> {
        let mut leaving = Vec::new();
        if self.apply == Apply::Whole {
            return leaving;
        }
        for pod in new.pods() {
            if pod.location.selector().is_some() {
                continue;
            }
            let Some(selector) = self
                .matching(pod)
                .and_then(|running| running.location.selector())
            else {
                continue;
            };
            let selector = Selector::from_node(selector);
            for label in selector.failing_keys(|key| pod.labels.text(key)) {
                let key = MetadataKey::new(Field::Labels, label);
                if changed.contains(&key) {
                    leaving.push(key);
                }
            }
        }
        leaving
    }

    /// The keys that the running pods have and `new` lacks, apart from those that a cluster adds.
    pub(super) fn keys_only_running(&self, new: &Workload<'_>) -> Vec<MetadataKey> {
        let mut found = Vec::new();
        for pod in new.pods() {
            let Some(running) = self.matching(pod) else {
                continue;
            };
            for field in Field::BOTH {
                for key in running.draft(field).keys() {
                    if !pod.draft(field).will_hold(key) && !keys::is_added_by_cluster(key) {
                        found.push(MetadataKey::new(field, key));
                    }
                }
            }
        }
        found
    }
}

/// Whether the manifest says `key: null`, and no step has set it.
fn is_null(draft: &Draft<'_>, key: &str) -> bool {
    draft.request(key).is_none() && draft.written()[key].is_null()
}

/// A deploy tool adds its own keys to an object after podstamp has run, and strips its temporary ones.
fn is_tools_key(metadata: &PodMetadata<'_>, key: &str) -> bool {
    metadata.location.is_own() && (key == keys::DECLARED || keys::stays_off_pods(key))
}

/// The API server adds these to a Job's pods.
fn is_job_label(key: &str) -> bool {
    let name = key.strip_prefix("batch.kubernetes.io/").unwrap_or(key);
    matches!(name, "controller-uid" | "job-name")
}
