//! An entry of `replacements`, which copies one field's value into other fields.

use super::dotted_path::DottedPath;
use super::target::PatchTarget;
use crate::input::InputId;
use crate::repository::kustomize::doubt::{Doubt, Match};
use crate::repository::kustomize::editor::{Editor, FieldEffect};
use crate::repository::kustomize::resource_set::{ResourceSet, Retention};
use crate::repository::kustomize::value::BuiltValue;

const DEFAULT_PATH: &str = "metadata.name";

pub struct Replacement {
    source: Option<SourceField>,
    /// `sourceValue`, which is stated in place of a source.
    stated_value: Option<BuiltValue>,
    targets: Vec<TargetFields>,
}

struct SourceField {
    selection: PatchTarget,
    path: DottedPath,
    part: Option<TextPart>,
}

struct TargetFields {
    selection: PatchTarget,
    fields: Vec<TargetField>,
}

struct TargetField {
    path: DottedPath,
    part: Option<TextPart>,
    /// With the option `create`, the list that gets a new item if `path` selects none.
    growing_list: Option<DottedPath>,
}

/// The options `delimiter` and `index`. With `:` and 1, they mean the tag in `app:v2`.
struct TextPart {
    delimiter: String,
    index: isize,
}

impl Replacement {
    pub fn new(entry: &BuiltValue) -> Self {
        let targets = entry.field("targets").items();
        Self {
            source: SourceField::new(entry.field("source")),
            stated_value: entry.get("sourceValue").cloned(),
            targets: targets.iter().map(TargetFields::new).collect(),
        }
    }

    /// What its source selects, and what its targets do, once for each field that they write.
    pub fn selections(&self) -> Vec<&PatchTarget> {
        let mut selections = Vec::new();
        if let Some(source) = &self.source {
            selections.push(&source.selection);
        }
        for target in &self.targets {
            selections.extend(std::iter::repeat_n(&target.selection, target.fields.len()));
        }
        selections
    }

    pub fn apply(&self, resources: &mut ResourceSet, by: InputId) {
        let found = match &self.source {
            Some(source) => source.read(resources, by),
            None => None,
        };
        let value = found.as_ref().or(self.stated_value.as_ref());
        for target in &self.targets {
            for field in &target.fields {
                resources.edit_matches(&target.selection, by, |editor| {
                    field.write(editor, value, by)
                });
            }
        }
    }
}

impl SourceField {
    fn new(source: &BuiltValue) -> Option<Self> {
        if source.is_null() {
            return None;
        }
        Some(Self {
            selection: PatchTarget::selecting(source),
            path: DottedPath::parse(source.text("fieldPath").unwrap_or(DEFAULT_PATH)),
            part: TextPart::new(source.field("options")),
        })
    }

    /// `None` if the value is not known. That includes a source of a kind that builds leave out, such as a Service.
    fn read(&self, resources: &mut ResourceSet, by: InputId) -> Option<BuiltValue> {
        let mut value = None;
        let count = resources.visit_matches(&self.selection, by, |resource, matched| {
            let is_known = matched == Match::Surely && resource.opaque_steps.is_empty();
            resource.edit(by, |editor| {
                let found = self.path.read(editor);
                if is_known {
                    value = found;
                }
            });
            Retention::Keep
        });
        let value = value?;
        if count != 1 || value.doubt().is_some() {
            return None;
        }
        match &self.part {
            Some(part) => part.read(value.scalar()?).map(BuiltValue::from),
            None => Some(value),
        }
    }
}

impl TargetFields {
    fn new(target: &BuiltValue) -> Self {
        let mut paths: Vec<_> = target.texts("fieldPaths").collect();
        if target.field("fieldPaths").items().is_empty() {
            paths.push(DEFAULT_PATH);
        }
        let options = target.field("options");
        let fields = paths.iter().map(|path| TargetField::new(path, options));
        let selection = PatchTarget::selecting(target.field("select"));
        Self {
            selection: selection.rejecting(target.field("reject").items()),
            fields: fields.collect(),
        }
    }
}

impl TargetField {
    fn new(path: &str, options: &BuiltValue) -> Self {
        let mut growing_list = None;
        if options.field("create").is_true() {
            let list = path.rsplit_once(".[").map_or(path, |(list, _)| list);
            growing_list = Some(DottedPath::parse(list));
        }
        Self {
            path: DottedPath::parse(path),
            part: TextPart::new(options),
            growing_list,
        }
    }

    /// `value` is `None` if it is not known.
    fn write(&self, editor: &mut Editor<'_>, value: Option<&BuiltValue>, by: InputId) {
        let doubt = Doubt::changed_by(by);
        let paths = self.path.paths_in(editor.body);
        if paths.is_empty()
            && let Some(list) = &self.growing_list
        {
            for path in list.paths_in(editor.body) {
                editor.update(&path, |old| old.doubted(doubt));
            }
        }
        for path in paths {
            let old = editor.body.at(&path).cloned().unwrap_or_default();
            let new = match value {
                Some(value) if self.path.ends_at(&path) => self.replaced(&old, value),
                _ => None,
            };
            let new = match new {
                Some(new) if new.is_small() => new,
                _ => old.doubted(doubt),
            };
            editor.record(&path, FieldEffect::Relies);
            editor.put(&path, new);
        }
    }

    /// `None` if the result is not known.
    fn replaced(&self, old: &BuiltValue, value: &BuiltValue) -> Option<BuiltValue> {
        if let Some(part) = &self.part {
            let old = if old.is_null() { "" } else { old.scalar()? };
            return Some(part.write(old, value.scalar()?).as_str().into());
        }
        match (old, value.scalar()) {
            // A text stays a text, even if a number is copied into it.
            (BuiltValue::Text(_), Some(text)) => Some(text.into()),
            _ => Some(value.clone()),
        }
    }
}

impl TextPart {
    /// `None` if the whole value is meant.
    fn new(options: &BuiltValue) -> Option<Self> {
        let index = options.text("index").and_then(|text| text.parse().ok());
        Some(Self {
            delimiter: options.text("delimiter")?.to_owned(),
            index: index.unwrap_or(0),
        })
    }

    fn read<'t>(&self, text: &'t str) -> Option<&'t str> {
        let index = usize::try_from(self.index).ok()?;
        text.split(&self.delimiter).nth(index)
    }

    /// A negative index adds a part at the start, and one that is too large adds it at the end.
    fn write(&self, text: &str, new_part: &str) -> String {
        let mut parts: Vec<_> = text.split(&self.delimiter).collect();
        match usize::try_from(self.index) {
            Err(_) => parts.insert(0, new_part),
            Ok(index) if index >= parts.len() => parts.push(new_part),
            Ok(index) => parts[index] = new_part,
        }
        parts.join(&self.delimiter)
    }
}
