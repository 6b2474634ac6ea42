//! Which resources a patch, a replacement or a generator is for.

use std::sync::{Arc, OnceLock};

use regex_lite::Regex;

use crate::input::InputId;
use crate::k8s::{Field, Selector, group_of};
use crate::repository::kustomize::built_resource::{AppliedStep, BuiltResource, NamespacedName};
use crate::repository::kustomize::doubt::Match;
use crate::repository::kustomize::editor::{EffectAt, FieldEffect};
use crate::repository::kustomize::value::{BuiltValue, PathSegment};

#[derive(Default)]
pub struct PatchTarget {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    names_tried: NamesTried,
    selectors: Vec<KeySelector>,
    /// The `reject` list of a replacement's target.
    rejected: Vec<PatchTarget>,
}

/// Which of the names that a resource has had can match.
#[derive(Default, PartialEq)]
enum NamesTried {
    #[default]
    All,
    FirstAndLast,
}

/// A `labelSelector` or an `annotationSelector`.
struct KeySelector {
    field: Field,
    /// `None` if podstamp cannot read it.
    selector: Option<Arc<Selector>>,
    /// The entry for a history, which all the resources that the selector is tried on share.
    record: OnceLock<Arc<AppliedStep>>,
}

#[derive(Default)]
enum Pattern {
    #[default]
    Any,
    Exact(String),
    Expression(Regex),
    /// An expression that only Go reads.
    Unreadable,
}

impl PatchTarget {
    pub fn everything() -> Self {
        Self::default()
    }

    /// Reads a map such as `{kind: Deployment, name: "web-.*", labelSelector: tier=front}`.
    pub fn selecting(selection: &BuiltValue) -> Self {
        let mut selectors = Vec::new();
        for (field, key) in [
            (Field::Labels, "labelSelector"),
            (Field::Annotations, "annotationSelector"),
        ] {
            if let Some(text) = selection.text(key) {
                let selector = text.parse().ok().map(Arc::new);
                selectors.push(KeySelector {
                    field,
                    selector,
                    record: OnceLock::new(),
                });
            }
        }
        Self {
            group: Pattern::new(selection.text("group")),
            version: Pattern::new(selection.text("version")),
            kind: Pattern::new(selection.text("kind")),
            name: Pattern::new(selection.text("name")),
            namespace: Pattern::new(selection.text("namespace")),
            selectors,
            ..Self::default()
        }
    }

    /// Like `selecting`, for a patch's `target`, which knows a resource only by its first and its last name.
    pub fn of_patch(selection: &BuiltValue) -> Self {
        Self {
            names_tried: NamesTried::FirstAndLast,
            ..Self::selecting(selection)
        }
    }

    pub fn rejecting(self, selections: &[BuiltValue]) -> Self {
        Self {
            rejected: selections.iter().map(Self::selecting).collect(),
            ..self
        }
    }

    /// The one resource of this type whose `name` and `namespace` are those in `metadata`.
    pub fn named(api_version: &str, kind: &str, metadata: &BuiltValue) -> Self {
        let exact = |text: &str| Pattern::Exact(text.to_owned());
        Self {
            group: exact(group_of(api_version)),
            kind: exact(kind),
            name: exact(metadata.text("name").unwrap_or_default()),
            namespace: exact(metadata.text("namespace").unwrap_or("default")),
            ..Self::default()
        }
    }

    pub fn of_kind(kind: &str) -> Self {
        Self {
            kind: Pattern::Exact(kind.to_owned()),
            ..Self::default()
        }
    }

    /// Whether it can match only ConfigMaps or Secrets.
    pub fn is_of_config(&self) -> bool {
        matches!(&self.kind, Pattern::Exact(kind) if kind == "ConfigMap" || kind == "Secret")
    }

    /// The one name that it can match.
    pub fn exact_name(&self) -> Option<&str> {
        match &self.name {
            Pattern::Exact(name) => Some(name),
            _ => None,
        }
    }

