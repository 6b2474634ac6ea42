//! Words the parser's errors. They never quote the text, which may be a Secret's.

use granit_parser::ErrorKind;

use crate::yaml::limits;
use crate::yaml::lines::Lines;
use crate::yaml::problem::{Mark, Problem};

pub fn explain(error: &ErrorKind, text: &str, at: usize) -> Problem {
    let cause = match error {
        ErrorKind::RecursionLimitExceeded => return too_deep(at),
        ErrorKind::UnexpectedCharacter { character } if character.is_control() => {
            "a control character".into()
        }
        ErrorKind::UnexpectedCharacter { .. } => "a character that cannot start a value".into(),
        _ => error.to_string(),
    };
    let mut at = at.min(text.len());
    // The parser blames the value that runs into a tab. The user needs the tab's line.
    if matches!(
        error,
        ErrorKind::TabInPlainScalar | ErrorKind::TabInIndentation
    ) {
        at = next_line_indented_by_tab(text, at).unwrap_or(at);
    }
    let problem = Problem::at(Mark(at), format!("invalid YAML: {cause}"));
    match help(error, text, at) {
        Some(help) => problem.help(help),
        None => problem,
    }
}

pub fn tab_indent(text: &str, at: usize) -> Problem {
    explain(&ErrorKind::TabInBlockIndentation, text, at)
}

pub fn too_deep(at: usize) -> Problem {
    let limit = limits::MAX_DEPTH;
    Problem::at(
        Mark(at),
        format!("nesting exceeds the depth limit of {limit} levels"),
    )
}

pub fn too_many_repairs(limit: usize, error: &ErrorKind, at: usize) -> Problem {
    let message =
        format!("the document exceeds the limit of {limit} departures from standard YAML: {error}");
    Problem::at(Mark(at), message)
}

/// The start of that line. The search begins with the line of `at`.
fn next_line_indented_by_tab(text: &str, at: usize) -> Option<usize> {
    let lines = Lines(text.as_bytes());
    let mut line = lines.start(at);
    while line < text.len() {
        if lines.indentation(line).contains(&b'\t') {
            return Some(line);
        }
        line = lines.next(line);
    }
    None
}

/// Guesses the mistake from the text around `at`.
fn help(error: &ErrorKind, text: &str, at: usize) -> Option<&'static str> {
    let lines = Lines(text.as_bytes());
    let start = lines.start(at);
    let line = &text[start..lines.end(at)];
    let with_line_above = &text[lines.start(start.saturating_sub(2))..lines.end(at)];
    if line.starts_with("```") {
        Some("remove the Markdown code fence")
    } else if is_json_with_comment(text, with_line_above) {
        Some("remove the comments, which JSON does not allow")
    } else if lines.indentation(start).contains(&b'\t') {
        Some("indent with spaces, not tabs")
    } else if with_line_above.contains('\u{a0}') {
        Some("this line or the one above has a no-break space (U+00A0); use a plain one")
    } else if line.contains("{{") {
        Some("render templates before podstamp reads them")
    } else if matches!(
        error,
        ErrorKind::MappingValueNotAllowed | ErrorKind::UnexpectedCharacter { .. }
    ) {
        Some("check the indentation, or quote the value")
    } else {
        None
    }
}

pub fn starts_c_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// Whether `text` starts with a comment in the style of C, or starts with `{` and has one in the `nearby` lines.
fn is_json_with_comment(text: &str, nearby: &str) -> bool {
    let text = text.trim_start();
    starts_c_comment(text)
        || text.starts_with('{') && nearby.split_whitespace().any(starts_c_comment)
}
