//! Writes a value as JSON, so that it can be parsed and stamped like any other document.

use super::BuiltValue;

/// How unknown values are written. A stamp that comes out alike both ways does not depend on them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rendering {
    /// As what they were before they became unknown.
    AsBefore,
    /// As something that no real manifest has.
    Otherwise,
}

impl BuiltValue {
    /// Appends the value to `json`.
    pub fn render(&self, rendering: Rendering, json: &mut String) {
        match self {
            Self::Null => json.push_str("null"),
            Self::Literal(text) if is_plain_word(text) => json.push_str(text),
            Self::Text(text) | Self::Literal(text) => push_quoted(text, json),
            Self::Unknown(before, _) => match rendering {
                Rendering::AsBefore => before.render(rendering, json),
                Rendering::Otherwise => json.push_str(something_else(before)),
            },
            Self::List(_) => {
                json.push('[');
                self.render_children(rendering, json);
                json.push(']');
            }
            Self::Map(_) => {
                json.push('{');
                self.render_children(rendering, json);
                json.push('}');
            }
        }
    }

    fn render_children(&self, rendering: Rendering, json: &mut String) {
        let mut separator = "";
        for (key, child) in self.children() {
            let was_absent = child.doubt().is_some() && child.as_before().is_null();
            if was_absent && rendering == Rendering::AsBefore {
                continue;
            }
            json.push_str(separator);
            separator = ",";
            if let Self::Map(_) = self {
                push_quoted(key.name(), json);
                json.push(':');
            }
            child.render(rendering, json);
        }
    }
}

/// Whether it can stand unquoted. JSON has no `0x1f` or `yes`, but the reader takes YAML too, and
/// quotes would hide that they are not text.
fn is_plain_word(literal: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte);
    literal.bytes().all(is_allowed) && literal.bytes().any(|byte| byte.is_ascii_alphanumeric())
}

fn push_quoted(text: &str, json: &mut String) {
    json.push_str(&serde_json::Value::from(text).to_string());
}

/// JSON that differs from `value`, and that can stand in its place.
fn something_else(value: &BuiltValue) -> &'static str {
    match value {
        BuiltValue::Literal(_) => "73019",
        BuiltValue::Null | BuiltValue::Text(_) => "\"unknown-to-podstamp\"",
        _ => "null",
    }
}
