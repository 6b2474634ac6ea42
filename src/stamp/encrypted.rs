//! A document that SOPS has encrypted is never edited.

use super::stamped::Stamped;
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::Resource;
use crate::yaml::Problem;

/// Whether `resource` is encrypted, and so `result` has to be thrown away.
pub fn rules_out(resource: &Resource<'_>, result: &Result<Stamped<'_>, Fault>) -> bool {
    if !resource.is_encrypted {
        return false;
    }
    match result {
        Ok(stamped) => !stamped.changes.is_empty(),
        // A marker or a label that is encrypted only looks wrong.
        Err(Fault::Here(_)) => true,
        Err(Fault::Elsewhere(_)) => false,
    }
}

pub fn warning(resource: &Resource<'_>) -> Notice {
    let message = "it is encrypted by SOPS, which any edit would break, so it is left alone";
    let problem = Problem::at(resource.node.mark(), message);
    Topic::Encrypted.warning(problem.help("stamp it after `sops -d`, or before you encrypt it"))
}
