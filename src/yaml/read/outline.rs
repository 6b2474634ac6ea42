//! What can be known about a document without parsing it. Returns `None` whenever it is not certain.

use crate::yaml::lines::{Lines, is_blank, is_break};
use crate::yaml::scalar::{ScalarType, resolve};
use crate::yaml::search::{self, WIDTH, Window};

/// The top-level keys of a plainly written block map.
pub struct Outline<'t> {
    entries: Vec<OutlineEntry<'t>>,
}

struct OutlineEntry<'t> {
    key: &'t [u8],
    /// The text from the colon's end to the end of the document.
    rest: &'t [u8],
}

impl<'t> Outline<'t> {
    /// `None` unless every unindented line is a bare key, a list item, a comment or empty.
    ///
    /// An unindented line can also continue a quoted or flow value, so the outline may hold
    /// keys that the document lacks. It never lacks one that the document holds.
    pub fn of(text: &'t [u8]) -> Option<Self> {
        let lines = Lines(text);
        let mut at = lines.next_token(0);
        if at > 0 && !is_break(text[at - 1]) {
            return None;
        }
        let mut entries = Vec::with_capacity(8);
        while at < text.len() {
            match text[at..] {
                [b'\n' | b'\r' | b'#', ..] => {}
                [b'-'] | [b'-', b' ' | b'\n' | b'\r', ..] if !entries.is_empty() => {}
                _ => entries.push(OutlineEntry::read(&text[at..])?),
            }
            at = next_unindented_line(text, at);
        }
        if has_unusual_breaks(text) {
            return None;
        }
        Some(Self { entries })
    }

    #[inline]
    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|entry| entry.key == key.as_bytes())
    }

    /// The value of a key that occurs once, if it is one word on the key's own line.
    #[inline]
    pub fn word(&self, key: &str) -> Option<&'t str> {
        let mut found = self
            .entries
            .iter()
            .filter(|entry| entry.key == key.as_bytes());
        let entry = found.next()?;
        if found.next().is_some() {
            return None;
        }
        entry.word()
    }
}

impl<'t> OutlineEntry<'t> {
    /// `None` unless `text` starts with a key of letters and digits, and its colon.
    fn read(text: &'t [u8]) -> Option<Self> {
        let length = text.iter().position(|byte| !byte.is_ascii_alphanumeric())?;
        let (key, after_key) = text.split_at(length);
        let rest = after_key.strip_prefix(b":")?;
        let is_colon_of_key = rest
            .first()
            .is_none_or(|&byte| is_blank(byte) || is_break(byte));
        if key.is_empty() || !is_colon_of_key {
            return None;
        }
        Some(Self { key, rest })
    }

    /// The value, if it is a word such as `apps/v1`, with or without quotes and a comment.
    fn word(&self) -> Option<&'t str> {
        let line = self.rest[..Lines(self.rest).end(0)].trim_ascii();
        let (quote, unquoted) = match line {
            [b'"' | b'\'', ..] => line.split_at(1),
            _ => line.split_at(0),
        };
        let is_in_word =
            |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-');
        let length = unquoted.iter().take_while(is_in_word).count();
        let (word, after_word) = unquoted.split_at(length);
        if !word.first()?.is_ascii_alphabetic() {
            return None;
        }
        if !quote.is_empty() && after_word.first() != quote.first() {
            return None;
        }
        if !is_empty_or_comment(&after_word[quote.len()..]) {
            return None;
        }
        let word = str::from_utf8(word).ok()?;
        (resolve(word) == ScalarType::Text).then_some(word)
    }
}

fn is_empty_or_comment(line_end: &[u8]) -> bool {
    let Some(first) = line_end.first() else {
        return true;
    };
    first.is_ascii_whitespace()
        && line_end.trim_ascii_start().starts_with(b"#")
        && str::from_utf8(line_end).is_ok()
}

/// The start of the first line after `at` that does not begin with a space, or else the end of `text`.
fn next_unindented_line(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        if let Some(line) = unindented_line_in(block) {
            return at + line;
        }
        at += BLOCK;
    }
    match unindented_line_in(&search::padded(text, at)) {
        Some(line) => at + line,
        None => text.len(),
    }
}

/// The number of bytes that are searched for a line feed at once.
const BLOCK: usize = 4 * WIDTH;

/// The offset after the first line feed that no space follows. The last byte is only looked ahead to.
#[inline(always)]
fn unindented_line_in(block: &[u8; BLOCK + 1]) -> Option<usize> {
    let (windows, _) = block.as_chunks();
    let (windows_one_later, _) = block[1..].as_chunks();
    for (index, (window, later)) in windows.iter().zip(windows_one_later).enumerate() {
        let found = (Window::new(window).is(b'\n') & !Window::new(later).is(b' ')).to_bitmask();
        if found != 0 {
            return Some(index * WIDTH + found.trailing_zeros() as usize + 1);
        }
    }
    None
}

/// A lone CR, NEL, LS or PS starts a line for kubectl, and could hide a key from the outline.
fn has_unusual_breaks(text: &[u8]) -> bool {
    memchr::memchr3_iter(b'\r', 0xc2, 0xe2, text).any(|at| match text[at..] {
        [b'\r', b'\n', ..] => false,
        [b'\r', ..] | [0xc2, 0x85, ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..] => true,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(text: &str) -> Option<&str> {
        Outline::of(text.as_bytes())?.word("kind")
    }

    #[test]
    fn reads_a_plainly_written_key() {
        let filler = "  a: b\n".repeat(40);
        assert_eq!(
            kind(&format!(
                "# c\nspec:\n{filler}\nkind: Role # c\nrules:\n- a\n"
            )),
            Some("Role")
        );
        assert_eq!(kind("kind: 'Role'\r\n"), Some("Role"));
    }

    #[test]
    fn there_is_no_answer_unless_it_is_certain() {
        for text in [
            "kind: Role\nkind: Job\n",
            "kind: Role\n'kind': Job\n",
            "kind: Role\n? kind\n: Job\n",
            "kind: Role\n<<: {kind: Job}\n",
            "kind: Role\n# c\rkind: Job\n",
            "kind: Role\n# c\u{2028}kind: Job\n",
            "  kind: Job\nkind: Role\n",
            "kind:\n  Job\n",
            "kind: *alias\n",
            "kind: null\n",
            "kind: No\n",
            "kind: 1e3\n",
            "{\nkind: Role\n}\n",
        ] {
            assert_eq!(kind(text), None, "{text:?}");
        }
    }
}
