//! Stamping and then removing the stamps gives back the original bytes.

use podstamp::Filter;

use crate::support::generate::Case;

fn filter(rule: &str) -> Filter {
    Filter::from_config(&format!(
        "{{apiVersion: podstamp/v1, kind: Config, rules: [{{target: both, {rule}}}]}}"
    ))
    .unwrap()
}

/// Such a scalar with no final line break needs one before the stamp, and keeps it.
fn ends_in_block_scalar(text: &str) -> bool {
    let indent = text
        .lines()
        .last()
        .unwrap_or_default()
        .split(|c| c != ' ')
        .next()
        .unwrap_or_default();
    // Anywhere else, this line is a syntax error.
    filter("annotate: {a: b}")
        .apply(format!("{text}\n{indent}@: ]: [\n"))
        .is_ok()
}

#[test]
fn on_seeded_manifests_of_every_style() {
    let stamp = filter(
        "annotate: {stamp.example/a: b, z.stamp.example/c: \"two\\nlines\"}, label: {stamp.example/d: e}",
    );
    let remove = filter("annotate: ['*stamp.example/*-'], label: ['stamp.example/?-']");
    let mut count = 0;
    // An edit has to separate a shared map, and fill a hollow one. Neither can be undone.
    for case in Case::many(3000, true).filter(|case| case.only_inserts) {
        let stamped = stamp.apply(case.input.as_str()).unwrap().manifests;
        assert_ne!(stamped, case.input.as_bytes(), "{case}");
        let restored = String::from_utf8(remove.apply(stamped).unwrap().manifests).unwrap();
        let first_difference = restored
            .split('\n')
            .zip(case.input.split('\n'))
            .find(|(now, before)| now != before);
        let is_restored = restored == case.input
            || ends_in_block_scalar(&case.input)
                && matches!(restored.strip_prefix(&case.input), Some("\n" | "\r\n"));
        assert!(
            is_restored,
            "{first_difference:?}\n{case}\nrestored:\n{restored}"
        );
        count += 1;
    }
    assert!(count > 300, "only {count} cases were tried");
}
