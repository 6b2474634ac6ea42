//! An entry of `vars`. podstamp does not fill in a `$(NAME)`: a text that has one is unknown.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::dotted_path::DottedPath;
use super::target::PatchTarget;
use crate::input::InputId;
use crate::repository::kustomize::built_resource::BuiltResource;
use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::resource_set::ResourceSet;
use crate::repository::kustomize::value::BuiltValue;

pub struct Variable {
    /// `$(NAME)`
    mention: Option<Arc<str>>,
    /// The resource and the field that give the value.
    pub object: PatchTarget,
    path: DottedPath,
}

/// Each `$(NAME)` of a build, with the input that defines it.
#[derive(Clone, Default)]
pub struct DefinedVariables(BTreeMap<Arc<str>, InputId>);

impl Variable {
    pub fn new(entry: &BuiltValue) -> Self {
        let path = entry.field("fieldref").text("fieldpath");
        // `annotations["key"]` is another spelling of `annotations.[key]`.
        let path = path.unwrap_or_default().replace('[', ".[");
        Self {
            mention: entry.text("name").map(|name| format!("$({name})").into()),
            object: PatchTarget::selecting(entry.field("objref")),
            path: DottedPath::parse(&path.replace(['"', '\''], "")),
        }
    }

    pub fn apply(&self, resources: &mut ResourceSet, defined: &mut DefinedVariables, by: InputId) {
        // The value is not needed, only the record that it is read.
        resources.edit_matches(&self.object, by, |editor| {
            self.path.read(editor);
        });
        if let Some(mention) = &self.mention {
            defined.0.insert(mention.clone(), by);
        }
    }
}

impl DefinedVariables {
    pub fn include(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Makes each text that mentions a variable unknown.
    pub fn doubt_mentions(&self, resource: &mut BuiltResource) {
        let Some((_, &by)) = self.0.first_key_value() else {
            return;
        };
        resource.doubt_texts(Doubt::changed_by(by), |_, text| {
            text.contains("$(") && self.0.keys().any(|mention| text.contains(&**mention))
        });
    }
}
