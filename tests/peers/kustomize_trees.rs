//! Holds `-i` on seeded kustomize trees against real kustomize.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::streams::documents;
use crate::support::program::{Finished, Folder};
use crate::tree_generator::Tree;

/// A harmless tree must need no warning under these rules.
const STAMPS: &str = "{imageTags: true, checksums: true, annotate: {stamp/stated: 'yes'}}";

const COMPUTED: &str = r#"{imageTags: true, checksums: precise, expand: true, target: both, annotate: {
    stamp/id: "{{ namespace | default('none') }}.{{ name }}", stamp/tier: "{{ labels.tier | default('none') }}",
    stamp/owner: "{{ annotations.owner | default(0) }}", stamp/main: "{{ container.image }}"}}"#;

const SELECTIONS: &str = "{label: {team: platform}}, {selector: tier=front, label: {team: web}},
    {selector: stage, annotate: {note: staged}}, {only: ['space-*/*/*'], except: [cronjob], annotate: {spaced: 'yes'}},
    {ifAbsent: true, annotate: {owner: default}}";

const MOVES: &str = "{move: [owner], copyLabels: [tier], annotate: [scrape-, 'no*-']}";

const REMOVALS: &str = "{target: both, annotate: [owner-, scrape=8080], label: [stage-]},
    {target: workload, label: {tier: other}}";

const CONDITIONS: &str = r#"{when: pod.spec.volumes, expand: true,
    annotate: {volumes: "{{ pod.spec.volumes | map(attribute='name') | sort | join(',') }}"}},
    {when: object.spec.replicas > 1, label: {spread: 'yes'}}, {copy: ['*']}"#;

/// The seeds take these in turn.
const OTHER_RULES: [&str; 5] = [COMPUTED, SELECTIONS, MOVES, REMOVALS, CONDITIONS];

