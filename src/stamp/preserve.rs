//! Carries hand-added annotations over from the previous release.

use std::collections::BTreeSet;

use super::assign;
use super::context::Context;
use super::subject::Subject;
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Field, Origin, Workload, keys};
use crate::live::{Counterpart, Record};
use crate::yaml::Problem;

/// Hides the keys that an earlier run carried over, so that this run decides as that one did.
pub fn hide_carried(subject: &mut Subject<'_>) -> Result<(), Fault> {
    if !subject.is_left_alone()
        && let Some(record) = Record::of(&subject.workload.resource)?
    {
        record.hide_carried(&mut subject.workload);
    }
    Ok(())
}

/// Records what is declared, then adds what the previous release held besides.
pub fn carry_over_and_record<'d, 'r: 'd>(context: Context<'r>, subject: &mut Subject<'d>) -> Result<(), Fault> {
    let (resource, config) = (&subject.workload.resource, context.config);
    let Some(previous) = context.previous.filter(|_| config.kinds.is_workload(resource.group(), resource.kind)) else {
        return Ok(());
    };
    let (record, by) = (record_of(&subject.workload)?, config.origin_of("preserveFrom").unwrap_or(Origin::Webhook));
    if let Some(live) = previous.counterpart(resource)? {
        carry_over(&live, &record, subject, by)?;
    }
    subject.workload.own.annotations.put_text(keys::DECLARED, Some(&record.to_text()), Cause::Record, by);
    Ok(())
}

fn record_of(workload: &Workload<'_>) -> Result<Record, Problem> {
    let earlier = Record::of(&workload.resource)?;
    let mut record = Record::default();
    for template in workload.everywhere() {
        record.add(&template.site.identity, template.annotations.keys());
    }
    // A key that was moved to the pods is still the manifest's, and must not come back from the cluster.
    let (site, own) = (&workload.own.site.identity, &workload.own.annotations);
    record.add(site, own.written().keys().copied().filter(|key| !own.is_hidden(key)));
    record.add(site, earlier.iter().flat_map(|earlier| earlier.listed(site)));
    Ok(record)
}

fn carry_over<'d>(
    live: &Counterpart<'_>,
    record: &Record,
    subject: &mut Subject<'d>,
    by: Origin<'d>,
) -> Result<(), Fault> {
    let earlier = live.record()?;
    let declared = if earlier.is_none() { live.declared()? } else { None };
    let mut carried = BTreeSet::new();
    for template in subject.workload.everywhere_mut() {
        let site = &template.site;
        for (&key, value) in live.matching(template).into_iter().flat_map(|running| running.annotations.written()) {
            let was_declared = earlier.as_ref().is_some_and(|earlier| earlier.lists(&site.identity, key))
                || declared.is_some_and(|declared| declared.lists(&site.identity, Field::Annotations, key));
            if was_declared || !keys::can_be_carried(key) {
                continue;
            }
            let text = value.utf8_text(key).map_err(|problem| live.fault(problem))?;
            let is_removed =
                subject.rules.iter().any(|(_, rule)| assign::removes_by_pattern(rule, site, Field::Annotations, key));
            if template.annotations.accepts_carried(key) && !record.lists(&site.identity, key) && !is_removed {
                template.annotations.put_text(key, Some(text), Cause::Live, by);
                carried.insert(key);
            }
        }
    }
    if earlier.is_none() && declared.is_none() && !carried.is_empty() {
        let keys = Vec::from_iter(carried).join(", ");
        let message = format!("nothing says what its last release declared, so these count as added by hand: {keys}");
        let help = "get the running objects with --show-managed-fields, or drop a key with --annotate KEY-";
        subject
            .notices
            .push(Topic::NoRecord.note(Problem::at(subject.workload.resource.node.mark(), message).help(help)));
    }
    Ok(())
}
