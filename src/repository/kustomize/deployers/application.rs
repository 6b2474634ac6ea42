//! The sources of an Argo CD Application, or of the Applications that an ApplicationSet makes.

use super::objects::DeployerObject;
use crate::repository::kustomize::value::{BuiltValue, PathSegment};

pub struct Application<'o> {
    pub name: &'o str,
    /// Those that deploy something.
    pub sources: Vec<&'o BuiltValue>,
    is_template: bool,
    /// An ApplicationSet's `templatePatch`, or a generator's own template, may replace any source.
    is_overridden: bool,
}

impl<'o> Application<'o> {
    pub fn of(object: &'o DeployerObject) -> Self {
        let is_template = object.body.text("kind") == Some("ApplicationSet");
        let own_spec = object.body.field("spec");
        let application = if is_template {
            own_spec.field("template")
        } else {
            &object.body
        };

        let spec = application.field("spec");
        let mut sources: Vec<_> = spec.field("sources").items().iter().collect();
        sources.push(spec.field("source"));
        sources.push(spec.field("sourceHydrator").field("drySource"));
        sources.retain(|source| !source.is_null() && !only_lends_files(source));
        Self {
            name: application
                .field("metadata")
                .text("name")
                .unwrap_or_default(),
            sources,
            is_template,
            is_overridden: is_template && overrides_sources(own_spec),
        }
    }

    /// Whether an ApplicationSet fills in something that decides what `source` builds.
    pub fn is_templated(&self, source: &BuiltValue) -> bool {
        if !self.is_template {
            return false;
        }
        let deciding = source.with_keys(|key| !matches!(key, "repoURL" | "targetRevision"));
        let templates = deciding.find(&|path, value| {
            let key = path.last().map_or("", PathSegment::name);
            key.contains("{{") || value.scalar().is_some_and(|text| text.contains("{{"))
        });
        self.is_overridden || !templates.is_empty()
    }
}

/// A source with only a `ref` gives another source its values files.
fn only_lends_files(source: &BuiltValue) -> bool {
    source.text("ref").is_some() && source.get("path").is_none() && source.get("chart").is_none()
}

fn overrides_sources(set_spec: &BuiltValue) -> bool {
    let in_generators = set_spec.field("generators").find(&|path, _| {
        let [.., template, spec, field] = path else {
            return false;
        };
        template.name() == "template" && spec.name() == "spec" && field.name().starts_with("source")
    });
    !in_generators.is_empty() || set_spec.text("templatePatch").is_some()
}
