//! Decides which objects one pod's checksum covers, and says what it has to leave out.

use std::sync::Arc;

use super::directory::{Choices, Directory, Referrer};
use super::hasher::{Hasher, Part};
use super::objects::{Object, Objects};
use crate::config::{ChecksumMode, ChecksumSources, SourcePattern, parse_boolean};
use crate::diagnostic::{Diagnostic, Notice, Topic, listed};
use crate::k8s::{ConfigReferences, Covered, Store, Use, keys};
use crate::repository::kustomize::{
    Blame, BuiltResource, BuiltValue, PathSegment, Why, WorkloadInBuild,
};
use crate::stamp::markers::{CHECKSUM_SOURCES, CHECKSUMS, opts_out_of_checksums};
use crate::stream::{Address, Memo, Release};
use crate::yaml::{Mark, Problem};

/// The files whose data differs from that of the chosen object, by its rivals and by how a pod reads it.
pub type Rivals = Memo<(Address, usize, Option<Vec<String>>), Option<Arc<str>>>;

/// Where the objects of a pod are looked for.
#[derive(Clone, Copy)]
pub enum Lookup<'a, 'r> {
    Input(&'a Directory<'r>),
    /// With the namespace of the resources that state none.
    Build(&'a WorkloadInBuild, Option<&'a str>),
}

pub struct Coverage<'a, 'r> {
    pub mode: ChecksumMode,
    pub release: &'a Release<'r>,
    pub objects: &'a Objects<'r>,
    pub lookup: Lookup<'a, 'r>,
    pub hasher: &'a Hasher,
    pub rivals: &'a Rivals,
    pub referrer: Referrer<'a, 'a>,
    pub notices: &'a mut Vec<Notice>,
}

/// What came of one pod.
#[derive(Default)]
pub struct Checksum {
    pub text: Option<String>,
    pub covered: Covered,
    pub addresses: Vec<Address>,
    pub misses_for_namespace: bool,
    /// Why the pod may get other data than the files have.
    pub doubts: Vec<Blame>,
}

