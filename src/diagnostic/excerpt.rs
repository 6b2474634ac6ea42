//! The faulty line of an error, with a caret under the place.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use memchr::memmem;

/// How much of a long line is read on each side of the place. The renderer shortens it further.
const REACH_BYTES: usize = 200;

/// What stands under these keys is often a password.
const VARIABLE_KEYS: [&str; 3] = ["env", "vars", "value"];

/// Each place where `text` has `key` as a key, in YAML or JSON, with what follows the colon. It need not parse.
fn find_key<'t>(text: &'t [u8], key: &'t str) -> impl Iterator<Item = (usize, &'t [u8])> {
    memmem::find_iter(text, key).filter_map(move |at| {
        let starts_word = !text[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        Some((
            at,
            after_gap(
                after_gap(&text[at + key.len()..])
                    .strip_prefix(b":")
                    .filter(|_| starts_word)?,
            ),
        ))
    })
}

/// Skips white space and quotes, with the backslashes of JSON that stands in a string.
fn after_gap(text: &[u8]) -> &[u8] {
    &text[text
        .iter()
        .take_while(|byte| byte.is_ascii_whitespace() || b"'\"\\".contains(byte))
        .count()..]
}

/// Whether `text`, which need not parse, gives `key` a value that starts with `value`.
pub fn states(text: &[u8], key: &str, value: &str) -> bool {
    find_key(text, key).any(|(_, rest)| rest.starts_with(value.as_bytes()))
}

/// Whether `text`, which need not parse, shows any sign of a Secret.
pub fn may_be_secret(text: &[u8]) -> bool {
    states(text, "kind", "Secret")
        || memmem::find(text, b"stringData").is_some()
        || text.split(is_break).any(|line| line.starts_with(b"data:"))
}

fn is_break(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// Whether the last line of `text` may hold the value of an `env` entry or of `vars`. The text may be broken, so
/// such a key counts as open until an earlier line has plainly left it.
fn may_hold_variable(text: &[u8]) -> bool {
    let has_key =
        |line: &[u8], keys: &[&str]| keys.iter().any(|key| find_key(line, key).next().is_some());
    let (mut open_at, mut brackets, mut is_hidden) = (None, 0, false);
    for line in text.split(is_break) {
        let opens = has_key(line, &VARIABLE_KEYS);
        is_hidden = opens || open_at.is_some();
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        let rest = after_gap(line);
        let word = rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        let is_other_key =
            word > 0 && after_gap(&rest[word..]).starts_with(b":") && !has_key(line, &["name"]);
        if is_other_key && brackets <= 0 && open_at.is_some_and(|column| indent <= column) {
            (open_at, brackets) = (None, 0);
        }
        open_at = open_at.or(opens.then_some(indent));
        let depth = |byte: &u8| i64::from(b"[{".contains(byte)) - i64::from(b"]}".contains(byte));
        brackets += open_at.map_or(0, |_| line.iter().map(depth).sum());
    }
    is_hidden
}

/// Shows the line of `text` that holds the offset `at`, as number `line`, unless it may hold something private.
pub fn render(text: &[u8], at: usize, line: usize) -> Option<String> {
    let (before, after) = (
        &text[at.saturating_sub(REACH_BYTES)..at],
        &text[at..text.len().min(at + REACH_BYTES)],
    );
    let before = String::from_utf8_lossy(before.rsplit(is_break).next()?);
    let shown = before.clone() + String::from_utf8_lossy(after.split(is_break).next()?);
    let to_line_end = &text[..at + text[at..].iter().take_while(|byte| !is_break(byte)).count()];
    // An alias can make any anchored value a variable's.
    let may_be_aliased = memmem::find(to_line_end, b" &").is_some()
        && VARIABLE_KEYS
            .iter()
            .any(|key| find_key(text, key).next().is_some());
    if shown.trim().is_empty()
        || may_be_secret(text)
        || may_hold_variable(to_line_end)
        || may_be_aliased
    {
        return None;
    }
    let caret = AnnotationKind::Primary.span(before.len()..before.len());
    let group = Group::with_level(Level::ERROR)
        .element(Snippet::source(shown).line_start(line).annotation(caret));
    let rendered = Renderer::plain().render(&[group]);
    Some(
        rendered
            .lines()
            .filter(|line| line.trim() != "|")
            .collect::<Vec<_>>()
            .join("\n"),
    )
}
