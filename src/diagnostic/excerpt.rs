//! The faulty line of an error, with a caret under the place.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::secrecy::{is_line_break, may_be_private};

/// How much of a long line is read on each side of the place. The renderer shortens it further.
const REACH_BYTES: usize = 200;

/// Shows the line of `document` that holds `offset`, unless it may hold something private.
pub fn render(document: &[u8], offset: usize, line_number: usize) -> Option<String> {
    let before = document[..offset].rsplit(is_line_break).next()?;
    let after = document[offset..].split(is_line_break).next()?;
    if may_be_private(document, offset + after.len()) {
        return None;
    }
    let before = String::from_utf8_lossy(&before[before.len().saturating_sub(REACH_BYTES)..]);
    let after = String::from_utf8_lossy(&after[..after.len().min(REACH_BYTES)]);
    let line = format!("{before}{after}");
    if line.trim().is_empty() {
        return None;
    }

    let caret = AnnotationKind::Primary.span(before.len()..before.len());
    let snippet = Snippet::source(line)
        .line_start(line_number)
        .annotation(caret);
    let group = Group::with_level(Level::ERROR).element(snippet);
    let rendered = Renderer::plain().render(&[group]);
    // The renderer puts an empty line of the margin above and below.
    let lines: Vec<_> = rendered.lines().filter(|line| line.trim() != "|").collect();
    Some(lines.join("\n"))
}
