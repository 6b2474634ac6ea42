//! Adds resources to a JSON file. Such a file holds one value, so it has to become a `List`.

use crate::k8s::{self, FoundResource};
use crate::yaml::{self, Chunk, Edit, Edits, NewValue, Node, PathStep, Problem, Splice};

const LIST_START: &str = r#"{"apiVersion": "v1", "kind": "List", "items": ["#;
const LIST_END: &str = "]}";

/// One JSON list that holds the resources of `json`, and then `new_items`.
pub fn with_items(json: &[u8], new_items: &[NewValue<'_>]) -> Result<Vec<u8>, Problem> {
    let objects: Vec<_> = yaml::split(json).collect();
    if let [only] = objects[..] {
        let document = only.parse()?;
        if let Some(mut edits) = document.root().and_then(edits_to_plain_list) {
            for item in new_items {
                edits.at(&[PathStep::Key("items")]).append(item.clone());
            }
            return Ok(spliced(json, &document.edit(&edits)?));
        }
    }

    // kubectl refuses a list within a list, so each list gives way to its items.
    let mut splices = Vec::new();
    for object in objects {
        let range = object.range();
        if let Some(text) = items_of_list(&json[range.clone()])? {
            splices.push(Splice { range, text });
        }
    }
    let resources = spliced(json, &splices);
    Ok(spliced(&resources, &list_around(&resources, new_items)))
}

/// The edits that turn a list of one kind, such as a `PodList`, into a plain `List`. There the
/// items must state their types. `None` if `root` is no list.
fn edits_to_plain_list(root: Node<'_>) -> Option<Edits<'_>> {
    let is_plain = matches!(root.find_text(&["kind"])?, "List" | "ResourceList");
    let mut edits = Edits::default();
    for found in k8s::find_resources(root) {
        let FoundResource::Resource(item) = found else {
            continue;
        };
        if item.path.is_empty() {
            // The root itself is the resource.
            return None;
        }
        for (key, value) in [("apiVersion", item.api_version), ("kind", item.kind)] {
            if !is_plain && !value.is_empty() && item.node.find_text(&[key]) != Some(value) {
                edits.at(&item.path).insert(key, set_to(value));
            }
        }
    }
    for (key, value) in [("apiVersion", "v1"), ("kind", "List")] {
        if !is_plain && root.find_text(&[key]) != Some(value) {
            edits.insert(key, set_to(value));
        }
    }
    Some(edits)
}

fn set_to<'d>(text: &str) -> Edit<'d> {
    Edit::Set(NewValue::Text(text.to_owned()))
}

/// The items of `object`, one after another and each with its type. `None` if it is no list.
fn items_of_list(object: &[u8]) -> Result<Option<Vec<u8>>, Problem> {
    let Some(chunk) = yaml::split(object).next() else {
        return Ok(None);
    };
    let document = chunk.parse()?;
    let Some(edits) = document.root().and_then(edits_to_plain_list) else {
        return Ok(None);
    };
    let plain_list = if edits.is_empty() {
        chunk.bytes.to_vec()
    } else {
        spliced(chunk.bytes, &document.edit(&edits)?)
    };

    let mut items = Vec::new();
    for chunk in yaml::split(&plain_list) {
        let document = chunk.parse()?;
        let Some(root) = document.root() else {
            continue;
        };
        for found in k8s::find_resources(root) {
            let FoundResource::Resource(item) = found else {
                return Err(Problem::new("an item of its list has no `kind`"));
            };
            items.extend(&plain_list[item.extent()]);
        }
    }
    Ok(Some(items))
}

/// The splices that make a list of the objects of `json` and of `new_items`. They only insert, and
/// indent nothing anew, so that a diff stays small.
fn list_around(json: &[u8], new_items: &[NewValue<'_>]) -> Vec<Splice> {
    let objects: Vec<Chunk<'_>> = yaml::split(json).collect();
    let Some((last, all_but_last)) = objects.split_last() else {
        return Vec::new();
    };
    let line_break = line_break_of(json);
    let start = format!("{LIST_START}{line_break}");
    let mut end = Vec::new();
    for item in new_items {
        end.extend(format!(",{line_break}").bytes());
        end.extend(yaml::appendix(json, std::slice::from_ref(item)).trim_ascii());
    }
    end.extend(format!("{line_break}{LIST_END}").bytes());

    let mut splices = vec![insertion(objects[0].range().start, start.as_bytes())];
    for object in all_but_last {
        splices.push(insertion(object.range().end, b","));
    }
    splices.push(insertion(last.range().end, &end));
    splices
}

/// It is empty for JSON on one line.
fn line_break_of(json: &[u8]) -> &'static str {
    let json = json.trim_ascii();
    match memchr::memchr(b'\n', json) {
        None => "",
        Some(at) if json[..at].ends_with(b"\r") => "\r\n",
        Some(_) => "\n",
    }
}

fn insertion(at: usize, text: &[u8]) -> Splice {
    Splice {
        range: at..at,
        text: text.to_vec(),
    }
}

fn spliced(text: &[u8], splices: &[Splice]) -> Vec<u8> {
    yaml::pieces(text, splices).concat()
}
