//! Finds a field that the reader would pass over in silence.

use std::collections::HashSet;

use crate::repository::kustomize::value::BuiltValue;

const LIST_FIELDS: [&str; 22] = [
    "bases",
    "buildMetadata",
    "components",
    "configMapGenerator",
    "configurations",
    "crds",
    "generators",
    "helmChartInflationGenerator",
    "helmCharts",
    "images",
    "imageTags",
    "labels",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "resources",
    "secretGenerator",
    "transformers",
    "validators",
    "vars",
];

const OTHER_FIELDS: [&str; 12] = [
    "apiVersion",
    "commonAnnotations",
    "commonLabels",
    "generatorOptions",
    "helmGlobals",
    "kind",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "openapi",
    "sortOptions",
];

/// The first field that is unknown, has a value of the wrong type, or is stated again in another letter case.
pub fn first_invalid(fields: &BuiltValue) -> Option<&str> {
    let mut seen = HashSet::new();
    for (name, value) in fields.entries() {
        let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let is_valid = if is_among(&LIST_FIELDS) {
            matches!(value, BuiltValue::List(_) | BuiltValue::Null)
        } else {
            is_among(&OTHER_FIELDS)
        };
        if !is_valid || has_unquoted_label(name, value) || !seen.insert(name.to_ascii_lowercase()) {
            return Some(name);
        }
    }
    None
}

/// kustomize refuses a number or a boolean as the value of a label or an annotation.
fn has_unquoted_label(field: &str, value: &BuiltValue) -> bool {
    let has_literal = |map: &BuiltValue| {
        let mut entries = map.entries();
        entries.any(|(_, value)| matches!(value, BuiltValue::Literal(_)))
    };
    match field {
        "commonLabels" | "commonAnnotations" => has_literal(value),
        "labels" => value
            .items()
            .iter()
            .any(|item| has_literal(item.field("pairs"))),
        _ => false,
    }
}
