//! Hashes the ConfigMaps and Secrets that a pod uses, so that it restarts when they change.

mod coverage;
mod digest;
mod directory;
mod hasher;
mod objects;

use std::sync::{Arc, OnceLock};

use self::coverage::{Coverage, Lookup, Rivals};
use self::directory::{Directory, Referrer};
use self::hasher::Hasher;
use self::objects::Objects;
use super::built::Standpoint;
use super::context::{Context, Findings};
use super::markers::{CHECKSUM_SOURCES, CHECKSUMS};
use super::subject::{SkippedKey, Subject};
use crate::config::ChecksumMode;
use crate::diagnostic::{Diagnostic, Fault, Topic};
use crate::k8s::{Cause, Facts, Requester, Store, keys, uses_of};
use crate::yaml::Problem;

/// Hashing a Secret takes as long as parsing this many bytes.
const BYTES_PER_SECRET: usize = 1 << 20;

pub struct Checksums<'r> {
    context: Context<'r>,
    objects: Objects<'r>,
    /// Only a marker may reveal that these are needed. An error is a ConfigMap or a Secret that cannot be read.
    stores: OnceLock<Result<usize, Diagnostic>>,
    stand_ins: OnceLock<Result<usize, Diagnostic>>,
    directory: OnceLock<Directory<'r>>,
    hasher: Hasher,
    rivals: Rivals,
}

/// The most that the marker or any rule asks for, unless the marker opts out.
fn mode_of<'d>(subject: &Subject<'d>, pod: usize) -> Option<(ChecksumMode, Requester<'d>)> {
    let of_rules = subject
        .rules_of_pod(pod)
        .filter_map(|rule| Some((rule.checksums?, rule.source.origin("checksums", None))));
    let of_marker = subject
        .markers
        .checksums
        .map(|mode| mode.map(|mode| (mode, Requester::Marker(CHECKSUMS))));
    of_marker
        .flatten()
        .into_iter()
        .chain(of_rules)
        .max_by_key(|(mode, _)| *mode)
        .filter(|_| of_marker != Some(None))
}

impl<'r> Checksums<'r> {
    pub fn new(context: Context<'r>) -> Self {
        let (stores, stand_ins, directory, hasher, rivals) = Default::default();
        Self {
            context,
            objects: Objects::new(context.release),
            stores,
            stand_ins,
            directory,
            hasher,
            rivals,
        }
    }

    pub fn looks_up(group: &str, kind: &str) -> bool {
        Store::of(group, kind).is_some()
    }

    /// The work that hashing adds to the run, in bytes of input, so that even a small one is spread over the cores.
    pub fn extra_work(&self) -> usize {
        let is_asked = self
            .context
            .config
            .rules
            .iter()
            .any(|rule| rule.checksums.is_some());
        let entries = self.context.release.entries().iter().filter(|_| is_asked);
        entries
            .filter(|entry| entry.plain_type() == Some(("", "Secret")))
            .take(64)
            .count()
            * BYTES_PER_SECRET
    }

    /// Fails if an object that `mode` could cover cannot be read.
    fn read_targets(&self, mode: ChecksumMode) -> Result<(), &Diagnostic> {
        let count = |stand_ins: bool| {
            let is_wanted = |group: &str, kind: &str| {
                Store::of(group, kind).is_some_and(|store| store.is_stand_in() == stand_ins)
            };
            self.context
                .release
                .resources(is_wanted)
                .map(|found| found.len())
        };
        self.stores.get_or_init(|| count(false)).as_ref()?;
        if mode == ChecksumMode::Precise {
            self.stand_ins
                .get_or_init(|| count(true))
                .as_ref()
                .map(drop)
        } else {
            Ok(())
        }
    }

