//! Properties that hold for generated manifests of every style. A failure prints its seed.

use podstamp::Filter;
use serde_json::Value;

use crate::support::generate::Case;

fn cases(quirks: bool) -> impl Iterator<Item = Case> {
    Case::many(1000, quirks)
}

/// Applies merge keys, innermost first.
fn merged(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(merged).collect(),
        Value::Object(mut entries) => {
            let sources = match entries.remove("<<").map(merged) {
                Some(Value::Array(maps)) => maps,
                other => other.into_iter().collect(),
            };
            let inherited = sources
                .into_iter()
                .rev()
                .flat_map(|map| map.as_object().unwrap().clone());
            inherited
                .chain(entries.into_iter().map(|(key, value)| (key, merged(value))))
                .collect()
        }
        scalar => scalar,
    }
}

/// The workloads in `text`, as libyaml or serde_json reads them.
fn workloads(case: &Case, text: &str) -> Vec<Value> {
    let ended = if text.ends_with('\n') {
        text.to_owned()
    } else {
        format!("{text}\n")
    };
    let read = if case.is_json {
        serde_json::from_str(text).map_err(anyhow::Error::from)
    } else {
        serde_yaml::from_str(&ended).map_err(Into::into)
    };
    let root = merged(read.unwrap_or_else(|error| panic!("{error} in\n{text}\n{case}")));
    root["items"]
        .as_array()
        .cloned()
        .unwrap_or_else(|| vec![root])
}

#[test]
fn an_independent_parser_reads_the_intended_meaning() {
    for case in cases(false) {
        let expected: Vec<_> = workloads(&case, &case.input)
            .into_iter()
            .map(|workload| case.expected(workload))
            .collect();
        let output = case.output();
        assert!(
            workloads(&case, &output) == expected,
            "{case}\noutput:\n{output}"
        );
    }
}

#[test]
fn bytes_outside_the_edit_are_intact() {
    for case in cases(true) {
        let output = case.output();
        assert!(
            case.comments.iter().all(|comment| output.contains(comment)),
            "a comment is lost: {case}\noutput:\n{output}"
        );
        if case.input.contains("\r\n") {
            assert_eq!(
                output.matches('\n').count(),
                output.matches("\r\n").count(),
                "{case}"
            );
        }
        if case.only_inserts {
            let mut rest = output.bytes();
            assert!(
                case.input
                    .bytes()
                    .all(|byte| rest.any(|found| found == byte)),
                "a byte is lost: {case}\noutput:\n{output}"
            );
            assert_eq!(
                output.ends_with('\n'),
                case.input.ends_with('\n'),
                "{case}\noutput:\n{output}"
            );
        }
        if !case.is_json && case.input.ends_with('\n') {
            let neighbour = "apiVersion:  v1 # odd\nkind: 'Service'\r\n\n";
            let stream =
                |middle: &str| format!("{neighbour}--- # a\n{middle}---\n{neighbour}").into_bytes();
            assert!(
                case.filter().apply(stream(&case.input)).unwrap().manifests == stream(&output),
                "{case}"
            );
        }
    }
}

#[test]
fn a_second_run_changes_nothing() {
    for case in cases(true) {
        let output = case.output();
        assert!(
            case.filter().apply(output.as_str()).unwrap().manifests == output.as_bytes(),
            "{case}\noutput:\n{output}"
        );
    }
}

/// Strict mode parses every document, where a plain run looks for a marker in the raw text.
#[test]
fn skipping_a_document_gives_what_parsing_it_gives() {
    let parsing = Filter::from_config(
        "{apiVersion: podstamp/v1, kind: Config, rules: [{strict: true}], allow: [misplaced-marker]}",
    )
    .unwrap();
    let spellings = [
        "podstamp/copy",
        r#""\x70odstamp/copy""#,
        r#""pod\u0073tamp/copy""#,
        "unrelated",
    ];
    let mut changed = 0;
    for case in cases(true).filter(|case| !case.is_json) {
        let marker = format!("{}: '*'", spellings[case.seed as usize % spellings.len()]);
        let kind = ["Deployment", "Widget"][case.seed as usize / spellings.len() % 2];
        let input = case.input.replace("Deployment", kind).replacen(
            " annotations: {",
            &format!(" annotations: {{{marker}, "),
            1,
        );
        let skipping = Filter::default()
            .apply(input.as_str())
            .unwrap_or_else(|error| panic!("{error}\n{input}"));
        assert!(
            parsing.apply(input.as_str()).unwrap().manifests == skipping.manifests,
            "{input}"
        );
        changed += usize::from(skipping.manifests != input.as_bytes());
    }
    assert!(
        changed > 20,
        "only {changed} cases had a marker that mattered"
    );
}
