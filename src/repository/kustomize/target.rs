//! Which resources a patch, a replacement or a generator is for.

use std::sync::Arc;

use regex_lite::Regex;

use super::built_resource::{BuiltResource, FieldEffect, ResourceOrigin};
use super::value::{BuiltValue, PathSegment};
use crate::k8s::{Field, Selector, group_of};

/// Whether a step applies to a member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Perhaps,
    Surely,
}

#[derive(Default)]
enum Pattern {
    #[default]
    Any,
    Exact(String),
    Expression(Regex),
    /// An expression that only Go reads.
    Unknown,
}

impl Pattern {
    fn of(text: Option<&str>) -> Self {
        match text {
            None => Self::Any,
            Some(text) if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {
                Self::Exact(text.to_owned())
            }
            Some(text) => {
                Regex::new(&format!("^(?:{text})$")).map_or(Self::Unknown, Self::Expression)
            }
        }
    }

    fn fit(&self, text: &str) -> Fit {
        match self {
            Self::Any => Fit::Surely,
            Self::Exact(exact) if exact == text => Fit::Surely,
            Self::Expression(expression) if expression.is_match(text) => Fit::Surely,
            Self::Unknown => Fit::Perhaps,
            _ => Fit::No,
        }
    }
}

/// The default is every resource.
#[derive(Default)]
pub struct PatchTarget {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    /// `None` is one that podstamp cannot read.
    selectors: Vec<(Field, Option<Arc<Selector>>)>,
    /// A patch's `target` knows a resource only by its first and its last name. The other steps know all.
    knows_only_ends: bool,
    rejected: Vec<PatchTarget>,
}

impl PatchTarget {
    pub fn selecting(selector: &BuiltValue) -> Self {
        let pattern = |name| Pattern::of(selector.text(name));
        let selectors = [
            (Field::Labels, "labelSelector"),
            (Field::Annotations, "annotationSelector"),
        ]
        .into_iter();
        Self {
            group: pattern("group"),
            version: pattern("version"),
            kind: pattern("kind"),
            name: pattern("name"),
            namespace: pattern("namespace"),
            selectors: selectors
                .filter_map(|(field, key)| {
                    Some((field, selector.text(key)?.parse().ok().map(Arc::new)))
                })
                .collect(),
            ..Self::default()
        }
    }

    pub fn of_patch(selector: &BuiltValue) -> Self {
        Self {
            knows_only_ends: true,
            ..Self::selecting(selector)
        }
    }

    pub fn rejecting(self, selectors: &[BuiltValue]) -> Self {
        Self {
            rejected: selectors.iter().map(Self::selecting).collect(),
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

    /// The one name that it can match.
    pub fn name(&self) -> Option<&str> {
        if let Pattern::Exact(name) = &self.name {
            Some(name)
        } else {
            None
        }
    }

    /// Also notes in `member` which of its keys the step of the input `by` has looked at.
    pub fn fit(&self, member: &mut BuiltResource, by: usize) -> Fit {
        let mut fit = self.fit_of_id(member);
        for (field, selector) in self.selectors.iter().filter(move |_| fit > Fit::No) {
            let (map, is_whole) = (
                member.own_map(*field),
                member.opaque_steps.is_empty()
                    && !matches!(member.origin, ResourceOrigin::Patch(_)),
            );
            let is_known =
                |key| is_whole && map.at(&[key]).is_none_or(|value| value.blame().is_none());
            let Some(selector) = selector else {
                return fit.min(Fit::Perhaps);
            };
            if selector
                .failing_keys(|key| map.get(key)?.scalar())
                .any(|key| is_known(key.into()))
            {
                fit = Fit::No;
            } else if !selector.keys().all(|key| is_known(key.into())) {
                fit = fit.min(Fit::Perhaps);
            }
            let path = PathSegment::path(&["metadata", field.key()]);
            member.edit(by, None, true, |editor| {
                editor.note(&path, FieldEffect::Selects(selector.clone()))
            });
        }
        match self
            .rejected
            .iter()
            .filter(|_| fit > Fit::No)
            .map(|rejected| rejected.fit(member, by))
            .max()
        {
            Some(Fit::Surely) => Fit::No,
            Some(Fit::Perhaps) => fit.min(Fit::Perhaps),
            _ => fit,
        }
    }

    fn fit_of_id(&self, member: &BuiltResource) -> Fit {
        let (api_version, last) = (member.api_version(), member.ids.len() - 1);
        let of_type = match self.kind.fit(member.kind()) {
            Fit::No => return Fit::No,
            fit => fit.min(self.group.fit(group_of(api_version))).min(
                self.version
                    .fit(api_version.rsplit('/').next().unwrap_or_default()),
            ),
        };
        let of_part = |(part, pattern): (usize, &Pattern)| {
            let ids = member
                .ids
                .iter()
                .enumerate()
                .filter(|(at, _)| !self.knows_only_ends || [0, last].contains(at));
            let fits = ids.map(|(_, id)| match (&id[part], pattern) {
                (_, Pattern::Any) => Fit::Surely,
                (BuiltValue::Unknown(..), _) => Fit::Perhaps,
                (known, _) => pattern.fit(known.scalar().unwrap_or("default")),
            });
            fits.chain((!member.opaque_steps.is_empty()).then_some(Fit::Perhaps))
                .max()
                .unwrap_or(Fit::No)
        };
        [&self.name, &self.namespace]
            .into_iter()
            .enumerate()
            .map(of_part)
            .fold(of_type, Fit::min)
    }
}
