//! Which workloads a rule applies to.

use std::str::FromStr;

use glob::Pattern;

use super::patterns::literal;
use crate::expand::Condition;
use crate::k8s::{Resource, Selector};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<WorkloadPattern>,
    pub except: Vec<WorkloadPattern>,
    pub selector: Vec<Selector>,
    pub when: Option<Condition>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.except.is_empty() && self.has_only_exceptions()
    }

    pub fn has_only_exceptions(&self) -> bool {
        self.only.is_empty() && self.selector.is_empty() && self.when.is_none()
    }
}

/// How a pattern treats a name or a namespace that is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownName {
    MatchesAnyGlob,
    MatchesOnlyStar,
}

/// `KIND` or `[NAMESPACE/]KIND/NAME`.
#[derive(Clone, Debug)]
pub struct WorkloadPattern {
    pub text: String,
    namespace: Pattern,
    /// In lower case.
    kind: Pattern,
    name: Pattern,
}

impl WorkloadPattern {
    /// Reads patterns that are separated by commas.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        text.split(',').map(|part| part.trim().parse()).collect()
    }

    /// In a kustomize build, `names` are the name in the file and the name in the build.
    /// A name or a namespace is `None` if it is not known.
    pub fn matches(
        &self,
        resource: &Resource<'_>,
        names: &[Option<&str>],
        namespace: Option<&str>,
        unknown: UnknownName,
    ) -> bool {
        let fits = |pattern: &Pattern, text: Option<&str>| match text {
            Some(text) => pattern.matches(text),
            None => unknown == UnknownName::MatchesAnyGlob || pattern.as_str() == "*",
        };
        names.iter().any(|name| fits(&self.name, *name))
            && fits(&self.namespace, namespace)
            && self.matches_kind(resource.group(), resource.kind)
    }

    /// The pattern's kind is a glob, or what kubectl takes, such as `deploy` or `jobs.batch`.
    pub fn matches_kind(&self, group: &str, kind: &str) -> bool {
        let kind = kind.to_lowercase();
        let typed = self.kind.as_str();
        let is_kubectl_name = match typed.split_once('.') {
            Some((word, rest)) => names_kind(word, &kind) && names_group(rest, group),
            None => names_kind(typed, &kind),
        };
        is_kubectl_name || self.kind.matches(&kind)
    }

    /// The one namespace and the one name that it can match, where it has no wildcard.
    pub fn literals(&self) -> (Option<&str>, Option<&str>) {
        (literal(&self.namespace), literal(&self.name))
    }
}

impl FromStr for WorkloadPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<_> = text.split('/').collect();
        let are_words = parts
            .iter()
            .all(|part| !part.is_empty() && !part.contains(' '));
        let (namespace, kind, name) = match parts[..] {
            [kind] if are_words => ("*", kind, "*"),
            [kind, name] if are_words => ("*", kind, name),
            [namespace, kind, name] if are_words => (namespace, kind, name),
            _ => {
                return Err(format!(
                    "{text:?} is not KIND, KIND/NAME or NAMESPACE/KIND/NAME"
                ));
            }
        };
        let glob = |part: &str| {
            Pattern::new(part).map_err(|error| format!("bad pattern {text:?}: {}", error.msg))
        };
        Ok(Self {
            text: text.to_owned(),
            namespace: glob(namespace)?,
            kind: glob(&kind.to_lowercase())?,
            name: glob(name)?,
        })
    }
}

/// kubectl's short names, each with its kind.
const SHORT_NAMES: [(&str, &str); 7] = [
    ("cj", "cronjob"),
    ("deploy", "deployment"),
    ("ds", "daemonset"),
    ("po", "pod"),
    ("rc", "replicationcontroller"),
    ("rs", "replicaset"),
    ("sts", "statefulset"),
];

/// Whether `word` is the lower-case `kind` in the singular, in the plural, or as a short name.
fn names_kind(word: &str, kind: &str) -> bool {
    if matches!(word.strip_prefix(kind), Some("" | "s" | "es")) {
        return true;
    }
    // The plural of `proxy` is `proxies`.
    if let Some(stem) = kind.strip_suffix('y')
        && word.strip_suffix("ies") == Some(stem)
    {
        return true;
    }
    SHORT_NAMES.contains(&(word, kind))
}

/// kubectl takes `GROUP` or `VERSION.GROUP`.
fn names_group(words: &str, group: &str) -> bool {
    match words.split_once('.') {
        Some((version, rest)) if is_version(version) && rest == group => true,
        _ => words == group,
    }
}

fn is_version(word: &str) -> bool {
    matches!(word.as_bytes(), [b'v', b'0'..=b'9', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_named_as_kubectl_names_it() {
        for (typed, group, kind, matches) in [
            ("prometheuses", "monitoring.coreos.com", "Prometheus", true),
            (
                "Prometheuses.monitoring.coreos.com",
                "monitoring.coreos.com",
                "Prometheus",
                true,
            ),
            (
                "elasticsearches",
                "elasticsearch.k8s.elastic.co",
                "Elasticsearch",
                true,
            ),
            ("proxies.example.com", "example.com", "Proxy", true),
            ("deployments.v1.apps", "apps", "Deployment", true),
            ("deploy.apps", "apps", "Deployment", true),
            ("pods.v1.", "", "Pod", true),
            ("jobs.batch", "batch", "Job", true),
            ("jobs.batch", "batch.volcano.sh", "Job", false),
            ("jobsets", "batch", "Job", false),
        ] {
            assert_eq!(
                typed
                    .parse::<WorkloadPattern>()
                    .unwrap()
                    .matches_kind(group, kind),
                matches,
                "{typed}"
            );
        }
    }
}