    pub fn stamp(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        let Context {
            config, release, ..
        } = self.context;
        let modes: Vec<_> = (0..subject.workload.pods().len())
            .map(|pod| mode_of(subject, pod))
            .collect();
        let Subject {
            workload,
            address,
            standpoint,
            markers,
            notices,
            skipped_keys,
            config_use,
            ..
        } = subject;
        // The webhook sees no release, so it can neither write a checksum nor miss an object.
        let Some(source) = release
            .sources
            .get(address.input)
            .filter(|_| !modes.is_empty())
        else {
            return Ok(());
        };
        let Some(mode) = modes.iter().flatten().map(|(mode, _)| *mode).max() else {
            if let (Some((_, mark)), None) = (&markers.checksum_sources, markers.checksums) {
                let message = format!(
                    "{CHECKSUM_SOURCES} has no effect, since nothing asks for a checksum here"
                );
                let problem = Problem::at(*mark, message)
                    .help("add --checksums, or the marker podstamp/checksums");
                notices.push(Topic::IdleMarker.note(problem));
            }
            return Ok(());
        };
        self.read_targets(mode)?;
        let lookup = match standpoint {
            Standpoint::FileOfBuilds => return Ok(()),
            Standpoint::Build(built) if !built.appearance.build.is_just_a_file => {
                Lookup::Build(built.appearance, config.namespace.as_deref())
            }
            _ => Lookup::Input(
                self.directory
                    .get_or_init(|| Directory::new(config, release, &self.objects)),
            ),
        };
        let (
            resource,
            Self {
                objects,
                hasher,
                rivals,
                ..
            },
        ) = (workload.resource.clone(), self);
        let referrer = Referrer {
            resource: &resource,
            source,
        };
        let mut coverage = Coverage {
            mode,
            release,
            objects,
            lookup,
            hasher,
            rivals,
            referrer,
            notices,
        };
        let mut matched = Vec::new();
        for (pod, (mode, by)) in workload
            .pods_mut()
            .iter_mut()
            .zip(modes)
            .filter_map(|(pod, mode)| Some((pod, mode?)))
        {
            coverage.mode = mode;
            let mut uses = uses_of(&pod.site);
            if let Some((sources, _)) = &markers.checksum_sources {
                matched.extend(coverage.choose(&mut uses, sources));
            }
            let checksum = coverage.checksum(&uses).map_err(Fault::Elsewhere)?;
            let counted = uses
                .iter()
                .filter(|(_, usage)| usage.is_direct || mode == ChecksumMode::Precise);
            config_use
                .names
                .extend(counted.map(|(&(store, name), _)| (store, name.to_owned())));
            config_use.covered.extend(checksum.addresses);
            config_use
                .asked
                .push((pod.site.identity.clone(), by, checksum.doubts.clone()));
            let reason = match checksum.text {
                Some(_)
                    if !checksum.doubts.is_empty() && matches!(standpoint, Standpoint::File) =>
                {
                    let file = &release.sources[checksum.doubts[0].by].name;
                    let problem = Problem::new(format!(
                        "an object in {file} cannot be read, so the checksum is left as it is"
                    ));
                    coverage.notices.push(Topic::NotCovered.warning(problem));
                    "an object that the pod uses cannot be read"
                }
                Some(text) => {
                    let cause = Cause::Derived(Facts {
                        config: true,
                        ..Facts::default()
                    });
                    pod.annotations
                        .put_text(keys::CONFIG_CHECKSUM, Some(&text), cause, by);
                    pod.annotations
                        .explain(keys::CONFIG_CHECKSUM, Some(Arc::new(checksum.covered)));
                    continue;
                }
                None if checksum.misses_for_namespace => {
                    "what the pod uses is in another namespace; see --namespace"
                }
                None => "the pod uses no ConfigMap or Secret of the input",
            };
            skipped_keys.push(SkippedKey::new(keys::CONFIG_CHECKSUM, reason));
        }
        if let Some((sources, mark)) = &markers.checksum_sources {
            coverage.warn_of_unmatched(sources, &matched, *mark);
        }
        Ok(())
    }

    pub fn finish(&self, findings: &mut Findings) {
        // One note for each object, however many pods use it.
        for object in self.objects.read() {
            if let Some((key, mark)) = object
                .used_contents()
                .and_then(|contents| contents.not_base64.as_ref())
            {
                let problem = Problem::at(
                    *mark,
                    format!("{key} is not base64, so the checksum takes it as written"),
                );
                findings
                    .messages
                    .push(object.located.locate(Topic::NotBase64.note(problem)));
            }
        }
        let has_none = matches!(self.stores.get(), Some(Ok(0)))
            && (0..self.context.release.sources.len())
                .all(|input| self.objects.of(input).is_empty());
        if self.context.is_plan && has_none && self.context.kustomizations.is_empty() {
            let problem = Problem::new(
                "the input holds no ConfigMap or Secret, so the plan shows no checksum",
            );
            findings.messages.push(
                Topic::NoConfig
                    .note(problem.help("include them, as in `kubectl get deploy,sts,ds,cm,secret`"))
                    .into(),
            );
        }
    }
}
