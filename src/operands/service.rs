//! Builds the operands that one service of an OperandConfig asks for.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::catalogue::{Catalogue, EXAMPLES};
use super::merge::merge;
use crate::diagnostic::{Fault, Notice, Topic, suggest};
use crate::k8s::{Field, validation};
use crate::stamp::{fold, text_of};
use crate::yaml::{Mark, Node, Problem};

/// Only so many messages get a suggestion, since each suggestion looks at every kind.
const MAX_SUGGESTIONS: usize = 20;
const VALUE_REFERENCE: &str = "templatingValueFrom";

pub struct Operand {
    pub object: Json,
    /// Where the OperandConfig asks for it.
    pub asked_at: Mark,
}

/// `namespace` is that of the OperandConfig.
pub fn build_operands(
    service: Node<'_>,
    namespace: Option<&str>,
    catalogue: &Catalogue<'_>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Operand>, Fault> {
    let Some(name) = service.find_text(&["name"]) else {
        return Err(Problem::at(service.mark(), "a service has no name").into());
    };
    if service.find_items(&["resources"]).next().is_some() {
        let message = format!("the resources of the service {name} are not resolved or printed");
        let problem = Problem::at(service.key_mark("resources"), message);
        notices.push(Topic::Unresolved.warning(problem));
    }

    let mut operands = Vec::new();
    for (folded_kind, settings) in settings_by_folded_kind(service)? {
        catalogue.check_usable(&folded_kind, name)?;
        let examples = catalogue
            .pick(&folded_kind, name)
            .map_err(|problem| problem.or_at(settings.mark))?;
        if examples.is_empty() {
            warn_of_unknown_kind(&settings, catalogue, notices);
        }
        for &spec in &settings.specs {
            warn_of_references(spec, notices);
        }
        let mut entries = Vec::new();
        for &metadata in &settings.metadata {
            entries.extend(metadata_entries(metadata, notices)?);
        }
        for example in examples {
            operands.push(build_operand(example, &settings, &entries, namespace)?);
        }
    }
    Ok(operands)
}

/// What a service says about one kind. It may spell the kind in several ways.
struct KindSettings<'d> {
    /// The first spelling.
    kind: &'d str,
    mark: Mark,
    /// The kind's entries in the service's `spec`.
    specs: Vec<Node<'d>>,
    /// The kind's entries in the service's `metadata`.
    metadata: Vec<Node<'d>>,
}

fn settings_by_folded_kind(
    service: Node<'_>,
) -> Result<IndexMap<String, KindSettings<'_>>, Problem> {
    let mut by_folded_kind = IndexMap::new();
    for section in ["spec", "metadata"] {
        let Some(map) = service.find(&[section]) else {
            continue;
        };
        require_map(map, section)?;
        for (kind, value) in map.entries() {
            require_map(value, &format!("{section}.{kind}"))?;
            let settings = by_folded_kind.entry(fold(kind)).or_insert(KindSettings {
                kind,
                mark: value.mark(),
                specs: Vec::new(),
                metadata: Vec::new(),
            });
            if section == "spec" {
                settings.specs.push(value);
            } else {
                settings.metadata.push(value);
            }
        }
    }
    Ok(by_folded_kind)
}

/// An annotation or a label for an operand.
struct MetadataEntry<'d> {
    field: Field,
    key: &'d str,
    value: &'d str,
}

fn metadata_entries<'d>(
    metadata: Node<'d>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<MetadataEntry<'d>>, Problem> {
    let mut entries = Vec::new();
    for (name, map) in metadata.entries() {
        let field = match name {
            "annotations" => Field::Annotations,
            "labels" => Field::Labels,
            _ => return Err(cannot_set(metadata, name)),
        };
        require_map(map, name)?;
        for (key, node) in map.entries() {
            let value = text_of(key, node, notices)?;
            validation::check_entry(field, key, value)
                .map_err(|cause| Problem::at(node.mark(), cause))?;
            entries.push(MetadataEntry { field, key, value });
        }
    }
    Ok(entries)
}

fn cannot_set(metadata: Node<'_>, key: &str) -> Problem {
    let help = match key {
        "name" => "a new name would delete and recreate the resource",
        _ => "only annotations and labels can",
    };
    let message = format!("an operand's metadata.{key} cannot be set");
    Problem::at(metadata.key_mark(key), message).help(help)
}

fn build_operand(
    example: &Json,
    settings: &KindSettings<'_>,
    entries: &[MetadataEntry<'_>],
    namespace: Option<&str>,
) -> Result<Operand, Problem> {
    let mut object = example.clone();
    for spec in &settings.specs {
        if !spec.is_null() {
            object["spec"] = merge(object["spec"].take(), spec.to_json()?);
        }
    }
    for entry in entries {
        object["metadata"][entry.field.key()][entry.key] = json!(entry.value);
    }
    if let Some(namespace) = namespace {
        object["metadata"]["namespace"] = json!(namespace);
    } else if let Some(Json::Object(metadata)) = object.get_mut("metadata") {
        metadata.shift_remove("namespace");
    }
    if let Some(Json::Object(annotations)) = object.pointer("/metadata/annotations") {
        let texts = annotations
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()));
        validation::check_annotation_size(settings.kind, texts)
            .map_err(|cause| Problem::at(settings.mark, cause))?;
    }
    Ok(Operand {
        object,
        asked_at: settings.mark,
    })
}

fn require_map(node: Node<'_>, name: &str) -> Result<(), Problem> {
    if node.is_map() || node.is_null() {
        Ok(())
    } else {
        Err(node.mistyped(name, "a map"))
    }
}

fn warn_of_unknown_kind(
    settings: &KindSettings<'_>,
    catalogue: &Catalogue<'_>,
    notices: &mut Vec<Notice>,
) {
    let message = format!("{} matches no kind in any {EXAMPLES}", settings.kind);
    let mut problem = Problem::at(settings.mark, message);
    if notices.len() < MAX_SUGGESTIONS {
        let known_kinds = catalogue.kinds.iter().map(String::as_str);
        problem.help = suggest::did_you_mean(settings.kind, known_kinds);
    }
    notices.push(Topic::NoMatch.warning(problem));
}

/// ODLM would replace a value reference with something that it reads from the cluster.
fn warn_of_references(node: Node<'_>, notices: &mut Vec<Notice>) {
    if node.get(VALUE_REFERENCE).is_some() {
        let message = format!(
            "the value reference {VALUE_REFERENCE} is not resolved, and is printed as it is"
        );
        notices.push(Topic::Unresolved.warning(Problem::at(node.mark(), message)));
    }
    for value in node.entries().into_values() {
        warn_of_references(value, notices);
    }
    for item in node.items() {
        warn_of_references(item, notices);
    }
}
