//! Builds operands from a ClusterServiceVersion's examples and an OperandConfig, as ODLM does.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::catalogue::{Catalogue, EXAMPLES};
use super::merge::merge;
use crate::diagnostic::{Diagnostic, Fault, Notice, Source, Topic, suggest};
use crate::k8s::{Field, Resource, group_of, validation};
use crate::stamp::{fold, text_of};
use crate::stream::{Emptiness, Release};
use crate::yaml::{self, Mark, Node, Problem};

/// Each suggestion looks at every kind.
const MAX_SUGGESTIONS: usize = 20;
const VALUE_REFERENCE: &str = "templatingValueFrom";

/// The operands as a YAML stream, and the warnings.
pub fn render(sources: &[Source]) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    let release = Release::new(sources);
    release.require_manifests(Emptiness::Allowed)?;
    let of_type =
        |wanted: (&str, &str)| release.resources(move |group, kind| (group, kind) == wanted);
    let catalogue = Catalogue::new(&of_type(("operators.coreos.com", "ClusterServiceVersion"))?);
    let configs = of_type(("operator.ibm.com", "OperandConfig"))?;
    if configs.is_empty() {
        let problem = Problem::new("the input holds no OperandConfig of operator.ibm.com");
        return Err(problem
            .help("give one, together with its operators' ClusterServiceVersions")
            .into());
    }

    let (mut operands, mut messages) = (IndexMap::new(), Vec::new());
    for config in configs {
        let mut notices = Vec::new();
        let built = of_config(&config.resource, &catalogue, &mut notices)
            .map_err(|fault| fault.into_diagnostic(|problem| config.diagnose(problem)))?;
        for (operand, mark) in built {
            if operands
                .insert(identity(&operand), operand.clone())
                .is_some_and(|earlier| earlier != operand)
            {
                let [kind, name] = [&operand["kind"], &operand["metadata"]["name"]]
                    .map(|it| it.as_str().unwrap_or_default());
                let message = format!(
                    "{kind} {name} is built twice with different content; the last counts, as in a cluster"
                );
                notices.push(Topic::DuplicateOperand.note(Problem::at(mark, message)));
            }
        }
        messages.extend(notices.into_iter().map(|notice| config.locate(notice)));
    }
    let documents: Vec<_> = operands
        .into_values()
        .map(|operand| yaml::to_document(&operand.into()))
        .collect();
    Ok((documents.join("---\n"), messages))
}

/// What makes two operands one object. Those with no name are one only if they are equal.
fn identity(operand: &Json) -> Json {
    let (metadata, group) = (
        &operand["metadata"],
        group_of(operand["apiVersion"].as_str().unwrap_or_default()),
    );
    match &metadata["name"] {
        Json::Null => operand.clone(),
        name => json!([group, operand["kind"], metadata["namespace"], name]),
    }
}

fn of_config(
    config: &Resource<'_>,
    catalogue: &Catalogue<'_>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<(Json, Mark)>, Fault> {
    if let Some(services) = config
        .node
        .find(&["spec", "services"])
        .filter(|services| !services.is_list())
    {
        return Err(services.mistyped("spec.services", "a list").into());
    }
    let mut operands = Vec::new();
    for service in config.node.find_items(&["spec", "services"]) {
        operands.extend(of_service(service, config.namespace, catalogue, notices)?);
    }
    Ok(operands)
}

/// What a service says about one kind.
#[derive(Default)]
struct Overlay<'d> {
    specs: Vec<Node<'d>>,
    metadata: Vec<Node<'d>>,
}

