//! Finds the fields in one part of a running object that deploying a manifest changes.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::mutable_fields::is_added_by_admission;
use super::provenance::{Additions, TrackedField};
use super::quantity::Notation;
use super::tool::{Apply, Tool};
use super::tools::split_kapp_version;
use super::{quantity, schema};
use crate::yaml::{Node, ScalarType};

/// A field's name is cut to this many steps.
const MAX_NAME_STEPS: usize = 6;
const MAX_STEP_CHARACTERS: usize = 63;

/// What holds throughout the comparison of one part.
pub struct Comparison<'a> {
    pub tool: &'static Tool,
    pub additions: Additions,
    pub evidence: Evidence,
    /// The controller compares templates as text, so `1073741824` in place of `1Gi` replaces the pods.
    pub compares_notation: bool,
    /// Whether a field, by its parent's name and its own, is left out. At the top, the parent's name is empty.
    pub is_skipped: &'a dyn Fn(&str, &str) -> bool,
}

/// What it takes for a value that only the running object has to count as removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// A tool or a person seems to have set it, and it is no known default.
    Likely,
    /// The last release is known to have stated it.
    Certain,
}

/// The names of fields, such as `containers[app].image`.
#[derive(Default)]
pub struct Differences {
    pub changed: IndexSet<String>,
    /// Those on which server-side apply fails.
    pub conflicts: IndexSet<String>,
}

/// One field, in the manifest and in the running object.
#[derive(Clone, Copy)]
pub struct FieldPair<'a> {
    /// The name of the map or list that holds it.
    pub parent: &'a str,
    /// An item has the name of its list.
    pub name: &'a str,
    pub new: Option<Node<'a>>,
    pub running: Option<Node<'a>>,
    pub tracked: TrackedField<'a>,
    pub merge: Merge,
}

/// How a deploy combines the manifest's value with the running one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// Field by field, in the tool's way.
    By(Apply),
    /// The manifest's value takes the place of the running one. What the cluster added to that, it adds again.
    Replace,
    /// All that the manifest lacks is removed, whoever set it.
    Overwrite,
}

impl<'a> Comparison<'a> {
    /// Compares the fields of two maps. The names of the changed ones start below the maps.
    pub fn run(&'a self, maps: FieldPair<'a>) -> Differences {
        let mut walk = Walk {
            comparison: self,
            path: Vec::new(),
            found: Differences::default(),
            difference_count: 0,
        };
        walk.compare_maps(maps);
        walk.found
    }
}

/// A comparison in progress. Each `compare_*` method returns whether the deploy changes the field.
struct Walk<'a> {
    comparison: &'a Comparison<'a>,
    path: Vec<NameStep<'a>>,
    found: Differences,
    /// Unlike `found`, this also counts differences that share a name.
    difference_count: usize,
}

