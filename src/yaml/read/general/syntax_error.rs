//! Words the parser's errors. They never quote the text, which may be a Secret's.

use granit_parser::ErrorKind;

use crate::yaml::limits;
use crate::yaml::lines::Lines;
use crate::yaml::problem::{Mark, Problem};

pub fn too_deep(at: usize) -> Problem {
    Problem::at(
        Mark(at),
        format!(
            "nesting exceeds the depth limit of {} levels",
            limits::MAX_DEPTH
        ),
    )
}

pub fn tab_indent(text: &str, at: usize) -> Problem {
    explain(&ErrorKind::TabInBlockIndentation, text, at)
}

pub fn explain(error: &ErrorKind, text: &str, at: usize) -> Problem {
    let cause = match error {
        ErrorKind::RecursionLimitExceeded => return too_deep(at),
        ErrorKind::UnexpectedCharacter { character } if character.is_control() => {
            "a control character".into()
        }
        ErrorKind::UnexpectedCharacter { .. } => "a character that cannot start a value".into(),
        _ => error.to_string(),
    };
    let lines = Lines(text.as_bytes());
    let mut at = at.min(text.len());
    // The parser blames the value that runs into a tab. The user needs the tab's line.
    if matches!(
        error,
        ErrorKind::TabInPlainScalar | ErrorKind::TabInIndentation
    ) {
        let mut line = lines.start(at);
        while line < text.len() && !lines.0[line..lines.skip_blanks(line)].contains(&b'\t') {
            line = lines.next(line);
        }
        at = if line < text.len() { line } else { at };
    }
    let start = lines.start(at);
    let two_lines = &text[lines.start(start.saturating_sub(2))..lines.end(at)];
    let problem = Problem::at(Mark(at), format!("invalid YAML: {cause}"));
    if text[start..].starts_with("```") {
        problem.help("remove the Markdown code fence")
    } else if is_json_with_comment(text, two_lines) {
        problem.help("remove the comments, which JSON does not allow")
    } else if lines.0[start..lines.skip_blanks(start)].contains(&b'\t') {
        problem.help("indent with spaces, not tabs")
    } else if two_lines.contains('\u{a0}') {
        problem.help("this line or the one above has a no-break space (U+00A0); use a plain one")
    } else if text[start..lines.end(at)].contains("{{") {
        problem.help("render templates before podstamp reads them")
    } else if matches!(
        error,
        ErrorKind::MappingValueNotAllowed | ErrorKind::UnexpectedCharacter { .. }
    ) {
        problem.help("check the indentation, or quote the value")
    } else {
        problem
    }
}

pub fn starts_c_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// Whether a comment in the style of C stands at the top of `text`, or among the `nearby` lines of its braces.
fn is_json_with_comment(text: &str, nearby: &str) -> bool {
    let text = text.trim_start();
    starts_c_comment(text)
        || text.starts_with('{') && nearby.split_whitespace().any(starts_c_comment)
}
