//! A document that SOPS has encrypted is never edited.

use crate::diagnostic::{Notice, Topic};
use crate::k8s::Resource;
use crate::yaml::Problem;

pub fn warning(resource: &Resource<'_>) -> Notice {
    let problem = Problem::at(
        resource.node.mark(),
        "it is encrypted by SOPS, which any edit would break, so it is left alone",
    );
    Topic::Encrypted.warning(problem.help("stamp it after `sops -d`, or before you encrypt it"))
}
