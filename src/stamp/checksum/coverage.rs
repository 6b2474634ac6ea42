//! Decides which objects one pod's checksum covers, and says what it has to leave out.

use std::sync::Arc;

use super::basis::{CoveredObject, PodConfigReference, kinds_that_give};
use super::digest::Digest;
use super::hasher::{Hasher, UsedObject};
use super::lookup::{Candidates, ConfigLookup, ConfigObject};
use crate::config::{ChecksumMode, ChecksumSources, SourcePattern};
use crate::diagnostic::{Diagnostic, Notice, Topic, listed};
use crate::input::{Address, InputId, Memo};
use crate::k8s::{ConfigKind, ConfigReferences, ConfigUsage, Covered, Resource, keys};
use crate::stamp::markers::{CHECKSUM_SOURCES, opts_out_of_checksums};
use crate::stamp::surroundings::{Answer, UnreadableInput};
use crate::yaml::{Mark, Problem};

/// A message names no more namespaces than this.
const MOST_NAMESPACES: usize = 4;

/// The checksums of one workload.
pub struct Coverage<'a> {
    pub lookup: &'a dyn ConfigLookup,
    pub hasher: &'a Hasher,
    pub rival_files: &'a RivalFiles,
    pub workload: &'a Resource<'a>,
    pub notices: &'a mut Vec<Notice>,
}

/// What came of one pod.
pub struct PodChecksum {
    /// An error is the reason why there is none.
    pub text: Result<String, &'static str>,
    pub summary: Covered,
    pub references: Vec<PodConfigReference>,
    pub covered: Vec<CoveredObject>,
    pub unreadable: Vec<InputId>,
}

/// The files whose data differs from that of the chosen candidate, as a list for a message.
pub type RivalFiles = Memo<Rivalry, Option<Arc<str>>>;

#[derive(PartialEq, Eq, Hash)]
pub struct Rivalry {
    chosen: Address,
    candidates: usize,
    /// `None` if the whole object counts.
    keys_read: Option<Vec<String>>,
}

