//! One map of annotations or labels, with the changes that the steps have asked for so far.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::change::{Cause, Content, Covered, Requester};
use super::field::Field;
use super::metadata_path::MetadataPath;
use crate::yaml::{Mark, Node, Problem, ScalarType};

/// A request that would change the input.
pub struct Difference<'a, 'd> {
    pub key: &'a str,
    pub old: Option<Node<'d>>,
    pub request: &'a Request<'d>,
}

#[derive(Clone)]
pub struct Draft<'d> {
    pub field: Field,
    /// Where the map is written, or else the deepest node on the way to it.
    pub mark: Mark,
    written: IndexMap<&'d str, Node<'d>>,
    requests: BTreeMap<String, Request<'d>>,
    /// Written keys that the steps do not see, because an earlier run only carried them over.
    hidden: BTreeSet<&'d str>,
    /// Keys that must not be carried over from an earlier release.
    not_carried: BTreeSet<String>,
    /// Written keys that already have the value of a default, each with who gave the default.
    met_defaults: BTreeMap<&'d str, Requester<'d>>,
    pub conflicts: ConflictLog,
}

/// The latest change that a step has asked for on one key.
#[derive(Clone)]
pub struct Request<'d> {
    /// `None` removes the key.
    pub value: Option<Content<'d>>,
    pub cause: Cause,
    pub by: Requester<'d>,
    pub covered: Option<Arc<Covered>>,
    /// The user stated this value, or one that it replaced.
    was_stated: bool,
}

/// The keys that a copy could not overwrite under `--on-conflict error`.
#[derive(Clone)]
pub enum ConflictLog {
    /// In the first round of the steps, each conflict is an error unless a later rule states its key.
    FirstRound(Vec<Conflict>),
    /// A later round meets the values that the first one wrote. They are no error, so it logs none.
    LaterRound,
}

#[derive(Clone)]
pub struct Conflict {
    pub key: String,
    pub problem: Problem,
}

/// Opening the map, and reading it as it is now.
impl<'d> Draft<'d> {
    pub fn open(metadata: &MetadataPath<'d>, field: Field) -> Result<Self, Problem> {
        let map = Self::node(metadata, field)?;
        let mark = map.unwrap_or(metadata.nearest()).mark();
        Ok(Self::of_map(field, map, mark))
    }

    pub(super) fn of_map(field: Field, map: Option<Node<'d>>, mark: Mark) -> Self {
        Self {
            field,
            mark,
            written: map.map(Node::entries).unwrap_or_default(),
            requests: BTreeMap::new(),
            hidden: BTreeSet::new(),
            not_carried: BTreeSet::new(),
            met_defaults: BTreeMap::new(),
            conflicts: ConflictLog::FirstRound(Vec::new()),
        }
    }

