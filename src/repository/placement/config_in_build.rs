//! The ConfigMaps and Secrets of one build, and the reasons cause a checksum of their files may be false in that build.

use crate::config::{ChecksumMode, ChecksumSources, SourcePattern, parse_boolean};
use crate::diagnostic::{Diagnostic, Notice, Topic};
use crate::input::Address;
use crate::k8s::{ConfigKind, Resource, keys};
use crate::repository::kustomize::{
    BuiltResource, BuiltValue, Doubt, DoubtCause, PathSegment, WorkloadInBuild,
};
use crate::repository::lookups::FileLookups;
use crate::stamp::markers::{CHECKSUM_SOURCES, CHECKSUMS};
use crate::stamp::{
    Answer, Candidates, ChecksumBasis, ConfigLookup, ConfigObject, Contents, PodConfigReference,
    kinds_that_give,
};
use crate::yaml::Problem;

pub struct ConfigInBuild<'a, 'r> {
    pub workload: &'a WorkloadInBuild,
    /// The data is read from the files.
    pub files: &'a FileLookups<'a, 'r>,
}

impl ConfigLookup for ConfigInBuild<'_, '_> {
    fn require_readable(&self, mode: ChecksumMode) -> Result<(), &Diagnostic> {
        self.files.require_readable(mode)
    }

    fn find(&self, store: ConfigKind, name: &str, _: &Resource<'_>) -> Vec<Candidates> {
        let addresses = self
            .of_kind(store, name)
            .into_iter()
            .filter_map(BuiltResource::address);
        addresses
            .map(|address| Candidates::from([address]))
            .collect()
    }

    fn has(&self, store: ConfigKind, name: &str, _: &Resource<'_>) -> bool {
        !self.of_kind(store, name).is_empty()
    }

    fn object(&self, address: Address) -> Option<ConfigObject<'_>> {
        self.files.object(address)
    }

    fn contents(&self, address: Address) -> Result<Answer<'_, &Contents<'_>>, Diagnostic> {
        self.files.contents(address)
    }

    fn names_matching(&self, pattern: &SourcePattern) -> Vec<&str> {
        self.workload
            .names()
            .filter(|name| pattern.matches(pattern.store, name))
            .collect()
    }

    fn namespaces_with(&self, _: ConfigKind, _: &str) -> Vec<String> {
        Vec::new()
    }
}

