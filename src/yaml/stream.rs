//! Puts whole inputs and new documents together so that kubectl reads each as it would alone.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::edit::edits::NewValue;
use super::edit::emit::{Flow, to_document};
use super::edit::pieces::{Splice, pieces};
use super::json_as_yaml::json_as_yaml;
use super::lines::Lines;
use super::read::encoding::BOM;
use super::read::split::{Chunk, split};

fn is_json_stream(chunks: &[Chunk<'_>]) -> bool {
    chunks.iter().all(|chunk| chunk.dialect == Dialect::Json)
}

/// One stream of several inputs, each with its splices applied. It is JSON if they all are, and otherwise YAML.
pub fn join<'a>(inputs: &[(&'a [u8], &'a [Splice])]) -> Vec<Cow<'a, [u8]>> {
    let inputs: Vec<_> = inputs
        .iter()
        .filter_map(|&(input, splices)| Input::new(input, splices))
        .collect();
    let mut joined = Joined {
        pieces: Vec::new(),
        is_json: inputs.iter().all(|input| input.content == Content::Json),
    };
    for input in inputs {
        if joined.is_json || input.content == Content::Yaml {
            joined.add(input.pieces);
        } else {
            joined.add_as_yaml(&input.pieces.concat());
        }
    }
    joined.pieces
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Json,
    Yaml,
    JsonThenYaml,
}

/// An edited input that holds a document.
struct Input<'a> {
    pieces: Vec<Cow<'a, [u8]>>,
    content: Content,
}

impl<'a> Input<'a> {
    fn new(input: &'a [u8], splices: &'a [Splice]) -> Option<Self> {
        let pieces = pieces(input, splices);
        let (mut content, first_yaml) = classify(input)?;
        // An edit can remove the only thing that kept a flow map from being JSON.
        if first_yaml.is_some_and(|chunk| chunk.bytes.trim_ascii_start().starts_with(b"{")) {
            content = classify(&pieces.concat())?.0;
        }
        Some(Self {
            pieces: pieces.into_iter().map(Cow::Borrowed).collect(),
            content,
        })
    }
}

/// What `input` holds, and its first YAML document. `None` if it holds nothing.
fn classify(input: &[u8]) -> Option<(Content, Option<Chunk<'_>>)> {
    let mut chunks = split(input);
    let first = chunks.next()?;
    if first.dialect == Dialect::Yaml {
        return Some((Content::Yaml, Some(first)));
    }
    let yaml = chunks.find(|chunk| chunk.dialect == Dialect::Yaml);
    Some((
        if yaml.is_some() {
            Content::JsonThenYaml
        } else {
            Content::Json
        },
        yaml,
    ))
}

struct Joined<'a> {
    /// None of them is empty.
    pieces: Vec<Cow<'a, [u8]>>,
    is_json: bool,
}

impl<'a> Joined<'a> {
    /// Adds a part that starts on a line of its own and, in YAML, after a separator.
    fn add(&mut self, mut part: Vec<Cow<'a, [u8]>>) {
        if let (Some(last), Some(first)) = (self.pieces.last(), part.first_mut()) {
            if !last.ends_with(b"\n") {
                self.pieces.push(Cow::Borrowed(b"\n"));
            }
            if !(self.is_json || first.starts_with(b"---\n") || first.starts_with(b"---\r\n")) {
                self.pieces.push(Cow::Borrowed(b"---\n"));
            }
            match first {
                Cow::Borrowed(bytes) => *bytes = bytes.strip_prefix(BOM).unwrap_or(bytes),
                Cow::Owned(bytes) if bytes.starts_with(BOM) => drop(bytes.drain(..BOM.len())),
                Cow::Owned(_) => {}
            }
        }
        self.pieces
            .extend(part.into_iter().filter(|piece| !piece.is_empty()));
    }

    /// Adds an input that starts with JSON values, each as a YAML document.
    fn add_as_yaml(&mut self, input: &[u8]) {
        let mut rest = input;
        for json in split(input).take_while(|chunk| chunk.dialect == Dialect::Json) {
            self.add(vec![
                Cow::Owned(json_as_yaml(json.bytes).into_bytes()),
                Cow::Borrowed(b"\n"),
            ]);
            rest = &input[json.range().end..];
            rest = if Lines(rest).skip_blanks(0) == Lines(rest).end(0) {
                &rest[Lines(rest).next(0)..]
            } else {
                rest
            };
        }
        if !rest.trim_ascii().is_empty() {
            self.add(vec![Cow::Owned(rest.to_vec())]);
        }
    }
}

/// The bytes that add `documents` to the end of `stream`, in its dialect and with its line ends.
pub fn appendix(stream: &[u8], documents: &[NewValue<'_>]) -> Vec<u8> {
    let chunks: Vec<_> = split(stream).collect();
    let mut out = String::from(if stream.is_empty() || stream.ends_with(b"\n") {
        ""
    } else {
        "\n"
    });
    for document in documents {
        match chunks.last().filter(|_| is_json_stream(&chunks)) {
            Some(last) => out.extend([&json_style(last.bytes).value(document, ""), "\n"]),
            None => out.extend(["---\n", &to_document(document)]),
        }
    }
    let is_crlf = Lines(stream).line_break(stream.len()) == "\r\n";
    if is_crlf {
        out.replace('\n', "\r\n")
    } else {
        out
    }
    .into_bytes()
}

fn json_style(json: &[u8]) -> Flow {
    let lines = Lines(json);
    let second_line = lines.next(0);
    let step = (second_line < json.len()).then(|| {
        String::from_utf8_lossy(&json[second_line..lines.skip_blanks(second_line)]).into_owned()
    });
    let is_spaced =
        memchr::memmem::find(json, b"\":").is_some_and(|at| lines.byte(at + 2) == Some(b' '));
    let (colon, comma) = if is_spaced { (": ", ", ") } else { (":", ",") };
    Flow {
        quoted: true,
        colon,
        comma,
        step,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(inputs: &[&str]) -> String {
        String::from_utf8(
            join(
                &inputs
                    .iter()
                    .map(|input| (input.as_bytes(), &[][..]))
                    .collect::<Vec<_>>(),
            )
            .concat(),
        )
        .unwrap()
    }

    #[test]
    fn yaml_inputs_get_a_line_end_a_separator_and_no_second_bom() {
        assert_eq!(
            joined(&["a: 1", "", "\u{feff}b: 2\n", "---\nc: 3"]),
            "a: 1\n---\nb: 2\n---\nc: 3"
        );
    }

    #[test]
    fn json_inputs_stay_json() {
        assert_eq!(
            joined(&[r#"{"a":"\/"}"#, "{}\n{}\n"]),
            "{\"a\":\"\\/\"}\n{}\n{}\n"
        );
    }

    #[test]
    fn json_among_yaml_is_separated_and_respelled() {
        let json = "{\"a\":\"\\/ \\\\/ \\ud83d\\ude80 \\ud83d \u{85}\"}{}\n";
        assert_eq!(
            joined(&[json, "b: 2\n"]),
            "{\"a\":\"/ \\\\/ 🚀 \u{fffd} \\u0085\"}\n---\n{}\n---\nb: 2\n"
        );
    }
}
