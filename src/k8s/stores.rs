//! The kinds that hold a pod's configuration.

use super::resource::Resource;

/// Checksums take objects in the order of these variants, so the order must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConfigKind {
    ConfigMap,
    Secret,
    SealedSecret,
    ExternalSecret,
}

impl ConfigKind {
    /// The kinds that stand in for a Secret: a controller makes the Secret from them.
    pub const STAND_INS: [Self; 2] = [Self::SealedSecret, Self::ExternalSecret];

    pub fn of(group: &str, kind: &str) -> Option<Self> {
        match (group, kind) {
            ("", "ConfigMap") => Some(Self::ConfigMap),
            ("", "Secret") => Some(Self::Secret),
            ("bitnami.com", "SealedSecret") => Some(Self::SealedSecret),
            ("external-secrets.io", "ExternalSecret") => Some(Self::ExternalSecret),
            _ => None,
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
            Self::SealedSecret => "SealedSecret",
            Self::ExternalSecret => "ExternalSecret",
        }
    }

    pub fn is_stand_in(self) -> bool {
        Self::STAND_INS.contains(&self)
    }

    /// The kind by which a pod refers to it.
    pub fn produces(self) -> Self {
        if self.is_stand_in() {
            Self::Secret
        } else {
            self
        }
    }

    /// The name by which a pod refers to `resource`, which is of this kind.
    /// `None` for an ExternalSecret that makes no Secret.
    pub fn produced_name<'d>(self, resource: &Resource<'d>) -> Option<&'d str> {
        if self != Self::ExternalSecret {
            return resource.name();
        }
        let Some(target) = resource.node.find(&["spec", "target"]) else {
            return resource.name();
        };
        let creates_nothing = target.find_text(&["creationPolicy"]) == Some("None");
        let creates_other_kind = target.find(&["manifest"]).is_some();
        if creates_nothing || creates_other_kind {
            return None;
        }
        target.find_text(&["name"]).or_else(|| resource.name())
    }
}
