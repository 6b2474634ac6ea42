//! The ConfigMaps and Secrets of a run, and the resources that produce Secrets. An input is read when it is first needed.

use std::sync::OnceLock;

use crate::config::ChecksumMode;
use crate::diagnostic::{Diagnostic, Topic};
use crate::input::{Address, InputId, LocatedResource, Release, ResourcesByInput};
use crate::k8s::ConfigKind;
use crate::stamp::{ConfigObject, Contents};
use crate::yaml::Problem;

pub struct ConfigObjects<'r> {
    release: &'r Release<'r>,
    inputs: &'r dyn ResourcesByInput<'r>,
    by_input: Vec<OnceLock<Vec<StoredObject<'r>>>>,
    /// How many ConfigMaps and Secrets the release has. An error is one that does not parse.
    plain_count: OnceLock<Result<usize, Diagnostic>>,
    /// The same for the kinds that produce a Secret.
    producer_count: OnceLock<Result<usize, Diagnostic>>,
}

pub struct StoredObject<'r> {
    pub store: ConfigKind,
    pub located: LocatedResource<'r>,
    /// A fault in an object counts only once a pod uses the object.
    contents: OnceLock<Result<Contents<'r>, Diagnostic>>,
}

impl<'r> ConfigObjects<'r> {
    /// `inputs` has `input_count` inputs, and those of `release` come first.
    pub fn new(
        release: &'r Release<'r>,
        inputs: &'r dyn ResourcesByInput<'r>,
        input_count: usize,
    ) -> Self {
        Self {
            release,
            inputs,
            by_input: std::iter::repeat_with(OnceLock::new)
                .take(input_count)
                .collect(),
            plain_count: OnceLock::new(),
            producer_count: OnceLock::new(),
        }
    }

    /// Fails if a document of the release that `mode` could cover does not parse.
    pub fn require_readable(&self, mode: ChecksumMode) -> Result<(), &Diagnostic> {
        self.plain_count
            .get_or_init(|| self.count(|store| !store.is_stand_in()))
            .as_ref()?;
        if mode == ChecksumMode::Precise {
            self.producer_count
                .get_or_init(|| self.count(ConfigKind::is_stand_in))
                .as_ref()?;
        }
        Ok(())
    }

    fn count(&self, is_counted: fn(ConfigKind) -> bool) -> Result<usize, Diagnostic> {
        let found = self
            .release
            .resources(|group, kind| ConfigKind::of(group, kind).is_some_and(is_counted))?;
        Ok(found.len())
    }

    /// The error that `require_readable` has given, if any.
    pub fn syntax_error(&self) -> Option<&Diagnostic> {
        let counts = [&self.plain_count, &self.producer_count];
        counts
            .into_iter()
            .find_map(|count| count.get()?.as_ref().err())
    }

    /// Whether a checksum was asked for, and no input has anything that it could cover.
    pub fn were_sought_in_vain(&self) -> bool {
        matches!(self.plain_count.get(), Some(Ok(0)))
            && InputId::first(self.by_input.len()).all(|input| self.of(input).is_empty())
    }

    pub fn of(&self, input: InputId) -> &[StoredObject<'r>] {
        self.by_input[input].get_or_init(|| {
            let is_wanted = |group: &str, kind: &str| ConfigKind::of(group, kind).is_some();
            let found = self.inputs.resources_of(input, &is_wanted);
            found.into_iter().filter_map(StoredObject::new).collect()
        })
    }

    pub fn at(&self, address: Address) -> Option<&StoredObject<'r>> {
        let objects = self.of(address.input);
        let index = objects.binary_search_by_key(&address, |object| object.located.address());
        Some(&objects[index.ok()?])
    }

    /// `address` must be that of an object.
    pub fn contents(&self, address: Address) -> Result<&Contents<'r>, &Diagnostic> {
        let object = self
            .at(address)
            .expect("a lookup returns only the addresses of objects");
        let read = || {
            let contents = Contents::of(object.store, &object.located.resource);
            contents.map_err(|problem| object.located.diagnose(problem))
        };
        object.contents.get_or_init(read).as_ref()
    }

    /// One note for each object of the release that a checksum took as written, however many pods use it.
    pub fn notes_on_encoding(&self) -> Vec<Diagnostic> {
        let of_release = &self.by_input[..self.release.sources.len()];
        let mut notes = Vec::new();
        for object in of_release.iter().filter_map(OnceLock::get).flatten() {
            if let Some(Ok(contents)) = object.contents.get()
                && let Some((key, mark)) = &contents.not_base64
            {
                let message = format!("{key} is not base64, so the checksum takes it as written");
                notes.push(
                    object
                        .located
                        .locate(Topic::NotBase64.note(Problem::at(*mark, message))),
                );
            }
        }
        notes
    }
}

impl<'r> StoredObject<'r> {
    fn new(located: LocatedResource<'r>) -> Option<Self> {
        let store = ConfigKind::of(located.resource.group(), located.resource.kind)?;
        Some(Self {
            store,
            located,
            contents: OnceLock::new(),
        })
    }

    pub fn as_config_object(&self) -> ConfigObject<'_> {
        ConfigObject {
            store: self.store,
            located: &self.located,
        }
    }
}
