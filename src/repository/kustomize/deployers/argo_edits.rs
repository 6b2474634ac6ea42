//! The `kustomize` options of an Argo CD source. Argo CD applies them to the folder with `kustomize edit`.

use super::folder::ImagesEntry;
use crate::input::InputId;
use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::steps::ImageParts;
use crate::repository::kustomize::value::BuiltValue;

/// The options that a kustomization has too, with the same name and form.
const SHARED_FIELDS: [&str; 7] = [
    "commonAnnotations",
    "components",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "patches",
    "replicas",
];

/// As a new name, a tag or a digest, this keeps the one that the folder's own entry has.
const KEEP: &str = "*";

/// What one of `options` adds to `own`, the folder's kustomization. `None` if it adds nothing by itself.
pub fn as_kustomization(
    option: &str,
    options: &BuiltValue,
    own: &BuiltValue,
    by: InputId,
) -> Option<BuiltValue> {
    let value = options.field(option);
    let field = match option {
        "commonLabels" if options.field("labelWithoutSelector").is_true() => {
            let mut entry = BuiltValue::from_iter([("pairs", doubt_contested(value, own, by))]);
            entry.set(
                "includeTemplates",
                options.field("labelIncludeTemplates").clone(),
            );
            ("labels", BuiltValue::list([entry]))
        }
        // These win over the folder's own. Without `forceCommonLabels`, a key that both state fails the build.
        "commonLabels" => (option, value.clone()),
        "images" if value.doubt().is_none() => {
            let entries = value.items().iter().filter_map(images_entry);
            (option, BuiltValue::list(entries))
        }
        "images" => (option, value.clone()),
        _ if SHARED_FIELDS.contains(&option) => (option, value.clone()),
        _ => return None,
    };
    Some(BuiltValue::from_iter([field]))
}

/// The labels may join the first of the folder's own `labels`. So a later entry with the same key may win, or not.
fn doubt_contested(labels: &BuiltValue, own: &BuiltValue, by: InputId) -> BuiltValue {
    let mut labels = labels.clone();
    for later in own.field("labels").items().iter().skip(1) {
        for (key, own_value) in later.field("pairs").entries() {
            if let Some(value) = labels.get(key) {
                let either = value.or(own_value, Doubt::changed_by(by));
                labels.set(key, either);
            }
        }
    }
    labels
}

/// `[OLD=]NEW[:TAG][@DIGEST]` as an entry of `images`.
fn images_entry(value: &BuiltValue) -> Option<BuiltValue> {
    let text = value.as_before().scalar()?;
    let mut entry = BuiltValue::Null;
    let new = match text.split_once('=') {
        Some((old_name, new)) => {
            let new = ImageParts::parse(new);
            entry.set("name", old_name.into());
            entry.set("newName", new.name.into());
            new
        }
        None => {
            let new = ImageParts::parse(text);
            entry.set("name", new.name.into());
            new
        }
    };
    entry.set("newTag", new.tag.unwrap_or_default().into());
    entry.set("digest", new.digest.unwrap_or_default().into());
    // An unknown field makes the image that the entry matches unknown.
    if value.doubt().is_some() {
        entry.set("newTag", value.clone());
    }
    Some(entry)
}

/// The entry replaces the folder's own of that name, and all of them end up sorted by name.
pub fn edit_images(images: &mut Vec<ImagesEntry>, mut edit: ImagesEntry) {
    let own = match images.iter().position(|own| own.name() == edit.name()) {
        Some(index) => images.remove(index).value,
        None => BuiltValue::Null,
    };
    for field in ["newName", "newTag", "digest"] {
        if edit.value.text(field) == Some(KEEP) {
            edit.value.set(field, own.field(field).clone());
        }
    }
    images.push(edit);
    images.sort_by(|first, second| first.name().cmp(&second.name()));
}
