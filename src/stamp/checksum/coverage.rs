//! Decides which objects one pod's checksum covers, and says what it has to leave out.

use super::digest::{self, Part};
use super::directory::{Choice, Directory, Object, Referrer};
use crate::config::{ChecksumMode, ChecksumSources, SourcePattern};
use crate::diagnostic::{Diagnostic, Notice, Topic};
use crate::k8s::{Store, Use, Uses};
use crate::release::Address;
use crate::stamp::markers::{CHECKSUM_SOURCES, opts_out_of_checksums};
use crate::yaml::{Mark, Problem};

/// How many namespaces or files a message names.
const MOST_LISTED: usize = 5;

pub struct Coverage<'a, 'r> {
    pub mode: ChecksumMode,
    pub stores: &'a Directory<'r>,
    /// `None` if the plain checksum could not read them, which it does not need to.
    pub stand_ins: Option<&'a Directory<'r>>,
    pub referrer: Referrer<'a, 'a>,
    pub notices: &'a mut Vec<Notice>,
}

/// What came of one pod.
#[derive(Default)]
pub struct Checksum {
    pub text: Option<String>,
    /// The objects that it covers.
    pub covered: Vec<Address>,
    pub misses_for_namespace: bool,
}

fn listed<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let names: Vec<_> = names.take(MOST_LISTED + 1).collect();
    match names.split_at_checked(MOST_LISTED) {
        Some((shown, [_])) => format!("{} and others", shown.join(", ")),
        _ => names.join(", "),
    }
}

