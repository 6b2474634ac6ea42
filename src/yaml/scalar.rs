//! What a scalar means to kubectl.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Null,
    Bool,
    Number,
    Text,
}

/// The type that kubectl gives an unquoted scalar.
pub fn resolve(plain: &str) -> ScalarType {
    if is_null(plain) {
        ScalarType::Null
    } else if boolean(plain).is_some() {
        ScalarType::Bool
    } else if number(plain).is_some() {
        ScalarType::Number
    } else {
        ScalarType::Text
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
    if plain.starts_with('.') && !has_underscores_only_between_digits(plain) {
        return None;
    }
    let digits = if plain.contains('_') {
        Cow::Owned(plain.replace('_', ""))
    } else {
        Cow::Borrowed(plain)
    };
    let in_64_bits = i128::from(i64::MIN)..=i128::from(u64::MAX);
    if let Some(value) = integer(&digits)
        && in_64_bits.contains(&value)
    {
        return Some(Number::Integer(value));
    }
    let value = float(&digits)?;
    value.is_finite().then_some(Number::Float(value))
}

/// After a leading point, kubectl takes `.5_5` for a number, and `._5` for text.
fn has_underscores_only_between_digits(plain: &str) -> bool {
    plain.split('_').all(|part| {
        matches!(part.as_bytes().first(), Some(b'0'..=b'9' | b'.'))
            && matches!(part.as_bytes().last(), Some(b'0'..=b'9'))
    })
}

/// The digits of an integer and their base.
pub(super) fn radix_digits(text: &str) -> Option<(&str, u32)> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    Some((digits, radix))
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

pub(super) fn float(text: &str) -> Option<f64> {
    // Rust would also read words such as `inf`.
    let is_allowed = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    if !text.bytes().all(is_allowed) {
        return None;
    }
    text.parse().ok()
}

/// The text that kubectl makes of an unquoted key that is not a string: `on` is `true`, `0x10` is `16`.
pub fn normal_key(plain: &str) -> Option<String> {
    if let Some(value) = boolean(plain) {
        return Some(value.to_string());
    }
    match number(plain)? {
        Number::Integer(value) => Some(value.to_string()),
        Number::Float(value) if value.is_finite() => Some((value as f32).to_string()),
        Number::Float(_) => None,
    }
}

/// JSON's escape for a character beyond U+FFFF.
pub enum SurrogateEscape {
    /// Both halves, as in `\ud83d\ude80`.
    Pair(char),
    /// One half alone, which kubectl reads as U+FFFD.
    Half,
}

/// `None` unless `text` starts with the escape of a surrogate.
pub fn surrogate_escape(text: &[u8]) -> Option<SurrogateEscape> {
    let first = code_unit(text)?;
    if !(0xd800..0xe000).contains(&first) {
        return None;
    }
    if let Some(second) = code_unit(&text[6..])
        && let Some(Ok(character)) = char::decode_utf16([first, second]).next()
    {
        return Some(SurrogateEscape::Pair(character));
    }
    Some(SurrogateEscape::Half)
}

/// The value of the `\uXXXX` escape that `text` starts with.
fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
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
    fn keys_are_normalised() {
        let keys = ["on", "0x10", "1.10", "1e3", "010"].map(|key| normal_key(key).unwrap());
        assert_eq!(keys, ["true", "16", "1.1", "1000", "8"]);
        assert_eq!(normal_key("team"), None);
    }
}