    /// The map of `field` at `metadata`, if the input has it.
    pub fn node(metadata: &MetadataPath<'d>, field: Field) -> Result<Option<Node<'d>>, Problem> {
        let (Some(holder), Some(key)) = (metadata.holder(), metadata.key(field)) else {
            return Ok(None);
        };
        let Some(map) = holder.find(&[key]) else {
            return Ok(None);
        };
        if !map.is_map() {
            let name = format!("{}.{key}", metadata.identity);
            let help = "write one `key: value` on each line, with no dash before it";
            return Err(map.mistyped(&name, "a map").help(help));
        }
        Ok(Some(map))
    }

    /// The entries of the input, whatever has been done to them since.
    pub fn written(&self) -> &IndexMap<&'d str, Node<'d>> {
        &self.written
    }

    /// Whether the steps see `key` now.
    pub fn has(&self, key: &str) -> bool {
        match self.requests.get(key) {
            Some(request) => request.value.is_some(),
            None => self.written.contains_key(key) && !self.hidden.contains(key),
        }
    }

    /// Whether the output will have `key`. Unlike in `has`, hidden keys count.
    pub fn will_hold(&self, key: &str) -> bool {
        match self.requests.get(key) {
            Some(request) => request.value.is_some(),
            None => self.written.contains_key(key),
        }
    }

    /// Like `will_hold`, except that `null` is no value.
    pub fn has_value(&self, key: &str) -> bool {
        match self.requests.get(key) {
            Some(request) => request.value.is_some(),
            None => self.written.get(key).is_some_and(|value| !value.is_null()),
        }
    }

    /// The text that the steps see at `key` now.
    pub fn text(&self, key: &str) -> Option<&str> {
        if let Some(request) = self.requests.get(key) {
            return request.value.as_ref()?.text();
        }
        if self.hidden.contains(key) {
            return None;
        }
        self.written.get(key)?.text()
    }

    /// The value that `key` holds now, and the cause that a copy of it has.
    pub fn to_copy(&self, key: &str) -> Option<(Content<'d>, Cause)> {
        let Some(request) = self.requests.get(key) else {
            let node = *self.written.get(key)?;
            return Some((Content::Written(node), Cause::Copied));
        };
        let cause = match request.cause {
            // The copy rests on the same facts.
            Cause::Derived(facts) => Cause::Derived(facts),
            _ => Cause::Copied,
        };
        Some((request.value.clone()?, cause))
    }

    /// Where the value of `key` is written, or else the map. For a copy, that is at the original.
    pub fn mark_of(&self, key: &str) -> Mark {
        if let Some(request) = self.requests.get(key)
            && let Some(Content::Written(original)) = &request.value
        {
            return original.mark();
        }
        match self.written.get(key) {
            Some(value) => value.mark(),
            None => self.mark,
        }
    }

    /// The keys of the input, then those that the steps have named.
    pub fn all_keys(&self) -> impl Iterator<Item = &str> {
        let is_new = |key: &&str| !self.written.contains_key(key);
        let new_keys = self.requested_keys().filter(is_new);
        self.written.keys().copied().chain(new_keys)
    }

    /// The keys that the steps see now.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.all_keys().filter(|key| self.has(key))
    }

    /// The entries that the output will hold.
    pub fn result(&self) -> impl Iterator<Item = (&str, &str)> {
        let kept = self
            .written
            .iter()
            .filter(|(key, _)| !self.requests.contains_key(**key))
            .map(|(key, value)| (*key, value.text().unwrap_or_default()));
        let set = self.requests().filter_map(|(key, request)| {
            let value = request.value.as_ref()?;
            Some((key, value.text().unwrap_or_default()))
        });
        kept.chain(set)
    }

    /// The text that the output will hold at `key`. A map or a list gives the empty text.
    pub fn result_text(&self, key: &str) -> Option<&str> {
        let text = match self.requests.get(key) {
            Some(request) => request.value.as_ref()?.text(),
            None => self.written.get(key)?.text(),
        };
        Some(text.unwrap_or_default())
    }

    /// Whether the output will hold no entry.
    pub fn will_be_empty(&self) -> bool {
        self.result().next().is_none()
    }

    /// Whether `other`, a later state of the same map, has the same values.
    pub fn equals(&self, other: &Self) -> bool {
        let mut keys = self.requested_keys().chain(other.requested_keys());
        keys.all(|key| {
            self.will_hold(key) == other.will_hold(key) && self.text(key) == other.text(key)
        })
    }
}

/// Asking for changes.
impl<'d> Draft<'d> {
    /// Sets `key`, or removes it if `value` is `None`.
    pub fn put(&mut self, key: &str, value: Option<Content<'d>>, cause: Cause, by: Requester<'d>) {
        let request = Request {
            value,
            cause,
            by,
            covered: None,
            was_stated: cause == Cause::Stated || self.is_stated(key),
        };
        self.requests.insert(key.to_owned(), request);
    }

    pub fn put_text(&mut self, key: &str, text: Option<&str>, cause: Cause, by: Requester<'d>) {
        let value = text.map(|text| Content::Text(text.to_owned()));
        self.put(key, value, cause, by);
    }

    /// Removes each of `all_keys` that `is_removed` picks.
    pub fn remove_matching(
        &mut self,
        is_removed: impl Fn(&str) -> bool,
        cause: Cause,
        by: Requester<'d>,
    ) {
        let removed = self.all_keys().filter(|key| is_removed(key));
        let removed: Vec<_> = removed.map(str::to_owned).collect();
        for key in removed {
            self.put(&key, None, cause, by);
        }
    }

    /// Records what the checksum that was just put at `key` covers.
    pub fn explain(&mut self, key: &str, covered: Option<Arc<Covered>>) {
        if let Some(request) = self.requests.get_mut(key) {
            request.covered = covered;
        }
    }

