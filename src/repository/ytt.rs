//! Recognizes the templates of ytt. Its code is in comments, so they look like manifests.

use std::collections::HashMap;

use memchr::memmem;

use crate::input::{InputDocument, InputId};

const CODE_SIGN: &[u8] = b"#@";

/// A quick search, which spares most files the split into documents.
pub fn may_have_code(text: &[u8]) -> bool {
    memmem::find(text, CODE_SIGN).is_some()
}

/// `documents` are those of `text`.
pub fn has_code(text: &[u8], documents: &[InputDocument<'_>]) -> bool {
    // A separator belongs to no document, and may have code too, as in `--- #@ deployment()`.
    let mut separator_start = 0;
    for document in documents {
        let range = document.range();
        if text_has_code(&text[separator_start..range.start]) || document_has_code(document) {
            return true;
        }
        separator_start = range.end;
    }
    text_has_code(&text[separator_start..])
}

/// Whether a whole document is the value of an expression, as in `--- #@ deployment("web")`. It may be anything.
pub fn has_computed_document(text: &[u8]) -> bool {
    for line in text.split(|&byte| byte == b'\n') {
        if let Some(after_separator) = line.strip_prefix(b"---")
            && after_separator.trim_ascii_start().starts_with(b"#@ ")
        {
            return true;
        }
        // In a map's place, as in `_: #@ template.replace(web)`, this brings the document's own keys.
        let is_top_level = line.first().is_some_and(|byte| !byte.is_ascii_whitespace());
        if is_top_level && memmem::find(line, b"#@ template.replace(").is_some() {
            return true;
        }
    }
    false
}

/// `#@ load(…)` and `#@overlay/match` are code. `#@formatter:off` is for an editor.
fn is_code(comment: &[u8]) -> bool {
    let Some(rest) = comment.strip_prefix(CODE_SIGN) else {
        return false;
    };
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    let name_length = rest.iter().take_while(is_in_name).count();
    let ending = if name_length == 0 { b' ' } else { b'/' };
    rest.get(name_length) == Some(&ending)
}

/// Only the parser can tell a comment from a `#` within a scalar.
fn document_has_code(document: &InputDocument<'_>) -> bool {
    if !may_have_code(document.bytes()) {
        return false;
    }
    let Some(root) = document.document().ok().and_then(|tree| tree.root()) else {
        return text_has_code(document.bytes());
    };
    let mut comments = root.comments().into_iter();
    comments.any(|range| is_code(&document.source.bytes[range]))
}

/// Judges by the lines alone, for text that has no tree.
fn text_has_code(text: &[u8]) -> bool {
    // The indentation of the line that began the current block scalar.
    let mut block_scalar = None;
    for line in text.split(|&byte| byte == b'\n') {
        let content = line.trim_ascii_start();
        let indentation = line.len() - content.len();
        if content.is_empty() || block_scalar.is_some_and(|outer| indentation > outer) {
            continue;
        }
        let (tokens, comment) = content.split_at(comment_start(content));
        if is_code(comment) {
            return true;
        }
        block_scalar = starts_block_scalar(tokens).then_some(indentation);
    }
    false
}

/// The length of `line`, if it has no comment.
fn comment_start(line: &[u8]) -> usize {
    let mut open_quote = None;
    let mut previous = b' ';
    for (offset, &byte) in line.iter().enumerate() {
        if open_quote == Some(byte) {
            open_quote = None;
        } else if open_quote.is_none() && previous.is_ascii_whitespace() {
            match byte {
                b'#' => return offset,
                b'"' | b'\'' => open_quote = Some(byte),
                _ => {}
            }
        }
        previous = byte;
    }
    line.len()
}

/// Whether the last word is a header such as `|` or `>-`.
fn starts_block_scalar(tokens: &[u8]) -> bool {
    let mut words = tokens.trim_ascii_end().rsplit(u8::is_ascii_whitespace);
    matches!(words.next(), Some([b'|' | b'>', ..]))
}

/// The ConfigMaps and Secrets that ytt's overlays change, even if they are written in plain files.
///
/// It knows only those whose kind is quoted in the match, as in
/// `#@overlay/match by=overlay.subset({"kind": "Secret", "metadata": {"name": "keys"}})`.
#[derive(Default)]
pub struct OverlaidConfig<'t> {
    /// The first template that has each kind and name. A match with no quoted name may be for any.
    templates: HashMap<(&'t str, Option<&'t str>), InputId>,
}

impl<'t> OverlaidConfig<'t> {
    pub fn add_template(&mut self, input: InputId, text: &'t [u8]) {
        for line in text.split(|&byte| byte == b'\n') {
            let Ok(line) = str::from_utf8(line) else {
                continue;
            };
            let Some((_, arguments)) = line.split_once("#@overlay/match") else {
                continue;
            };
            let quoted_words = arguments.split(['"', '\'']).skip(1).step_by(2);
            for kind in ["ConfigMap", "Secret"] {
                if quoted_words.clone().all(|word| word != kind) {
                    continue;
                }
                let name = quoted_words
                    .clone()
                    .skip_while(|&word| word != "name")
                    .nth(1);
                self.templates.entry((kind, name)).or_insert(input);
            }
        }
    }

    pub fn template_that_changes(&self, kind: &str, name: &str) -> Option<InputId> {
        let templates: &HashMap<(&str, Option<&str>), InputId> = &self.templates;
        let by_name = templates.get(&(kind, Some(name)));
        by_name.or(templates.get(&(kind, None))).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;

    fn is_template(text: &str) -> bool {
        let source = Source::new("a.yml".to_owned(), text.as_bytes().to_vec().into());
        let source = source.unwrap();
        let documents: Vec<_> = InputDocument::split(crate::input::InputId(0), &source).collect();
        has_code(&source.bytes, &documents)
    }

    #[test]
    fn code_may_be_in_any_comment() {
        for text in [
            "#@ load(\"@ytt:data\", \"data\")\n---\na: 1\n",
            "#@data/values\n---\na: 1\n",
            "a: #@ data.values.a\n",
            "a: 1\r\n#@overlay/match missing_ok=True\r\nb: 2\r\n",
            "a: |\n  text\n#@ end\n",
            "a: | #@yaml/text-templated-strings\n  text\n",
            "a: [1, #@ x\n  2]\n",
            "a: 1\n--- #@ more()\n",
            "--- #@ first()\n---\na: 1\n",
            "a: 1\n#@ def list():\n- b\n#@ end\n",
            "a: it's #@ x\n- broken\n",
        ] {
            assert!(is_template(text), "{text:?}");
        }
    }

    #[test]
    fn other_comments_and_scalars_are_no_code() {
        for text in [
            "#@formatter:off\na: 1\n",
            "#@see https://example.com/a\na: 1\n",
            "# write #@ for code\na: 1\n",
            "##@ Section\na: 1\n",
            "#! a comment\na: 1\n",
            "a: b#@ c\n",
            "a: 'b #@ c'\n",
            "a: \"b\n  #@ c\"\n",
            "'a #@ b': 1\n",
            "a: |\n  #@ if x:\n\n  #@overlay/match\nb: 1\n",
            "a: >-\n  #@ if x:\nb: 'c #@ d'\n- broken\n",
        ] {
            assert!(!is_template(text), "{text:?}");
        }
    }
}
