//! Says cause a build will not be what stamping it would give.

use std::collections::{BTreeMap, BTreeSet};

use super::decision::Obstacle;
use crate::diagnostic::{Notice, Topic, listed};
use crate::k8s::keys;
use crate::repository::files::RepositoryFiles;
use crate::repository::kustomize::{DoubtCause, LIMITS};
use crate::stamp::SkippedKey;
use crate::yaml::Problem;

const STAMP_THE_BUILD: &str =
    "stamp the build, with `kustomize build | podstamp` or podstamp as a KRM function";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Doubt(DoubtCause),
    Disagreement,
    SharedPatch,
    Reliance,
    Selector,
    NoArrival,
    Overridden,
    Dropped,
    Kept,
    /// The key is edited, under a step that podstamp cannot follow.
    UnreadStep,
    /// Only `kustomize build` by itself wants otherwise.
    Superseded,
}

/// By reason, and by whether it is a warning: the inputs to blame, and the keys.
#[derive(Default)]
pub struct WithheldKeys(BTreeMap<(Reason, bool), (BTreeSet<usize>, BTreeSet<String>)>);

impl WithheldKeys {
    pub fn add(
        &mut self,
        reason: Reason,
        is_warning: bool,
        inputs: impl IntoIterator<Item = usize>,
        key: &str,
    ) {
        let (blamed, keys) = self.0.entry((reason, is_warning)).or_default();
        blamed.extend(inputs);
        keys.insert(key.to_owned());
    }

    pub fn add_obstacle(&mut self, obstacle: &Obstacle, is_warning: bool, key: &str) {
        match *obstacle {
            Obstacle::Doubt(ref blames) => {
                let Some(cause) = blames.first().map(|blame| blame.cause) else {
                    return;
                };
                let inputs = blames
                    .iter()
                    .filter(|blame| blame.cause == cause)
                    .map(|blame| blame.by);
                self.add(
                    Reason::Doubt(cause),
                    is_warning || cause == DoubtCause::Generated,
                    inputs,
                    key,
                );
            }
            Obstacle::Disagreement(one, other) => {
                self.add(Reason::Disagreement, is_warning, [one, other], key)
            }
            Obstacle::SharedPatch(by) => self.add(Reason::SharedPatch, is_warning, [by], key),
            Obstacle::Reliance(by) => self.add(Reason::Reliance, is_warning, [by], key),
            Obstacle::Selector(by) => self.add(Reason::Selector, true, [by], key),
            Obstacle::NoArrival => self.add(Reason::NoArrival, false, [], key),
            Obstacle::Failure => {}
        }
    }

    /// Whether the build is known to fall short on `key`.
    pub fn has(&self, key: &str) -> bool {
        self.0
            .iter()
            .any(|((reason, _), (_, keys))| *reason != Reason::UnreadStep && keys.contains(key))
    }

    pub fn skipped_keys(&self) -> impl Iterator<Item = SkippedKey> {
        let of_reason =
            |((reason, _), (_, keys)): (&(Reason, bool), &(_, BTreeSet<String>))| -> Vec<_> {
                let text = match reason {
                    Reason::Doubt(_) => "a build may make it false",
                    Reason::Disagreement | Reason::SharedPatch => "its builds disagree",
                    Reason::Reliance | Reason::Selector => "a kustomization relies on it",
                    Reason::NoArrival => "it would not reach the pods",
                    _ => return Vec::new(),
                };
                keys.iter().map(|key| SkippedKey::new(key, text)).collect()
            };
        self.0.iter().flat_map(of_reason)
    }