    /// Leaves keys as the input has them, whatever was asked for.
    pub fn withdraw(&mut self, is_withdrawn: impl Fn(&str) -> bool) {
        self.requests.retain(|key, _| !is_withdrawn(key));
    }

    /// Starts a later round. It sees the values so far as a second run would: nobody has stated them.
    pub fn start_later_round(&mut self) {
        for request in self.requests.values_mut() {
            request.was_stated = false;
        }
        self.conflicts = ConflictLog::LaterRound;
    }

    pub fn request(&self, key: &str) -> Option<&Request<'d>> {
        self.requests.get(key)
    }

    pub fn requests(&self) -> impl Iterator<Item = (&str, &Request<'d>)> {
        self.requests
            .iter()
            .map(|(key, request)| (key.as_str(), request))
    }

    pub fn requested_keys(&self) -> impl Iterator<Item = &str> {
        self.requests.keys().map(String::as_str)
    }

    /// Whether the user has stated a value or a removal for `key` in this round.
    pub fn is_stated(&self, key: &str) -> bool {
        self.request(key).is_some_and(|request| request.was_stated)
    }

    /// Whether `key` has a default of `--if-absent`, or another derived value that nobody stated.
    pub fn is_default(&self, key: &str) -> bool {
        let request = self.request(key);
        request.is_some_and(|request| {
            matches!(request.cause, Cause::Derived(_)) && !request.was_stated
        })
    }

    pub fn differences(&self) -> impl Iterator<Item = Difference<'_, 'd>> {
        self.requests().filter_map(|(key, request)| {
            let old = self.written.get(key).copied();
            if request.is_met_by(old) {
                return None;
            }
            Some(Difference { key, old, request })
        })
    }

    /// The requests that the input meets already, each with its key.
    pub fn met_requests(&self) -> impl Iterator<Item = (&str, &Request<'d>)> {
        self.requests()
            .filter(|(key, request)| request.is_met_by(self.written.get(key).copied()))
    }

    /// Takes note of a default that is not needed, if the input has its very value.
    pub fn note_unneeded_default(&mut self, key: &str, text: &str, by: Requester<'d>) {
        if let Some((key, written)) = self.written.get_key_value(key)
            && written.text() == Some(text)
        {
            self.met_defaults.entry(key).or_insert(by);
        }
    }

    /// The keys that have the value of a default, and that nothing else has asked for.
    pub fn met_defaults(&self) -> impl Iterator<Item = (&'d str, Requester<'d>)> {
        let defaults = self.met_defaults.iter().map(|(&key, &by)| (key, by));
        defaults.filter(|(key, _)| !self.requests.contains_key(*key))
    }

    pub fn changed_keys(&self) -> impl Iterator<Item = &str> {
        self.differences().map(|difference| difference.key)
    }

    pub fn is_changed(&self) -> bool {
        self.differences().next().is_some()
    }
}

/// Carrying keys over from an earlier release.
impl Draft<'_> {
    /// Hides written keys from the steps. They stay unless a step sets or removes them.
    pub fn hide(&mut self, is_hidden: impl Fn(&str) -> bool) {
        for &key in self.written.keys() {
            if is_hidden(key) {
                self.hidden.insert(key);
            }
        }
    }

    pub fn is_hidden(&self, key: &str) -> bool {
        self.hidden.contains(key)
    }

    /// Keeps `key` from being carried over. If the input has it, it stays.
    pub fn do_not_carry(&mut self, key: &str) {
        self.not_carried.insert(key.to_owned());
    }

    /// Whether neither the input nor any step has had a say on `key`.
    pub fn accepts_carried(&self, key: &str) -> bool {
        !self.written.contains_key(key)
            && !self.requests.contains_key(key)
            && !self.not_carried.contains(key)
    }
}

impl Request<'_> {
    /// Whether the input's value is already the one that is asked for.
    fn is_met_by(&self, old: Option<Node<'_>>) -> bool {
        match (old, &self.value) {
            (None, None) => true,
            (Some(old), Some(new)) => {
                // An unquoted `1` is rewritten as `"1"`.
                let is_text =
                    matches!(old.scalar_type(), Some(ScalarType::Text | ScalarType::Null));
                is_text && old.text() == new.text()
            }
            _ => false,
        }
    }
}
