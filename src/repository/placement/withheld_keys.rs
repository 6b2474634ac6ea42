//! Gathers the keys of one workload that a build will not have as stamping it would, and words the messages.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Notice, Severity, Topic, listed};
use crate::input::InputId;
use crate::k8s::keys;
use crate::repository::files::RepositoryFiles;
use crate::repository::kustomize::{DoubtCause, LIMITS};
use crate::repository::templates::TemplateTool;
use crate::stamp::SkippedKey;
use crate::yaml::Problem;

const STAMP_THE_BUILD: &str =
    "stamp the build, with `kustomize build | podstamp` or podstamp as a KRM function";
const USE_THE_WEBHOOK: &str = "stamp it in the cluster, with the webhook";

/// The keys that share a reason and a severity share a message.
#[derive(Default)]
pub struct WithheldKeys(BTreeMap<Heading, Group>);

/// What there is to say about one key in one build.
pub struct Explanation {
    reason: Reason,
    severity: Severity,
    /// The files that the message names.
    inputs: Vec<InputId>,
}

/// Messages come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Doubt(DoubtCause),
    Disagreement,
    SharedPatch,
    Reliance,
    Selector,
    NoArrival,
    PartialMove,
    Overridden,
    Dropped,
    Kept,
    /// The key is edited, under a step that podstamp cannot follow.
    OpaqueStep,
    /// The key suits what Flux or Argo CD deploys, and not `kustomize build` by itself.
    Superseded,
}

/// What a reason says about its keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyFate {
    /// podstamp did not write the key. The report gives this text.
    Skipped(&'static str),
    /// podstamp wrote what it could, and the build has something else.
    DiffersInBuild,
    /// The key is right, for all that podstamp can tell.
    Unconfirmed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Heading {
    reason: Reason,
    is_warning: bool,
}

#[derive(Default)]
struct Group {
    inputs: BTreeSet<InputId>,
    keys: BTreeSet<String>,
}

impl WithheldKeys {
    pub fn add(&mut self, explanation: Explanation, key: &str) {
        let heading = Heading {
            reason: explanation.reason,
            is_warning: explanation.severity == Severity::Warning,
        };
        let group = self.0.entry(heading).or_default();
        group.inputs.extend(explanation.inputs);
        group.keys.insert(key.to_owned());
    }

    /// Whether a build is known to fall short on `key`.
    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(heading, group)| {
            heading.reason.fate() != KeyFate::Unconfirmed && group.keys.contains(key)
        })
    }

    pub fn skipped_keys(&self) -> Vec<SkippedKey> {
        let mut skipped = Vec::new();
        for (heading, group) in &self.0 {
            if let KeyFate::Skipped(text) = heading.reason.fate() {
                skipped.extend(group.keys.iter().map(|key| SkippedKey::new(key, text)));
            }
        }
        skipped
    }

    pub fn notices(&self, files: &RepositoryFiles<'_>) -> Vec<Notice> {
        let mut notices = Vec::new();
        for (heading, group) in &self.0 {
            let topic = heading.reason.topic();
            let problem = Wording::of(group, files).problem(heading.reason);
            notices.push(if heading.is_warning {
                topic.warning(problem)
            } else {
                topic.note(problem)
            });
        }
        notices
    }
}

impl Explanation {
    pub fn new(
        reason: Reason,
        severity: Severity,
        inputs: impl IntoIterator<Item = InputId>,
    ) -> Self {
        Self {
            reason,
            severity,
            inputs: inputs.into_iter().collect(),
        }
    }

    pub fn note(reason: Reason, inputs: impl IntoIterator<Item = InputId>) -> Self {
        Self::new(reason, Severity::Note, inputs)
    }
}

impl Reason {
    fn fate(self) -> KeyFate {
        match self {
            Self::Doubt(_) => KeyFate::Skipped("a build may make it false"),
            Self::Disagreement | Self::SharedPatch => KeyFate::Skipped("its builds disagree"),
            Self::Reliance | Self::Selector => KeyFate::Skipped("a kustomization relies on it"),
            Self::NoArrival => KeyFate::Skipped("it would not reach the pods"),
            Self::PartialMove => KeyFate::Skipped("another file would keep it on the workload"),
            Self::Overridden | Self::Dropped | Self::Kept | Self::Superseded => {
                KeyFate::DiffersInBuild
            }
            Self::OpaqueStep => KeyFate::Unconfirmed,
        }
    }

    fn topic(self) -> Topic {
        if self == Self::Doubt(DoubtCause::ImagePolicy) {
            Topic::ImagePolicy
        } else {
            Topic::Overlay
        }
    }
}

/// The parts of a message that depend on its files and keys.
struct Wording {
    files: String,
    /// The ending of a verb whose subject is `files`.
    s: &'static str,
    keys: String,
    /// The verb for `keys`.
    are: &'static str,
    /// What the keys rest on.
    basis: &'static str,
}

