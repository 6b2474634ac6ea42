//! Hashes the ConfigMaps and Secrets that a pod uses, so that it restarts when they change.

mod coverage;
mod digest;
mod directory;

use std::sync::OnceLock;

use self::coverage::Coverage;
use self::directory::{Directory, Referrer};
use super::context::{Context, Findings};
use super::markers::{CHECKSUM_SOURCES, CHECKSUMS};
use super::subject::{ConfigUse, SkippedKey, Subject};
use crate::config::{ChecksumMode, Config};
use crate::diagnostic::{Diagnostic, Fault, Topic};
use crate::k8s::{Cause, Facts, Origin, Store, keys, uses_of};
use crate::kustomize::Kustomizations;
use crate::release::Release;
use crate::yaml::Problem;

pub struct Checksums<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    kustomizations: &'r Kustomizations,
    /// Only a marker may reveal that these are needed.
    stores: OnceLock<Result<Directory<'r>, Diagnostic>>,
    stand_ins: OnceLock<Result<Directory<'r>, Diagnostic>>,
}

/// The most that the marker or any rule asks for, unless the marker opts out.
fn mode_of<'d>(subject: &Subject<'d>, pod: usize) -> Option<(ChecksumMode, Origin<'d>)> {
    let of_rules =
        subject.rules_of_pod(pod).filter_map(|rule| Some((rule.checksums?, rule.source.origin("checksums", None))));
    let of_marker = subject.markers.checksums.map(|mode| mode.map(|mode| (mode, Origin::Marker(CHECKSUMS))));
    of_marker.flatten().into_iter().chain(of_rules).max_by_key(|(mode, _)| *mode).filter(|_| of_marker != Some(None))
}

impl<'r> Checksums<'r> {
    pub fn new(Context { config, release, kustomizations, .. }: Context<'r>) -> Self {
        Self { config, release, kustomizations, stores: OnceLock::new(), stand_ins: OnceLock::new() }
    }

    pub fn looks_up(group: &str, kind: &str) -> bool {
        Store::of(group, kind).is_some()
    }

    pub fn stamp(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        let asked = mode_of(subject, 0);
        let Subject { workload, address: (input, _), markers, notices, skipped_keys, config_use, .. } = subject;
        // The webhook sees no release, so it can neither write a checksum nor miss an object.
        let Some(source) = self.release.sources.get(*input).filter(|_| !workload.pods().is_empty()) else {
            return Ok(());
        };
        let Some((mode, by)) = asked else {
            if let (Some((_, mark)), None) = (&markers.checksum_sources, markers.checksums) {
                let message = format!("{CHECKSUM_SOURCES} has no effect, since nothing asks for a checksum here");
                let problem = Problem::at(*mark, message).help("add --checksums, or the marker podstamp/checksums");
                notices.push(Topic::IdleMarker.note(problem));
            }
            return Ok(());
        };

        let directory = |stores: &[Store]| Directory::new(self.config, self.release, self.kustomizations, stores);
        let stores = self.stores.get_or_init(|| directory(&[Store::ConfigMap, Store::Secret])).as_ref()?;
        let stand_ins = match self.stand_ins.get_or_init(|| directory(&Store::STAND_INS)) {
            Err(fault) if mode == ChecksumMode::Precise => return Err(fault.into()),
            read => read.as_ref().ok(),
        };
        let resource = workload.resource.clone();
        let mut coverage =
            Coverage { mode, stores, stand_ins, referrer: Referrer { resource: &resource, source }, notices };
        let mut matched = Vec::new();
        for pod in workload.pods_mut() {
            let mut uses = pod.site.pod_spec().map(uses_of).unwrap_or_default();
            if let Some((sources, _)) = &markers.checksum_sources {
                matched.extend(coverage.choose(&mut uses, sources));
            }
            let checksum = coverage.checksum(&uses).map_err(Fault::Elsewhere)?;
            let counted = uses.iter().filter(|(_, usage)| usage.is_direct || mode == ChecksumMode::Precise);
            let ConfigUse { is_asked, names, covered, has_stand_ins } = config_use;
            *is_asked = true;
            names.extend(counted.map(|(&(store, name), _)| (store, name.to_owned())));
            covered.extend(checksum.covered);
            *has_stand_ins = mode == ChecksumMode::Precise;
            if let Some(text) = checksum.text {
                let cause = Cause::Derived(Facts { config: true, ..Facts::default() });
                pod.annotations.put_text(keys::CONFIG_CHECKSUM, Some(&text), cause, by);
                continue;
            }
            let reason = match checksum.misses_for_namespace {
                true => "what the pod uses is in another namespace; see --namespace",
                false => "the pod uses no ConfigMap or Secret of the input",
            };
            skipped_keys.push(SkippedKey::new(keys::CONFIG_CHECKSUM, reason));
        }
        if let Some((sources, mark)) = &markers.checksum_sources {
            coverage.warn_of_unmatched(sources, &matched, *mark);
        }
        Ok(())
    }

    /// One note for each object, however many pods use it.
    pub fn finish(&self, findings: &mut Findings) {
        for object in self.stores.get().into_iter().flatten().flat_map(|directory| &directory.objects) {
            if let Some((key, mark)) = object.used_contents().and_then(|contents| contents.not_base64.as_ref()) {
                let problem = Problem::at(*mark, format!("{key} is not base64, so the checksum takes it as written"));
                findings.messages.push(object.located.locate(Topic::NotBase64.note(problem)));
            }
        }
    }
}