enum NameStep<'a> {
    Field(&'a str),
    Item(Cow<'a, str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueShape {
    Map,
    List,
    Scalar,
}

impl ValueShape {
    fn of(node: Node<'_>) -> Self {
        if node.is_map() {
            Self::Map
        } else if node.is_list() {
            Self::List
        } else {
            Self::Scalar
        }
    }
}

impl<'a> Walk<'a> {
    fn compare_maps(&mut self, maps: FieldPair<'a>) -> bool {
        let mut new = maps.new.map(Node::entries).unwrap_or_default();
        let mut running = maps.running.map(Node::entries).unwrap_or_default();
        if maps.name == "spec" {
            settle_service_account(&mut new, &mut running, maps);
        }
        let parent = if self.path.is_empty() { "" } else { maps.name };
        let only_running = running.keys().filter(|name| !new.contains_key(*name));

        let mut differs = false;
        for &name in new.keys().chain(only_running) {
            let is_pod_default = self.comparison.additions == Additions::Unowned
                && !new.contains_key(name)
                && is_pod_default(name, maps);
            if is_pod_default || (self.comparison.is_skipped)(parent, name) {
                continue;
            }
            let field = FieldPair {
                parent: maps.name,
                name,
                new: new.get(name).copied(),
                running: running.get(name).copied(),
                tracked: maps.tracked.child(name),
                merge: maps.merge,
            };
            differs |= self.compare_field(field, NameStep::Field(name), maps.running);
        }
        differs
    }

    /// `running_map` is the map of the running object that holds the field.
    fn compare_field(
        &mut self,
        written: FieldPair<'a>,
        step: NameStep<'a>,
        running_map: Option<Node<'a>>,
    ) -> bool {
        let has_value = |value: &Node<'_>| match step {
            NameStep::Item(_) => true,
            NameStep::Field(_) => self.is_stored(written, *value),
        };
        let new = written.new.filter(has_value);
        let field = FieldPair {
            new,
            running: written.running.filter(has_value),
            merge: self.merge_within(written, new),
            ..written
        };
        self.path.push(step);
        let count_before = self.difference_count;
        let names_before = self.found.changed.len();

        let differs = match (
            field.new.map(ValueShape::of),
            field.running.map(ValueShape::of),
        ) {
            (Some(new), Some(running)) if new != running => true,
            (Some(ValueShape::Map), _) | (_, Some(ValueShape::Map)) => {
                self.compare_maps(field) || self.appears_or_goes(field)
            }
            (Some(ValueShape::List), _) | (_, Some(ValueShape::List)) => self.compare_lists(field),
            _ => self.compare_scalars(field, running_map),
        };
        if differs {
            let is_on_both_sides = field.new.is_some() && field.running.is_some();
            let is_named_within = self.difference_count > count_before;
            // What is added or removed whole goes by its own name.
            if !is_on_both_sides || !is_named_within {
                self.found.changed.truncate(names_before);
                self.found.changed.insert(self.current_name());
                self.difference_count += 1;
            }
            if is_on_both_sides
                && let Merge::By(apply) = written.merge
                && field.tracked.conflicts(apply)
            {
                self.found.conflicts.insert(self.current_name());
            }
        }
        self.path.pop();
        differs
    }

    /// Whether the API server keeps `value`, and does not take it for an absent field.
    fn is_stored(&self, field: FieldPair<'_>, value: Node<'_>) -> bool {
        if is_set(&value) {
            return true;
        }
        !value.is_null()
            && self.comparison.additions != Additions::Unknown
            && schema::is_stored_if_blank(field.parent, field.name)
    }

    /// How the deploy merges what is within `written`. `new` is the manifest's value, unless that counts as absent.
    fn merge_within(&self, written: FieldPair<'_>, new: Option<Node<'_>>) -> Merge {
        let is_cleared = written.new.is_some() && new.is_none();
        let is_dropped = written.new.is_none() && written.tracked.is_in_last_manifest();
        let is_set_whole = new.is_some()
            && written.tracked.is_atomic()
            && self.comparison.additions == Additions::Known;
        match written.merge {
            Merge::Replace if is_cleared => Merge::Overwrite,
            // A patch removes the whole of a field that is `null` or was dropped, with what others put in it.
            Merge::By(Apply::ClientSide) if is_cleared || is_dropped => Merge::By(Apply::Whole),
            Merge::By(apply) if apply.is_server_side() && is_set_whole => Merge::Replace,
            merge => merge,
        }
    }

    /// Whether a map such as `affinity` is on one side only, which is a change even if nothing is in it.
    fn appears_or_goes(&self, field: FieldPair<'_>) -> bool {
        if self.comparison.additions == Additions::Unknown
            || !schema::is_stored_if_empty(field.parent, field.name)
        {
            return false;
        }
        match (field.new, field.running) {
            (Some(_), None) => true,
            (None, Some(_)) => field.tracked.is_declared() && self.is_removed(field),
            _ => false,
        }
    }

    /// Whether the deploy removes a value that only the running object has.
    fn is_removed(&self, field: FieldPair<'_>) -> bool {
        if self.comparison.evidence == Evidence::Certain && !field.tracked.is_surely_declared() {
            return false;
        }
        match field.merge {
            Merge::By(apply) => field.tracked.is_removed(apply, self.comparison.additions),
            Merge::Replace => field.tracked.has_known_author(),
            Merge::Overwrite => true,
        }
    }

    fn compare_lists(&mut self, mut lists: FieldPair<'a>) -> bool {
        let additions = self.comparison.additions;
        let is_pods_tolerations = additions == Additions::Unowned && lists.name == "tolerations";
        let is_replaced = lists.new.is_some() && schema::merge_key(lists.name).is_none();
        if is_replaced && additions != Additions::Unknown {
            lists.merge = match lists.merge {
                Merge::Overwrite | Merge::By(Apply::Whole) => Merge::Overwrite,
                _ => Merge::Replace,
            };
        }
        let pairing = Pairing::of(lists);
        let new = pairing.identify(lists.name, lists.new);
        let running = pairing.identify(lists.name, lists.running);

        let positions = new.keys().filter_map(|id| running.get_index_of(id));
        let mut differs = !positions.is_sorted() || (is_replaced && new.len() > running.len());
        let only_running = running.keys().filter(|id| !new.contains_key(*id));
        for id in new.keys().chain(only_running) {
            let named_by = *running.get(id).unwrap_or_else(|| &new[id]);
            let key = schema::key_of_item(lists.name, id.occurrence, named_by);
            let mut item = FieldPair {
                new: new.get(id).copied(),
                running: running.get(id).copied(),
                tracked: lists.tracked.child(&key),
                ..lists
            };
            if item.new.is_none() {
                if is_pods_tolerations && is_added_by_admission(named_by, item.tracked) {
                    continue;
                }
                if is_replaced && self.is_item_removed(item) {
                    differs = true;
                    if additions != Additions::Unknown {
                        item.merge = Merge::Overwrite;
                    }
                }
            }
            if pairing == Pairing::ByMergeKey && self.is_lost_on_first_item(item, id, &running) {
                continue;
            }
            differs |= self.compare_field(item, NameStep::Item(key), None);
        }
        differs
    }

    /// A client-side patch applies each change to the first item with the same merge key. With port 53
    /// for TCP and then for UDP, dropping the second one's `protocol` only sets the first one to TCP again.
    fn is_lost_on_first_item(
        &self,
        item: FieldPair<'a>,
        id: &ItemId<'a>,
        running: &IndexMap<ItemId<'a>, Node<'a>>,
    ) -> bool {
        if item.merge != Merge::By(Apply::ClientSide)
            || id.occurrence == 0
            || item.new.is_none()
            || item.running.is_none()
        {
            return false;
        }
        let first_id = ItemId {
            merge_key: id.merge_key.clone(),
            occurrence: 0,
        };
        let against_first = FieldPair {
            running: running.get(&first_id).copied(),
            ..item
        };
        let patched = self.comparison.run(item).changed;
        let differing_on_first = self.comparison.run(against_first).changed;
        !patched.is_empty() && patched.is_disjoint(&differing_on_first)
    }

    /// Whether an item at the end of a replaced list goes for good.
    fn is_item_removed(&self, item: FieldPair<'_>) -> bool {
        // No default adds an item, but a mutating webhook may add a map, such as a toleration.
        if !item.running.is_some_and(Node::is_map)
            || self.comparison.additions == Additions::Unknown
        {
            return true;
        }
        let has_nothing_to_go_by =
            self.comparison.evidence == Evidence::Likely && !item.tracked.is_history_known();
        has_nothing_to_go_by || self.is_removed(item)
    }

    fn compare_scalars(&self, field: FieldPair<'a>, running_map: Option<Node<'a>>) -> bool {
        let canonical = |value| schema::canonical(field.parent, field.name, value);
        let new = field.new.and_then(canonical);
        let running = field.running.and_then(canonical);
        if new == running {
            return self.changes_notation(field);
        }
        let default = schema::default_of(field.parent, field.name, running_map);
        let running = running.as_deref().or(default);
        if let Some(new) = new.as_deref() {
            return running != Some(new) && !self.is_kapp_version_of(running, new);
        }
        // A stated zero, such as a probe's `periodSeconds: 0`, asks for the default.
        running != default && (field.new.is_some() || self.is_removed(field))
    }

    /// Whether one amount is stored as another text, and that replaces the pods.
    fn changes_notation(&self, field: FieldPair<'_>) -> bool {
        if !self.comparison.compares_notation || !schema::is_quantity(field.parent, field.name) {
            return false;
        }
        let notation = |value: Option<Node<'_>>| match value?.scalar_type()? {
            ScalarType::Number => Some(Notation::Decimal),
            _ => quantity::stored_notation(value?.text()?),
        };
        notation(field.new) != notation(field.running)
    }

    /// kapp turns the name of a ConfigMap, such as `settings`, into `settings-ver-3`.
    fn is_kapp_version_of(&self, running: Option<&str>, new: &str) -> bool {
        let versioned = running.and_then(split_kapp_version);
        self.comparison.tool.edits_pods && versioned.is_some_and(|(base_name, _)| base_name == new)
    }

    fn current_name(&self) -> String {
        let mut name = String::new();
        for (depth, step) in self.path.iter().enumerate().take(MAX_NAME_STEPS) {
            match step {
                NameStep::Field(field) => {
                    if depth > 0 {
                        name.push('.');
                    }
                    name.extend(field.chars().take(MAX_STEP_CHARACTERS));
                }
                NameStep::Item(key) => {
                    name.push('[');
                    name.extend(key.chars().take(MAX_STEP_CHARACTERS));
                    name.push(']');
                }
            }
        }
        name
    }
}

