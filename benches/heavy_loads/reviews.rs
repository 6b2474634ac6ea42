//! Reviews that are large in one way each.

use serde_json::{Value, json};

use crate::support::webhook::review;

fn object(kind: &str, patterns: &str, keys: impl Iterator<Item = String>, spec: Value) -> Value {
    let annotations: Value = keys
        .map(|key| (key, "v"))
        .chain([("podstamp/copy".to_owned(), patterns)])
        .collect();
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "a", "annotations": annotations}, "spec": spec})
}

fn copying(kind: &str, patterns: &str, keys: impl Iterator<Item = String>, spec: Value) -> String {
    review("1", "CREATE", &object(kind, patterns, keys, spec)).to_string()
}

fn keys(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("x.io/{number}"))
}

pub fn padded(bytes: usize) -> String {
    copying(
        "Deployment",
        "*",
        keys(1),
        json!({"template": {}, "padding": "p".repeat(bytes)}),
    )
}

pub fn dense(values: usize) -> String {
    copying(
        "Deployment",
        "*",
        keys(1),
        json!({"template": {"spec": {"containers": [{"args": vec![0; values]}]}}}),
    )
}

pub fn fanned(key_count: usize, templates: usize) -> String {
    copying(
        "Fleet",
        "*",
        keys(key_count),
        json!(vec![json!({"spec": {"containers": []}}); templates]),
    )
}

/// Each pattern nearly matches each key, at every offset.
pub fn patterns(count: usize, length: usize, key_count: usize) -> String {
    let pattern = format!("*{}b ", "a".repeat(length));
    let keys = (0..key_count).map(|number| format!("{}/{number}", "a".repeat(2 * length)));
    copying(
        "Deployment",
        &(pattern.repeat(count - 1) + "*/0"),
        keys,
        json!({"template": {}}),
    )
}

fn map_of(entries: usize) -> Value {
    (0..entries).map(|number| (number.to_string(), 0)).collect()
}

pub fn wide(entries: usize) -> String {
    let spec =
        json!({"template": {}, "wide": map_of(entries), "padding": "p".repeat(7_000_000) + "\n"});
    copying("Deployment", "*", keys(1), spec)
}

/// The rest of its 8 MB is text that has to be decoded.
pub fn at_every_cap() -> String {
    let spec = json!({
        "templates": vec![json!({"spec": {"containers": []}}); 97],
        "wide": map_of(240_000),
        "padding": "p".repeat(5_000_000) + "\n",
    });
    let mut object = object("Fleet", "*", keys(0), spec);
    for key in keys(100) {
        object["metadata"]["annotations"][key] = json!("v".repeat(160));
    }
    review("1", "CREATE", &object).to_string()
}

/// An update of a Job whose last-applied-configuration is YAML with aliases, which would be costly to parse.
pub fn with_record(bytes: usize) -> String {
    let suspended = || {
        object(
            "Job",
            "*",
            keys(1),
            json!({"suspend": true, "template": {}}),
        )
    };
    let mut new = suspended();
    let mut old = suspended();
    (new["apiVersion"], old["apiVersion"]) = (json!("batch/v1"), json!("batch/v1"));
    let record = format!(
        "a: &a [{}]\nb: [{}]\n",
        "0,".repeat(bytes / 2),
        "*a,".repeat(90)
    );
    old["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        json!(record);
    let mut review = review("1", "UPDATE", &new);
    review["request"]["oldObject"] = old;
    review.to_string()
}
