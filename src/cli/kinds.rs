//! `podstamp kinds`.

use crate::k8s::Kinds;
use crate::output::table;

/// One row for each path of each kind.
pub fn table(kinds: &Kinds) -> String {
    let mut rows = vec![["GROUP", "KIND", "POD METADATA"].map(String::from)];
    for (group, kind) in kinds.all() {
        let paths = kinds.paths(group, kind).unwrap_or_default();
        let group = if group.is_empty() { "core" } else { group };
        for path in paths.iter() {
            rows.push([group.to_owned(), kind.to_owned(), path.replace('?', "")]);
        }
    }
    table::render(&rows)
}