/// Whether the running Pod got the field `name` of `maps` from the API server, and would get it again.
fn is_pod_default(name: &str, maps: FieldPair<'_>) -> bool {
    let Some(running) = maps.running else {
        return false;
    };
    if name != "requests" {
        return schema::is_pod_default(name, running);
    }
    // Each limit is also the default of its request.
    let json = |name| running.find(&[name])?.to_json().ok();
    !maps.tracked.child(name).is_surely_declared() || json("requests") == json("limits")
}

/// Whether a value is neither `null` nor empty text.
fn is_set(value: &Node<'_>) -> bool {
    value.text() != Some("")
}

/// How the items of two lists are paired.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pairing {
    ByMergeKey,
    ByPosition,
}

#[derive(PartialEq, Eq, Hash)]
struct ItemId<'a> {
    /// It is empty under `Pairing::ByPosition`.
    merge_key: Cow<'a, str>,
    /// How many earlier items have the same merge key.
    occurrence: usize,
}

impl Pairing {
    fn of(lists: FieldPair<'_>) -> Self {
        let Some(merge_key) = schema::merge_key(lists.name) else {
            return Self::ByPosition;
        };
        // Knative names a container that has no name.
        if let Some(new) = lists.new
            && new.items().any(|item| item.find(&[merge_key]).is_none())
        {
            return Self::ByPosition;
        }
        Self::ByMergeKey
    }

