//! The edited manifests, as one stream or input by input.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::diagnostic::{Diagnostic, Source};
use crate::k8s::{self, Found};
use crate::run::Created;
use crate::run::Run;
use crate::yaml::{self, Chunk, Edit, Edits, NewValue, Node, PathStep, Problem, Splice};

fn documents_to_append(run: &Run, belongs: impl Fn(&Created) -> bool) -> Vec<NewValue<'static>> {
    let pending = run
        .created
        .iter()
        .filter(|created| !run.created_are_placed && belongs(created));
    pending.map(|created| created.body.clone().into()).collect()
}

fn with_appended(mut stream: Vec<u8>, documents: &[NewValue<'_>]) -> Vec<u8> {
    if !documents.is_empty() {
        let appendix = yaml::appendix(&stream, documents);
        stream.extend(appendix);
    }
    stream
}

/// The new content of one input, if it changes.
pub fn edited(run: &Run, sources: &[Source], index: usize) -> Result<Option<Vec<u8>>, Diagnostic> {
    let (splices, documents) = (
        &run.splices[index],
        documents_to_append(run, |created| created.input == index),
    );
    if splices.is_empty() && documents.is_empty() {
        return Ok(None);
    }
    let source = &sources[index];
    let content = yaml::pieces(&source.bytes, splices).concat();
    if documents.is_empty() || !is_json_file(source, &content) {
        return Ok(Some(with_appended(content, &documents)));
    }
    // A position would be one in the edited text, which the user never sees.
    let listed = as_json_list(&content, &documents)
        .map_err(|problem| Diagnostic::from(problem).in_input(&source.name));
    listed.map(Some)
}

fn is_json_file(source: &Source, content: &[u8]) -> bool {
    let extension = source.path.as_ref().and_then(|path| path.extension());
    let text = String::from_utf8_lossy(content);
    let mut values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
        .into_iter::<IgnoredAny>();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        && values.all(|value| value.is_ok())
}

/// One JSON value that holds the objects of `json`, and then `documents`.
fn as_json_list(json: &[u8], documents: &[NewValue<'_>]) -> Result<Vec<u8>, Problem> {
    let objects: Vec<_> = yaml::split(json).collect();
    if let [only] = objects[..] {
        let document = only.parse()?;
        if let Some(edits) = document
            .root()
            .and_then(|root| additions_to_list(root, documents))
        {
            return Ok(yaml::pieces(json, &document.edit(&edits)?).concat());
        }
    }
    let opened = objects
        .into_iter()
        .filter_map(|object| opened_list(object, json).transpose());
    let json = yaml::pieces(json, &opened.collect::<Result<Vec<_>, _>>()?).concat();
    Ok(yaml::pieces(
        &json,
        &list_around(&json, &yaml::split(&json).collect::<Vec<_>>(), documents),
    )
    .concat())
}

/// Puts the items of a list in its place, since kubectl refuses a list within a list. `None` for any other object.
fn opened_list(object: Chunk<'_>, json: &[u8]) -> Result<Option<Splice>, Problem> {
    let range = object.range();
    let Some(alone) = yaml::split(&json[range.clone()]).next() else {
        return Ok(None);
    };
    let document = alone.parse()?;
    let Some(edits) = document
        .root()
        .and_then(|root| additions_to_list(root, &[]))
    else {
        return Ok(None);
    };
    let splices = if edits.is_empty() {
        Vec::new()
    } else {
        document.edit(&edits)?
    };
    let (typed, mut text) = (yaml::pieces(alone.bytes, &splices).concat(), Vec::new());
    for list in yaml::split(&typed) {
        for found in list
            .parse()?
            .root()
            .into_iter()
            .flat_map(k8s::find_resources)
        {
            let Found::Resource(item) = found else {
                return Err(Problem::new("an item of its list has no `kind`"));
            };
            text.extend(&typed[item.extent()]);
        }
    }
    Ok(Some(Splice { range, text }))
}

/// `None` if `root` is no list. A list of one kind becomes a plain `List`, whose items must state their types.
fn additions_to_list<'d>(root: Node<'d>, documents: &[NewValue<'d>]) -> Option<Edits<'d>> {
    let mut edits = Edits::default();
    let text = |text: &str| Edit::Set(NewValue::Text(text.to_owned()));
    let is_plain = matches!(root.find_text(&["kind"])?, "List" | "ResourceList");
    for found in k8s::find_resources(root) {
        let Found::Resource(item) = found else {
            continue;
        };
        if item.path.is_empty() {
            return None;
        }
        for (key, value) in [("apiVersion", item.api_version), ("kind", item.kind)] {
            if !is_plain && !value.is_empty() && item.node.find_text(&[key]) != Some(value) {
                edits.at(&item.path).insert(key, text(value));
            }
        }
    }
    for (key, value) in [("apiVersion", "v1"), ("kind", "List")] {
        if !is_plain && root.find_text(&[key]) != Some(value) {
            edits.insert(key, text(value));
        }
    }
    documents
        .iter()
        .for_each(|document| edits.at(&[PathStep::Key("items")]).append(document.clone()));
    Some(edits)
}

/// Only inserts, and indents nothing anew, so that a diff stays small.
fn list_around(json: &[u8], objects: &[Chunk<'_>], documents: &[NewValue<'_>]) -> Vec<Splice> {
    let line_break = match memchr::memchr(b'\n', json.trim_ascii()) {
        None => "",
        Some(at) if json.trim_ascii()[..at].ends_with(b"\r") => "\r\n",
        Some(_) => "\n",
    };
    let mut end = Vec::new();
    for document in documents {
        end.extend(format!(",{line_break}").bytes());
        end.extend(yaml::appendix(json, std::slice::from_ref(document)).trim_ascii());
    }
    end.extend(format!("{line_break}]}}").bytes());

    let insert = |at: usize, text: &[u8]| Splice {
        range: at..at,
        text: text.to_vec(),
    };
    let start = format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{line_break}"#);
    let after = |(index, object): (usize, &Chunk<'_>)| {
        insert(
            object.range().end,
            if index + 1 == objects.len() {
                &end
            } else {
                b","
            },
        )
    };
    let before = objects
        .first()
        .map(|first| insert(first.range().start, start.as_bytes()));
    before
        .into_iter()
        .chain(objects.iter().enumerate().map(after))
        .collect()
}

/// All the inputs as one stream, in pieces that mostly point into them.
pub fn whole<'a>(run: &'a Run, sources: &'a [Source]) -> Vec<Cow<'a, [u8]>> {
    let inputs: Vec<_> = sources
        .iter()
        .zip(&run.splices)
        .map(|(source, splices)| (&*source.bytes, &splices[..]))
        .collect();
    let pieces = match inputs[..] {
        [(input, splices)] => yaml::pieces(input, splices)
            .into_iter()
            .map(Cow::Borrowed)
            .collect(),
        _ => yaml::join(&inputs),
    };
    let documents = documents_to_append(run, |_| true);
    if documents.is_empty() {
        pieces
    } else {
        vec![with_appended(pieces.concat(), &documents).into()]
    }
}
