//! What a selection sees of a workload.

use super::surroundings::{Surroundings, UnknownFacts};
use crate::config::{Config, UnknownName, WorkloadPattern};
use crate::k8s::{Resource, Selector};

/// A name or a namespace is `None` if it is unknown.
pub struct WorkloadIdentity<'a> {
    resource: &'a Resource<'a>,
    /// The name that its author wrote, and the one that it is deployed with.
    pub names: [Option<&'a str>; 2],
    pub namespace: Option<&'a str>,
    unknown: Option<&'a UnknownFacts>,
}

impl<'a> WorkloadIdentity<'a> {
    /// Takes the resource at its word.
    pub fn as_written(resource: &'a Resource<'a>, config: &'a Config) -> Self {
        let name = Some(resource.name().unwrap_or_default());
        Self {
            resource,
            names: [name, name],
            namespace: Some(config.namespace_or_default(resource.namespace)),
            unknown: None,
        }
    }

    pub fn of(
        resource: &'a Resource<'a>,
        config: &'a Config,
        surroundings: &Surroundings<'a>,
    ) -> Self {
        let mut identity = Self::as_written(resource, config);
        if surroundings.original_name.is_some() {
            identity.names[0] = surroundings.original_name;
        }
        if let Some(unknown) = surroundings.unknown {
            identity.unknown = Some(unknown);
            if unknown.facts.name {
                identity.names[1] = None;
            }
            if unknown.facts.namespace {
                identity.namespace = None;
            }
        }
        identity
    }

    fn selects_in_doubt(&self) -> bool {
        self.unknown.is_some_and(|unknown| unknown.selects_in_doubt)
    }

    pub fn is_named_by(&self, pattern: &WorkloadPattern) -> bool {
        let unknown = if self.selects_in_doubt() {
            UnknownName::MatchesAnyGlob
        } else {
            UnknownName::MatchesOnlyStar
        };
        pattern.matches(self.resource, &self.names, self.namespace, unknown)
    }

    pub fn is_excepted_by(&self, pattern: &WorkloadPattern) -> bool {
        let unknown = if self.selects_in_doubt() {
            UnknownName::MatchesOnlyStar
        } else {
            UnknownName::MatchesAnyGlob
        };
        pattern.matches(self.resource, &self.names, self.namespace, unknown)
    }

    pub fn is_label_unknown(&self, key: &str) -> bool {
        self.unknown.is_some_and(|unknown| unknown.has_label(key))
    }

    pub fn meets<'l>(&self, selector: &Selector, label: &dyn Fn(&str) -> Option<&'l str>) -> bool {
        if selector
            .failing_keys(label)
            .any(|key| !self.is_label_unknown(key))
        {
            return false;
        }
        let is_in_doubt = selector.keys().any(|key| self.is_label_unknown(key));
        !is_in_doubt || self.selects_in_doubt()
    }
}
