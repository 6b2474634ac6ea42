//! `--check --format github` and `sarif`: each change and each failed requirement, at its file and line.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::outcomes::explain;
use crate::diagnostic::{Source, one_line};
use crate::k8s::Field;
use crate::run::Run;

/// A sort of finding. SARIF's consumers track alerts by the id, so it never changes.
struct Rule {
    id: &'static str,
    title: &'static str,
    help: &'static str,
}

const OUT_OF_DATE: Rule = Rule {
    id: "out-of-date",
    title: "The manifest is out of date",
    help: "Run the same podstamp command with --in-place instead of --check and --format, and commit the result.",
};
const REQUIRED_LABEL: Rule = Rule {
    id: "required-label",
    title: "A pod lacks a required label",
    help: "Put the label on the pod template, with a value that the requirement accepts.",
};
const REQUIRED_ANNOTATION: Rule = Rule {
    id: "required-annotation",
    title: "A pod lacks a required annotation",
    help: "Put the annotation on the pod template, with a value that the requirement accepts.",
};

struct Finding {
    rule: Rule,
    file: String,
    line: usize,
    text: String,
}

fn findings(run: &Run, sources: &[Source]) -> Vec<Finding> {
    // GitHub wants a path from the root of the repository, wherever the command ran.
    let files: HashMap<_, _> = sources
        .iter()
        .filter_map(|source| Some((&*source.name, source.file()?)))
        .collect();
    let finding = |rule, name: &str, line, text: String| Finding {
        rule,
        file: files.get(name).map_or(name, String::as_str).to_owned(),
        line,
        text: one_line(&text).into_owned(),
    };
    let changes = run.outcomes.iter().flat_map(|outcome| {
        let source = &sources[outcome.input];
        outcome.changes.iter().map(move |change| {
            let text = format!("{}: a run would have {}", outcome.id, explain(change));
            finding(OUT_OF_DATE, &source.name, source.line(change.offset), text)
        })
    });
    let created = run.created.iter().map(|created| {
        let source = &sources[created.input];
        let last_line = source.line(source.bytes.len().saturating_sub(1));
        finding(
            OUT_OF_DATE,
            &source.name,
            last_line,
            format!("{}: a run would have created it", created.id),
        )
    });
    let failures = run.failures.iter().map(|failure| {
        let (field, diagnostic) = (failure.field, &failure.diagnostic);
        let (rule, place) = (
            if field == Field::Labels {
                REQUIRED_LABEL
            } else {
                REQUIRED_ANNOTATION
            },
            &diagnostic.0,
        );
        let resource = place
            .resource
            .as_ref()
            .map(|resource| format!("{resource}: "))
            .unwrap_or_default();
        let (name, line) = (
            place.input.as_deref().unwrap_or_default(),
            place.position.map_or(1, |at| at.line),
        );
        finding(rule, name, line, resource + &diagnostic.summary())
    });
    changes.chain(created).chain(failures).collect()
}

/// Workflow commands, which GitHub Actions turns into annotations.
pub fn github(run: &Run, sources: &[Source]) -> String {
    // The runner decodes only these few escapes.
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |Finding {
                       rule,
                       file,
                       line,
                       text,
                   }| {
        format!(
            "::error file={},line={line},title={}::{}\n",
            property(&file),
            property(rule.title),
            data(&text)
        )
    };
    findings(run, sources).into_iter().map(command).collect()
}

/// A SARIF 2.1.0 log.
pub fn sarif(run: &Run, sources: &[Source]) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let rules = [OUT_OF_DATE, REQUIRED_LABEL, REQUIRED_ANNOTATION].map(|Rule { id, title, help }| {
        json!({"id": id, "shortDescription": {"text": title}, "fullDescription": {"text": format!("{title}. {help}")}, "help": {"text": help}})
    });
    let result = |Finding {
                      rule,
                      file,
                      line,
                      text,
                  }| {
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(&file, RESERVED));
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        // In SARIF, `{0}` is a placeholder and `[text](target)` is a link.
        let text = text.replace('{', "{{").replace('}', "}}");
        let text = if text.contains("](") {
            text.replace('[', "\\[").replace(']', "\\]")
        } else {
            text
        };
        json!({"ruleId": rule.id, "level": "error", "message": {"text": text}, "locations": [{"physicalLocation": place}]})
    };
    let results: Vec<_> = findings(run, sources).into_iter().map(result).collect();
    let driver = json!({"name": "podstamp", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    format!(
        "{:#}\n",
        json!({"$schema": schema, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})
    )
}