impl<'a> ConfigInBuild<'a, '_> {
    fn of_kind(&self, store: ConfigKind, name: &str) -> Vec<&'a BuiltResource> {
        let default_namespace = self.files.index.config.namespace.as_deref();
        let mut found = self
            .workload
            .meant_by(store.kind(), name, default_namespace);
        found.retain(|object| object.store().is_some());
        found
    }

    /// The objects that give what the pod calls `name`.
    fn giving(&self, store: ConfigKind, name: &str) -> Vec<&'a BuiltResource> {
        kinds_that_give(store)
            .flat_map(|kind| self.of_kind(kind, name))
            .collect()
    }

    /// Why the pod may get other data than the checksum covers.
    pub fn doubts(&self, checksum: &ChecksumBasis<'_>) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for reference in &checksum.references {
            self.add_doubts_about(reference, checksum.mode, &mut doubts);
        }
        // The precise checksum holds the names.
        if checksum.mode == ChecksumMode::Precise {
            doubts.extend(self.renamings(checksum).iter().map(|renaming| renaming.by));
        }
        doubts
    }

    fn add_doubts_about(
        &self,
        reference: &PodConfigReference,
        mode: ChecksumMode,
        doubts: &mut Vec<Doubt>,
    ) {
        let objects = self.giving(reference.store, &reference.name);
        if objects.is_empty()
            && reference.counts(mode, reference.store)
            && let Some(by) = self.workload.build.unseen_from
        {
            doubts.push(Doubt {
                cause: DoubtCause::Unseen,
                by,
            });
        }
        for object in objects {
            let counts = object
                .store()
                .is_some_and(|store| reference.counts(mode, store));
            if !counts || opts_out(object) {
                continue;
            }
            doubts.extend(object.generator);
            doubts.extend(object.identity_doubt());
            doubts.extend(self.workload.doubt_if_partial(object));
            for (path, doubt) in object.unknowns() {
                if affects_checksum(&path) {
                    doubts.push(doubt);
                }
            }
            if object.address().is_some() {
                let differs_from_file = |path: &[PathSegment]| {
                    affects_checksum(path) && object.body.at(path) != object.written.at(path)
                };
                doubts.extend(object.changed_by(differs_from_file));
            }
        }
    }

    /// The notes on a checksum that follows the right data, though stamping the build would give another value.
    pub fn notes(
        &self,
        checksum: &ChecksumBasis<'_>,
        sources: Option<&ChecksumSources>,
    ) -> Vec<Notice> {
        let mut problems = Vec::new();
        if let Some(sources) = sources {
            let patterns = sources.added.iter().chain(&sources.excluded);
            problems
                .extend(patterns.filter_map(|pattern| self.problem_with_renamed_source(pattern)));
        }
        if checksum.mode == ChecksumMode::Plain {
            problems.extend(self.problem_with_renamed_object(checksum));
        }
        let note = |problem| {
            Topic::Overlay
                .note(problem)
                .about_key(keys::CONFIG_CHECKSUM)
        };
        problems.into_iter().map(note).collect()
    }

    /// kustomize repairs the references in a pod, but not the names in a marker.
    fn problem_with_renamed_source(&self, pattern: &SourcePattern) -> Option<Problem> {
        let names = match pattern.literal() {
            Some(name) => vec![name],
            None => self.names_matching(pattern),
        };
        let mut objects = names
            .into_iter()
            .flat_map(|name| self.giving(pattern.store, name));
        if objects.all(|object| pattern.matches(pattern.store, object.name())) {
            return None;
        }
        let text = &pattern.text;
        let message = format!(
            "{text} in {CHECKSUM_SOURCES} goes by the name in the file, which a kustomization changes"
        );
        Some(Problem::new(message).help("stamping the build would give another checksum"))
    }

    /// The plain checksum rests only on the order of the names, and on those of Secrets.
    fn problem_with_renamed_object(&self, checksum: &ChecksumBasis<'_>) -> Option<Problem> {
        let built_names = checksum.covered.iter().filter_map(|covered| {
            let object = *self.giving(covered.store, &covered.name).first()?;
            Some((covered.store, object.name()))
        });
        let is_reordered = !built_names.is_sorted();
        let renamings = self.renamings(checksum);
        let renaming = renamings
            .iter()
            .find(|renaming| is_reordered || renaming.store == ConfigKind::Secret)?;
        let file = &self.files.index.files.sources[renaming.by.by].name;
        let kind = renaming.store.kind();
        let name = renaming.old_name;
        let message = format!(
            "{file} renames the {kind} {name}, so stamping the build would give another checksum"
        );
        Some(Problem::new(message).help("this one follows the same data"))
    }

    fn renamings<'c>(&self, checksum: &'c ChecksumBasis<'_>) -> Vec<Renaming<'c>> {
        let name_path = PathSegment::path(&["metadata", "name"]);
        let mut renamings = Vec::new();
        for covered in checksum
            .covered
            .iter()
            .filter(|covered| !covered.store.is_stand_in())
        {
            if let Some(object) = self.giving(covered.store, &covered.name).first()
                && object.name() != covered.name
                && let Some(by) = object.changed_by(|path| path == name_path).last()
            {
                renamings.push(Renaming {
                    store: covered.store,
                    old_name: &covered.name,
                    by,
                });
            }
        }
        renamings
    }
}

/// A covered object that has another name in the build.
struct Renaming<'c> {
    store: ConfigKind,
    old_name: &'c str,
    by: Doubt,
}

fn marker_path() -> Vec<PathSegment> {
    PathSegment::path(&["metadata", "annotations", CHECKSUMS])
}

/// Whether the object has `podstamp/checksums: "false"`, both in its file and in the build.
fn opts_out(object: &BuiltResource) -> bool {
    let has_marker = |body: &BuiltValue| {
        let value = body.at(&marker_path()).and_then(BuiltValue::scalar);
        value.and_then(parse_boolean) == Some(false)
    };
    has_marker(&object.body) && (has_marker(&object.written) || object.address().is_none())
}

fn affects_checksum(path: &[PathSegment]) -> bool {
    let field = path.first().map_or("", PathSegment::name);
    !["metadata", "type", "immutable"].contains(&field) || path == marker_path()
}
