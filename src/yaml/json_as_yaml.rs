//! Respells the few things in JSON that kubectl's YAML reader refuses or misreads.

use super::dialect::Dialect;
use super::limits;
use super::scalar::{code_unit, double_quoted, is_printable};

/// A YAML document that means what the valid `json` does.
pub fn json_as_yaml(json: &[u8]) -> String {
    let text = String::from_utf8_lossy(json);
    let (mut out, mut rest) = (String::with_capacity(json.len()), &*text);
    while let Some(quote) = rest.find('"') {
        out.push_str(&rest[..quote]);
        let start = out.len();
        rest = push_string(&mut out, &rest[quote..]);
        let (gap, after_gap) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let Some(after_colon) = after_gap.strip_prefix(':') else {
            continue;
        };

        // YAML looks for a key's colon only on the same line, and only so far, unless a `?` announces the key.
        let (length, limit) = (
            out[start..].chars().count(),
            limits::max_key_length(Dialect::Yaml),
        );
        if length > limit {
            out.insert_str(start, "? ");
        } else if length + gap.len() > limit || gap.contains(['\n', '\r']) {
            out.extend([":", gap]);
            rest = after_colon;
        }
    }
    out + rest
}

/// Adds the string that `text` starts with, and returns what follows it.
fn push_string<'t>(out: &mut String, text: &'t str) -> &'t str {
    out.push('"');
    let mut rest = &text[1..];
    while let Some(stop) = rest
        .bytes()
        .position(|byte| matches!(byte, b'"' | b'\\' | 0x7f..))
    {
        out.push_str(&rest[..stop]);
        rest = &rest[stop..];
        let units = (
            code_unit(rest.as_bytes()),
            rest.as_bytes().get(6..).and_then(code_unit),
        );
        let (replacement, length) = match (units, rest.chars().next()) {
            ((Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)), _) => {
                (char::decode_utf16([high, low]).flatten().next(), 12)
            }
            ((Some(0xd800..0xe000), _), _) => (Some('\u{fffd}'), 6),
            (_, Some('\\')) => (rest.starts_with("\\/").then_some('/'), 2),
            (_, Some('"') | None) => break,
            (_, Some(character)) => (Some(character), character.len_utf8()),
        };
        match replacement {
            Some(character) if is_printable(character) => out.push(character),
            Some(character) => {
                out.push_str(double_quoted(character.encode_utf8(&mut [0; 4])).trim_matches('"'))
            }
            None => out.push_str(&rest[..length]),
        }
        rest = &rest[length..];
    }
    out.push('"');
    &rest[1..]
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