impl<'a, 'r: 'a> Coverage<'a, 'r> {
    /// The kind that a pod names, then its stand-ins.
    fn kinds(store: Store) -> impl Iterator<Item = Store> {
        [store].into_iter().chain(
            Store::STAND_INS
                .into_iter()
                .filter(move |one| one.produces() == store),
        )
    }

    fn members(&self, store: Store, name: &str) -> Vec<&'a BuiltResource> {
        let Lookup::Build(appearance, assumed) = self.lookup else {
            return Vec::new();
        };
        Self::kinds(store)
            .flat_map(|store| appearance.meant_by(store.kind(), name, assumed))
            .filter(|one| one.store().is_some())
            .collect()
    }

    /// The objects that give what the pod calls `name`, each before its rivals.
    fn find(&self, store: Store, name: &str) -> Vec<Arc<[Address]>> {
        let Lookup::Input(directory) = self.lookup else {
            return self
                .members(store, name)
                .iter()
                .filter_map(|member| Some([member.address()?].into()))
                .collect();
        };
        let found: Vec<Choices> = Self::kinds(store)
            .map(|store| directory.find(store, name, &self.referrer, self.objects))
            .collect();
        found
            .iter()
            .flat_map(|choices| choices.iter().cloned())
            .collect()
    }

    /// Adds and excludes what the marker names. Returns the patterns that match something.
    pub fn choose(
        &mut self,
        uses: &mut ConfigReferences<'a>,
        sources: &'a ChecksumSources,
    ) -> Vec<&'a str> {
        let mut matched = Vec::new();
        for pattern in &sources.added {
            for name in self.names_matching(pattern) {
                uses.insert(
                    (pattern.store, name),
                    Use {
                        reads_all: true,
                        is_direct: true,
                        ..Use::default()
                    },
                );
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
        sources
            .added
            .iter()
            .chain(&sources.excluded)
            .for_each(|pattern| self.note_if_renamed(pattern));
        uses.retain(|&(store, name), _| !sources.excludes(store, name));
        matched
    }

    /// kustomize repairs the references in a pod, but not the names in a marker.
    fn note_if_renamed(&mut self, pattern: &'a SourcePattern) {
        let names = matches!(self.lookup, Lookup::Build(..))
            .then(|| self.names_matching(pattern))
            .into_iter()
            .flatten();
        if names
            .flat_map(|name| self.members(pattern.store, name))
            .any(|it| !pattern.matches(pattern.store, it.name()))
        {
            let message = format!(
                "{} in {CHECKSUM_SOURCES} goes by the name in the file, which a kustomization changes",
                pattern.text
            );
            self.remark(Topic::Overlay.note(
                Problem::new(message).help("stamping the build would give another checksum"),
            ));
        }
    }

    fn note_if_opted_out(&mut self, added: &SourcePattern) {
        let found = added
            .literal()
            .map(|name| self.find(added.store, name))
            .unwrap_or_default();
        if found
            .iter()
            .filter_map(|one| self.objects.at(one[0]))
            .any(|one| opts_out_of_checksums(&one.located.resource))
        {
            let message = format!(
                "the checksum leaves out {} of {CHECKSUM_SOURCES}, which opts out",
                added.text
            );
            self.remark(
                Topic::NotCovered.note(
                    Problem::new(message)
                        .help("remove `podstamp/checksums: \"false\"` from that object"),
                ),
            );
        }
    }

    fn names_matching(&self, pattern: &'a SourcePattern) -> Vec<&'a str> {
        let mut names: Vec<_> = match (pattern.literal(), self.lookup) {
            (Some(name), _) => vec![name],
            (None, Lookup::Input(directory)) => directory.names_matching(pattern).to_vec(),
            (None, Lookup::Build(appearance, _)) => appearance
                .names()
                .filter(|name| pattern.matches(pattern.store, name))
                .collect(),
        };
        names.retain(|name| {
            !self.find(pattern.store, name).is_empty()
                || !self.members(pattern.store, name).is_empty()
        });
        names
    }

    pub fn warn_of_unmatched(&mut self, sources: &ChecksumSources, matched: &[&str], mark: Mark) {
        for pattern in sources
            .added
            .iter()
            .chain(&sources.excluded)
            .filter(|one| !matched.contains(&&*one.text))
        {
            let (text, kind) = (&pattern.text, pattern.store.kind());
            let message = format!(
                "{text} in {CHECKSUM_SOURCES} matches no {kind} of the input in this namespace"
            );
            self.remark(Topic::UnknownSource.warning(Problem::at(mark, message)));
        }
    }

    fn remark(&mut self, notice: Notice) {
        self.notices.push(notice.about_key(keys::CONFIG_CHECKSUM));
    }

    fn counts(&self, store: Store, usage: &Use<'_>) -> bool {
        self.mode == ChecksumMode::Precise || usage.is_direct && !store.is_stand_in()
    }

    pub fn checksum(&mut self, uses: &ConfigReferences<'_>) -> Result<Checksum, Diagnostic> {
        let (mut parts, mut checksum, objects) = (Vec::new(), Checksum::default(), self.objects);
        for (&(store, name), usage) in uses {
            let choices = self.find(store, name);
            if choices.is_empty() && self.counts(store, usage) {
                checksum.misses_for_namespace |= self.note_other_namespaces(store, name);
                checksum
                    .covered
                    .absent
                    .push(format!("{}/{name}", store.kind()));
            }
            checksum
                .doubts
                .extend(self.doubts_in_build(store, name, usage));
            for (choice, object) in choices
                .iter()
                .filter_map(|choice| Some((choice, objects.at(choice[0])?)))
            {
                if !self.counts(object.store, usage) {
                    self.note_not_covered(object, name);
                    continue;
                }
                let part_of = |object: &'a Object<'r>| -> Result<_, &Diagnostic> {
                    let contents = (!opts_out_of_checksums(&object.located.resource))
                        .then(|| object.contents())
                        .transpose()?;
                    Ok(contents.map(|contents| Part {
                        store: object.store,
                        name,
                        usage,
                        contents,
                    }))
                };
                let part = match part_of(object) {
                    Ok(part) => part,
                    Err(fault) if self.release.is_target(object.located.input) => {
                        return Err(fault.clone());
                    }
                    // A fault in context does not fail the run.
                    Err(_) => {
                        checksum.doubts.push(Blame {
                            why: Why::Changes,
                            by: object.located.input,
                        });
                        continue;
                    }
                };
                let (hasher, mode) = (self.hasher, self.mode);
                let sum_of = |object| {
                    part_of(object)
                        .ok()
                        .map(|part| part.map(|part| hasher.fingerprint(mode, &part)))
                };
                self.warn_of_rivals(object, choice, usage, sum_of);
                checksum
                    .addresses
                    .extend(part.map(|_| object.located.address()));
                checksum.covered.covers.extend(part.map(|_| {
                    format!(
                        "{}/{}",
                        object.store.kind(),
                        object.located.resource.name().unwrap_or(name)
                    )
                }));
                parts.extend(part);
            }
        }
        checksum.covered.covers.sort();
        checksum.covered.absent.sort();
        self.judge_new_names(&parts, &mut checksum);
        checksum.text = (!parts.is_empty()).then(|| self.hasher.checksum(self.mode, &parts));
        Ok(checksum)
    }

    fn doubts_in_build(&self, store: Store, name: &str, usage: &Use<'_>) -> Vec<Blame> {
        let Lookup::Build(appearance, _) = self.lookup else {
            return Vec::new();
        };
        let (members, mut doubts) = (self.members(store, name), Vec::new());
        if members.is_empty() && self.counts(store, usage) {
            doubts.extend(appearance.build.unseen_from.map(|by| Blame {
                why: Why::Unseen,
                by,
            }));
        }
        let marker = PathSegment::path(&["metadata", "annotations", CHECKSUMS]);
        let matters = |path: &[PathSegment]| {
            path == marker
                || !["metadata", "type", "immutable"]
                    .contains(&path.first().map_or("", PathSegment::name))
        };
        for member in members.into_iter().filter(|member| {
            member
                .store()
                .is_some_and(|store| self.counts(store, usage))
        }) {
            let opts_out = |body: &BuiltValue| {
                body.at(&marker).and_then(|it| parse_boolean(it.scalar()?)) == Some(false)
            };
            if opts_out(&member.body) && (opts_out(&member.written) || member.address().is_none()) {
                continue;
            }
            doubts.extend(
                member
                    .generator
                    .into_iter()
                    .chain(member.lost_by())
                    .chain(appearance.blame_if_partial(member)),
            );
            doubts.extend(
                member
                    .unknowns()
                    .into_iter()
                    .filter(|(path, _)| matters(path))
                    .map(|(_, blame)| blame),
            );
            let differs = |path: &[PathSegment]| {
                matters(path) && member.body.at(path) != member.written.at(path)
            };
            doubts.extend(
                member
                    .changed_by(differs)
                    .filter(|_| member.address().is_some()),
            );
        }
        doubts
    }

    /// The precise checksum holds the names. The plain one rests only on their order and on those of Secrets.
    fn judge_new_names(&mut self, parts: &[Part<'_>], checksum: &mut Checksum) {
        let built: Vec<_> = parts
            .iter()
            .filter_map(|part| Some((part, *self.members(part.store, part.name).first()?)))
            .collect();
        let is_reordered = !built.is_sorted_by_key(|(part, member)| (part.store, member.name()));
        let name = PathSegment::path(&["metadata", "name"]);
        for (part, member) in built
            .into_iter()
            .filter(|(part, member)| !part.store.is_stand_in() && member.name() != part.name)
        {
            let Some(blame) = member.changed_by(|path| path == name).last() else {
                continue;
            };
            if self.mode == ChecksumMode::Precise {
                checksum.doubts.push(blame);
            } else if is_reordered || part.store == Store::Secret {
                let (by, kind) = (&self.release.sources[blame.by].name, part.store.kind());
                let message = format!(
                    "{by} renames the {kind} {}, so stamping the build would give another checksum",
                    part.name
                );
                return self.remark(
                    Topic::Overlay
                        .note(Problem::new(message).help("this one follows the same data")),
                );
            }
        }
    }

    fn note_other_namespaces(&mut self, store: Store, name: &str) -> bool {
        let Lookup::Input(directory) = self.lookup else {
            return false;
        };
        let stores =
            Self::kinds(store).filter(|one| *one == store || self.mode == ChecksumMode::Precise);
        let mut held = stores.flat_map(|store| directory.namespaces(store, name));
        let first: Vec<_> = held.by_ref().take(4).collect();
        let namespaces = listed(first.into_iter().chain(held.next().map(|_| "others")));
        if namespaces.is_empty() {
            return false;
        }
        let kind = store.kind();
        let message = format!(
            "the checksum leaves out {kind} {name}, which is only in other namespaces: {namespaces}"
        );
        let problem =
            Problem::new(message).help("--namespace says where resources that state none will go");
        self.remark(Topic::OtherNamespace.note(problem));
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
        let problem = Problem::new(format!("the checksum leaves out {what}"))
            .help("--checksums=precise covers it");
        self.remark(Topic::NotCovered.note(problem));
    }

    fn warn_of_rivals<T: PartialEq>(
        &mut self,
        chosen: &'a Object<'r>,
        all: &[Address],
        usage: &Use<'_>,
        sum_of: impl Fn(&'a Object<'r>) -> T,
    ) {
        let is_partial = self.mode == ChecksumMode::Precise && !usage.reads_all;
        let key = || {
            (
                all[0],
                all.len(),
                is_partial.then(|| usage.keys.iter().map(|&key| key.to_owned()).collect()),
            )
        };
        let others = (all.len() > 1).then(|| {
            self.rivals.get(key(), || {
                let (own, rivals) = (
                    sum_of(chosen),
                    all[1..]
                        .iter()
                        .rev()
                        .filter_map(|&rival| self.objects.at(rival)),
                );
                let others = listed(
                    rivals
                        .filter(|rival| sum_of(rival) != own)
                        .map(|rival| &rival.located.source.name),
                );
                (!others.is_empty()).then(|| others.into())
            })
        });
        let Some(others) = others.flatten() else {
            return;
        };
        let (id, file) = (chosen.located.resource.id(), &chosen.located.source.name);
        let message = format!(
            "the checksum is that of {id} in {file}, but other data is just as near, in {others}"
        );
        let help = "stamp each release on its own, or leave the others out with --exclude";
        self.remark(Topic::AmbiguousSource.warning(Problem::new(message).help(help)));
    }
}
