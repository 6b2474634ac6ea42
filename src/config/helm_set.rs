//! `--set`, in Helm's syntax: `[COMPONENT.]podAnnotations.KEY=VALUE`, with commas between several.

use std::str::FromStr;

use super::pod_value::PodValue;
use crate::k8s::Field;

/// One `--set` argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetValues(pub Vec<SetItem>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetItem {
    Value(PodValue),
    /// A whole map is null, as in `podLabels=null`, which drops the values that came before in it.
    NullMap {
        path: Vec<String>,
        field: Field,
    },
}

impl FromStr for SetValues {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut items = Vec::new();
        for pair in split_unescaped(text, ',') {
            if !pair.is_empty() {
                items.push(parse_item(pair)?);
            }
        }
        Ok(Self(items))
    }
}

fn parse_item(pair: &str) -> Result<SetItem, String> {
    let Some((name, value)) = split_once_unescaped(pair, '=') else {
        return Err(format!(
            "{pair:?} has no value; write a comma within a value as `\\,`"
        ));
    };
    let segments: Vec<_> = split_unescaped(name, '.')
        .into_iter()
        .map(unescape)
        .collect();
    let Some((map_index, field)) = find_pod_map(&segments) else {
        return Err(format!(
            "{name} is not under podAnnotations or podLabels; give other values to Helm"
        ));
    };
    let path = &segments[..map_index];
    let key = match &segments[map_index + 1..] {
        [key] => key,
        [] if is_null(value) => {
            let path = path.to_vec();
            return Ok(SetItem::NullMap { path, field });
        }
        [] => return Err(format!("{name} names no key; write {name}.KEY=VALUE")),
        parts => {
            let escaped = parts.join("\\.");
            return Err(format!(
                "the dots in a key need a backslash each: {escaped}"
            ));
        }
    };
    if value.starts_with('{') && !value.starts_with("{{") {
        return Err(format!(
            "to Helm, the value of {name} is a list; write a leading brace as `\\{{`"
        ));
    }
    let text = unescape(value);
    let value = if is_null(&text) { None } else { Some(&*text) };
    Ok(SetItem::Value(PodValue::new(path, field, key, value)?))
}

/// The index of `podAnnotations` or `podLabels`, and which of them it is.
fn find_pod_map(segments: &[String]) -> Option<(usize, Field)> {
    for (index, segment) in segments.iter().enumerate() {
        if let Some(field) = PodValue::field_named(segment) {
            return Some((index, field));
        }
    }
    None
}

fn is_null(value: &str) -> bool {
    value.eq_ignore_ascii_case("null")
}

/// Splits at each `separator` that no backslash escapes, and keeps the escapes.
fn split_unescaped(mut text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((part, rest)) = split_once_unescaped(text, separator) {
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

fn split_once_unescaped(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        if character == separator {
            return Some((&text[..offset], &text[offset + separator.len_utf8()..]));
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}

fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut is_escaped = false;
    for character in text.chars() {
        if character == '\\' && !is_escaped {
            is_escaped = true;
        } else {
            plain.push(character);
            is_escaped = false;
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(path: &[&str], field: Field, key: &str, value: Option<&str>) -> SetItem {
        let path: Vec<_> = path.iter().map(|&segment| segment.to_owned()).collect();
        SetItem::Value(PodValue::new(&path, field, key, value).unwrap())
    }

    #[test]
    fn set_follows_helms_escapes() {
        let text = r"a.b.podAnnotations.x\.io/y=1\,2=3\\,podLabels.z=NULL,";
        let expected = vec![
            item(&["a", "b"], Field::Annotations, "x.io/y", Some(r"1,2=3\")),
            item(&[], Field::Labels, "z", None),
        ];
        assert_eq!(text.parse(), Ok(SetValues(expected)));
    }

    #[test]
    fn set_explains_each_slip() {
        for (text, hint) in [
            ("podAnnotations.x.io/y=1", r"x\.io/y"),
            ("podAnnotations.a=1,2", r"\,"),
            ("podAnnotations=a", "names no key"),
            ("podAnnotations.a={b}", "a list"),
            ("podLabels.a=b c", "b c"),
        ] {
            assert!(
                text.parse::<SetValues>().unwrap_err().contains(hint),
                "{text}"
            );
        }
    }
}