/// What an object adds to a checksum.
enum Contribution<'a> {
    Data(UsedObject<'a>),
    OptedOut,
    Unknown(UnreadableInput<'a>),
}

impl<'a> Coverage<'a> {
    pub fn checksum(
        &mut self,
        mode: ChecksumMode,
        references: &ConfigReferences<'_>,
    ) -> Result<PodChecksum, Diagnostic> {
        let mut checksum = PodChecksum {
            text: Err("the pod uses no ConfigMap or Secret of the input"),
            summary: Covered::default(),
            references: Vec::new(),
            covered: Vec::new(),
            unreadable: Vec::new(),
        };
        let lookup = self.lookup;
        let mut parts = Vec::new();
        let mut first_unreadable = None;
        for (&(store, name), usage) in references {
            let reference = PodConfigReference {
                store,
                name: name.to_owned(),
                is_direct: usage.is_direct,
            };
            let found = self.find(store, name);
            if found.is_empty() && reference.counts(mode, store) {
                checksum
                    .summary
                    .absent
                    .push(format!("{}/{name}", store.kind()));
                if let Some(note) = self.note_on_other_namespaces(mode, store, name) {
                    self.remark(note);
                    checksum.text =
                        Err("what the pod uses is in another namespace; see --namespace");
                }
            }
            for candidates in found {
                let address = candidates[0];
                let Some(object) = lookup.object(address) else {
                    continue;
                };
                if !reference.counts(mode, object.store) {
                    self.note_not_covered(object, name);
                    continue;
                }
                match contribution(lookup, object, name, usage)? {
                    Contribution::Unknown(unreadable) => {
                        checksum.unreadable.push(unreadable.input);
                        first_unreadable.get_or_insert(unreadable);
                        continue;
                    }
                    Contribution::OptedOut => {}
                    Contribution::Data(part) => {
                        let own_name = object.located.resource.name().unwrap_or(name);
                        checksum
                            .summary
                            .covers
                            .push(format!("{}/{own_name}", object.store.kind()));
                        checksum.covered.push(CoveredObject {
                            store: object.store,
                            name: name.to_owned(),
                            address,
                        });
                        parts.push(part);
                    }
                }
                self.warn_of_rivals(mode, object, &candidates, name, usage);
            }
            checksum.references.push(reference);
        }
        checksum.summary.covers.sort();
        checksum.summary.absent.sort();

        if let Some(UnreadableInput { file, help, .. }) = first_unreadable {
            let message =
                format!("an object in {file} cannot be read, so the checksum is left as it is");
            let mut problem = Problem::new(message);
            if let Some(help) = help {
                problem = problem.help(help);
            }
            self.remark(Topic::NotCovered.warning(problem));
            checksum.text = Err("an object that the pod uses cannot be read");
        } else if !parts.is_empty() {
            checksum.text = Ok(self.hasher.checksum(mode, &parts));
        }
        Ok(checksum)
    }

    /// The objects that give what the pod calls `name`.
    fn find(&self, store: ConfigKind, name: &str) -> Vec<Candidates> {
        let kinds = kinds_that_give(store);
        kinds
            .flat_map(|kind| self.lookup.find(kind, name, self.workload))
            .collect()
    }

    /// Adds and excludes what the marker `podstamp/checksum-sources` names. Returns the patterns that match something.
    pub fn apply_sources(
        &mut self,
        references: &mut ConfigReferences<'a>,
        sources: &'a ChecksumSources,
    ) -> Vec<&'a str> {
        let mut matched = Vec::new();
        for pattern in &sources.added {
            for name in self.names_matching(pattern) {
                let usage = ConfigUsage {
                    reads_all: true,
                    is_direct: true,
                    ..ConfigUsage::default()
                };
                references.insert((pattern.store, name), usage);
                matched.push(pattern.text.as_str());
            }
            self.note_if_opted_out(pattern);
        }
        for pattern in &sources.excluded {
            let is_matched = match pattern.literal() {
                // A wildcard is there for what may come later.
                None => true,
                Some(name) => {
                    references.contains_key(&(pattern.store, name)) || self.has(pattern.store, name)
                }
            };
            if is_matched {
                matched.push(&pattern.text);
            }
        }
        references.retain(|&(store, name), _| !sources.excludes(store, name));
        matched
    }

    fn has(&self, store: ConfigKind, name: &str) -> bool {
        kinds_that_give(store).any(|kind| self.lookup.has(kind, name, self.workload))
    }

    fn names_matching(&self, pattern: &'a SourcePattern) -> Vec<&'a str> {
        let mut names = match pattern.literal() {
            Some(name) => vec![name],
            None => self.lookup.names_matching(pattern),
        };
        names.retain(|name| self.has(pattern.store, name));
        names
    }

    pub fn warn_of_unmatched_sources(
        &mut self,
        sources: &ChecksumSources,
        matched: &[&str],
        mark: Mark,
    ) {
        for pattern in sources.added.iter().chain(&sources.excluded) {
            let text = pattern.text.as_str();
            if !matched.contains(&text) {
                let kind = pattern.store.kind();
                let message = format!(
                    "{text} in {CHECKSUM_SOURCES} matches no {kind} of the input in this namespace"
                );
                self.remark(Topic::UnknownSource.warning(Problem::at(mark, message)));
            }
        }
    }

    fn note_if_opted_out(&mut self, added: &SourcePattern) {
        let Some(name) = added.literal() else {
            return;
        };
        let found = self.find(added.store, name);
        let mut objects = found
            .iter()
            .filter_map(|candidates| self.lookup.object(candidates[0]));
        if objects.any(|object| opts_out_of_checksums(&object.located.resource)) {
            let message = format!(
                "the checksum leaves out {} of {CHECKSUM_SOURCES}, which opts out",
                added.text
            );
            let help = "remove `podstamp/checksums: \"false\"` from that object";
            self.remark(Topic::NotCovered.note(Problem::new(message).help(help)));
        }
    }

    fn note_on_other_namespaces(
        &self,
        mode: ChecksumMode,
        store: ConfigKind,
        name: &str,
    ) -> Option<Notice> {
        let mut namespaces = Vec::new();
        for kind in kinds_that_give(store) {
            if kind == store || mode == ChecksumMode::Precise {
                namespaces.extend(self.lookup.namespaces_with(kind, name));
            }
        }
        if namespaces.is_empty() {
            return None;
        }
        if namespaces.len() > MOST_NAMESPACES {
            namespaces.truncate(MOST_NAMESPACES);
            namespaces.push("others".to_owned());
        }
        let kind = store.kind();
        let namespaces = listed(namespaces);
        let message = format!(
            "the checksum leaves out {kind} {name}, which is only in other namespaces: {namespaces}"
        );
        let help = "--namespace says where resources that state none will go";
        Some(Topic::OtherNamespace.note(Problem::new(message).help(help)))
    }

    fn note_not_covered(&mut self, object: ConfigObject<'_>, name: &str) {
        if opts_out_of_checksums(&object.located.resource) {
            return;
        }
        let what = match object.store {
            ConfigKind::Secret => format!("Secret {name}, which a volume's driver reads"),
            stand_in => format!("the {} that produces Secret {name}", stand_in.kind()),
        };
        let problem = Problem::new(format!("the checksum leaves out {what}"));
        self.remark(Topic::NotCovered.note(problem.help("--checksums=precise covers it")));
    }

    fn warn_of_rivals(
        &mut self,
        mode: ChecksumMode,
        chosen: ConfigObject<'_>,
        candidates: &[Address],
        name: &str,
        usage: &ConfigUsage<'_>,
    ) {
        if candidates.len() < 2 {
            return;
        }
        let mut rivalry = Rivalry {
            chosen: candidates[0],
            candidates: candidates.len(),
            keys_read: None,
        };
        if mode == ChecksumMode::Precise && !usage.reads_all {
            rivalry.keys_read = Some(usage.keys.iter().map(|&key| key.to_owned()).collect());
        }
        let rival_files = self.rival_files.get(rivalry, || {
            let own = self.fingerprint(mode, chosen, name, usage);
            let rivals = candidates[1..]
                .iter()
                .rev()
                .filter_map(|&rival| self.lookup.object(rival));
            let differing =
                rivals.filter(|&rival| self.fingerprint(mode, rival, name, usage) != own);
            let files = listed(differing.map(|rival| &rival.located.source.name));
            if files.is_empty() {
                None
            } else {
                Some(files.into())
            }
        });
        let Some(rival_files) = rival_files else {
            return;
        };
        let id = chosen.located.resource.id();
        let file = &chosen.located.source.name;
        let message = format!(
            "the checksum is that of {id} in {file}, but other data is just as near, in {rival_files}"
        );
        let help = "stamp each release on its own, or leave the others out with --exclude";
        self.remark(Topic::AmbiguousSource.warning(Problem::new(message).help(help)));
    }

    fn fingerprint(
        &self,
        mode: ChecksumMode,
        object: ConfigObject<'_>,
        name: &str,
        usage: &ConfigUsage<'_>,
    ) -> Fingerprint {
        match contribution(self.lookup, object, name, usage) {
            Ok(Contribution::Data(part)) => Fingerprint::Data(self.hasher.fingerprint(mode, &part)),
            Ok(Contribution::OptedOut) => Fingerprint::OptedOut,
            Ok(Contribution::Unknown(_)) | Err(_) => Fingerprint::Unreadable,
        }
    }

    fn remark(&mut self, notice: Notice) {
        self.notices.push(notice.about_key(keys::CONFIG_CHECKSUM));
    }
}

/// Two objects with equal fingerprints give a pod the same checksum.
#[derive(PartialEq)]
enum Fingerprint {
    Data(Digest),
    OptedOut,
    Unreadable,
}

fn contribution<'a>(
    lookup: &'a dyn ConfigLookup,
    object: ConfigObject<'_>,
    name: &'a str,
    usage: &'a ConfigUsage<'a>,
) -> Result<Contribution<'a>, Diagnostic> {
    if opts_out_of_checksums(&object.located.resource) {
        return Ok(Contribution::OptedOut);
    }
    Ok(match lookup.contents(object.located.address())? {
        Answer::Known(contents) => Contribution::Data(UsedObject {
            store: object.store,
            name,
            usage,
            contents,
        }),
        Answer::Unknown(unreadable) => Contribution::Unknown(unreadable),
    })
}
