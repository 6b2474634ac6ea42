//! Respells the few things in JSON that kubectl's YAML reader refuses or misreads.

use super::dialect::Dialect;
use super::limits;
use super::quoting::push_escaped;
use super::scalar::{SurrogateEscape, surrogate_escape};

/// A YAML document that means what the valid `json` does.
pub fn json_as_yaml(json: &[u8]) -> String {
    let text = String::from_utf8_lossy(json);
    let mut out = String::with_capacity(json.len());
    let mut rest = &*text;
    while let Some(quote) = rest.find('"') {
        out.push_str(&rest[..quote]);
        let start = out.len();
        rest = push_string(&mut out, &rest[quote..]);
        let (gap, after_gap) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let Some(after_colon) = after_gap.strip_prefix(':') else {
            continue;
        };

        // YAML looks for a key's colon only on the same line, and only so far, unless a `?` announces the key.
        let length = out[start..].chars().count();
        let limit = limits::max_key_length(Dialect::Yaml);
        if length > limit {
            out.insert_str(start, "? ");
        } else if length + gap.len() > limit || gap.contains(['\n', '\r']) {
            out.push(':');
            out.push_str(gap);
            rest = after_colon;
        }
    }
    out + rest
}

/// Adds the string that `text` starts with, and returns what follows it.
fn push_string<'t>(out: &mut String, text: &'t str) -> &'t str {
    let is_stop = |byte| matches!(byte, b'"' | b'\\' | 0x7f..);
    out.push('"');
    let mut rest = &text[1..];
    while let Some(stop) = rest.bytes().position(is_stop) {
        out.push_str(&rest[..stop]);
        rest = &rest[stop..];
        if rest.starts_with('"') {
            break;
        }
        let length = match character_to_respell(rest) {
            Some((character, length)) => {
                push_escaped(out, character);
                length
            }
            None => {
                out.push_str(&rest[..2]);
                2
            }
        };
        rest = &rest[length..];
    }
    out.push('"');
    &rest[1..]
}

/// The character that `text` starts with, and the length of its spelling.
/// `None` for an escape that YAML reads as JSON does, such as `\n`.
fn character_to_respell(text: &str) -> Option<(char, usize)> {
    if let Some(surrogate) = surrogate_escape(text.as_bytes()) {
        return Some(match surrogate {
            SurrogateEscape::Pair(character) => (character, 12),
            SurrogateEscape::Half => (char::REPLACEMENT_CHARACTER, 6),
        });
    }
    if text.starts_with("\\/") {
        return Some(('/', 2));
    }
    match text.chars().next()? {
        '\\' => None,
        character => Some((character, character.len_utf8())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// serde_yaml has the scanner that kubectl's was ported from.
    fn respelled(json: &str) -> String {
        let yaml = json_as_yaml(json.as_bytes());
        assert_eq!(
            serde_yaml::from_str::<Value>(&yaml).unwrap(),
            serde_json::from_str::<Value>(json).unwrap()
        );
        yaml
    }

    #[test]
    fn a_colon_moves_up_to_the_line_of_its_key() {
        for gap in ["\n", "\r", " \r\n\t", &" ".repeat(2000)] {
            let json = format!(r#"{{"a\"\\"{gap}: ["b"{gap}, {{"c"{gap}:1}}], "d" : 2}}"#);
            assert_eq!(
                respelled(&json),
                format!(r#"{{"a\"\\":{gap} ["b"{gap}, {{"c":{gap}1}}], "d" : 2}}"#)
            );
        }
    }

    #[test]
    fn a_long_key_is_announced() {
        for (length, gap) in
            (1015..1030).flat_map(|length| [(length, ""), (length, "  "), (length, "\n")])
        {
            let yaml = respelled(&format!(r#"{{"a":1,"{}"{gap}:2}}"#, "k".repeat(length)));
            assert_eq!(yaml.contains('?'), length + 2 > 1024);
        }
    }
}
