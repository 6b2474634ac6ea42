//! Holds the imports of `src/` to the layers of docs/architecture.md.

use std::collections::BTreeSet;
use std::fs;

use crate::support::program::in_project;

/// From the top down. A module may import only those of later layers.
const LAYERS: &[&[&str]] = &[
    &["lib", "main"],
    &["cli", "filter"],
    &["stream", "repository", "webhook"],
    &["operands", "output", "files"],
    &["run"],
    &["stamp"],
    &["live"],
    &["config", "input"],
    &["expand"],
    &["k8s"],
    &["diagnostic"],
    &["yaml"],
];

/// One top-level module names another.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Import {
    file: String,
    from: String,
    to: String,
}

fn imports() -> BTreeSet<Import> {
    let root = in_project("src");
    let mut imports = BTreeSet::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let file = path.strip_prefix(&root).unwrap().display().to_string();
        let from = first_word(&file);
        let text = fs::read_to_string(&path).unwrap();
        for rest in text.split("crate::").skip(1) {
            let to = first_word(rest);
            assert!(
                !to.is_empty(),
                "{file} groups its imports under `crate::`, which hides them from this test"
            );
            if to != from {
                imports.insert(Import {
                    file: file.clone(),
                    from: from.clone(),
                    to,
                });
            }
        }
    }
    assert!(imports.len() > 100, "the sources were not found");
    imports
}

fn first_word(text: &str) -> String {
    let is_in_word = |character: &char| character.is_alphanumeric() || *character == '_';
    text.chars().take_while(is_in_word).collect()
}

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("{module} is in no layer"))
}

#[test]
fn imports_run_downwards() {
    let mut wrong = imports();
    wrong.retain(|import| layer_of(&import.to) <= layer_of(&import.from));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_the_command_imports_the_repository() {
    let mut wrong = imports();
    wrong.retain(|import| import.to == "repository" && import.from != "cli");
    assert!(wrong.is_empty(), "{wrong:#?}");
}
