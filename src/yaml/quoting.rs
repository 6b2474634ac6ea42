//! How text is written so that every reader takes it for that text.

use std::fmt::Write;

use super::scalar::{float, number, radix_digits};
use super::search::{self, Window};

/// Where a scalar is written. More characters have a meaning between brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Block,
    Brackets,
}

/// `text` on one line, in quotes only if it needs them.
pub fn plain_or_quoted(text: &str, within: Within) -> String {
    if is_plain_safe(text, within) {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

/// Quotes `text` with only the escapes that JSON and every YAML reader share.
pub fn double_quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for character in text.chars() {
        push_escaped(&mut out, character);
    }
    out.push('"');
    out
}

/// Adds `character` as it is written between double quotes.
#[inline]
pub fn push_escaped(out: &mut String, character: char) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_printable(character) => out.push(character),
        _ => {
            // Writing to a string cannot fail.
            let _ = write!(out, "\\u{:04x}", u32::from(character));
        }
    }
}

/// Whether every reader takes the unquoted `text` for that string.
fn is_plain_safe(text: &str, within: Within) -> bool {
    is_plain_syntax(text, within) && !looks_typed(text)
}

/// Whether `text`, unquoted, is one scalar with that very text, whatever its type.
pub fn is_plain_syntax(text: &str, within: Within) -> bool {
    let bytes = text.as_bytes();
    let starts_well = match bytes {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    if !starts_well || text.ends_with([' ', ':']) {
        return false;
    }
    if bytes.windows(2).any(|pair| pair == b": " || pair == b" #") {
        return false;
    }
    if within == Within::Brackets
        && (text.contains([',', '[', ']', '{', '}', '?', ':']) || text.ends_with(" -"))
    {
        return false;
    }
    is_printable_text(text, b"")
}

/// Whether any YAML 1.1 or 1.2 reader might take the unquoted `text` for something else.
fn looks_typed(text: &str) -> bool {
    const WORDS: [&str; 14] = [
        "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".inf", ".nan",
    ];
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if WORDS.iter().any(|word| word.eq_ignore_ascii_case(unsigned)) {
        return true;
    }
    if !matches!(unsigned.as_bytes(), [b'0'..=b'9' | b'.' | b'_', ..]) {
        return false;
    }
    // Dropping `:` covers base 60, as in `1:20`, and `,` covers Ruby's thousands.
    let digits = unsigned.replace(['_', ':', ','], "");
    starts_like_date(text)
        || matches!(&*digits, "" | ".")
        || radix_digits(&digits).is_some()
        || float(&digits).is_some()
        || number(text).is_some()
}

/// Whether `text` starts as `2001-1` does.
fn starts_like_date(text: &str) -> bool {
    let Some(start) = text.as_bytes().first_chunk::<6>() else {
        return false;
    };
    start[..4].iter().all(u8::is_ascii_digit) && start[4] == b'-' && start[5].is_ascii_digit()
}

/// Whether `character` may stand for itself inside one line.
pub fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(
            character,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether each character of `text` is printable, or one of the control characters in `allowed`.
pub fn is_printable_text(text: &str, allowed: &[u8]) -> bool {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at = search::find(bytes, at, Window::is_special);
        if bytes
            .get(at)
            .is_some_and(|byte| allowed.iter().any(|allowed| allowed == byte))
        {
            at += 1;
            continue;
        }
        match text[at..].chars().next() {
            None => return true,
            Some(character) if is_printable(character) => at += character.len_utf8(),
            Some(_) => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_any_reader_would_type_is_quoted() {
        for text in
            "1:20 2001-01-01 1e400 tRUE = << 1,000 0xFFFFFFFFFFFFFFFFFF N ~ -.inf :a ---".split(' ')
        {
            assert!(!is_plain_safe(text, Within::Block), "{text}");
        }
        for text in [
            "1.2.3",
            "v1",
            "example.com/app:1.2",
            "a, b [c]",
            "--flag",
            "Zoë 東京",
            "3abc",
        ] {
            assert!(is_plain_safe(text, Within::Block), "{text}");
        }
        assert!(!is_plain_safe("a, b", Within::Brackets));
    }

    #[test]
    fn one_unprintable_character_is_found_wherever_it_is() {
        for (length, odd) in (0..20)
            .flat_map(|length| ['\0', '\n', '\x7f', '\u{85}', '\u{2028}'].map(|odd| (length, odd)))
        {
            let before = "é\t".to_owned() + &"a".repeat(length);
            assert!(is_printable_text(&before, b"\t") && !is_printable_text(&before, b""));
            assert!(!is_printable_text(&format!("{before}{odd}"), b"\t"));
        }
    }

    #[test]
    fn quoted_text_is_json() {
        let text = "a\"\\\n\u{1b}\u{7f}\u{85}\u{2028}🚀";
        assert_eq!(
            serde_json::from_str::<String>(&double_quoted(text)).unwrap(),
            text
        );
        assert!(double_quoted(text).chars().all(is_printable));
    }
}
