//! After `-i` on a kustomize tree, each build is what stamping the old build gives, or a message names the workload.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::streams::documents;
use crate::support::program::Folder;
use crate::tree_generator::Tree;

/// The rules of a config. The first is for the trees that must need no message.
const POLICIES: [&str; 6] = [
    "{imageTags: true, checksums: true, annotate: {stamp/stated: 'yes'}}",
    r#"{imageTags: true, checksums: precise, expand: true, target: both, annotate: {
        stamp/id: "{{ namespace | default('none') }}.{{ name }}", stamp/tier: "{{ labels.tier | default('none') }}",
        stamp/owner: "{{ annotations.owner | default(0) }}", stamp/main: "{{ container.image }}"}}"#,
    "{label: {team: platform}}, {selector: tier=front, label: {team: web}}, {selector: stage, annotate: {note: staged}},
     {only: ['space-*/*/*'], except: [cronjob], annotate: {spaced: 'yes'}}, {ifAbsent: true, annotate: {owner: default}}",
    "{move: [owner], copyLabels: [tier], annotate: [scrape-, 'no*-']}",
    "{target: both, annotate: [owner-, scrape=8080], label: [stage-]}, {target: workload, label: {tier: other}}",
    r#"{when: pod.spec.volumes, expand: true, annotate: {volumes: "{{ pod.spec.volumes | map(attribute='name') | sort | join(',') }}"}},
     {when: object.spec.replicas > 1, label: {spread: 'yes'}}, {copy: ['*']}"#,
];

#[derive(Debug, Default)]
struct Tally {
    right: usize,
    named: usize,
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

fn check(seed: usize, policy: usize, tally: &mut Tally) {
    let (tree, folder) = (Tree::new(seed), Folder::with(&[]));
    tree.files
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    folder.write(
        "rules.yaml",
        format!(
            "{{apiVersion: podstamp/v1, kind: Config, rules: [{}]}}",
            POLICIES[policy]
        ),
    );
    let shown: String = tree
        .files
        .iter()
        .skip(3)
        .map(|(name, text)| format!("# {name}\n{text}"))
        .collect();
    let context = format!("seed {seed}, {}\n{shown}", POLICIES[policy]);
    if seed.is_multiple_of(3) && policy < 2 {
        // An earlier run that knew of no kustomization has stamped each file, patches included.
        let stamp = "command podstamp --image-tags --checksums < $file > new && mv new $file";
        folder
            .sh(&format!(
                "for file in $(grep -l 'apiVersion: [a-z./]*v1' */*.yaml | grep -v kustomization); do {stamp}; done"
            ))
            .succeeds();
    }

    // Lines may clash, as when one deletes what another patches.
    let truth_of = |build| {
        let finished = folder.sh(&format!(
            "kustomize build {build} | podstamp --config rules.yaml"
        ));
        let may_fail = seed >= Tree::single_lines() || finished.stderr.contains("selector");
        assert!(
            finished.code == Some(0) || may_fail,
            "{context}{}",
            finished.stderr
        );
        (finished.code == Some(0)).then(|| (build, documents(&finished.text())))
    };
    let truths: Vec<_> = tree.builds().filter_map(truth_of).collect();

    let run = |mode: &str| folder.sh(&format!("podstamp {mode} --config rules.yaml ."));
    let edited = run("-i --report report.json");
    assert_eq!(edited.code, Some(0), "{context}{}", edited.stderr);
    let report: Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    let messages = ["warnings", "notes"]
        .into_iter()
        .flat_map(|sort| report[sort].as_array().unwrap());
    let messages: Vec<_> = messages
        .filter(|message| message["name"] == "overlay")
        .collect();
    if tree.is_harmless && policy == 0 {
        assert!(
            report["warnings"] == json!([]),
            "{context}{}",
            edited.stderr
        );
    }
    let again = run("--check");
    assert_eq!(
        again.code,
        Some(0),
        "{context}a second run changes {}",
        again.text()
    );

    for (build, truth) in truths {
        let built = folder.sh(&format!("kustomize build {build}"));
        assert_eq!(built.code, Some(0), "{context}{}", built.stderr);
        let built = documents(&built.text());
        assert_eq!(built.len(), truth.len(), "{context}");
        for (found, wanted) in built.iter().map(tidy).zip(truth.iter().map(tidy)) {
            if found == wanted {
                tally.right += usize::from(found.get("spec").is_some());
                continue;
            }
            // A message must name each key that differs, and nothing else may differ.
            let said = messages
                .iter()
                .filter(|message| message["resource"]["kind"] == found["kind"]);
            let said: String = said.map(|message| message["message"].to_string()).collect();
            for key in differences(&found, &wanted, "") {
                let is_named = said.contains(&key)
                    || said.contains(" more ")
                    || key.ends_with("checksum") && said.contains("checksum");
                assert!(
                    is_named,
                    "{context}in {build}, {key} differs:\n{found}\n{wanted}\n{}",
                    edited.stderr
                );
            }
            tally.named += 1;
        }
    }
}

/// The keys whose values differ, at any depth.
fn differences(one: &Value, other: &Value, key: &str) -> Vec<String> {
    let keys = [one, other]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys());
    match one {
        _ if one == other => Vec::new(),
        _ if one.is_object() || other.is_object() => keys
            .flat_map(|key| differences(&one[key], &other[key], key))
            .collect(),
        _ => vec![key.to_owned()],
    }
}

#[test]
#[ignore = "needs kustomize"]
fn editing_and_then_building_equals_building_and_then_stamping() {
    let mixed = std::env::var("PODSTAMP_CASES").map_or(120, |count| count.parse().unwrap());
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in 0..Tree::single_lines() + mixed {
        // A line alone is tried under the first policy too.
        let first = (seed < Tree::single_lines() || seed % 4 == 0).then_some(0);
        for policy in first.into_iter().chain([1 + seed % (POLICIES.len() - 1)]) {
            let checked = catch_unwind(AssertUnwindSafe(|| check(seed, policy, &mut tally)));
            failed.extend(checked.is_err().then_some(seed));
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    println!("{tally:?}");
    // To withhold everything, or to build nothing, would pass too.
    assert!(
        tally.named > 0 && tally.right > 2 * tally.named,
        "{tally:?}"
    );
}