    /// Also records in `resource` the selectors that were tried on it, since a stamp must not change their result.
    pub fn matches(&self, resource: &mut BuiltResource, by: InputId) -> Match {
        let mut matched = self.matches_identity(resource);
        if matched == Match::No {
            return Match::No;
        }

        for KeySelector {
            field,
            selector,
            record,
        } in &self.selectors
        {
            let Some(selector) = selector else {
                return matched.min(Match::Perhaps);
            };
            matched = matched.min(matches_selector(selector, *field, resource));
            let record = record.get_or_init(|| record_of(selector, *field, by));
            resource.history.push(record.clone());
        }
        if matched == Match::No {
            return Match::No;
        }

        for rejected in &self.rejected {
            let is_kept = match rejected.matches(resource, by) {
                Match::Surely => Match::No,
                Match::Perhaps => Match::Perhaps,
                Match::No => Match::Surely,
            };
            matched = matched.min(is_kept);
        }
        matched
    }

    fn matches_identity(&self, resource: &BuiltResource) -> Match {
        let kind = self.kind.matches(resource.kind());
        if kind == Match::No {
            return Match::No;
        }
        let api_version = resource.api_version();
        let group = self.group.matches(group_of(api_version));
        let version = api_version.rsplit('/').next().unwrap_or_default();
        let version = self.version.matches(version);
        let name = self.matches_ever(&self.name, resource, |identity| &identity.name);
        let namespace =
            self.matches_ever(&self.namespace, resource, |identity| &identity.namespace);
        kind.min(group).min(version).min(name).min(namespace)
    }

    /// Whether `pattern` matches one of the names, or one of the namespaces, that `resource` has had.
    fn matches_ever(
        &self,
        pattern: &Pattern,
        resource: &BuiltResource,
        part_of: fn(&NamespacedName) -> &BuiltValue,
    ) -> Match {
        if let Pattern::Any = pattern {
            return Match::Surely;
        }
        let mut best = if resource.opaque_steps.is_empty() {
            Match::No
        } else {
            Match::Perhaps
        };
        let last = resource.identities.len() - 1;
        for (index, identity) in resource.identities.iter().enumerate() {
            if self.names_tried == NamesTried::FirstAndLast && index != 0 && index != last {
                continue;
            }
            let matched = match part_of(identity) {
                BuiltValue::Unknown(..) => Match::Perhaps,
                known => pattern.matches(known.scalar().unwrap_or("default")),
            };
            best = best.max(matched);
        }
        best
    }
}

fn record_of(selector: &Arc<Selector>, field: Field, by: InputId) -> Arc<AppliedStep> {
    let selects = EffectAt {
        path: PathSegment::path(&["metadata", field.key()]),
        effect: FieldEffect::Selects(selector.clone()),
    };
    Arc::new(AppliedStep {
        by,
        patch: None,
        effects: vec![selects],
    })
}

fn matches_selector(selector: &Selector, field: Field, resource: &BuiltResource) -> Match {
    let map = resource.own_map(field);
    let is_fully_seen = resource.opaque_steps.is_empty() && !resource.is_partial();
    let is_known = |key: &str| {
        let value = map.get(key).unwrap_or(map);
        is_fully_seen && value.doubt().is_none()
    };
    let mut failing_keys = selector.failing_keys(|key| map.get(key)?.scalar());
    if failing_keys.any(is_known) {
        Match::No
    } else if selector.keys().all(is_known) {
        Match::Surely
    } else {
        Match::Perhaps
    }
}

impl Pattern {
    fn new(text: Option<&str>) -> Self {
        let Some(text) = text else {
            return Self::Any;
        };
        if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Self::Exact(text.to_owned());
        }
        match Regex::new(&format!("^(?:{text})$")) {
            Ok(expression) => Self::Expression(expression),
            Err(_) => Self::Unreadable,
        }
    }

    fn matches(&self, text: &str) -> Match {
        let is_match = match self {
            Self::Any => true,
            Self::Exact(exact) => exact == text,
            Self::Expression(expression) => expression.is_match(text),
            Self::Unreadable => return Match::Perhaps,
        };
        if is_match { Match::Surely } else { Match::No }
    }
}