#[test]
#[ignore = "needs kustomize"]
fn editing_and_then_building_equals_building_and_then_stamping() {
    let mut tally = Tally::default();
    for_each_seed(Tree::single_lines(), |seed| {
        if seed < Tree::single_lines() || seed.is_multiple_of(4) {
            compare_with_stamped_builds(seed, STAMPS, &mut tally);
        }
        compare_with_stamped_builds(seed, OTHER_RULES[seed % OTHER_RULES.len()], &mut tally);
    });
    println!("{tally:?}");
    // To withhold everything, or to build nothing, would pass too.
    assert!(
        tally.named > 0 && tally.right > 2 * tally.named,
        "{tally:?}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn editing_one_file_breaks_no_build_and_a_second_run_changes_nothing() {
    let mut edited_files = 0;
    for_each_seed(Tree::single_lines(), |seed| {
        let case = Case::new(Tree::new(seed), seed, OTHER_RULES[seed % OTHER_RULES.len()]);
        let working_builds = case.build_all("");
        for file in case.tree.files_with_web() {
            let copy = case.copy();
            if copy.edit_twice(file) {
                edited_files += 1;
                for build in working_builds.keys() {
                    copy.build(build);
                }
            }
        }
    });
    assert!(edited_files > 0);
}

#[test]
#[ignore = "needs kustomize"]
fn a_move_loses_no_value_whichever_files_are_named() {
    let mut moved = 0;
    for_each_seed(0, |seed| {
        // With no rules, only markers move the key.
        let rules = if seed.is_multiple_of(3) {
            ""
        } else {
            "{move: [owner]}"
        };
        let case = Case::new(Tree::with_moves(seed), seed, rules);
        let before = case.build_all("");
        for path in case.tree.files_with_web().chain(["."]) {
            let copy = case.copy();
            if copy.edit_twice(path) {
                moved += copy.check_moves(&before, path);
            }
        }
    });
    assert!(moved > 0);
}

/// Tries the first `fixed` seeds and then some more, and names all that fail.
fn for_each_seed(fixed: usize, mut check: impl FnMut(usize)) {
    let more = match std::env::var("PODSTAMP_CASES") {
        Ok(count) => count.parse().unwrap(),
        Err(_) => 120,
    };
    let mut failed = Vec::new();
    for seed in 0..fixed + more {
        if catch_unwind(AssertUnwindSafe(|| check(seed))).is_err() {
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

/// Counts built workloads.
#[derive(Debug, Default)]
struct Tally {
    right: usize,
    /// It differs from the stamped build, and a message names each such key.
    named: usize,
}

/// After `-i`, each build is what stamping the old build gives, or a message names the keys that differ.
fn compare_with_stamped_builds(seed: usize, rules: &'static str, tally: &mut Tally) {
    let case = Case::new(Tree::new(seed), seed, rules);
    if seed.is_multiple_of(3) && [STAMPS, COMPUTED].contains(&rules) {
        case.stamp_each_file_alone();
    }
    let stamped_builds = case.build_all("| podstamp --config rules.yaml");

    let edited = case.succeed("podstamp -i --report report.json --config rules.yaml .");
    let shown = format!("{case}{}", edited.stderr);
    let report: Value = serde_json::from_str(&case.folder.read("report.json")).unwrap();
    if case.tree.is_harmless && rules == STAMPS {
        assert_eq!(report["warnings"], json!([]), "{shown}");
    }
    case.succeed("podstamp --check --config rules.yaml .");

    for (build, stamped) in stamped_builds {
        let built = case.build(&build);
        assert_eq!(built.len(), stamped.len(), "{shown}");
        for (found, wanted) in built.iter().map(tidy).zip(stamped.iter().map(tidy)) {
            if found == wanted {
                tally.right += usize::from(found.get("spec").is_some());
                continue;
            }
            let said = overlay_messages(&report, &found["kind"]);
            for key in differing_keys(&found, &wanted, "") {
                assert!(
                    names_key(&said, &key),
                    "{shown}in {build}, {key} differs:\n{found}\n{wanted}"
                );
            }
            tally.named += 1;
        }
    }
}

/// A tree and a config, written to a folder.
struct Case {
    tree: Tree,
    seed: usize,
    rules: &'static str,
    folder: Folder,
}

impl Case {
    fn new(tree: Tree, seed: usize, rules: &'static str) -> Self {
        let folder = Folder::with(&[]);
        for (name, text) in &tree.files {
            folder.write(name, text);
        }
        let config = format!("{{apiVersion: podstamp/v1, kind: Config, rules: [{rules}]}}");
        folder.write("rules.yaml", config);
        // In a work tree, the files that are not named are read as context.
        folder.sh("git init --quiet").succeeds();
        Self {
            tree,
            seed,
            rules,
            folder,
        }
    }

    /// The same case, before any edit.
    fn copy(&self) -> Self {
        Self::new(self.tree.clone(), self.seed, self.rules)
    }

    fn succeed(&self, command: &str) -> Finished {
        let finished = self.folder.sh(command);
        let printed = finished.text() + &finished.stderr;
        assert_eq!(finished.code, Some(0), "{self}{command}\n{printed}");
        finished
    }

    fn build(&self, folder: &str) -> Vec<Value> {
        documents(&self.succeed(&format!("kustomize build {folder}")).text())
    }

    /// The output of each build after `pipe`. Those that fail are left out.
    fn build_all(&self, pipe: &str) -> BTreeMap<String, Vec<Value>> {
        let mut outputs = BTreeMap::new();
        for build in self.tree.builds() {
            let finished = self.folder.sh(&format!("kustomize build {build} {pipe}"));
            if finished.code == Some(0) {
                outputs.insert(build.clone(), documents(&finished.text()));
                continue;
            }
            // Lines may clash, as when one deletes what another patches.
            let may_fail = self.tree.is_mixed || finished.stderr.contains("selector");
            assert!(may_fail, "{self}{}", finished.stderr);
        }
        outputs
    }

    /// Does what an earlier run did that knew of no kustomization, to the patches too.
    fn stamp_each_file_alone(&self) {
        let files = "$(grep -l 'apiVersion: [a-z./]*v1' */*.yaml | grep -v kustomization)";
        let stamp = "command podstamp --image-tags --checksums < $file > new && mv new $file";
        self.succeed(&format!("for file in {files}; do {stamp}; done"));
    }

    /// Asserts that the second run changes nothing. Returns whether the first changed something.
    fn edit_twice(&self, path: &str) -> bool {
        let command = format!("podstamp -i --config rules.yaml {path}");
        let before = self.read_files();
        self.succeed(&command);
        let after_first = self.read_files();
        self.succeed(&command);
        for (first, second) in after_first.iter().zip(&self.read_files()) {
            assert_eq!(first, second, "{self}a second run on {path} changes a file");
        }
        after_first != before
    }

    fn read_files(&self) -> Vec<String> {
        let names = self.tree.files.iter().map(|(name, _)| name);
        names.map(|name| self.folder.read(name)).collect()
    }

    /// Asserts that each build has its `owner` where it was, or else on the pods. Returns how many have moved it.
    fn check_moves(&self, before: &BTreeMap<String, Vec<Value>>, path: &str) -> usize {
        let mut moved = 0;
        for (build, old_resources) in before {
            for (old, new) in old_resources.iter().zip(self.build(build)) {
                let owner = &old["metadata"]["annotations"]["owner"];
                let own = &new["metadata"]["annotations"]["owner"];
                if own == owner {
                    continue;
                }
                let of_pods = &new["spec"]["template"]["metadata"]["annotations"]["owner"];
                assert!(
                    own.is_null() && of_pods == owner,
                    "{self}after a run on {path}, {build} has {own} and its pods {of_pods}, in place of {owner}"
                );
                moved += 1;
            }
        }
        moved
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "seed {}, {}", self.seed, self.rules)?;
        for (name, text) in self.tree.generated_files() {
            write!(out, "# {name}\n{text}")?;
        }
        Ok(())
    }
}

/// The text of all the messages on overlays that concern a resource of `kind`.
fn overlay_messages(report: &Value, kind: &Value) -> String {
    let mut text = String::new();
    for severity in ["warnings", "notes"] {
        for message in report[severity].as_array().unwrap() {
            if message["name"] == "overlay" && message["resource"]["kind"] == *kind {
                text += &message["message"].to_string();
            }
        }
    }
    text
}

/// A long list of keys ends in "and 2 more".
fn names_key(messages: &str, key: &str) -> bool {
    messages.contains(key)
        || messages.contains(" more ")
        || key.ends_with("checksum") && messages.contains("checksum")
}

/// Drops what Kubernetes ignores: empty maps of metadata.
fn tidy(value: &Value) -> Value {
    let is_empty = |key: &str, value: &Value| {
        ["annotations", "labels", "metadata"].contains(&key)
            && value.as_object().is_none_or(|map| map.is_empty())
    };
    match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.clone(), tidy(value)))
            .filter(|(key, value)| !is_empty(key, value))
            .collect(),
        Value::Array(items) => items.iter().map(tidy).collect(),
        _ => value.clone(),
    }
}

/// The keys whose values differ, at any depth. `key` is that of `found` and `wanted`.
fn differing_keys(found: &Value, wanted: &Value, key: &str) -> Vec<String> {
    if found == wanted {
        return Vec::new();
    }
    if !found.is_object() && !wanted.is_object() {
        return vec![key.to_owned()];
    }
    let maps = [found, wanted].into_iter().filter_map(Value::as_object);
    maps.flat_map(|map| map.keys())
        .flat_map(|key| differing_keys(&found[key], &wanted[key], key))
        .collect()
}
