//! The whole filter must never panic, hang, fail its result check, or change its own output.

#![no_main]

use std::sync::LazyLock;

use podstamp::{Error, Filter, Output};

/// Strict mode parses everything, so the first two pairs compare skipping with parsing.
const RULES: [&str; 9] = [
    "{}",
    "{strict: true}",
    "{annotate: {team: core}}",
    "{annotate: {team: core}, strict: true}",
    "{move: '*', copyLabels: '*'}",
    r#"{copy: '*', annotate: {a: null, m: "one\ntwo\n\n", team: core}, label: {m: null, zz: "1.10"}}"#,
    "{kbld: true, imageTags: true, checksums: true, keptn: true}",
    "{expand: true, ifAbsent: true, checksums: precise, label: {'{{ container.name }}': '{{ container.tag | label }}'}}",
    "{target: both, annotate: ['*-'], label: ['t*-']}",
];

static FILTERS: LazyLock<[Filter; 9]> = LazyLock::new(|| {
    RULES.map(|rule| {
        Filter::from_config(&format!(
            "{{apiVersion: podstamp/v1, kind: Config, rules: [{rule}]}}"
        ))
        .unwrap()
    })
});

fn apply(filter: &Filter, input: &[u8]) -> Result<Output, Error> {
    filter.apply(input).inspect_err(|error| {
        assert!(
            !error.to_string().contains("the result check failed"),
            "{error}"
        )
    })
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // A function's own config may set what a marker then refuses, so that only its first run succeeds.
    let is_function = input.windows(14).any(|window| window == b"functionConfig");
    let outputs = FILTERS.each_ref().map(|filter| {
        let output = apply(filter, input).ok()?.manifests;
        if output != input && !is_function {
            let again = apply(filter, &output).expect("the output is refused");
            assert!(again.manifests == output, "a second run changes the output");
        }
        Some(output)
    });
    for pair in outputs[..4].chunks(2) {
        assert!(
            pair[1].is_none() || pair[0] == pair[1],
            "skipping text differs from parsing it"
        );
    }
});
