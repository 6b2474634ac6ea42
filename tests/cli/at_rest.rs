//! For any combination of rules and markers, a second run changes nothing.

use fastrand::Rng;
use podstamp::Filter;
use serde_json::{Map, Value, json};

const KEYS: [&str; 4] = ["a", "b", "keptn.sh/workload", "tag.podstamp/app"];
const VALUES: [&str; 2] = ["one", "two"];
const PATTERNS: [&str; 5] = ["a", "b", "*", "*, !a", "false"];

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}

fn marker(rng: &mut Rng) -> (&'static str, &'static str) {
    match rng.u8(..12) {
        0..=2 => ("podstamp/copy", pick(rng, PATTERNS)),
        3..=5 => ("podstamp/move", pick(rng, PATTERNS)),
        6 => ("podstamp/copy-labels", pick(rng, PATTERNS)),
        7 => ("podstamp/image-tags", pick(rng, ["true", "false"])),
        8 => (
            "podstamp/checksums",
            pick(rng, ["true", "precise", "false"]),
        ),
        9 => (
            "podstamp/checksum-sources",
            pick(rng, ["!configmap/hot", "configmap/extra"]),
        ),
        10 => (
            "kbld.k14s.io/add-pod-annotations",
            pick(rng, ["true", "move", "false"]),
        ),
        _ => ("podstamp/skip", pick(rng, ["true", "false"])),
    }
}

fn some_keys(rng: &mut Rng) -> Map<String, Value> {
    (0..rng.usize(..3))
        .map(|_| (pick(rng, KEYS).to_owned(), json!(pick(rng, VALUES))))
        .collect()
}

fn release(rng: &mut Rng) -> String {
    let mut annotations = some_keys(rng);
    annotations.extend(
        (0..rng.usize(..3))
            .map(|_| marker(rng))
            .map(|(key, value)| (key.to_owned(), json!(value))),
    );
    annotations.extend(
        rng.bool()
            .then(|| ("kbld.k14s.io/images".to_owned(), json!("- url: app:1\n"))),
    );
    let own = json!({"name": "web", "annotations": annotations, "labels": some_keys(rng)});
    let uses = ["hot", "cold"].map(|name| json!({"configMapRef": {"name": name}}));
    let spec = json!({"containers": [{"name": "app", "image": "app:1", "envFrom": uses}]});
    let template = json!({"metadata": {"annotations": some_keys(rng), "labels": some_keys(rng)}, "spec": spec});
    let workload = match rng.u8(..6) {
        0 => json!({"apiVersion": "v1", "kind": "Pod", "metadata": own, "spec": spec}),
        1 => {
            let job =
                json!({"metadata": {"labels": some_keys(rng)}, "spec": {"template": template}});
            json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": own, "spec": {"jobTemplate": job}})
        }
        _ => {
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": own, "spec": {"template": template}})
        }
    };
    let store = |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"k": name}});
    let documents = [workload, store("hot"), store("cold"), store("extra")];
    documents
        .map(|document| format!("---\n{}", serde_yaml::to_string(&document).unwrap()))
        .concat()
}

fn rule(rng: &mut Rng) -> Value {
    let assignment = |rng: &mut Rng| match rng.u8(..6) {
        0 => format!("{}-", pick(rng, KEYS)),
        1 => pick(rng, ["*-", "keptn.sh/*-"]).to_owned(),
        _ => format!("{}={}", pick(rng, KEYS), pick(rng, VALUES)),
    };
    let mut rule = json!({});
    for _ in 0..rng.usize(1..6) {
        let (key, value) = match rng.u8(..16) {
            0 => ("copy", json!(pick(rng, PATTERNS))),
            1 => ("move", json!(pick(rng, PATTERNS))),
            2 => ("copyLabels", json!(pick(rng, PATTERNS))),
            3 => (
                "onConflict",
                json!(pick(rng, ["keep", "overwrite", "error"])),
            ),
            4 | 5 => ("annotate", json!([assignment(rng), assignment(rng)])),
            6 | 7 => ("label", json!([assignment(rng)])),
            8 | 9 => ("target", json!(pick(rng, ["workload", "both"]))),
            10 => ("selector", json!(pick(rng, ["a=one", "a=two", "!a", "b"]))),
            11 => ("checksums", json!(pick(rng, ["true", "precise"]))),
            12 | 13 => (
                pick(rng, ["ifAbsent", "imageTags", "keptn", "kbld"]),
                json!(true),
            ),
            _ => {
                let (key, value) = marker(rng);
                rule["target"] = json!("workload");
                ("annotate", json!({key: rng.bool().then_some(value)}))
            }
        };
        rule[key] = value;
    }
    rule
}

#[test]
fn a_second_run_changes_nothing() {
    let count = std::env::var("PODSTAMP_CASES").map_or(600, |count| count.parse().unwrap());
    let mut changed = 0;
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        let rules: Vec<_> = (0..rng.usize(1..4)).map(|_| rule(rng)).collect();
        let config =
            json!({"apiVersion": "podstamp/v1", "kind": "Config", "rules": rules}).to_string();
        let (filter, input) = (Filter::from_config(&config).unwrap(), release(rng));
        let run = |input: &str| {
            filter
                .apply(input)
                .map(|output| String::from_utf8(output.manifests).unwrap())
        };
        // A conflict, or two rules that undo each other, is refused.
        let Ok(first) = run(&input) else { continue };
        let second = run(&first).unwrap_or_else(|error| error.to_string());
        let workload = |stream: &str| stream.split("\n---").next().unwrap().to_owned();
        assert!(
            second == first,
            "seed {seed}: {config}\n{}\n{}\n{}",
            workload(&input),
            workload(&first),
            workload(&second)
        );
        changed += u64::from(first != input);
    }
    assert!(
        changed > count / 2,
        "only {changed} of {count} cases changed anything"
    );
}
