//! An item of a config's `kinds`.

use super::fields::{ConfigEntry, check_keys};
use crate::k8s::{self, CustomKind};
use crate::yaml::{Node, Problem};

pub fn read_kind(node: Node<'_>) -> Result<CustomKind, Problem> {
    check_keys(node, "a kind", &["group", "kind", "paths", "effect"])?;
    let group = required_text(node, "group")?;
    let kind = required_text(node, "kind")?;
    if group.contains('/') {
        let message = format!("the group {group:?} holds a version");
        let help = "leave it out; every version matches";
        return Err(Problem::at(node.key_mark("group"), message).help(help));
    }
    let paths = read_paths(node)?;
    let update = match ConfigEntry::of(node, "effect") {
        Some(effect) => Some(effect.parse_value(str::parse)?),
        None => None,
    };
    let group = if group == "core" { "" } else { group };
    Ok(CustomKind {
        group: group.to_owned(),
        kind: kind.to_owned(),
        paths,
        update,
    })
}

fn read_paths(kind: Node<'_>) -> Result<Vec<String>, Problem> {
    let mut paths = Vec::new();
    if let Some(entry) = ConfigEntry::of(kind, "paths") {
        entry.take_each_value(|path, _| {
            k8s::check_path(path)?;
            paths.push(path.to_owned());
            Ok(())
        })?;
    }
    if paths.is_empty() {
        return Err(missing_key(kind, "paths"));
    }
    Ok(paths)
}

fn required_text<'d>(kind: Node<'d>, key: &str) -> Result<&'d str, Problem> {
    match kind.get(key) {
        Some(value) => value.utf8_text(key),
        None => Err(missing_key(kind, key)),
    }
}

fn missing_key(kind: Node<'_>, key: &str) -> Problem {
    Problem::at(kind.mark(), format!("a kind needs `{key}`"))
}