    pub fn notices(&self, release: &RepositoryFiles<'_>) -> impl Iterator<Item = Notice> {
        self.0.iter().map(|(&(reason, is_warning), (inputs, keys))| {
            let names: BTreeSet<_> = inputs.iter().map(|&input| &release.sources[input].name).collect();
            let (files, are) = (listed(&names), if keys.len() == 1 { "is" } else { "are" });
            let basis = match keys.iter().find(|key| !keys::is_image_key(key)) {
                None => "the image",
                Some(key) if keys.len() == 1 && key == keys::CONFIG_CHECKSUM => "the pod's ConfigMaps or Secrets",
                Some(_) => "what the stamps depend on",
            };
            let (s, keys) = (if names.len() == 1 { "s" } else { "" }, listed(keys));
            let withheld = format!("so {keys} {are} not written");
            let (message, help) = match reason {
                Reason::Doubt(DoubtCause::TooLarge) => {
                    (format!("the build of {files} is too large to follow, {withheld}"), format!("the limits are {LIMITS}"))
                }
                Reason::Doubt(DoubtCause::ImagePolicy) => (
                    format!("Flux rewrites an image with an $imagepolicy comment in {files}, {withheld}"),
                    "stamp it in the cluster, with the webhook".to_owned(),
                ),
                Reason::Doubt(DoubtCause::Generated) => {
                    (format!("{files} generate{s} a ConfigMap or Secret of the pod with no hash in its name, {withheld}"), "remove disableNameSuffixHash, so that new data restarts the pods".to_owned())
                }
                Reason::Doubt(DoubtCause::Hashed) => {
                    (format!("{files} generate{s} a ConfigMap or Secret of the pod, {withheld}"), "the hash in its name restarts the pods; exclude it with podstamp/checksum-sources to cover the rest".to_owned())
                }
                Reason::Doubt(DoubtCause::Unseen) => (format!("{files} bring{s} resources from outside the repository, {withheld}"), STAMP_THE_BUILD.to_owned()),
                Reason::Doubt(DoubtCause::Placeholder) => (format!("{files} fill{s} in placeholders after the build, {withheld}"), "stamp it in the cluster, with the webhook".to_owned()),
                Reason::Doubt(DoubtCause::Changes | DoubtCause::Renamed) => (format!("{files} may change {basis}, {withheld}"), STAMP_THE_BUILD.to_owned()),
                Reason::Disagreement => (format!("the builds of {files} want different values, so {keys} {are} left out"), STAMP_THE_BUILD.to_owned()),
                Reason::Reliance => (format!("{keys} {are} not changed, because of a patch, a replacement or a variable in {files}"), "change that first, since its build would break or change".to_owned()),
                Reason::SharedPatch => (format!("{files} set{s} {keys} for several workloads, which want different values"), "take it out of the patch, or give each workload a patch of its own".to_owned()),
                Reason::Selector => (format!("the selector in the build of {files} needs the old value, {withheld}"), "a selector cannot change, so leave the label alone".to_owned()),
                Reason::NoArrival => (format!("{keys} would not reach the pods of every build, and so {are} not moved off the workload"), STAMP_THE_BUILD.to_owned()),
                Reason::Overridden => (format!("{files} set{s} {keys} to another value, which wins in the build"), "change it there".to_owned()),
                Reason::Dropped => (format!("{files} drop{s} {keys} from the build"), format!("have patches set single keys, or {STAMP_THE_BUILD}")),
                Reason::Kept => (format!("{files} still set{s} {keys} in the build"), "remove it there".to_owned()),
                Reason::UnreadStep => (format!("{files} use{s} a plugin or a file that podstamp cannot read, which may override {keys} or need the old value"), "check the result with `kustomize build`".to_owned()),
                Reason::Superseded => (format!("{keys} {are} stamped for the build of {files}, which `kustomize build` alone does not give"), "there is nothing to do if that is how it is deployed".to_owned()),
            };
            let topic = if reason == Reason::Doubt(DoubtCause::ImagePolicy) { Topic::ImagePolicy } else { Topic::Overlay };
            let problem = Problem::new(message).help(help);
            if is_warning { topic.warning(problem) } else { topic.note(problem) }
        })
    }
}
