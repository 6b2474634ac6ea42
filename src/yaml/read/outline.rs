//! What can be known about a document without parsing it. Returns `None` whenever it is not certain.

use crate::yaml::lines::{Lines, is_blank};
use crate::yaml::scalar::{ScalarType, resolve};
use crate::yaml::search;

/// The top-level keys of a plainly written block map, each with the rest of its line.
pub struct Outline<'t> {
    entries: Vec<(&'t [u8], &'t [u8])>,
}

impl<'t> Outline<'t> {
    /// `None` unless every unindented line is a bare key, a list item, a comment or empty.
    ///
    /// An unindented line can also continue a quoted or flow value, so the outline may hold
    /// keys that the document lacks. It never lacks one that the document holds.
    pub fn of(text: &'t [u8]) -> Option<Self> {
        let lines = Lines(text);
        let mut at = lines.next_token(0);
        if lines.column(at) != 0 {
            return None;
        }
        let mut entries = Vec::with_capacity(8);
        while at < text.len() {
            let line = &text[at..lines.end(at)];
            match line {
                [] | [b'#', ..] => {}
                [b'-'] | [b'-', b' ', ..] if !entries.is_empty() => {}
                _ => {
                    let length = line
                        .iter()
                        .take_while(|byte| byte.is_ascii_alphanumeric())
                        .count();
                    let rest = line[length..].strip_prefix(b":").filter(|_| length > 0)?;
                    rest.first()
                        .is_none_or(|&byte| is_blank(byte))
                        .then_some(())?;
                    entries.push((&line[..length], rest));
                }
            }
            at = next_unindented_line(text, at + line.len());
        }
        (!has_unusual_breaks(text)).then_some(Self { entries })
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|(name, _)| *name == key.as_bytes())
    }

    /// The value of a key that occurs once, if it is one word on the key's own line.
    pub fn word(&self, key: &str) -> Option<&'t str> {
        let mut found = self
            .entries
            .iter()
            .filter(|(name, _)| *name == key.as_bytes());
        let ((_, rest), None) = (found.next()?, found.next()) else {
            return None;
        };
        let mut words = str::from_utf8(rest).ok()?.split_ascii_whitespace();
        let word = words.next()?;
        let unquoted = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
        let word = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(word);
        let simple = word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-'));
        let alone = words.next().is_none_or(|next| next.starts_with('#'));
        (simple && alone && resolve(word) == ScalarType::Text).then_some(word)
    }
}

/// The start of the first line after `from` that does not begin with a space.
fn next_unindented_line(text: &[u8], from: usize) -> usize {
    const STRIDE: usize = 64;
    let is_hit = |(&byte, &next): (&u8, &u8)| (byte == b'\n') & (next != b' ');
    let mut at = from;
    // The fold has no early exit, which lets the compiler vectorise it.
    while let Some(window) = text[at..].first_chunk::<{ STRIDE + 1 }>() {
        if window[..STRIDE]
            .iter()
            .zip(&window[1..])
            .fold(false, |any, pair| any | is_hit(pair))
        {
            break;
        }
        at += STRIDE;
    }
    loop {
        at = search::find(text, at, |window| window.is(b'\n') | window.is(0)) + 1;
        match text.get(at) {
            None => return text.len(),
            Some(next) if is_hit((&text[at - 1], next)) => return at,
            Some(_) => {}
        }
    }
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