impl Wording {
    fn of(group: &Group, files: &RepositoryFiles<'_>) -> Self {
        let names = group.inputs.iter().map(|&input| &files.sources[input].name);
        let names: BTreeSet<_> = names.collect();
        let basis = if group.keys.iter().all(|key| keys::is_image_key(key)) {
            "the image"
        } else if group.keys.iter().all(|key| key == keys::CONFIG_CHECKSUM) {
            "the pod's ConfigMaps or Secrets"
        } else {
            "what the stamps depend on"
        };
        Self {
            files: listed(&names),
            s: if names.len() == 1 { "s" } else { "" },
            keys: listed(&group.keys),
            are: if group.keys.len() == 1 { "is" } else { "are" },
            basis,
        }
    }

    fn problem(&self, reason: Reason) -> Problem {
        let Self {
            files,
            s,
            keys,
            are,
            ..
        } = self;
        match reason {
            Reason::Doubt(cause) => self.problem_of_doubt(cause),
            Reason::Disagreement => Problem::new(format!(
                "the builds of {files} want different values, so {keys} {are} left out"
            ))
            .help(STAMP_THE_BUILD),
            Reason::SharedPatch => Problem::new(format!(
                "{files} set{s} {keys} for several workloads, which want different values"
            ))
            .help("take it out of the patch, or give each workload a patch of its own"),
            Reason::Reliance => Problem::new(format!(
                "{keys} {are} not changed, because of a patch, a replacement or a variable in {files}"
            ))
            .help("change that first, since its build would break or change"),
            Reason::Selector => self
                .not_written(format!("the selector in the build of {files} needs the old value"))
                .help("a selector cannot change, so leave the label alone"),
            Reason::NoArrival => Problem::new(format!(
                "{keys} would not reach the pods of every build, and so {are} not moved off the workload"
            ))
            .help(STAMP_THE_BUILD),
            Reason::PartialMove => Problem::new(format!(
                "{keys} {are} not moved off the workload, since {files} may still set a value there"
            ))
            .help(format!("name the base and its patches together, or {STAMP_THE_BUILD}")),
            Reason::Overridden => Problem::new(format!(
                "{files} set{s} {keys} to another value, which wins in the build"
            ))
            .help("change it there"),
            Reason::Dropped => Problem::new(format!("{files} drop{s} {keys} from the build"))
                .help(format!("have patches set single keys, or {STAMP_THE_BUILD}")),
            Reason::Kept => Problem::new(format!("{files} still set{s} {keys} in the build"))
                .help("remove it there"),
            Reason::OpaqueStep => Problem::new(format!(
                "{files} use{s} a plugin or a file that podstamp cannot read, \
                 which may override {keys} or need the old value"
            ))
            .help("check the result with `kustomize build`"),
            Reason::Superseded => Problem::new(format!(
                "{keys} {are} stamped for the build of {files}, which `kustomize build` alone does not give"
            ))
            .help("there is nothing to do if that is how it is deployed"),
        }
    }

    fn problem_of_doubt(&self, cause: DoubtCause) -> Problem {
        let Self {
            files, s, basis, ..
        } = self;
        match cause {
            DoubtCause::TooLarge => self
                .not_written(format!("the build of {files} is too large to follow"))
                .help(format!("the limits are {LIMITS}")),
            DoubtCause::ImagePolicy => self
                .not_written(format!(
                    "Flux rewrites an image with an $imagepolicy comment in {files}"
                ))
                .help(USE_THE_WEBHOOK),
            DoubtCause::YttTemplate => self
                .not_written(format!("ytt has yet to render {files}"))
                .help(TemplateTool::Ytt.help()),
            DoubtCause::Changes | DoubtCause::Renamed => self
                .not_written(format!("{files} may change {basis}"))
                .help(STAMP_THE_BUILD),
            DoubtCause::SearchStopped => self
                .not_written(format!("the search for kustomizations stopped early, and one that it missed may change {basis}"))
                .help(format!("leave out what is large with --exclude or .gitignore, or {STAMP_THE_BUILD}")),
            DoubtCause::Generated => self
                .not_written(format!(
                    "{files} generate{s} a ConfigMap or Secret of the pod with no hash in its name"
                ))
                .help("remove disableNameSuffixHash, so that new data restarts the pods"),
            DoubtCause::Hashed => self
                .not_written(format!(
                    "{files} generate{s} a ConfigMap or Secret of the pod"
                ))
                .help(
                    "the hash in its name restarts the pods; \
                     exclude it with podstamp/checksum-sources to cover the rest",
                ),
            DoubtCause::Placeholder => self
                .not_written(format!("{files} fill{s} in placeholders after the build"))
                .help(USE_THE_WEBHOOK),
            DoubtCause::Unseen => self
                .not_written(format!(
                    "{files} bring{s} resources from outside the repository"
                ))
                .help(STAMP_THE_BUILD),
        }
    }

    fn not_written(&self, cause: String) -> Problem {
        Problem::new(format!(
            "{cause}, so {} {} not written",
            self.keys, self.are
        ))
    }
}
