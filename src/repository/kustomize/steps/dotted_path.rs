//! The field paths of `replacements` and `vars`, such as `spec.containers.[name=app].image`.

use regex_lite::Regex;

use super::field_spec::split_path;
use crate::repository::kustomize::editor::{Editor, FieldEffect};
use crate::repository::kustomize::value::{
    BuiltValue, MAX_DEPTH, PathSegment, ValuePath, child_path,
};

pub struct DottedPath {
    parts: Vec<Part>,
}

enum Part {
    /// `name` or `[dotted.name]`. A bare number also means that item of a list.
    Key {
        name: PathSegment,
        index: Option<usize>,
    },
    /// `*`
    EveryItem,
    /// `[name=app]`, or `[=app]` for a list of scalars.
    ItemsWith {
        field: String,
        /// It may match anywhere in the field. `None` is an expression that only Go reads.
        pattern: Option<Regex>,
    },
}

impl DottedPath {
    pub fn parse(text: &str) -> Self {
        let parts = split_path(text, '.');
        Self {
            parts: parts.iter().map(|part| Part::parse(part)).collect(),
        }
    }

    /// The paths in `body` that it names, whether or not the last maps on the way exist.
    pub fn paths_in(&self, body: &BuiltValue) -> Vec<ValuePath> {
        let mut paths = vec![ValuePath::new()];
        for part in &self.parts {
            for mut path in std::mem::take(&mut paths) {
                match (body.at(&path), part) {
                    // The rest leads into the JSON or YAML within a text, or into what is not known.
                    (Some(BuiltValue::Text(_) | BuiltValue::Unknown(..)), _) => paths.push(path),
                    (Some(BuiltValue::List(items)), _) => {
                        for (index, item) in items.iter().enumerate() {
                            if part.selects(index, item) {
                                paths.push(child_path(&path, PathSegment::Index(index)));
                            }
                        }
                    }
                    (_, Part::Key { name, .. }) => {
                        path.push(name.clone());
                        paths.push(path);
                    }
                    (_, Part::EveryItem | Part::ItemsWith { .. }) => {}
                }
            }
        }
        paths
    }

    /// Whether `path`, from `paths_in`, goes all the way, and does not stop at a text or an unknown value.
    pub fn ends_at(&self, path: &[PathSegment]) -> bool {
        path.len() == self.parts.len() && path.len() <= MAX_DEPTH
    }

    /// Records that the step reads each path. Returns the value if there is exactly one.
    pub fn read(&self, editor: &mut Editor<'_>) -> Option<BuiltValue> {
        let paths = self.paths_in(editor.body);
        for path in &paths {
            editor.record(path, FieldEffect::Reads);
        }
        match &paths[..] {
            [path] if self.ends_at(path) => editor.body.at(path).cloned(),
            _ => None,
        }
    }
}

impl Part {
    fn parse(text: &str) -> Self {
        if text == "*" {
            return Self::EveryItem;
        }
        let within_brackets = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        match within_brackets.and_then(|inner| inner.split_once('=')) {
            Some((field, pattern)) => Self::ItemsWith {
                field: field.to_owned(),
                pattern: Regex::new(pattern).ok(),
            },
            None => Self::Key {
                name: within_brackets.unwrap_or(text).into(),
                index: text.parse().ok(),
            },
        }
    }

    fn selects(&self, item_index: usize, item: &BuiltValue) -> bool {
        match self {
            Self::Key { index, .. } => *index == Some(item_index),
            Self::EveryItem => true,
            Self::ItemsWith { field, pattern } => {
                let text = if field.is_empty() {
                    item.scalar()
                } else {
                    item.text(field)
                };
                match (text, pattern) {
                    (Some(text), Some(pattern)) => pattern.is_match(text),
                    (Some(_), None) => true,
                    (None, _) => false,
                }
            }
        }
    }
}
