//! The edited manifests, as one stream or input by input.

mod json_list;

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::diagnostic::{Diagnostic, Source};
use crate::input::InputId;
use crate::run::{Created, Run};
use crate::yaml::{self, NewValue};

/// All the inputs as one stream, in pieces that mostly point into them.
pub fn whole<'a>(run: &'a Run, sources: &'a [Source]) -> Vec<Cow<'a, [u8]>> {
    let mut inputs = Vec::new();
    for (source, splices) in sources.iter().zip(&run.splices) {
        inputs.push((&*source.bytes, splices.as_slice()));
    }
    let pieces = if let [(input, splices)] = inputs[..] {
        let pieces = yaml::pieces(input, splices);
        pieces.into_iter().map(Cow::Borrowed).collect()
    } else {
        yaml::join(&inputs)
    };
    let documents: Vec<_> = left_to_append(run).iter().map(to_document).collect();
    if documents.is_empty() {
        return pieces;
    }
    vec![with_appended(pieces.concat(), &documents).into()]
}

/// The new content of one input, if it changes.
pub fn edited(
    run: &Run,
    sources: &[Source],
    input: InputId,
) -> Result<Option<Vec<u8>>, Diagnostic> {
    let splices = &run.splices[input];
    let documents: Vec<_> = left_to_append(run)
        .iter()
        .filter(|created| created.input == input)
        .map(to_document)
        .collect();
    if splices.is_empty() && documents.is_empty() {
        return Ok(None);
    }
    let source = &sources[input];
    let content = yaml::pieces(&source.bytes, splices).concat();
    if documents.is_empty() {
        return Ok(Some(content));
    }
    if !is_json_file(source, &content) {
        return Ok(Some(with_appended(content, &documents)));
    }
    match json_list::with_items(&content, &documents) {
        Ok(list) => Ok(Some(list)),
        // The error gets no position. That would be one in the edited text, which nobody sees.
        Err(problem) => Err(Diagnostic::from(problem).in_input(&source.name)),
    }
}

/// The resources that the run created, unless its splices hold them already.
fn left_to_append(run: &Run) -> &[Created] {
    if run.created_are_placed {
        &[]
    } else {
        &run.created
    }
}

fn to_document(created: &Created) -> NewValue<'static> {
    created.body.clone().into()
}

fn with_appended(mut stream: Vec<u8>, documents: &[NewValue<'_>]) -> Vec<u8> {
    let appendix = yaml::appendix(&stream, documents);
    stream.extend(appendix);
    stream
}

/// Whether both its name and its `content` say that the file is JSON.
fn is_json_file(source: &Source, content: &[u8]) -> bool {
    let extension = source.path.as_ref().and_then(|path| path.extension());
    if !extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return false;
    }
    let text = String::from_utf8_lossy(content);
    let parser = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    parser.into_iter::<IgnoredAny>().all(|value| value.is_ok())
}
