//! One map of annotations or labels, with the changes that the steps have asked for so far.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::change::{Cause, Content, Covered, Requester};
use super::field::Field;
use super::metadata_path::MetadataPath;
use crate::yaml::{Mark, Node, Problem, ScalarType};

/// The last word on one key.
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

#[derive(Clone)]
pub struct Draft<'d> {
    pub field: Field,
    pub mark: Mark,
    written: IndexMap<&'d str, Node<'d>>,
    requests: BTreeMap<String, Request<'d>>,
    /// Written keys that the steps do not see.
    hidden: BTreeSet<&'d str>,
    /// Keys that must not be carried over from an earlier release.
    not_carried: BTreeSet<String>,
    /// Keys that a copy could not overwrite, each with the error that is due unless a later rule states it.
    /// `None` after the first round, which has judged them.
    pub conflicts: Option<Vec<(String, Problem)>>,
}

impl<'d> Draft<'d> {
    /// The map of `field` at `site`, if it is there.
    pub fn node(site: &MetadataPath<'d>, field: Field) -> Result<Option<Node<'d>>, Problem> {
        let key = site.key(field);
        match site
            .holder()
            .zip(key)
            .and_then(|(holder, key)| holder.find(&[key]))
        {
            Some(node) if !node.is_map() => Err(node
                .mistyped(
                    &format!("{}.{}", site.identity, key.unwrap_or_default()),
                    "a map",
                )
                .help("write one `key: value` on each line, with no dash before it")),
            node => Ok(node),
        }
    }

    pub fn open(site: &MetadataPath<'d>, field: Field) -> Result<Self, Problem> {
        let node = Self::node(site, field)?;
        Ok(Self {
            field,
            mark: node.unwrap_or(site.nearest()).mark(),
            written: node.map(Node::entries).unwrap_or_default(),
            requests: BTreeMap::new(),
            hidden: BTreeSet::new(),
            not_carried: BTreeSet::new(),
            conflicts: Some(Vec::new()),
        })
    }

    /// The entries of the input, whatever has been done to them since.
    pub fn written(&self) -> &IndexMap<&'d str, Node<'d>> {
        &self.written
    }

    pub fn has(&self, key: &str) -> bool {
        let is_written = || self.written.contains_key(key) && !self.hidden.contains(key);
        self.requests
            .get(key)
            .map_or_else(is_written, |request| request.value.is_some())
    }

    /// Like `will_hold`, except that `null` is no value.
    pub fn has_value(&self, key: &str) -> bool {
        self.will_hold(key) && (self.requests.contains_key(key) || !self.written[key].is_null())
    }

    /// The value that `key` holds now, and the cause of a copy of it.
    pub fn to_copy(&self, key: &str) -> Option<(Content<'d>, Cause)> {
        match self.requests.get(key) {
            Some(Request {
                value,
                cause: cause @ Cause::Derived(_),
                ..
            }) => Some((value.clone()?, *cause)),
            Some(request) => Some((request.value.clone()?, Cause::Copied)),
            None => self
                .written
                .get(key)
                .map(|&node| (Content::Written(node), Cause::Copied)),
        }
    }

    /// The text that `key` holds now.
    pub fn text(&self, key: &str) -> Option<&str> {
        match self.requests.get(key) {
            Some(request) => request.value.as_ref()?.text(),
            None => self
                .written
                .get(key)
                .filter(|_| !self.hidden.contains(key))?
                .text(),
        }
    }

    /// Where the value of `key` is written, or else the map.
    pub fn mark_of(&self, key: &str) -> Mark {
        match self
            .requests
            .get(key)
            .and_then(|request| request.value.as_ref())
        {
            Some(Content::Written(node)) => node.mark(),
            _ => self.written.get(key).map_or(self.mark, |node| node.mark()),
        }
    }

    /// The keys of the input, then those that the steps have named.
    pub fn all_keys(&self) -> impl Iterator<Item = &str> {
        let added = self
            .requests
            .keys()
            .map(String::as_str)
            .filter(|key| !self.written.contains_key(key));
        self.written.keys().copied().chain(added)
    }

    /// The keys that are there now.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.all_keys().filter(|key| self.has(key))
    }

