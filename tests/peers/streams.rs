//! Reads streams of manifests as values.

use serde::Deserialize;
use serde_json::Value;

use crate::support::program::Finished;

/// Prints the manifests of the path that follows it as JSON, with no cluster.
pub const KUBECTL_READS: &str = "kubectl patch --local --type merge -p {} -o json -f";

/// What a successful command printed as concatenated JSON.
#[track_caller]
pub fn objects(finished: &Finished) -> Vec<Value> {
    serde_json::Deserializer::from_str(&finished.succeeds())
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

pub fn documents(yaml: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(yaml)
        .map(|document| Value::deserialize(document).unwrap())
        .collect()
}
