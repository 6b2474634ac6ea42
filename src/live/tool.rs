//! What podstamp knows about one deploy tool. `tools` has a row for each.

use crate::k8s::Resource;
use crate::yaml::Node;

/// Flux reads its keys from labels as well as from annotations.
const FLUX_PREFIX: &str = "kustomize.toolkit.fluxcd.io/";

pub struct Tool {
    /// The name in the plan and the report.
    pub name: Option<&'static str>,
    /// Its names in `managedFields`.
    pub managers: &'static [&'static str],
    /// Its operation in `managedFields` is `Apply`.
    pub is_server_side: bool,
    /// The annotations or labels that it leaves on an object.
    pub signs: &'static [&'static str],
    /// The annotation in which it keeps the last manifest.
    pub last_manifest: Option<&'static str>,
    /// A label that it adds to each object.
    pub label: Option<&'static str>,
    /// It adds labels to the pods and the selector, and versions to the names of ConfigMaps and Secrets.
    pub edits_pods: bool,
    /// How it updates an object that none of `apply_cases` matches.
    pub(super) apply: Apply,
    pub(super) apply_cases: Cases<Apply>,
    /// An object that none of these matches is updated.
    pub(super) handling: &'static [Cases<Handling>],
}

/// How a tool updates an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Apply {
    /// It sends a patch, which resets what the manifest states and removes what the last one did.
    ClientSide,
    /// It fails on a field that another manager has set to another value.
    ServerSide,
    /// Server-side, and it takes such a field over.
    Forced,
    /// Forced, and it also removes what was added with kubectl.
    ForcedOverKubectl,
    /// It sends the whole object, so all that the manifest lacks is removed.
    Whole,
}

/// What a tool does with one object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    Updated,
    RecreatedIfRefused,
    RecreatedIfChanged,
    Recreated,
    /// It is a hook that the tool creates without deleting the last one, which fails.
    CreatedAgain,
    CreatedOnly,
    Ignored,
}

/// Rows of conditions and a result. The first row whose conditions all hold gives the result.
pub type Cases<T> = &'static [(&'static [AnnotationCondition], T)];

/// An annotation's key, and a test of its value.
pub type AnnotationCondition = (&'static str, ValueTest);

/// The value is a list with commas, such as `pre-install,pre-upgrade`. Case does not matter.
pub enum ValueTest {
    Present,
    AnyOf(&'static [&'static str]),
    /// The annotation is there, and lacks this word.
    Without(&'static str),
    /// Like `AnyOf`, on the manifest or on the running object.
    AnyOfOnEither(&'static [&'static str]),
}

impl Tool {
    pub fn apply(&self, new: &Resource<'_>, running: &Resource<'_>) -> Apply {
        first_match(self.apply_cases, new, running).unwrap_or(self.apply)
    }

    pub fn handling(&self, new: &Resource<'_>, running: &Resource<'_>) -> Handling {
        self.handling
            .iter()
            .find_map(|cases| first_match(cases, new, running))
            .unwrap_or(Handling::Updated)
    }
}

impl Apply {
    pub fn is_server_side(self) -> bool {
        !matches!(self, Self::ClientSide | Self::Whole)
    }
}

fn first_match<T: Copy>(cases: Cases<T>, new: &Resource<'_>, running: &Resource<'_>) -> Option<T> {
    for (conditions, result) in cases {
        if conditions
            .iter()
            .all(|condition| holds(condition, new, running))
        {
            return Some(*result);
        }
    }
    None
}

fn holds((key, test): &AnnotationCondition, new: &Resource<'_>, running: &Resource<'_>) -> bool {
    match test {
        ValueTest::Present => new.annotation(key).is_some(),
        ValueTest::AnyOf(words) => has_any_word(new, key, words),
        ValueTest::Without(word) => {
            new.annotation(key).is_some() && !has_any_word(new, key, &[word])
        }
        ValueTest::AnyOfOnEither(words) => {
            has_any_word(new, key, words) || has_any_word(running, key, words)
        }
    }
}

fn has_any_word(resource: &Resource<'_>, key: &str, words: &[&str]) -> bool {
    let is_wanted = |word: &str| words.iter().any(|wanted| word.eq_ignore_ascii_case(wanted));
    let lists_one = |value: &str| value.split(',').map(str::trim).any(is_wanted);
    if resource
        .annotation(key)
        .and_then(Node::text)
        .is_some_and(lists_one)
    {
        return true;
    }
    key.starts_with(FLUX_PREFIX) && resource.label(key).is_some_and(lists_one)
}
