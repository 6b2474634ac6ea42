//! What one pod's checksum rests on, so that a driver can judge whether it will stay true.

use crate::config::ChecksumMode;
use crate::input::{Address, InputId};
use crate::k8s::{ConfigKind, Requester};

#[derive(Clone)]
pub struct ChecksumBasis<'d> {
    /// The identity of the pod's metadata, such as `spec.template.metadata`.
    pub metadata_path: String,
    pub by: Requester<'d>,
    pub mode: ChecksumMode,
    /// All that the pod names, whether or not it was found.
    pub references: Vec<PodConfigReference>,
    /// In the order in which they were hashed.
    pub covered: Vec<CoveredObject>,
    /// The inputs that have an object of the pod which cannot be read.
    pub unreadable: Vec<InputId>,
}

/// A ConfigMap or a Secret that a pod names.
#[derive(Clone)]
pub struct PodConfigReference {
    pub store: ConfigKind,
    pub name: String,
    /// The pod itself reads it. Otherwise only a volume's driver does.
    pub is_direct: bool,
}

#[derive(Clone)]
pub struct CoveredObject {
    pub store: ConfigKind,
    /// As the pod refers to it.
    pub name: String,
    pub address: Address,
}

impl PodConfigReference {
    /// Whether a checksum of this mode covers an object of the kind `found` that answers this reference.
    pub fn counts(&self, mode: ChecksumMode, found: ConfigKind) -> bool {
        mode == ChecksumMode::Precise || self.is_direct && !found.is_stand_in()
    }
}

impl ChecksumBasis<'_> {
    /// The references that the checksum covers if their objects are found.
    pub fn counted_references(&self) -> impl Iterator<Item = &PodConfigReference> {
        let references = self.references.iter();
        references.filter(|reference| reference.counts(self.mode, reference.store))
    }
}

/// The kind that a pod names, and then the kinds that produce it, such as SealedSecret for Secret.
pub fn kinds_that_give(store: ConfigKind) -> impl Iterator<Item = ConfigKind> {
    let producers = ConfigKind::STAND_INS
        .into_iter()
        .filter(move |stand_in| stand_in.produces() == store);
    std::iter::once(store).chain(producers)
}
