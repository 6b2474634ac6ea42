//! What kustomize tells a KRM function about the names that a resource had before.
//!
//! It repairs references only after all functions have run, so a pod still uses the old name.

use super::resource::Resource;

const PREVIOUS_NAMES: &str = "internal.config.kubernetes.io/previousNames";
const AFFIXES: [&str; 2] = [
    "internal.config.kubernetes.io/prefixes",
    "internal.config.kubernetes.io/suffixes",
];

fn list<'d>(resource: &Resource<'d>, key: &str) -> Vec<&'d str> {
    let text = resource
        .annotation(key)
        .and_then(|value| value.text())
        .unwrap_or_default();
    text.split(',').filter(|item| !item.is_empty()).collect()
}

pub fn previous_names<'d>(resource: &Resource<'d>) -> Vec<&'d str> {
    let mut names = list(resource, PREVIOUS_NAMES);
    names.sort_unstable();
    names.dedup();
    names
}

/// Of several resources that once had the name which `referrer` uses, keeps those that kustomize will choose from.
pub fn narrow<'c, 'd: 'c, T>(
    candidates: &mut Vec<T>,
    resource_of: impl Fn(&T) -> &'c Resource<'d>,
    referrer: &Resource<'_>,
) {
    // They must have passed through the same outer kustomizations. At first, no affix at all fits anything.
    for none_fits_all in [true, false] {
        let fits = |candidate: &T| {
            AFFIXES.into_iter().all(|key| {
                let (own, other) = (list(resource_of(candidate), key), list(referrer, key));
                match (own.is_empty(), other.is_empty()) {
                    (false, false) => own.ends_with(&other) || other.ends_with(&own),
                    (own, other) => none_fits_all || own == other,
                }
            })
        };
        if candidates.len() > 1 {
            candidates.retain(fits);
        }
    }
}
