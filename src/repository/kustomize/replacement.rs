//! The field paths of `replacements` and `vars`, such as `spec.containers.[name=app].image`.

use regex_lite::Regex;

use super::built_resource::{Editor, FieldEffect};
use super::field_spec::split_path;
use super::value::{BuiltValue, PathSegment};

/// The places in `body` that `field_path` names, whether or not the last maps on the way exist.
pub fn places(body: &BuiltValue, field_path: &str) -> Vec<Vec<PathSegment>> {
    let mut places = vec![Vec::new()];
    for part in split_path(field_path, '.') {
        let inner = part
            .strip_prefix('[')
            .and_then(|part| part.strip_suffix(']'));
        // The value of a test is an expression that may match anywhere in the field.
        let test = inner
            .and_then(|inner| inner.split_once('='))
            .map(|(field, value)| (field, Regex::new(value).ok()));
        let passes = |index: usize, item: &BuiltValue| match &test {
            Some((field, pattern)) => {
                let text = if field.is_empty() {
                    item.scalar()
                } else {
                    item.text(field)
                };
                text.is_some_and(|text| {
                    pattern
                        .as_ref()
                        .is_none_or(|pattern| pattern.is_match(text))
                })
            }
            None => part == "*" || part.parse() == Ok(index),
        };
        let below = |place: Vec<PathSegment>| -> Vec<_> {
            let keys: Vec<_> = match body.at(&place) {
                // A path may go on into the JSON or YAML within a text.
                Some(BuiltValue::Text(_) | BuiltValue::Unknown(..)) => return vec![place],
                Some(BuiltValue::List(items)) => (0..items.len())
                    .filter(|&at| passes(at, &items[at]))
                    .map(PathSegment::Index)
                    .collect(),
                _ if test.is_some() || part == "*" => Vec::new(),
                _ => vec![inner.unwrap_or(&part).into()],
            };
            keys.into_iter()
                .map(|key| [&place[..], &[key]].concat())
                .collect()
        };
        places = places.into_iter().flat_map(below).collect();
    }
    places
}

fn index_of(options: &BuiltValue) -> isize {
    options
        .text("index")
        .and_then(|index| index.parse().ok())
        .unwrap_or(0)
}

/// The value at `field_path`, as the `options` of a source cut it. `None` if that is not known.
pub fn read(editor: &mut Editor<'_>, field_path: &str, options: &BuiltValue) -> Option<BuiltValue> {
    let places = places(editor.body, field_path);
    places
        .iter()
        .for_each(|place| editor.note(place, FieldEffect::Reads));
    let [place] = &places[..] else { return None };
    let value = editor
        .body
        .at(place)
        .filter(|_| place.len() == split_path(field_path, '.').len())?;
    match options.text("delimiter") {
        Some(delimiter) => Some(
            value
                .scalar()?
                .split(delimiter)
                .nth(index_of(options).try_into().ok()?)?
                .into(),
        ),
        None => Some(value.clone()).filter(|value| value.blame().is_none()),
    }
}

/// `value` is `None` if it is not known.
pub fn write(
    editor: &mut Editor<'_>,
    field_path: &str,
    options: &BuiltValue,
    value: Option<&BuiltValue>,
) {
    let places = places(editor.body, field_path);
    if places.is_empty() && options.field("create").is_true() {
        // It appends an item to a list.
        let (list, blame) = (
            field_path
                .rsplit_once(".[")
                .map_or(field_path, |(list, _)| list),
            editor.blame(),
        );
        self::places(editor.body, list)
            .iter()
            .for_each(|list| editor.update(list, |old| old.doubted(blame)));
    }
    for place in places {
        let old = editor.body.at(&place).cloned().unwrap_or_default();
        let joined = |delimiter, value: &BuiltValue| {
            let mut parts: Vec<_> = if old == BuiltValue::Null {
                ""
            } else {
                old.scalar()?
            }
            .split(delimiter)
            .collect();
            match usize::try_from(index_of(options)) {
                Err(_) => parts.insert(0, value.scalar()?),
                Ok(index) if index >= parts.len() => parts.push(value.scalar()?),
                Ok(index) => parts[index] = value.scalar()?,
            }
            Some(parts.join(delimiter).as_str().into())
        };
        let new = value
            .filter(|_| place.len() == split_path(field_path, '.').len())
            .and_then(|value| {
                match (options.text("delimiter"), &old, value.scalar()) {
                    (Some(delimiter), ..) => joined(delimiter, value),
                    // A scalar keeps its type.
                    (None, BuiltValue::Text(_), Some(text)) => Some(text.into()),
                    (None, ..) => Some(value.clone()),
                }
            });
        editor.note(&place, FieldEffect::Relies);
        editor.put(
            &place,
            new.and_then(BuiltValue::if_small)
                .unwrap_or_else(|| old.doubted(editor.blame())),
        );
    }
}
