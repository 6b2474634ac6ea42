//! Finds the fields in one part of a running object that deploying a manifest changes.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};

use super::provenance::{Additions, TrackedField};
use super::schema;
use super::tools::Apply;
use crate::yaml::Node;

/// A field's name is cut to this many steps, each of at most this many characters.
const MOST_STEPS: usize = 6;
const MOST_CHARACTERS: usize = 63;

/// One field on both sides.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The name of the map or list that holds it, and its own. An item has the name of its list.
    parent: &'a str,
    name: &'a str,
    new: Option<Node<'a>>,
    running: Option<Node<'a>>,
    place: TrackedField<'a>,
    /// `None` where the manifest's value takes the place of the running one, whoever set that.
    apply: Option<Apply>,
}

impl<'a> Pair<'a> {
    /// The new and the running `spec` of what is at `holder`.
    pub fn of_specs(
        [new, running]: [Option<Node<'a>>; 2],
        holder: TrackedField<'a>,
        apply: Option<Apply>,
    ) -> Self {
        Self {
            parent: "",
            name: "spec",
            new,
            running,
            place: holder.child("spec"),
            apply,
        }
    }
}

pub struct Comparison<'a> {
    additions: Additions,
    /// Whether a field, by its parent's name and its own, is left out. At the top, the parent's name is empty.
    skips: &'a dyn Fn(&str, &str) -> bool,
    /// The tool adds a version to the names of ConfigMaps and Secrets.
    has_versions: bool,
    path: Vec<(Cow<'a, str>, bool)>,
    pub changed: IndexSet<String>,
    /// Those of `changed` on which server-side apply fails.
    pub conflicts: IndexSet<String>,
    /// How many differences were found, those with the same name included.
    count: usize,
}

/// `NAME` and `N` of kapp's `NAME-ver-N`.
pub fn split_version(name: &str) -> Option<(&str, u64)> {
    let (base, version) = name.rsplit_once("-ver-")?;
    Some((base, version.parse().ok()?))
}

impl<'a> Comparison<'a> {
    pub fn new(
        additions: Additions,
        skips: &'a dyn Fn(&str, &str) -> bool,
        has_versions: bool,
    ) -> Self {
        let (path, changed, conflicts, count) = Default::default();
        Self {
            additions,
            skips,
            has_versions,
            path,
            changed,
            conflicts,
            count,
        }
    }

    /// Compares the fields of two maps. The names of the changed ones start below them.
    pub fn maps(&mut self, pair: Pair<'a>) -> bool {
        let [mut new, mut running] =
            [pair.new, pair.running].map(|map| map.map(Node::entries).unwrap_or_default());
        if pair.name == "spec" {
            settle_service_account(&mut new, &mut running, pair);
        }
        let mut differs = false;
        for &name in new
            .keys()
            .chain(running.keys().filter(|name| !new.contains_key(*name)))
        {
            let is_pod_default = self.additions == Additions::Unowned
                && schema::POD_DEFAULTS.contains(&name)
                && !new.contains_key(name);
            if !is_pod_default
                && !(self.skips)(if self.path.is_empty() { "" } else { pair.name }, name)
            {
                let (new, running, place) = (
                    new.get(name).copied(),
                    running.get(name).copied(),
                    pair.place.child(name),
                );
                let field = Pair {
                    parent: pair.name,
                    name,
                    new,
                    running,
                    place,
                    apply: pair.apply,
                };
                differs |= self.step(field, (name.into(), false), pair.running);
            }
        }
        differs
    }

