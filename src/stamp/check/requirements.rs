//! `--require-label` and `--require-annotation`.

use super::inspection::{Inspection, MissingTemplate};
use crate::config::{Config, Requirement, Rule, RuleSource};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Draft, Field, InheritedMaps, Kinds, Mirror, PodMetadata, Resource, Workload};
use crate::stamp::subject::Subject;
use crate::yaml::{Node, Problem, ScalarType};

/// A requirement that a pod fails.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnmetRequirement {
    pub field: Field,
    pub problem: Problem,
}

pub struct RequirementsResult {
    pub inspection: Inspection,
    pub unmet: Vec<UnmetRequirement>,
}

/// Judges the pods as they will be.
pub fn check(config: &Config, subject: &mut Subject<'_>) -> RequirementsResult {
    let kinds = &config.kinds;
    let workload = &subject.workload;
    let mut inspection = Inspection::NotRequired;
    let mut unmet = Vec::new();
    if subject
        .rules
        .iter()
        .all(|(_, rule)| rule.requirements.is_empty())
    {
        return RequirementsResult { inspection, unmet };
    }
    if workload.pods().is_empty() {
        inspection = Inspection::without_template(kinds, &workload.resource);
    } else if let Some(missing) = MissingTemplate::of_operator(kinds, &workload.resource) {
        inspection = Inspection::TemplateMissing(missing);
    }

    let mut warnings = Vec::new();
    for (pod_index, pod) in workload.pods().iter().enumerate() {
        for rule in subject.rules_of_pod(pod_index) {
            for requirement in &rule.requirements {
                if kinds.is_reserved(&workload.resource, requirement.field, &requirement.key) {
                    warnings.push(reserved_key_warning(requirement));
                    if !config.allowed.contains(&Topic::ReservedKey) {
                        inspection = Inspection::blocked(format!(
                            "its operator decides on {}",
                            requirement.key
                        ));
                    }
                    continue;
                }
                inspection = inspection.max(Inspection::Checked);
                if let Some(problem) = check_pod(workload, pod, rule, requirement) {
                    let field = requirement.field;
                    unmet.push(UnmetRequirement { field, problem });
                }
                check_workflow_steps(kinds, workload, requirement, &mut unmet);
            }
        }
    }
    subject.notices.append(&mut warnings);
    RequirementsResult { inspection, unmet }
}

/// A step that has the key overrides the value of the Workflow's `podMetadata`.
fn check_workflow_steps(
    kinds: &Kinds,
    workload: &Workload<'_>,
    requirement: &Requirement,
    unmet: &mut Vec<UnmetRequirement>,
) {
    let Some((Mirror::OfPods, _)) = kinds.mirrors(&workload.resource) else {
        return;
    };
    for step in &workload.mirrors {
        let draft = step.draft(requirement.field);
        if draft.will_hold(&requirement.key)
            && let Some(problem) = check_map(requirement, draft)
        {
            let field = requirement.field;
            unmet.push(UnmetRequirement { field, problem });
        }
    }
}

/// Judges the value that the pod really gets, whether from its own metadata or by inheritance.
fn check_pod<'d>(
    workload: &Workload<'d>,
    pod: &PodMetadata<'d>,
    rule: &Rule,
    requirement: &Requirement,
) -> Option<Problem> {
    let Requirement { field, key, .. } = requirement;
    let draft = pod.draft(*field);
    let is_writable = pod.location.key(*field).is_some();
    let inherited = InheritedMaps::of(workload, pod, *field);

    let source = if is_writable && draft.will_hold(key) {
        inherited.overriding(key)
    } else {
        inherited.giving(key)
    };
    let problem = match source {
        Some(map) => check_map(requirement, &map.draft)?,
        None if is_writable => check_map(requirement, draft)?,
        None => Problem::at(draft.mark, requirement.complaint(None)?),
    };
    if problem.help.is_some() {
        return Some(problem);
    }
    let help = match source {
        Some(map) if map.is_own() => help_to_set_on_workload(rule, *field),
        Some(map) => format!("the pods inherit it, so change it in {}", map.name()),
        None if !is_writable && inherited.would_take_from_workload(key) => {
            help_to_set_on_workload(rule, *field)
        }
        None if !is_writable => help_without_pod_labels(&workload.resource),
        // With no metadata to point at, the line alone does not say which pods are meant.
        None if workload.pods().len() > 1 && pod.location.holder().is_none() => {
            format!("set it in {}", pod.location.identity)
        }
        None => return Some(problem),
    };
    Some(problem.help(help))
}

fn check_map(requirement: &Requirement, map: &Draft<'_>) -> Option<Problem> {
    let key = requirement.key.as_str();
    // Whatever a step sets is written as text.
    if map.request(key).is_none()
        && let Some(&value) = map.written().get(key)
        && let Some(ScalarType::Bool | ScalarType::Number) = value.scalar_type()
    {
        return Some(not_text(requirement, value));
    }
    let message = requirement.complaint(map.result_text(key))?;
    Some(Problem::at(map.mark_of(key), message))
}

fn not_text(requirement: &Requirement, value: Node<'_>) -> Problem {
    let noun = requirement.field.singular();
    let key = &requirement.key;
    let text = value.text().unwrap_or_default();
    let message = format!(
        "the required pod {noun} {key} is {text}, which is {} and not text",
        value.describe()
    );
    Problem::at(value.mark(), message).help(format!("quote it: \"{text}\""))
}

fn help_to_set_on_workload(rule: &Rule, field: Field) -> String {
    let option = match rule.source {
        RuleSource::Flags => "--target workload",
        RuleSource::Config { .. } => "`target: workload`",
    };
    format!(
        "the pods inherit the workload's own {}, so set it there, as {option} does",
        field.key()
    )
}

fn help_without_pod_labels(resource: &Resource<'_>) -> String {
    let kind = resource.kind;
    let name = resource.name().unwrap_or("*");
    format!(
        "{kind} has no field for pod labels, so check its running pods, and add --skip {kind}/{name} here"
    )
}

fn reserved_key_warning(requirement: &Requirement) -> Notice {
    let noun = requirement.field.singular();
    let key = &requirement.key;
    let message =
        format!("its operator decides on the pod {noun} {key}, so the requirement is not checked");
    Topic::ReservedKey.warning(Problem::new(message))
}