fn of_service(
    service: Node<'_>,
    namespace: Option<&str>,
    catalogue: &Catalogue<'_>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<(Json, Mark)>, Fault> {
    let name = service
        .find_text(&["name"])
        .ok_or_else(|| Problem::at(service.mark(), "a service has no name"))?;
    if service.find_items(&["resources"]).next().is_some() {
        let message = format!("the resources of the service {name} are not resolved or printed");
        notices
            .push(Topic::Unresolved.warning(Problem::at(service.key_mark("resources"), message)));
    }
    let mut overlays = IndexMap::new();
    for section in ["spec", "metadata"] {
        let Some(map) = service.find(&[section]) else {
            continue;
        };
        require_map(map, section)?;
        for (key, value) in map.entries() {
            require_map(value, &format!("{section}.{key}"))?;
            let (_, _, overlay) = overlays
                .entry(fold(key))
                .or_insert_with(|| (key, value.mark(), Overlay::default()));
            if section == "spec" {
                &mut overlay.specs
            } else {
                &mut overlay.metadata
            }
            .push(value);
        }
    }

    let mut operands = Vec::new();
    for (kind, (key, mark, overlay)) in overlays {
        catalogue.check_usable(&kind, name)?;
        let examples = catalogue
            .pick(&kind, name)
            .map_err(|problem| problem.or_at(mark))?;
        if examples.is_empty() {
            let mut problem = Problem::at(mark, format!("{key} matches no kind in any {EXAMPLES}"));
            if notices.len() < MAX_SUGGESTIONS {
                problem.help =
                    suggest::did_you_mean(key, catalogue.kinds.iter().map(String::as_str));
            }
            notices.push(Topic::NoMatch.warning(problem));
        }
        overlay
            .specs
            .iter()
            .for_each(|&spec| warn_of_references(spec, notices));
        let entries = overlay
            .metadata
            .iter()
            .map(|&metadata| metadata_entries(metadata, notices))
            .collect::<Result<Vec<_>, _>>()?;
        for example in examples {
            let mut operand = example.clone();
            for spec in overlay.specs.iter().filter(|spec| !spec.is_null()) {
                operand["spec"] = merge(operand["spec"].take(), spec.to_json()?);
            }
            for (field, key, value) in entries.iter().flatten() {
                operand["metadata"][field.key()][key] = json!(value);
            }
            match (
                namespace,
                operand.get_mut("metadata").and_then(Json::as_object_mut),
            ) {
                (None, Some(metadata)) => drop(metadata.shift_remove("namespace")),
                (None, None) => {}
                (Some(namespace), _) => operand["metadata"]["namespace"] = json!(namespace),
            }
            let annotations = operand["metadata"]["annotations"]
                .as_object()
                .into_iter()
                .flatten();
            let entries =
                annotations.map(|(key, value)| (&**key, value.as_str().unwrap_or_default()));
            validation::check_annotation_size(key, entries)
                .map_err(|cause| Problem::at(mark, cause))?;
            operands.push((operand, mark));
        }
    }
    Ok(operands)
}

fn require_map(node: Node<'_>, name: &str) -> Result<(), Problem> {
    if node.is_map() || node.is_null() {
        Ok(())
    } else {
        Err(node.mistyped(name, "a map"))
    }
}

fn metadata_entries<'d>(
    metadata: Node<'d>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<(Field, &'d str, &'d str)>, Problem> {
    let mut entries = Vec::new();
    for (name, map) in metadata.entries() {
        let Some(field) = Field::BOTH.into_iter().find(|field| field.key() == name) else {
            let help = if name == "name" {
                "a new name would delete and recreate the resource"
            } else {
                "only annotations and labels can"
            };
            return Err(Problem::at(
                metadata.key_mark(name),
                format!("an operand's metadata.{name} cannot be set"),
            )
            .help(help));
        };
        require_map(map, name)?;
        for (key, value) in map.entries() {
            let text = text_of(key, value, notices)?;
            validation::check_entry(field, key, text)
                .map_err(|cause| Problem::at(value.mark(), cause))?;
            entries.push((field, key, text));
        }
    }
    Ok(entries)
}

fn warn_of_references(node: Node<'_>, notices: &mut Vec<Notice>) {
    if node.get(VALUE_REFERENCE).is_some() {
        let message = format!(
            "the value reference {VALUE_REFERENCE} is not resolved, and is printed as it is"
        );
        notices.push(Topic::Unresolved.warning(Problem::at(node.mark(), message)));
    }
    node.entries()
        .into_values()
        .chain(node.items())
        .for_each(|child| warn_of_references(child, notices));
}
