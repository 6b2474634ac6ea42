//! Builds operands from a ClusterServiceVersion's examples and an OperandConfig, as ODLM does.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::catalogue::Catalogue;
use super::service::{self, Operand};
use crate::diagnostic::{Diagnostic, Fault, Notice, Source, Topic};
use crate::input::{Emptiness, Release};
use crate::k8s::{Resource, group_of};
use crate::yaml::{self, Problem};

/// The operands as a YAML stream, and the warnings.
pub fn render(sources: &[Source]) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    let release = Release::new(sources);
    release.require_manifests(Emptiness::Allowed)?;
    let csvs = release.resources(is_cluster_service_version)?;
    let catalogue = Catalogue::new(&csvs);
    let configs = release.resources(is_operand_config)?;
    if configs.is_empty() {
        let problem = Problem::new("the input holds no OperandConfig of operator.ibm.com")
            .help("give one, together with its operators' ClusterServiceVersions");
        return Err(problem.into());
    }

    let mut objects_by_identity = IndexMap::new();
    let mut messages = Vec::new();
    for config in configs {
        let mut notices = Vec::new();
        let operands = operands_of(&config.resource, &catalogue, &mut notices)
            .map_err(|fault| fault.into_diagnostic(|problem| config.diagnose(problem)))?;
        for operand in operands {
            let identity = identity(&operand.object);
            if let Some(earlier) = objects_by_identity.get(&identity)
                && *earlier != operand.object
            {
                notices.push(built_twice(&operand));
            }
            objects_by_identity.insert(identity, operand.object);
        }
        for notice in notices {
            messages.push(config.locate(notice));
        }
    }
    let documents: Vec<_> = objects_by_identity
        .into_values()
        .map(|object| yaml::to_document(&object.into()))
        .collect();
    Ok((documents.join("---\n"), messages))
}

fn is_cluster_service_version(group: &str, kind: &str) -> bool {
    group == "operators.coreos.com" && kind == "ClusterServiceVersion"
}

fn is_operand_config(group: &str, kind: &str) -> bool {
    group == "operator.ibm.com" && kind == "OperandConfig"
}

fn operands_of(
    config: &Resource<'_>,
    catalogue: &Catalogue<'_>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Operand>, Fault> {
    let Some(services) = config.node.find(&["spec", "services"]) else {
        return Ok(Vec::new());
    };
    if !services.is_list() {
        return Err(services.mistyped("spec.services", "a list").into());
    }
    let mut operands = Vec::new();
    for service in services.items() {
        let built = service::build_operands(service, config.namespace, catalogue, notices)?;
        operands.extend(built);
    }
    Ok(operands)
}

/// Two operands with equal identities are one object in a cluster. Two without a name count as
/// one only if they are equal throughout.
fn identity(object: &Json) -> Json {
    let metadata = &object["metadata"];
    if metadata["name"].is_null() {
        return object.clone();
    }
    let group = group_of(object["apiVersion"].as_str().unwrap_or_default());
    json!([
        group,
        object["kind"],
        metadata["namespace"],
        metadata["name"]
    ])
}

fn built_twice(Operand { object, asked_at }: &Operand) -> Notice {
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    let message = format!(
        "{kind} {name} is built twice with different content; the last counts, as in a cluster"
    );
    Topic::DuplicateOperand.note(Problem::at(*asked_at, message))
}
