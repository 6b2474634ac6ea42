//! Findings as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::{Finding, Rule};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub fn log(rules: &[Rule], findings: &[Finding]) -> Json {
    let rules: Vec<_> = rules.iter().map(describe_rule).collect();
    let results: Vec<_> = findings.iter().map(result).collect();
    let driver = json!({"name": "podstamp", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run = json!({
        "tool": {"driver": driver},
        // Columns count characters, as in messages. Without this, a reader counts UTF-16 units.
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn describe_rule(Rule { id, title, help }: &Rule) -> Json {
    json!({
        "id": id,
        "shortDescription": {"text": title},
        "fullDescription": {"text": format!("{title}. {help}")},
        "help": {"text": help},
    })
}

fn result(finding: &Finding) -> Json {
    let location = json!({
        "artifactLocation": {"uri": uri(&finding.file)},
        "region": {"startLine": finding.position.line, "startColumn": finding.position.column},
    });
    json!({
        "ruleId": finding.rule.id,
        "level": "error",
        "message": {"text": escape_message(&finding.text)},
        "locations": [{"physicalLocation": location}],
    })
}

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') {
        "file://"
    } else if std::path::Path::new(file).is_absolute() {
        // On Windows, as in `C:/web.yaml`.
        "file:///"
    } else {
        ""
    };
    format!("{scheme}{}", utf8_percent_encode(file, ESCAPED_IN_URIS))
}

/// In a message, `{0}` is a placeholder and `[text](target)` is a link.
fn escape_message(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        return text.replace('[', "\\[").replace(']', "\\]");
    }
    text
}
