//! The faulty line of an error, with a caret under the place.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use memchr::memmem;

/// How much of a long line is read on each side of the place. The renderer shortens it further.
const REACH_BYTES: usize = 200;

/// Whether `text`, which need not parse, shows any sign of a Secret.
pub fn may_be_secret(text: &[u8]) -> bool {
    let is_kind = |at: usize| {
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || b":'\"".contains(byte);
        text[..at - text[..at].iter().rev().take_while(is_gap).count()].ends_with(b"kind")
    };
    memmem::find_iter(text, "Secret").any(is_kind)
        || memmem::find(text, b"stringData").is_some()
        || text.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"data:"))
}

/// Shows the line of `text` that holds the offset `at`, as number `line`.
pub fn render(text: &[u8], at: usize, line: usize) -> Option<String> {
    let (before, after) = (&text[at.saturating_sub(REACH_BYTES)..at], &text[at..text.len().min(at + REACH_BYTES)]);
    let is_break = |byte: &u8| b"\r\n".contains(byte);
    let before = String::from_utf8_lossy(before.rsplit(is_break).next()?);
    let shown = before.clone() + String::from_utf8_lossy(after.split(is_break).next()?);
    if shown.trim().is_empty() || may_be_secret(text) {
        return None;
    }
    let caret = AnnotationKind::Primary.span(before.len()..before.len());
    let group = Group::with_level(Level::ERROR).element(Snippet::source(shown).line_start(line).annotation(caret));
    let rendered = Renderer::plain().render(&[group]);
    Some(rendered.lines().filter(|line| line.trim() != "|").collect::<Vec<_>>().join("\n"))
}
