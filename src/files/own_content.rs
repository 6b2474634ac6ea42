//! Tells an earlier report or log from a file that writing would damage.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::argument::{has_manifest_extension, is_kustomization};
use crate::yaml::{self, Encoding};

/// Enough to tell what a file is, and it spares reading a long log.
const PEEKED_BYTES: u64 = 1 << 20;

/// The fields that every report has.
#[derive(Deserialize)]
struct EarlierReport {
    version: u32,
    #[serde(rename = "resources")]
    _resources: Vec<IgnoredAny>,
    #[serde(rename = "warnings")]
    _warnings: Vec<IgnoredAny>,
    #[serde(rename = "errors")]
    _errors: Vec<IgnoredAny>,
}

pub fn is_empty_or_report(path: &Path) -> bool {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0) {
        return true;
    }
    let Ok(file) = File::open(path) else {
        return false;
    };
    let report = serde_json::from_reader::<_, EarlierReport>(BufReader::new(file));
    report.is_ok_and(|report| report.version == 1)
}

/// Other programs may share the log, so any text will do that does not look like something podstamp reads.
pub fn may_be_log(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(PEEKED_BYTES).read_to_end(&mut start));
    let start = Encoding::decode(&start)
        .ok()
        .and_then(|(_, decoded)| decoded)
        .unwrap_or(start);
    let text = String::from_utf8_lossy(&start);
    let matches = |pattern| {
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(text.trim_start_matches('\u{feff}')))
    };
    // A message, or a line of `-v`. Neither is valid YAML, but for the first line of the webhook.
    let is_ours =
        matches(r#"^(podstamp: listening on |[^\s\#"'{\[][^\n\#"'{\[]*: [^\n\#"'{\[]+: \S)"#);
    if is_kustomization(path) || start.is_empty() || is_ours {
        return !is_kustomization(path);
    }
    let is_map = |chunk: yaml::Chunk<'_>| {
        chunk
            .parse()
            .is_ok_and(|it| it.root().is_some_and(yaml::Node::is_map))
    };
    let is_named_log = path.extension().is_some_and(|extension| extension == "log");
    // A manifest with a syntax error is worth no less.
    let states_type =
        matches(r#"(?m)^(apiVersion|kind|podAnnotations|podLabels):|^\s*\{\s*"(apiVersion|kind)""#);
    !(states_type
        || has_manifest_extension(path)
        || !is_named_log && yaml::split(&start).any(is_map))
}
