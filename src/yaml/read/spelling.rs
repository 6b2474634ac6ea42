//! Whether a word can be in a document, in any of the ways that YAML has to spell it.

use memchr::memmem::Finder;

/// Whether any scalar in `text` could hold one of `words`, which consist of lower-case letters and dashes.
pub fn may_spell(text: &[u8], words: &[Finder<'_>]) -> bool {
    let may_hide = |at| {
        if text[at] == b'!' {
            tag_may_hide(text, at)
        } else {
            escape_may_hide(text, at)
        }
    };
    words.iter().any(|word| word.find(text).is_some())
        || memchr::memchr2_iter(b'\\', b'!', text).any(may_hide)
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte == b'-'
}

/// Whether the backslash at `at` stands for a letter of a word, or joins two parts of one.
fn escape_may_hide(text: &[u8], at: usize) -> bool {
    let digits = match &text[at + 1..] {
        [b'x', ..] => 2,
        [b'u', ..] => 4,
        [b'U', ..] => 8,
        // NEL, LS and PS are line breaks too.
        [b'\n' | b'\r', rest @ ..]
        | [0xc2, 0x85, rest @ ..]
        | [0xe2, 0x80, 0xa8 | 0xa9, rest @ ..] => {
            let word_goes_on = match rest.trim_ascii_start() {
                [] | [b'\\', b' ', ..] => false,
                [next, ..] => is_in_word(*next) || *next == b'\\',
            };
            return word_goes_on && text[..at].last().copied().is_some_and(is_in_word);
        }
        _ => return false,
    };
    let Some(Ok(hex)) = text.get(at + 2..at + 2 + digits).map(str::from_utf8) else {
        return false;
    };
    u8::from_str_radix(hex, 16).is_ok_and(is_in_word)
}

/// Whether the `!` at `at` may belong to the tag `!!binary`, whose scalar is base64 of any text.
/// The tag can be written in full, with `%` escapes, or with a handle that a `%TAG` line defines.
fn tag_may_hide(text: &[u8], at: usize) -> bool {
    if text[..at].trim_ascii_end().ends_with(b"%TAG") {
        return true;
    }
    let [b'!' | b'<', rest @ ..] = &text[at + 1..] else {
        return false;
    };
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b":.,%".contains(byte);
    let length = rest.iter().take_while(is_in_name).count();
    let name = &rest[..length];
    name.ends_with(b"binary") || name.contains(&b'%')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::dialect::Dialect;
    use crate::yaml::read::{self, split::Chunk};

    fn may_spell_stamp(text: &str) -> bool {
        may_spell(text.as_bytes(), &[Finder::new("stamp")])
    }

    #[test]
    fn every_spelling_of_a_word_is_noticed() {
        for text in [
            "stamp",
            r#""\x73tamp""#,
            r#""st\u0061mp""#,
            r#""st\U00000061mp""#,
            "\"st\\\n  amp\"",
            "\"st\\\r\r\n  \\\n\tamp\"",
            "\"st\\\u{85}amp\"",
            "\"st\\\u{2028} amp\"",
            "!!binary c3RhbXA=",
            "!!b%69nary c3RhbXA=",
            "!<tag:yaml.org,2002:binary> c3RhbXA=",
            "!<tag%3Ayaml.org,2002:binar%79> c3RhbXA=",
            "%TAG !e! tag:yaml.org,2002:bin\r--- !e!ary c3RhbXA=",
        ] {
            let tree = read::tree(Chunk::whole(text.as_bytes(), Dialect::Yaml)).unwrap();
            assert_eq!(
                tree.root().and_then(|root| root.text()),
                Some("stamp"),
                "{text:?}"
            );
            assert!(may_spell_stamp(text), "{text:?}");
        }
    }

    #[test]
    fn everyday_escapes_and_tags_hide_nothing() {
        assert!(!may_spell_stamp(
            "a: \"\\u003c \\n one\\\n  \\ two\"\nb: !!str 100%\nc: a != b! <!-- binary"
        ));
    }
}