    fn identify<'a>(self, name: &str, list: Option<Node<'a>>) -> IndexMap<ItemId<'a>, Node<'a>> {
        let mut items = IndexMap::new();
        let Some(list) = list else {
            return items;
        };
        let mut counts = HashMap::<_, usize>::new();
        for item in list.items() {
            let merge_key = match self {
                Self::ByMergeKey => schema::key_of_item(name, 0, item),
                Self::ByPosition => Cow::Borrowed(""),
            };
            let count = counts.entry(merge_key.clone()).or_default();
            let occurrence = *count;
            *count += 1;
            items.insert(
                ItemId {
                    merge_key,
                    occurrence,
                },
                item,
            );
        }
        items
    }
}

const SERVICE_ACCOUNT: &str = "serviceAccountName";
const OLD_SERVICE_ACCOUNT: &str = "serviceAccount";

type Entries<'a> = IndexMap<&'a str, Node<'a>>;

/// The API server fills `serviceAccountName` and its old name `serviceAccount` from each other.
/// So a manifest that drops only the new name changes nothing, unless the whole object is sent.
fn settle_service_account<'a>(
    new: &mut Entries<'a>,
    running: &mut Entries<'a>,
    spec: FieldPair<'a>,
) {
    let old_name_stays = match spec.merge {
        Merge::Replace | Merge::Overwrite | Merge::By(Apply::Whole) => false,
        Merge::By(apply) => {
            let tracked = spec.tracked.child(OLD_SERVICE_ACCOUNT);
            !tracked.is_removed(apply, Additions::Unknown)
        }
    };
    rename_old_service_account(new);
    rename_old_service_account(running);
    if old_name_stays
        && !new.get(SERVICE_ACCOUNT).is_some_and(is_set)
        && let Some(account) = running.get(SERVICE_ACCOUNT)
    {
        new.insert(SERVICE_ACCOUNT, *account);
    }
}

fn rename_old_service_account(spec: &mut Entries<'_>) {
    if let Some(account) = spec.shift_remove(OLD_SERVICE_ACCOUNT)
        && is_set(&account)
        && !spec.get(SERVICE_ACCOUNT).is_some_and(is_set)
    {
        spec.insert(SERVICE_ACCOUNT, account);
    }
}
