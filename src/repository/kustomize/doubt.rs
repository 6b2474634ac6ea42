//! Why something in a build is not known.

use crate::input::InputId;

/// What makes a value unknown, and the file to name for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    pub cause: DoubtCause,
    pub by: InputId,
}

/// If a key has several doubts, the message is about the one that comes first here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DoubtCause {
    /// The build passes the limits in `sizes.rs`.
    TooLarge,
    /// Flux's image automation rewrites the value in the file.
    ImagePolicy,
    /// The resource is written in a ytt template.
    YttTemplate,
    /// A step may change the value, and podstamp cannot tell whether, or to what.
    Changes,
    /// The search for context reached a limit, so an overlay that it missed may change anything.
    SearchStopped,
    /// A generator makes a ConfigMap or a Secret whose name has no hash.
    Generated,
    /// Flux fills in a `${VAR}`.
    Placeholder,
    /// kustomize repairs a reference to an object that it has renamed.
    Renamed,
    /// The build has resources that are not in the repository.
    Unseen,
    /// A generator makes a ConfigMap or a Secret, and the hash in its name restarts the pods.
    Hashed,
}

/// Whether a step applies to a resource. The `min` of two is "both", and the `max` is "either".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    Perhaps,
    Surely,
}

impl Doubt {
    pub fn new(cause: DoubtCause, by: InputId) -> Self {
        Self { cause, by }
    }

    pub fn changed_by(by: InputId) -> Self {
        Self::new(DoubtCause::Changes, by)
    }
}
