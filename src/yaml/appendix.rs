//! Writes new documents for the end of a stream.

use memchr::memmem;

use super::dialect::Dialect;
use super::edit::emit::{FlowStyle, to_document};
use super::edit::new_value::NewValue;
use super::lines::Lines;
use super::read::split::split;

/// The bytes that add `documents` to the end of `stream`, in its dialect and with its line ends.
pub fn appendix(stream: &[u8], documents: &[NewValue<'_>]) -> Vec<u8> {
    let mut out = String::new();
    if !stream.is_empty() && !stream.ends_with(b"\n") {
        out.push('\n');
    }
    // JSON is read only at the start of a stream, so if the last document is JSON, they all are.
    let json_style = match split(stream).last() {
        Some(last) if last.dialect == Dialect::Json => Some(style_of_json(last.bytes)),
        _ => None,
    };
    for document in documents {
        if let Some(style) = &json_style {
            out += &style.value(document, "");
            out += "\n";
        } else {
            out += "---\n";
            out += &to_document(document);
        }
    }
    if Lines(stream).line_break(stream.len()) == "\r\n" {
        out = out.replace('\n', "\r\n");
    }
    out.into_bytes()
}

fn style_of_json(json: &[u8]) -> FlowStyle {
    let lines = Lines(json);
    let second_line = lines.next(0);
    let step = if second_line < json.len() {
        Some(String::from_utf8_lossy(lines.indentation(second_line)).into_owned())
    } else {
        None
    };
    let first_colon = memmem::find(json, b"\":");
    let is_spaced = first_colon.is_some_and(|at| lines.byte(at + 2) == Some(b' '));
    FlowStyle {
        is_quoted: true,
        colon: if is_spaced { ": " } else { ":" },
        comma: if is_spaced { ", " } else { "," },
        step,
    }
}