    /// `step` is its part of the path, and says whether that is an item's.
    fn step(
        &mut self,
        mut pair: Pair<'a>,
        step: (Cow<'a, str>, bool),
        holder: Option<Node<'a>>,
    ) -> bool {
        let (apply, is_stated_empty) = (
            pair.apply,
            pair.new.is_some_and(|new| new.text() == Some("")),
        );
        // A patch removes the whole of a field that is `null` or was dropped, with what others put in it.
        if apply == Some(Apply::ClientSide)
            && (is_stated_empty || pair.new.is_none() && pair.place.is_listed())
        {
            pair.apply = Some(Apply::Whole);
        }
        pair.new = pair.new.filter(|_| !is_stated_empty);
        pair.running = pair.running.filter(|running| running.text() != Some(""));
        let is_server_side =
            apply.is_some_and(|apply| !matches!(apply, Apply::ClientSide | Apply::Whole));
        if is_server_side
            && pair.new.is_some()
            && pair.place.is_atomic()
            && self.additions == Additions::Known
        {
            pair.apply = None;
        }

        self.path.push(step);
        let (count, names) = (self.count, self.changed.len());
        let shape = |node: Option<Node<'_>>| node.map(|node| (node.is_map(), node.is_list()));
        let differs = match (shape(pair.new), shape(pair.running)) {
            (Some(new), Some(running)) if new != running => true,
            (Some((true, _)), _) | (_, Some((true, _))) => self.maps(pair),
            (Some((_, true)), _) | (_, Some((_, true))) => self.lists(pair),
            _ => self.scalars(pair, holder),
        };
        // What is added or removed whole goes by its own name.
        if differs && (pair.new.is_none() || pair.running.is_none() || self.count == count) {
            self.changed.truncate(names);
            self.changed.insert(self.name());
            self.count += 1;
        }
        if differs
            && pair.new.and(pair.running).is_some()
            && apply.is_some_and(|apply| pair.place.conflicts(apply))
        {
            self.conflicts.insert(self.name());
        }
        self.path.pop();
        differs
    }

    fn lists(&mut self, mut pair: Pair<'a>) -> bool {
        // Admission adds tolerations to a Pod's own, and its manager seems to own those too.
        let is_added_to = self.additions == Additions::Unowned && pair.name == "tolerations";
        let merge_key = schema::merge_key(pair.name);
        // Knative names a container that has no name.
        let has_keys = |key: &str| {
            pair.new
                .into_iter()
                .flat_map(Node::items)
                .all(|item| item.find(&[key]).is_some())
        };
        let is_keyed = merge_key.is_some_and(has_keys);
        let [new, running] = [pair.new, pair.running].map(|list| items(pair.name, list, is_keyed));
        let is_replaced = pair.new.is_some() && merge_key.is_none() && !is_added_to;
        if is_replaced && self.additions != Additions::Unknown {
            pair.apply = None;
        }
        let positions = new.keys().filter_map(|id| running.get_index_of(id));
        let mut differs = !positions.is_sorted() || is_replaced && new.len() != running.len();
        for id in new.keys().chain(
            running
                .keys()
                .filter(|id| !new.contains_key(*id) && !is_added_to),
        ) {
            let (new, running) = (new.get(id).copied(), running.get(id).copied());
            let key = running
                .or(new)
                .map(|item| schema::key_of_item(pair.name, id.1, item))
                .unwrap_or_default();
            let item = Pair {
                new,
                running,
                place: pair.place.child(&key),
                ..pair
            };
            differs |= self.step(item, (key, true), None);
        }
        differs
    }

    fn scalars(&self, pair: Pair<'a>, holder: Option<Node<'a>>) -> bool {
        let [new, running] =
            [pair.new, pair.running].map(|value| schema::canonical(pair.parent, pair.name, value?));
        if new == running {
            return false;
        }
        let default = schema::default_of(pair.parent, pair.name, holder);
        let running = running.as_deref().or(default);
        match new.as_deref() {
            Some(new) => {
                let unversioned = running
                    .filter(|_| self.has_versions)
                    .and_then(split_version);
                running != Some(new) && unversioned.is_none_or(|(base, _)| base != new)
            }
            None => {
                let is_removed =
                    |apply| pair.new.is_some() || pair.place.is_removed(apply, self.additions);
                running != default && pair.apply.is_none_or(is_removed)
            }
        }
    }

    fn name(&self) -> String {
        let steps = self.path.iter().take(MOST_STEPS).map(|(step, is_item)| {
            let step: String = step.chars().take(MOST_CHARACTERS).collect();
            if *is_item {
                format!("[{step}]")
            } else {
                format!(".{step}")
            }
        });
        steps.collect::<String>().split_off(1)
    }
}

/// The items of a list, by their merge key and their place among those that have the same.
fn items<'a>(
    name: &str,
    list: Option<Node<'a>>,
    is_keyed: bool,
) -> IndexMap<(Cow<'a, str>, usize), Node<'a>> {
    let mut seen = IndexMap::<_, usize>::new();
    let identify = |item: Node<'a>| {
        let key = if is_keyed {
            schema::key_of_item(name, 0, item)
        } else {
            Cow::Borrowed("")
        };
        let count = seen.entry(key.clone()).or_default();
        *count += 1;
        ((key, *count - 1), item)
    };
    list.into_iter()
        .flat_map(Node::items)
        .map(identify)
        .collect()
}

/// The API server fills `serviceAccountName` and its old name `serviceAccount` from each other.
fn settle_service_account<'a>(
    new: &mut IndexMap<&'a str, Node<'a>>,
    running: &mut IndexMap<&'a str, Node<'a>>,
    spec: Pair<'a>,
) {
    const NAME: &str = "serviceAccountName";
    const OLD_NAME: &str = "serviceAccount";
    let is_set = |value: &Node<'_>| value.text() != Some("");
    // So dropping only the new name changes nothing, unless the whole object is sent.
    let stays = running.contains_key(OLD_NAME)
        && spec.apply.is_some_and(|apply| {
            apply != Apply::Whole
                && !spec
                    .place
                    .child(OLD_NAME)
                    .is_removed(apply, Additions::Unknown)
        });
    for map in [&mut *new, running] {
        let old = map.shift_remove(OLD_NAME).filter(is_set);
        map.extend(
            old.filter(|_| !map.get(NAME).is_some_and(is_set))
                .map(|old| (NAME, old)),
        );
    }
    if stays && !new.get(NAME).is_some_and(is_set) {
        new.extend(running.get(NAME).map(|name| (NAME, *name)));
    }
}
