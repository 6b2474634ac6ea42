//! What kustomize tells a KRM function about the names that a resource had before.
//!
//! kustomize repairs references only after all functions have run, so a pod still uses the old name.

use super::resource::Resource;

const PREVIOUS_NAMES: &str = "internal.config.kubernetes.io/previousNames";
const PREFIXES: &str = "internal.config.kubernetes.io/prefixes";
const SUFFIXES: &str = "internal.config.kubernetes.io/suffixes";

pub fn previous_names<'d>(resource: &Resource<'d>) -> Vec<&'d str> {
    let mut names = listed_in(resource, PREVIOUS_NAMES);
    names.sort_unstable();
    names.dedup();
    names
}

/// Of several resources that once had the name which `referrer` uses, keeps those that kustomize
/// will choose from: the ones that passed through the same outer kustomizations.
pub fn narrow<'c, 'd: 'c, T>(
    candidates: &mut Vec<T>,
    resource_of: impl Fn(&T) -> &'c Resource<'d>,
    referrer: &Resource<'_>,
) {
    for no_affixes in [NoAffixes::FitAnything, NoAffixes::FitOnlyEachOther] {
        if candidates.len() <= 1 {
            return;
        }
        candidates.retain(|candidate| {
            let resource = resource_of(candidate);
            affixes_fit(resource, referrer, PREFIXES, no_affixes)
                && affixes_fit(resource, referrer, SUFFIXES, no_affixes)
        });
    }
}

/// How a round of the choice treats resources that got no prefix, or no suffix.
#[derive(Clone, Copy)]
enum NoAffixes {
    FitAnything,
    FitOnlyEachOther,
}

fn affixes_fit(
    resource: &Resource<'_>,
    referrer: &Resource<'_>,
    annotation: &str,
    no_affixes: NoAffixes,
) -> bool {
    let of_resource = listed_in(resource, annotation);
    let of_referrer = listed_in(referrer, annotation);
    if of_resource.is_empty() || of_referrer.is_empty() {
        return match no_affixes {
            NoAffixes::FitAnything => true,
            NoAffixes::FitOnlyEachOther => of_resource == of_referrer,
        };
    }
    // The outermost kustomization comes last.
    of_resource.ends_with(&of_referrer) || of_referrer.ends_with(&of_resource)
}

/// The items of an annotation such as `dev-,eu-`.
fn listed_in<'d>(resource: &Resource<'d>, annotation: &str) -> Vec<&'d str> {
    let value = resource.annotation(annotation);
    let text = value.and_then(|value| value.text()).unwrap_or_default();
    text.split(',').filter(|item| !item.is_empty()).collect()
}
