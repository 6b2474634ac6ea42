//! Withholds the stamps that are worked out from facts which a later tool will change.

use std::collections::BTreeSet;

use crate::k8s::{Cause, Facts, Field, PodMetadata, Requester, Selector, keys};
use crate::stamp::{ChecksumBasis, SkippedKey, Subject};

/// Takes each stamp that rests on an `unknown` fact off the workload, and returns the keys.
/// The report gives `reason` for each.
pub fn withhold_stamps(
    subject: &mut Subject<'_>,
    checksums: &[ChecksumBasis<'_>],
    unknown: Facts,
    reason: &'static str,
) -> BTreeSet<String> {
    let mut withheld = BTreeSet::new();
    let is_bare_pod = subject.workload.is_bare_pod();
    for metadata in subject.workload.all_metadata_mut() {
        let mut stamps = requested_stamps(metadata);
        let is_pod = is_bare_pod || !metadata.location.is_own();
        if is_pod
            && !checksums.is_empty()
            && let Some(checksum) = unrenewed_checksum(metadata)
        {
            stamps.push(checksum);
        }
        for stamp in stamps {
            if stamp.facts.overlap(unknown) {
                stamp.take_off(metadata);
                subject
                    .skipped_keys
                    .push(SkippedKey::new(&stamp.key, reason));
                withheld.insert(stamp.key);
            }
        }
    }
    subject.notices.retain(|notice| match &notice.key {
        Some(key) => !withheld.contains(key),
        None => true,
    });
    withheld
}

/// A key whose value is worked out from `facts`.
struct Stamp<'d> {
    field: Field,
    key: String,
    facts: Facts,
    by: Requester<'d>,
}

impl<'d> Stamp<'d> {
    /// An old value goes too, unless it is a label that the selector needs.
    fn take_off(&self, metadata: &mut PodMetadata<'d>) {
        let selector = metadata.location.selector().map(Selector::from_node);
        let is_selected = self.field == Field::Labels
            && selector.is_some_and(|selector| selector.keys().any(|key| key == self.key));
        let draft = metadata.draft_mut(self.field);
        if is_selected {
            draft.withdraw(|key| key == self.key);
        } else {
            draft.put(&self.key, None, Cause::Derived(self.facts), self.by);
        }
    }
}

fn requested_stamps<'d>(metadata: &PodMetadata<'d>) -> Vec<Stamp<'d>> {
    let mut stamps = Vec::new();
    for field in Field::BOTH {
        for (key, request) in metadata.draft(field).requests() {
            if let Cause::Derived(facts) = request.cause
                && request.value.is_some()
            {
                stamps.push(Stamp {
                    field,
                    key: key.to_owned(),
                    facts,
                    by: request.by,
                });
            }
        }
    }
    stamps
}

/// An old checksum that would stay, because this run found nothing to cover.
fn unrenewed_checksum<'d>(metadata: &PodMetadata<'d>) -> Option<Stamp<'d>> {
    let key = keys::CONFIG_CHECKSUM;
    if !metadata.annotations.has(key) || metadata.annotations.request(key).is_some() {
        return None;
    }
    Some(Stamp {
        field: Field::Annotations,
        key: key.to_owned(),
        facts: Facts {
            config: true,
            ..Facts::default()
        },
        by: Requester::Flag("checksums"),
    })
}
