//! Repeats the changes in the other places that a kind has for the same keys.

use super::assign::removes_by_pattern;
use super::subject::Subject;
use crate::config::{AssignmentKind, AssignmentTarget, Config, OnConflict, Rule};
use crate::diagnostic::Fault;
use crate::k8s::{Cause, Draft, Field, Mirror, PodMetadata, Requester, keys};
use crate::yaml::Problem;

pub fn follow(
    config: &Config,
    Subject {
        workload, rules, ..
    }: &mut Subject<'_>,
) -> Result<(), Fault> {
    let Some((mirror, _)) = config.kinds.mirrors(&workload.resource) else {
        return Ok(());
    };
    let mut mirrors = std::mem::take(&mut workload.mirrors);
    let (source, other_side) = match mirror {
        Mirror::OfWorkload => (Some(&workload.own), AssignmentTarget::Pods),
        Mirror::OfPods => (workload.pods().first(), AssignmentTarget::Workload),
    };
    let policy = config
        .on_conflict
        .or(rules.iter().rev().find_map(|(_, rule)| rule.on_conflict))
        .unwrap_or_default();
    for template in &mut mirrors {
        for field in Field::BOTH {
            let (Some(source), Some(_)) = (source, Draft::node(&template.site, field)?) else {
                continue;
            };
            let draft = template.draft_mut(field);
            for (_, rule) in rules.iter().filter(|(_, rule)| rule.target != other_side) {
                apply_own_verdicts(mirror, rule, source, draft);
            }
            repeat(mirror, policy, source.draft(field), draft)?;
        }
    }
    workload.mirrors = mirrors;
    Ok(())
}

/// A removal pattern and a default depend on what the mirror holds, which may differ from its source.
fn apply_own_verdicts<'d>(
    mirror: Mirror,
    rule: &'d Rule,
    source: &PodMetadata<'d>,
    draft: &mut Draft<'d>,
) {
    let field = draft.field;
    let by: Requester<'d> = rule.source.origin(
        if field == Field::Labels {
            "label"
        } else {
            "annotate"
        },
        None,
    );
    let matched = draft
        .all_keys()
        .filter(|key| removes_by_pattern(rule, &source.site, field, key))
        .map(str::to_owned);
    matched
        .collect::<Vec<_>>()
        .iter()
        .for_each(|key| draft.put(key, None, Cause::Stated, by));
    let defaults = rule
        .assignments
        .iter()
        .filter(|_| rule.if_absent && mirror == Mirror::OfWorkload);
    for assignment in defaults.filter(|one| one.field == field && !one.has_template()) {
        if let AssignmentKind::Put {
            key,
            value: Some(value),
        } = &assignment.operation
            && source.draft(field).has_value(&key.source)
            && !(draft.has_value(&key.source) || keys::never_travels(&key.source))
        {
            draft.put_text(&key.source, Some(&value.source), Cause::Stated, by);
        }
    }
}

fn repeat<'d>(
    mirror: Mirror,
    policy: OnConflict,
    source: &Draft<'d>,
    draft: &mut Draft<'d>,
) -> Result<(), Problem> {
    for (key, request) in source
        .requests()
        .filter(|(key, _)| !keys::never_travels(key))
    {
        let is_due = match (mirror, request.cause) {
            (Mirror::OfPods, _) if !draft.written().contains_key(key) => false,
            (_, Cause::Live | Cause::Record) | (Mirror::OfWorkload, Cause::Copied) => false,
            (_, Cause::Derived(_)) if !source.is_stated(key) => !draft.has_value(key),
            (_, Cause::Copied)
                if policy == OnConflict::Error && draft.text(key) != source.text(key) =>
            {
                let message = format!(
                    "the step's {} {key} differs from the workload's",
                    draft.field.singular()
                );
                let help = "make them equal, or choose --on-conflict overwrite or keep";
                return Err(Problem::at(draft.mark_of(key), message).help(help));
            }
            (_, Cause::Copied) => policy == OnConflict::Overwrite,
            _ => true,
        };
        if is_due {
            draft.put(key, request.value.clone(), request.cause, request.by);
        }
    }
    Ok(())
}
