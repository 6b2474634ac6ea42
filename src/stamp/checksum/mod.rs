//! Hashes the ConfigMaps and Secrets that a pod uses, so that it restarts when they change.

mod basis;
mod coverage;
mod digest;
mod hasher;
mod lookup;

use std::sync::Arc;

pub use self::basis::{ChecksumBasis, PodConfigReference, kinds_that_give};
use self::coverage::{Coverage, RivalFiles};
pub use self::digest::Contents;
use self::hasher::Hasher;
pub use self::lookup::{Candidates, ConfigLookup, ConfigObject};
use super::markers::{CHECKSUM_SOURCES, CHECKSUMS, ChecksumsMarker, Markers};
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::ChecksumMode;
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Facts, Requester, config_references, keys};
use crate::yaml::Problem;

/// It remembers what many pods share.
#[derive(Default)]
pub struct Checksums {
    hasher: Hasher,
    rival_files: RivalFiles,
}

/// A marker or a rule that asks for a checksum.
#[derive(Clone, Copy)]
struct ChecksumRequest<'d> {
    mode: ChecksumMode,
    by: Requester<'d>,
}

impl Checksums {
    pub fn stamp<'d>(
        &self,
        subject: &mut Subject<'d>,
        lookup: Option<&dyn ConfigLookup>,
    ) -> Result<Vec<ChecksumBasis<'d>>, Fault> {
        let pod_count = subject.workload.pods().len();
        let requests = (0..pod_count).filter_map(|pod| request_of(subject, pod));
        let Some(widest_mode) = requests.map(|request| request.mode).max() else {
            if pod_count > 0 {
                subject
                    .notices
                    .extend(note_on_idle_sources(&subject.markers));
            }
            return Ok(Vec::new());
        };
        let Some(lookup) = lookup else {
            return Ok(Vec::new());
        };
        lookup.require_readable(widest_mode)?;

        let requests: Vec<_> = (0..pod_count).map(|pod| request_of(subject, pod)).collect();
        let resource = subject.workload.resource.clone();
        let mut coverage = Coverage {
            lookup,
            hasher: &self.hasher,
            rival_files: &self.rival_files,
            workload: &resource,
            notices: &mut subject.notices,
        };
        let mut bases = Vec::new();
        let mut matched_sources = Vec::new();
        for (pod, request) in subject.workload.pods_mut().iter_mut().zip(requests) {
            let Some(ChecksumRequest { mode, by }) = request else {
                continue;
            };
            let mut references = config_references(&pod.location);
            if let Some((sources, _)) = &subject.markers.checksum_sources {
                matched_sources.extend(coverage.apply_sources(&mut references, sources));
            }
            let checksum = coverage
                .checksum(mode, &references)
                .map_err(Fault::Elsewhere)?;
            match checksum.text {
                Ok(text) => {
                    let cause = Cause::Derived(Facts {
                        config: true,
                        ..Facts::default()
                    });
                    let annotations = &mut pod.annotations;
                    annotations.put_text(keys::CONFIG_CHECKSUM, Some(&text), cause, by);
                    annotations.explain(keys::CONFIG_CHECKSUM, Some(Arc::new(checksum.summary)));
                }
                Err(reason) => subject
                    .skipped_keys
                    .push(SkippedKey::new(keys::CONFIG_CHECKSUM, reason)),
            }
            bases.push(ChecksumBasis {
                metadata_path: pod.location.identity.clone(),
                by,
                mode,
                references: checksum.references,
                covered: checksum.covered,
                unreadable: checksum.unreadable,
            });
        }
        if let Some((sources, mark)) = &subject.markers.checksum_sources {
            coverage.warn_of_unmatched_sources(sources, &matched_sources, *mark);
        }
        Ok(bases)
    }
}

/// The widest mode that the marker or any rule asks for, unless the marker opts out.
fn request_of<'d>(subject: &Subject<'d>, pod: usize) -> Option<ChecksumRequest<'d>> {
    let mut widest = match subject.markers.checksums {
        Some(ChecksumsMarker::OptOut) => return None,
        Some(ChecksumsMarker::Mode(mode)) => Some(ChecksumRequest {
            mode,
            by: Requester::Marker(CHECKSUMS),
        }),
        None => None,
    };
    for rule in subject.rules_of_pod(pod) {
        if let Some(mode) = rule.checksums
            && widest.is_none_or(|request| request.mode <= mode)
        {
            widest = Some(ChecksumRequest {
                mode,
                by: rule.source.origin("checksums", None),
            });
        }
    }
    widest
}

fn note_on_idle_sources(markers: &Markers) -> Option<Notice> {
    let (_, mark) = markers.checksum_sources.as_ref()?;
    if markers.checksums.is_some() {
        return None;
    }
    let message =
        format!("{CHECKSUM_SOURCES} has no effect, since nothing asks for a checksum here");
    let help = "add --checksums, or the marker podstamp/checksums";
    Some(Topic::IdleMarker.note(Problem::at(*mark, message).help(help)))
}
