//! The README's commands, the docs' links, and what the reference must list.
//! The other pages' commands need outside programs.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::manual::{follow, pages};
use crate::support::program::{Folder, in_project};

#[test]
fn the_readme_does_what_it_shows() {
    // A new user has nothing but the README.
    let folder = Folder::with(&[]);
    assert!(follow("README.md", &folder, |script| folder.sh(script)) > 0);
}

/// A page without its code blocks.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page)
        .unwrap()
        .split("\n```")
        .step_by(2)
        .collect()
}

/// The anchor that GitHub gives the heading on this line.
fn anchor(line: &str) -> Option<String> {
    let title = line
        .strip_prefix('#')?
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    Some(title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages().into_iter().chain([in_project("README.md")]) {
        let text = prose(&page);
        let links = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                prose(&target)
                    .lines()
                    .filter_map(anchor)
                    .any(|anchor| anchor == heading)
            };
            if !(target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.display()));
            }
            count += 1;
        }
    }
    assert!(count >= 100, "only {count} links were found");
    assert!(broken.is_empty(), "{broken:#?}");
}

/// The text of the reference's pages whose path ends in `ending`.
fn reference(ending: &str) -> String {
    let folder = in_project("docs/reference").display().to_string();
    let is_wanted = |page: &String| page.starts_with(&folder) && page.ends_with(ending);
    let pages = pages()
        .into_iter()
        .map(|page| page.display().to_string())
        .filter(is_wanted);
    pages
        .map(|page| std::fs::read_to_string(page).unwrap())
        .collect()
}

#[test]
fn the_reference_lists_exactly_the_names_that_allow_takes() {
    let refusal = Folder::with(&[]).podstamp(&["--allow", "?"]).stderr;
    let names = refusal
        .split("the choices are ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .split(", ");
    let text = reference("messages.md");
    let is_name = |word: &&str| word.starts_with(|first: char| first.is_ascii_lowercase());
    let rows = text
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .filter(is_name);
    let (names, rows): (BTreeSet<_>, BTreeSet<_>) = (names.collect(), rows.collect());
    let wrong: Vec<_> = names.symmetric_difference(&rows).collect();
    assert!(
        wrong.is_empty(),
        "these are either not listed, or no names of messages: {wrong:?}"
    );
}

#[track_caller]
fn assert_in_reference<'w>(words: impl IntoIterator<Item = &'w str>, at_least: usize) {
    let (text, words) = (reference(".md"), BTreeSet::from_iter(words));
    // Every other part between backticks is code.
    let code = text.split('`').skip(1).step_by(2);
    let known: BTreeSet<_> = code
        .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '-'))
        .collect();
    assert!(words.len() >= at_least, "{words:?}");
    let missing: Vec<_> = words.difference(&known).collect();
    assert!(missing.is_empty(), "the reference lacks {missing:?}");
}

#[test]
fn the_reference_has_every_flag() {
    let help = |command: &[&str]| {
        Folder::with(&[])
            .podstamp(&[command, &["--help"]].concat())
            .succeeds()
    };
    let text = [&[][..], &["kinds"], &["operands"], &["serve"]]
        .map(help)
        .concat();
    // clap starts each long flag in this column.
    let flags = text.lines().filter_map(|line| {
        line.get(6..)
            .filter(|rest| rest.starts_with("--"))?
            .split([' ', '['])
            .next()
    });
    assert_in_reference(
        flags.filter(|flag| !["--help", "--version"].contains(flag)),
        40,
    );
}

#[test]
fn the_reference_has_every_key_of_a_config() {
    let schema = std::fs::read_to_string(in_project("docs/config.schema.json")).unwrap();
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    let maps = [
        "/properties",
        "/properties/kinds/items/properties",
        "/properties/rules/items/properties",
    ];
    let keys = maps
        .into_iter()
        .flat_map(|map| schema.pointer(map).unwrap().as_object().unwrap().keys());
    assert_in_reference(keys.map(String::as_str), 35);
}
