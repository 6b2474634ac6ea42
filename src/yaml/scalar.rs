//! What an unquoted scalar means, and how text is spelled so that it stays text.

use std::borrow::Cow;
use std::fmt::Write;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::search::{self, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Null,
    Bool,
    Number,
    Text,
}

/// The type that kubectl gives an unquoted scalar.
pub fn resolve(plain: &str) -> ScalarType {
    match plain {
        _ if is_null(plain) => ScalarType::Null,
        _ if boolean(plain).is_some() => ScalarType::Bool,
        _ if number(plain).is_some() => ScalarType::Number,
        _ => ScalarType::Text,
    }
}

#[inline]
pub fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

pub fn boolean(plain: &str) -> Option<bool> {
    match plain {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(false)
        }
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

pub fn number(plain: &str) -> Option<Number> {
    if !matches!(plain.as_bytes().first()?, b'0'..=b'9' | b'+' | b'-' | b'.') {
        return None;
    }
    match plain {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => {
            return Some(Number::Float(f64::INFINITY));
        }
        "-.inf" | "-.Inf" | "-.INF" => return Some(Number::Float(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => return Some(Number::Float(f64::NAN)),
        _ => {}
    }
    // After a leading point, an underscore counts only between two digits.
    let between_digits = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && part.ends_with(|c: char| c.is_ascii_digit())
    };
    if plain.starts_with('.') && !plain.split('_').all(between_digits) {
        return None;
    }
    let digits = if plain.contains('_') {
        Cow::Owned(plain.replace('_', ""))
    } else {
        Cow::Borrowed(plain)
    };
    integer(&digits)
        .filter(|value| (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(value))
        .map(Number::Integer)
        .or_else(|| {
            float(&digits)
                .filter(|value| value.is_finite())
                .map(Number::Float)
        })
}

/// The digits of an integer and their base.
fn radix_digits(text: &str) -> Option<(&str, u32)> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    (!digits.is_empty() && digits.chars().all(|c| c.is_digit(radix))).then_some((digits, radix))
}

fn integer(text: &str) -> Option<i128> {
    // kubectl's parser lets the sign of a binary number follow its prefix.
    if let Some(signed) = text.strip_prefix("0b") {
        return i128::from_str_radix(signed, 2).ok();
    }
    let (digits, radix) = radix_digits(text)?;
    let magnitude = i128::from_str_radix(digits, radix).ok()?;
    Some(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

fn float(text: &str) -> Option<f64> {
    text.bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
        .then(|| text.parse().ok())?
}

/// The text that kubectl makes of an unquoted key that is not a string: `on` is `true`, `0x10` is `16`.
pub fn normal_key(plain: &str) -> Option<String> {
    boolean(plain)
        .map(|value| value.to_string())
        .or_else(|| match number(plain)? {
            Number::Integer(value) => Some(value.to_string()),
            Number::Float(value) => value.is_finite().then(|| (value as f32).to_string()),
        })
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
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '_') {
        return false;
    }
    // Dropping `:` covers base 60, and `,` covers Ruby's thousands.
    let digits = unsigned.replace(['_', ':', ','], "");
    let date = matches!(text.as_bytes(), [a, b, c, d, b'-', e, ..] if [a, b, c, d, e].iter().all(|digit| digit.is_ascii_digit()));
    date || matches!(&*digits, "" | ".")
        || radix_digits(&digits).is_some()
        || float(&digits).is_some()
        || number(text).is_some()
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
pub fn is_printable_text(mut text: &str, allowed: &[u8]) -> bool {
    loop {
        let mut rest = text[search::find(text.as_bytes(), 0, Window::is_special)..].chars();
        match rest.next() {
            None => return true,
            Some(next)
                if is_printable(next) || allowed.iter().any(|&byte| next == char::from(byte)) => {}
            Some(_) => return false,
        }
        text = rest.as_str();
    }
}

/// Whether `text`, unquoted, is one scalar with that very text, whatever its type.
pub fn is_plain_syntax(text: &str, in_flow: bool) -> bool {
    let starts_well = match text.as_bytes() {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    starts_well
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && is_printable_text(text, b"")
        && !(in_flow
            && (text.contains([',', '[', ']', '{', '}', '?', ':']) || text.ends_with(" -")))
}

/// Whether every reader takes the unquoted `text` for that string.
pub fn is_plain_safe(text: &str, in_flow: bool) -> bool {
    is_plain_syntax(text, in_flow) && !looks_typed(text)
}

/// Quotes `text` with only the escapes that JSON and every YAML reader share.
pub fn double_quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_printable(character) => out.push(character),
            _ => drop(write!(out, "\\u{:04x}", u32::from(character))),
        }
    }
    out.push('"');
    out
}

/// The value of the `\uXXXX` escape that `text` starts with.
pub fn code_unit(text: &[u8]) -> Option<u16> {
    u16::from_str_radix(
        str::from_utf8(text.strip_prefix(b"\\u")?.get(..4)?).ok()?,
        16,
    )
    .ok()
}

/// Decodes base64 as Go does: line breaks are skipped, and spare bits need not be zero.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    GeneralPurpose::new(&base64::alphabet::STANDARD, config)
        .decode(text.replace(['\r', '\n'], ""))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_as_kubectl_does() {
        let numbers = "0123 089 0o17 0x1F 0X1F -0b11 1_000 1__ 1e3 72225e2 1.10 1. .5 .5_5 +1 .inf .nan 99999999999999999999";
        for plain in numbers.split(' ') {
            assert_eq!(resolve(plain), ScalarType::Number, "{plain}");
        }
        for plain in "1.2.3 1:20 2001-01-01 _1 ._5 1e400 tRUE = - . 0x inf".split(' ') {
            assert_eq!(resolve(plain), ScalarType::Text, "{plain}");
        }
        assert_eq!(resolve("Off"), ScalarType::Bool);
    }

    #[test]
    fn text_that_any_reader_would_type_is_quoted() {
        for text in
            "1:20 2001-01-01 1e400 tRUE = << 1,000 0xFFFFFFFFFFFFFFFFFF N ~ -.inf :a ---".split(' ')
        {
            assert!(!is_plain_safe(text, false), "{text}");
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
            assert!(is_plain_safe(text, false), "{text}");
        }
        assert!(!is_plain_safe("a, b", true));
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
    fn keys_are_normalised() {
        let keys = ["on", "0x10", "1.10", "1e3", "010"].map(|key| normal_key(key).unwrap());
        assert_eq!(keys, ["true", "16", "1.1", "1000", "8"]);
        assert_eq!(normal_key("team"), None);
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