impl<'a, 'r: 'a> Coverage<'a, 'r> {
    fn directories(&self) -> impl Iterator<Item = &'a Directory<'r>> + use<'a, 'r> {
        std::iter::once(self.stores).chain(self.stand_ins)
    }

    /// The objects that give what the pod calls `name`: itself, then its stand-ins.
    fn find(&self, store: Store, name: &str) -> Vec<Choice<'a, 'r>> {
        let mut found = self.stores.find(store, name, &self.referrer);
        if let Some(directory) = self.stand_ins.filter(|_| store == Store::Secret) {
            found.extend(Store::STAND_INS.into_iter().flat_map(|store| directory.find(store, name, &self.referrer)));
        }
        found
    }

    /// Adds and excludes what the marker names. Returns the patterns that match something.
    pub fn choose(&mut self, uses: &mut Uses<'a>, sources: &'a ChecksumSources) -> Vec<&'a str> {
        let mut matched = Vec::new();
        for pattern in &sources.added {
            for name in self.names_matching(pattern) {
                uses.insert((pattern.store, name), Use { reads_all: true, is_direct: true, ..Use::default() });
                matched.push(&*pattern.text);
            }
            self.note_if_opted_out(pattern);
        }
        for pattern in &sources.excluded {
            // A wildcard is there for what may come later.
            let is_used = |name| uses.contains_key(&(pattern.store, name));
            if pattern.literal().is_none_or(is_used) || !self.names_matching(pattern).is_empty() {
                matched.push(&pattern.text);
            }
        }
        uses.retain(|&(store, name), _| !sources.excludes(store, name));
        matched
    }

    fn note_if_opted_out(&mut self, added: &SourcePattern) {
        let found = added.literal().map(|name| self.find(added.store, name)).unwrap_or_default();
        if found.iter().any(|choice| opts_out_of_checksums(&choice.object.located.resource)) {
            let message = format!("the checksum leaves out {} of {CHECKSUM_SOURCES}, which opts out", added.text);
            let problem = Problem::new(message).help("remove `podstamp/checksums: \"false\"` from that object");
            self.notices.push(Topic::NotCovered.note(problem));
        }
    }

    fn names_matching(&self, pattern: &'a SourcePattern) -> Vec<&'a str> {
        let mut names: Vec<_> = match pattern.literal() {
            Some(name) => vec![name],
            None => {
                let all = self.directories().flat_map(|directory| &directory.names);
                all.filter(|(store, name)| pattern.matches(*store, name)).map(|(_, name)| *name).collect()
            }
        };
        names.retain(|name| !self.find(pattern.store, name).is_empty());
        names
    }

    pub fn warn_of_unmatched(&mut self, sources: &ChecksumSources, matched: &[&str], mark: Mark) {
        for pattern in sources.added.iter().chain(&sources.excluded).filter(|one| !matched.contains(&&*one.text)) {
            let (text, kind) = (&pattern.text, pattern.store.kind());
            let message = format!("{text} in {CHECKSUM_SOURCES} matches no {kind} of the input in this namespace");
            self.notices.push(Topic::UnknownSource.warning(Problem::at(mark, message)));
        }
    }

    pub fn checksum(&mut self, uses: &Uses<'_>) -> Result<Checksum, Diagnostic> {
        let (mut parts, mut checksum) = (Vec::new(), Checksum::default());
        let hash = match self.mode {
            ChecksumMode::Plain => digest::plain,
            ChecksumMode::Precise => digest::precise,
        };
        for (&(store, name), usage) in uses {
            let choices = self.find(store, name);
            if choices.is_empty() && (usage.is_direct || self.mode == ChecksumMode::Precise) {
                checksum.misses_for_namespace |= self.note_other_namespaces(store, name);
            }
            for Choice { object, rivals } in choices {
                let is_covered = self.mode == ChecksumMode::Precise || usage.is_direct && !object.store.is_stand_in();
                let part_of = |object: &'a Object<'r>| -> Result<_, Diagnostic> {
                    let counts = !opts_out_of_checksums(&object.located.resource);
                    let contents = counts.then(|| object.contents()).transpose().map_err(Clone::clone)?;
                    Ok(contents.map(|contents| Part { store: object.store, name, usage, contents }))
                };
                if !is_covered {
                    self.note_not_covered(object, name);
                    continue;
                }
                let part = part_of(object)?;
                let sum_of = |part: Option<Part<'_>>| part.map(|part| hash(&[part]));
                let differs = |rival: &&'a Object<'r>| !part_of(rival).is_ok_and(|other| sum_of(other) == sum_of(part));
                self.warn_of_rivals(object, rivals.into_iter().filter(differs).collect());
                checksum.covered.extend(part.map(|_| object.located.address()));
                parts.extend(part);
            }
        }
        checksum.text = (!parts.is_empty()).then(|| hash(&parts));
        Ok(checksum)
    }

    fn note_other_namespaces(&mut self, store: Store, name: &str) -> bool {
        let stand_ins = Store::STAND_INS.into_iter().filter(|_| self.mode == ChecksumMode::Precise);
        let stores: Vec<_> = stand_ins.filter(|one| one.produces() == store).chain([store]).collect();
        let held = self.directories().flat_map(|all| stores.iter().flat_map(move |&store| all.namespaces(store, name)));
        let namespaces = listed(held.map(|namespace| namespace.unwrap_or("default")));
        if namespaces.is_empty() {
            return false;
        }
        let kind = store.kind();
        let message = format!("the checksum leaves out {kind} {name}, which is only in other namespaces: {namespaces}");
        let problem = Problem::new(message).help("--namespace says where resources that state none will go");
        self.notices.push(Topic::OtherNamespace.note(problem));
        true
    }

    fn note_not_covered(&mut self, object: &Object<'_>, name: &str) {
        if opts_out_of_checksums(&object.located.resource) {
            return;
        }
        let what = match object.store {
            Store::Secret => format!("Secret {name}, which a volume's driver reads"),
            stand_in => format!("the {} that produces Secret {name}", stand_in.kind()),
        };
        let problem = Problem::new(format!("the checksum leaves out {what}")).help("--checksums=precise covers it");
        self.notices.push(Topic::NotCovered.note(problem));
    }

    fn warn_of_rivals(&mut self, chosen: &Object<'_>, rivals: Vec<&Object<'_>>) {
        if rivals.is_empty() {
            return;
        }
        let (id, file) = (chosen.located.resource.id(), &chosen.located.source.name);
        let others = listed(rivals.iter().rev().map(|rival| &*rival.located.source.name));
        let message = format!("the checksum is that of {id} in {file}, but other data is just as near, in {others}");
        let problem =
            Problem::new(message).help("stamp each release on its own, or leave the others out with --exclude");
        self.notices.push(Topic::AmbiguousSource.warning(problem).about_key(crate::k8s::keys::CONFIG_CHECKSUM));
    }
}
