//! Puts whole inputs together so that kubectl reads each as it would alone.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::edit::pieces::{Splice, pieces};
use super::json_as_yaml::json_as_yaml;
use super::lines::Lines;
use super::read::encoding::BOM;
use super::read::split::split;

/// One stream of several inputs, each with its splices applied. It is JSON if they all are, and otherwise YAML.
pub fn join<'a>(inputs: &[(&'a [u8], &'a [Splice])]) -> Vec<Cow<'a, [u8]>> {
    let inputs: Vec<_> = inputs
        .iter()
        .filter_map(|&(input, splices)| EditedInput::new(input, splices))
        .collect();
    let mut joined = JoinedStream {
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

struct EditedInput<'a> {
    pieces: Vec<Cow<'a, [u8]>>,
    content: Content,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Json,
    Yaml,
    JsonThenYaml,
}

impl<'a> EditedInput<'a> {
    /// `None` if the input holds no document.
    fn new(input: &'a [u8], splices: &'a [Splice]) -> Option<Self> {
        let pieces = pieces(input, splices);
        let (mut content, first_yaml) = classify(input)?;
        // An edit can remove the only thing that kept a flow map from being JSON.
        if first_yaml.trim_ascii_start().starts_with(b"{") {
            (content, _) = classify(&pieces.concat())?;
        }
        Some(Self {
            pieces: pieces.into_iter().map(Cow::Borrowed).collect(),
            content,
        })
    }
}

/// What `input` holds, and the text of its first YAML document, which is empty if there is none.
fn classify(input: &[u8]) -> Option<(Content, &[u8])> {
    let mut chunks = split(input);
    let first = chunks.next()?;
    if first.dialect == Dialect::Yaml {
        return Some((Content::Yaml, first.bytes));
    }
    match chunks.find(|chunk| chunk.dialect == Dialect::Yaml) {
        Some(yaml) => Some((Content::JsonThenYaml, yaml.bytes)),
        None => Some((Content::Json, &[])),
    }
}

struct JoinedStream<'a> {
    /// No piece is empty.
    pieces: Vec<Cow<'a, [u8]>>,
    is_json: bool,
}

impl<'a> JoinedStream<'a> {
    /// Adds a part that starts on a line of its own and, in YAML, after a separator.
    fn add(&mut self, mut part: Vec<Cow<'a, [u8]>>) {
        if let Some(last) = self.pieces.last()
            && let Some(first) = part.first_mut()
        {
            if !last.ends_with(b"\n") {
                self.pieces.push(Cow::Borrowed(b"\n"));
            }
            let has_separator = first.starts_with(b"---\n") || first.starts_with(b"---\r\n");
            if !self.is_json && !has_separator {
                self.pieces.push(Cow::Borrowed(b"---\n"));
            }
            remove_bom(first);
        }
        part.retain(|piece| !piece.is_empty());
        self.pieces.append(&mut part);
    }

    /// Adds an input that starts with JSON values, each as a YAML document.
    fn add_as_yaml(&mut self, input: &[u8]) {
        let mut rest = input;
        for json in split(input).take_while(|chunk| chunk.dialect == Dialect::Json) {
            let yaml = json_as_yaml(json.bytes).into_bytes();
            self.add(vec![Cow::Owned(yaml), Cow::Borrowed(b"\n")]);
            rest = without_blank_first_line(&input[json.range().end..]);
        }
        if !rest.trim_ascii().is_empty() {
            self.add(vec![Cow::Owned(rest.to_vec())]);
        }
    }
}

fn remove_bom(piece: &mut Cow<'_, [u8]>) {
    if !piece.starts_with(BOM) {
        return;
    }
    match piece {
        Cow::Borrowed(bytes) => *bytes = &bytes[BOM.len()..],
        Cow::Owned(bytes) => {
            bytes.drain(..BOM.len());
        }
    }
}

fn without_blank_first_line(text: &[u8]) -> &[u8] {
    let lines = Lines(text);
    if lines.skip_blanks(0) == lines.end(0) {
        &text[lines.next(0)..]
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(inputs: &[&str]) -> String {
        let unedited: Vec<_> = inputs
            .iter()
            .map(|input| (input.as_bytes(), &[][..]))
            .collect();
        String::from_utf8(join(&unedited).concat()).unwrap()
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
