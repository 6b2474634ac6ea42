//! Most labels are in no selector. A search of the text shows that, and the selectors stay unparsed.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use memchr::memmem::Finder;

use super::watchers::is_watcher;
use crate::input::InputDocument;
use crate::k8s::Draft;
use crate::yaml;

/// Each key costs a search. For more keys than this, parsing the selectors is cheaper.
const MOST_SEARCHES: usize = 16;

#[derive(Default)]
pub struct MentionedLabels {
    unmentioned_keys: Mutex<HashSet<String>>,
    /// The selectors have to be parsed anyway, so more searches would gain nothing.
    has_found_one: AtomicBool,
}

impl MentionedLabels {
    /// Whether a selector in `documents` may have a key that changes in `labels`.
    pub fn may_include(&self, labels: &Draft<'_>, documents: &[InputDocument<'_>]) -> bool {
        if self.has_found_one.load(Ordering::Relaxed) {
            return true;
        }
        let mut unmentioned = self
            .unmentioned_keys
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        for key in labels.changed_keys() {
            if unmentioned.contains(key) {
                continue;
            }
            if unmentioned.len() >= MOST_SEARCHES || may_be_in_a_selector(key, documents) {
                self.has_found_one.store(true, Ordering::Relaxed);
                return true;
            }
            unmentioned.insert(key.to_owned());
        }
        false
    }
}

fn may_be_in_a_selector(key: &str, documents: &[InputDocument<'_>]) -> bool {
    // The search takes only a word of lower-case letters and dashes.
    let name = key.rsplit('/').next().unwrap_or_default();
    let words = name.split(|character: char| !character.is_ascii_lowercase() && character != '-');
    let longest = words.max_by_key(|word| word.len()).unwrap_or_default();
    let finders = [Finder::new(longest)];
    documents.iter().any(|document| {
        let may_select = document
            .plain_type()
            .is_none_or(|(group, kind)| is_watcher(group, kind));
        may_select && yaml::may_spell(document.bytes(), &finders)
    })
}
