//! What Kubernetes says about resources, pod templates, selectors and metadata.

mod change;
mod draft;
mod field;
mod images;
pub mod kbld;
pub mod keys;
mod kinds;
mod reference;
pub mod renaming;
mod resource;
mod selector;
mod site;
mod stores;
mod template;
pub mod update;
pub mod validation;
mod workload;

pub use change::{Action, Cause, Change, Content, Covered, Facts, Origin, flag_name, to_edits};
pub use draft::{Draft, Request};
pub use field::Field;
pub use images::{Container, Images, Role};
pub use kinds::{CustomKind, Kinds, Mirror};
pub use reference::Reference;
pub use resource::{Found, KUSTOMIZE_GROUP, Resource, controller_of, find_resources, group_of};
pub use selector::Selector;
pub use site::{Site, check_path, containers, nodes_at};
pub use stores::{Store, Use, Uses, uses_of};
pub use template::Template;
pub use workload::Workload;