    /// Sets `key`, or removes it if `value` is `None`.
    pub fn put(&mut self, key: &str, value: Option<Content<'d>>, cause: Cause, by: Requester<'d>) {
        let was_stated = cause == Cause::Stated || self.is_stated(key);
        self.requests.insert(
            key.to_owned(),
            Request {
                value,
                cause,
                by,
                covered: None,
                was_stated,
            },
        );
    }

    pub fn put_text(&mut self, key: &str, text: Option<&str>, cause: Cause, by: Requester<'d>) {
        self.put(
            key,
            text.map(|text| Content::Text(text.to_owned())),
            cause,
            by,
        );
    }

    /// Says what the checksum that was just put at `key` covers.
    pub fn explain(&mut self, key: &str, covered: Option<Arc<Covered>>) {
        self.requests
            .get_mut(key)
            .into_iter()
            .for_each(|request| request.covered = covered.clone());
    }

    pub fn request(&self, key: &str) -> Option<&Request<'d>> {
        self.requests.get(key)
    }

    /// Whether `other`, a later state of the same map, has the same values.
    pub fn equals(&self, other: &Self) -> bool {
        let is_same =
            |key| self.will_hold(key) == other.will_hold(key) && self.text(key) == other.text(key);
        self.requested_keys()
            .chain(other.requested_keys())
            .all(is_same)
    }

    /// Makes the values so far count as a second run would see them: as values that nobody has stated yet.
    pub fn settle(&mut self) {
        self.requests
            .values_mut()
            .for_each(|request| request.was_stated = false);
        self.conflicts = None;
    }

    pub fn requested_keys(&self) -> impl Iterator<Item = &str> {
        self.requests.keys().map(String::as_str)
    }

    /// Like `has`, but hidden keys count.
    pub fn will_hold(&self, key: &str) -> bool {
        self.requests
            .get(key)
            .map_or(self.written.contains_key(key), |request| {
                request.value.is_some()
            })
    }

    pub fn requests(&self) -> impl Iterator<Item = (&str, &Request<'d>)> {
        self.requests
            .iter()
            .map(|(key, request)| (key.as_str(), request))
    }

    /// Leaves keys as the input has them, whatever was asked for.
    pub fn withdraw(&mut self, is_withdrawn: impl Fn(&str) -> bool) {
        self.requests.retain(|key, _| !is_withdrawn(key));
    }

    pub fn is_stated(&self, key: &str) -> bool {
        self.requests
            .get(key)
            .is_some_and(|request| request.was_stated)
    }

    /// Hides written keys from the steps. They stay unless one sets or removes them.
    pub fn hide(&mut self, is_hidden: impl Fn(&str) -> bool) {
        self.hidden
            .extend(self.written.keys().copied().filter(|key| is_hidden(key)));
    }

    pub fn is_hidden(&self, key: &str) -> bool {
        self.hidden.contains(key)
    }

    /// Keeps `key` from being carried over from an earlier release, and leaves it if it is here.
    pub fn do_not_carry(&mut self, key: &str) {
        self.not_carried.insert(key.to_owned());
    }

    /// Whether neither the input nor any step has had a say on `key`.
    pub fn accepts_carried(&self, key: &str) -> bool {
        !(self.written.contains_key(key)
            || self.requests.contains_key(key)
            || self.not_carried.contains(key))
    }

    /// The requests that differ from the input, each with the old value. A value that is already right does not.
    pub fn differences(&self) -> impl Iterator<Item = (&str, Option<Node<'d>>, &Request<'d>)> {
        self.requests.iter().filter_map(|(key, request)| {
            let old = self.written.get(key.as_str()).copied();
            let is_right = match (old, &request.value) {
                (Some(old), Some(new)) => {
                    matches!(old.scalar_type(), Some(ScalarType::Text | ScalarType::Null))
                        && old.text() == new.text()
                }
                (old, new) => old.is_none() && new.is_none(),
            };
            (!is_right).then_some((key.as_str(), old, request))
        })
    }

    /// The entries that the output will hold.
    pub fn result(&self) -> impl Iterator<Item = (&str, &str)> {
        let kept = self
            .written
            .iter()
            .filter(|(key, _)| !self.requests.contains_key(**key));
        let set = self
            .requests
            .iter()
            .filter_map(|(key, request)| Some((key.as_str(), request.value.as_ref()?.text())));
        kept.map(|(key, node)| (*key, node.text()))
            .chain(set)
            .map(|(key, text)| (key, text.unwrap_or_default()))
    }
}
