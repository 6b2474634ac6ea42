//! The stamps that are worked out from a manifest, and so are false if a later step changes that.

use std::collections::BTreeSet;

use crate::diagnostic::listed;
use crate::k8s::{Cause, Facts, Field, PodMetadata, Requester, Selector, Workload, keys};
use crate::stamp::{ChecksumBasis, SkippedKey, Subject};

const OF_CONFIG: Facts = Facts {
    images: false,
    config: true,
    name: false,
    namespace: false,
    metadata: false,
};

/// A derived value.
pub struct Stamp {
    /// The place of its template among all those of the workload.
    place: usize,
    pub field: Field,
    pub key: String,
    pub facts: Facts,
}

/// The derived values that this run asks for, and a checksum that it asks for in vain and would leave as it is.
pub fn stamps_of(workload: &Workload<'_>, checksums: &[ChecksumBasis<'_>]) -> Vec<Stamp> {
    let mut stamps = Vec::new();
    for (place, template) in workload.with_mirrors().enumerate() {
        for field in Field::BOTH {
            for (key, request) in template.draft(field).requests() {
                if let (Cause::Derived(facts), Some(_)) = (request.cause, &request.value) {
                    stamps.push(Stamp {
                        place,
                        field,
                        key: key.to_owned(),
                        facts,
                    });
                }
            }
        }
        let (annotations, key) = (&template.annotations, keys::CONFIG_CHECKSUM);
        let is_pod = place > 0 || workload.is_bare_pod();
        if is_pod
            && !checksums.is_empty()
            && annotations.has(key)
            && annotations.requests().all(|(one, _)| one != key)
        {
            stamps.push(Stamp {
                place,
                field: Field::Annotations,
                key: key.to_owned(),
                facts: OF_CONFIG,
            });
        }
    }
    stamps
}

impl Stamp {
    fn template<'w, 'd>(&self, workload: &'w mut Workload<'d>) -> &'w mut PodMetadata<'d> {
        workload
            .with_mirrors_mut()
            .nth(self.place)
            .expect("the stamp came from this workload")
    }

    /// Takes it off the workload, unless the selector needs the label that is there.
    pub fn withhold(&self, subject: &mut Subject<'_>, reason: &'static str) {
        let pod = self.template(&mut subject.workload);
        let by = pod
            .draft(self.field)
            .request(&self.key)
            .map_or(Requester::Flag("checksums"), |request| request.by);
        let selects = |selector| {
            Selector::from_node(selector)
                .keys()
                .any(|key| key == self.key)
        };
        if self.field == Field::Labels && pod.site.selector().is_some_and(selects) {
            pod.labels.withdraw(|key| key == self.key);
        } else {
            pod.draft_mut(self.field)
                .put(&self.key, None, Cause::Derived(self.facts), by);
        }
        subject
            .notices
            .retain(|notice| notice.key.as_ref() != Some(&self.key));
        subject
            .skipped_keys
            .push(SkippedKey::new(&self.key, reason));
    }
}

/// The end of a sentence that begins with the cause.
pub fn left_out(keys: &BTreeSet<String>) -> String {
    let result = if keys.len() == 1 { "it is" } else { "they are" };
    format!(
        "may make {} false, so {result} left out",
        listed(keys.iter().map(String::as_str))
    )
}
