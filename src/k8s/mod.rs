//! What Kubernetes says about resources, pod templates, selectors and metadata.

mod admission;
mod change;
mod config_references;
mod draft;
mod field;
mod images;
mod inherited;
pub mod kbld;
pub mod keys;
mod kinds;
mod metadata_path;
mod pod_metadata;
mod reference;
pub mod renaming;
mod resource;
mod selector;
mod stores;
pub mod update;
pub mod validation;
mod workload;

pub use change::{
    Cause, Change, ChangeKind, Content, Covered, Facts, Requester, flag_name, to_edits,
};
pub use config_references::{ConfigReferences, ConfigUsage, config_references};
pub use draft::{Conflict, ConflictLog, Difference, Draft};
pub use field::Field;
pub use images::{Container, ContainerRole, Images};
pub use inherited::{InheritedMap, InheritedMaps, own_key_reaches_pods};
pub use kinds::{CustomKind, Kinds, Mirror};
pub use metadata_path::{MetadataPath, check_path, containers, nodes_at};
pub use pod_metadata::PodMetadata;
pub use reference::ImageReference;
pub use resource::{
    FoundResource, KUSTOMIZE_GROUP, Resource, controller_of, find_resources, group_of,
};
pub use selector::Selector;
pub use stores::ConfigKind;
pub use workload::Workload;
