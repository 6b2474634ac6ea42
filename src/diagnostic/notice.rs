//! Warnings and notes, and the stable names by which `--allow` silences them.

use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::suggest;
use crate::yaml::Problem;

/// A warning or a note that does not yet know the name of its input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    pub topic: Topic,
    pub severity: Severity,
    pub problem: Problem,
    /// The one annotation or label that it is about. A guard that drops the key drops the notice with it.
    pub key: Option<String>,
}

impl Notice {
    pub fn about_key(self, key: &str) -> Self {
        Self {
            key: Some(key.to_owned()),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The result may be wrong, so `--strict` fails.
    Warning,
    Note,
}

macro_rules! topics {
    ($($variant:ident = $name:literal,)*) => {
        /// What a warning or a note is about. The reference explains each, and a name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Topic {
            $($variant,)*
        }

        impl Topic {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

topics! {
    AbsentContainer = "absent-container",
    AmbiguousSource = "ambiguous-source",
    ChartHandles = "chart-handles",
    ChartTemplates = "chart-templates",
    ContextLimit = "context-limit",
    Deselected = "deselected",
    DifferentDefault = "different-default",
    DuplicateOperand = "duplicate-operand",
    Encrypted = "encrypted",
    Held = "held",
    IdleMarker = "idle-marker",
    IdleSelection = "idle-selection",
    IgnoredText = "ignored-text",
    ImagePolicy = "image-policy",
    LinkedFolder = "linked-folder",
    MainContainer = "main-container",
    MaskedDiff = "masked-diff",
    MisplacedMarker = "misplaced-marker",
    MissingFact = "missing-fact",
    NoApiVersion = "no-api-version",
    NoConfig = "no-config",
    NoKind = "no-kind",
    NoMatch = "no-match",
    NoPodLabels = "no-pod-labels",
    NoRecord = "no-record",
    NoTag = "no-tag",
    NoTemplate = "no-template",
    NoWorkload = "no-workload",
    NotAMap = "not-a-map",
    NotBase64 = "not-base64",
    NotCovered = "not-covered",
    NotSkipped = "not-skipped",
    NotText = "not-text",
    OtherNamespace = "other-namespace",
    Overlay = "overlay",
    Placeholder = "placeholder",
    Refused = "refused",
    ReservedKey = "reserved-key",
    Selected = "selected",
    SeveralTags = "several-tags",
    SparedKey = "spared-key",
    TemplatedValue = "templated-value",
    UnknownKind = "unknown-kind",
    UnknownMarker = "unknown-marker",
    UnknownOwner = "unknown-owner",
    UnknownSource = "unknown-source",
    UnnamedContainer = "unnamed-container",
    Unreached = "unreached",
    Unresolved = "unresolved",
    Utf16Diff = "utf-16-diff",
}

impl Topic {
    pub fn warning(self, problem: Problem) -> Notice {
        Notice {
            topic: self,
            severity: Severity::Warning,
            problem,
            key: None,
        }
    }

    pub fn note(self, problem: Problem) -> Notice {
        Notice {
            topic: self,
            severity: Severity::Note,
            problem,
            key: None,
        }
    }
}

impl FromStr for Topic {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(topic) = Self::ALL.iter().find(|topic| topic.name() == name) {
            return Ok(*topic);
        }
        let names = Self::ALL.iter().map(|topic| topic.name());
        let help = suggest::did_you_mean_or_list(name, names);
        Err(format!("no warning or note is named {name:?}; {help}"))
    }
}

impl Serialize for Topic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
