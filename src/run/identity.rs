//! What a selection sees of a workload.

use crate::config::{Config, WorkloadPattern};
use crate::k8s::{Resource, Selector};
use crate::stamp::{Built, Standpoint};

/// A name or a namespace is `None` if its build may have any.
pub struct WorkloadIdentity<'a> {
    resource: &'a Resource<'a>,
    /// As in the file, and as in the build.
    pub names: [Option<&'a str>; 2],
    pub namespace: Option<&'a str>,
    built: Option<Built<'a>>,
}

impl<'a> WorkloadIdentity<'a> {
    pub fn of(resource: &'a Resource<'a>, standpoint: Standpoint<'a>, config: &'a Config) -> Self {
        let built = if let Standpoint::Build(built) = standpoint {
            Some(built)
        } else {
            None
        };
        let (name, unsure) = (
            resource.name().unwrap_or_default(),
            built.map(|built| built.unsure.facts).unwrap_or_default(),
        );
        let in_file = built
            .and_then(|built| built.appearance.member().names().next())
            .unwrap_or(name);
        let namespace =
            (!unsure.namespace).then(|| config.namespace_or_default(resource.namespace));
        Self {
            resource,
            names: [Some(in_file), (!unsure.name).then_some(name)],
            namespace,
            built,
        }
    }

    fn selects_in_doubt(&self) -> bool {
        self.built.is_some_and(|built| built.selects_in_doubt)
    }

    pub fn is_named_by(&self, pattern: &WorkloadPattern) -> bool {
        pattern.matches(
            self.resource,
            &self.names,
            self.namespace,
            self.selects_in_doubt(),
        )
    }

    pub fn is_excepted_by(&self, pattern: &WorkloadPattern) -> bool {
        pattern.matches(
            self.resource,
            &self.names,
            self.namespace,
            !self.selects_in_doubt(),
        )
    }

    pub fn is_unsure_of_label(&self, key: &str) -> bool {
        self.built.is_some_and(|built| built.unsure.of_label(key))
    }

    pub fn meets<'l>(&self, selector: &Selector, label: &dyn Fn(&str) -> Option<&'l str>) -> bool {
        selector
            .failing_keys(label)
            .all(|key| self.is_unsure_of_label(key))
            && (self.selects_in_doubt() || !selector.keys().any(|key| self.is_unsure_of_label(key)))
    }
}
