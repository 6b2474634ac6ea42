//! A named overlay or patch answers for the workloads that it builds or changes, even if their files are not named.

use indexmap::IndexMap;

use super::in_builds;
use super::index::RepositoryIndex;
use super::kustomize::WorkloadInBuild;
use super::placement::Placement;
use crate::diagnostic::{Diagnostic, Source};
use crate::input::{Address, InputId, LocatedResource};
use crate::k8s::Resource;
use crate::live::Forecast;
use crate::run::account::{
    AccountItem, Remedy, Standing, UnreachedCause, UnreachedSort, resources,
};
use crate::run::{FailureKind, GateFailure, ResourceOutcome, Run};

/// A workload in a file that this run may not edit.
struct ReadOnlyWorkload {
    /// The first named file that builds or changes it.
    named_by: InputId,
    /// Only those that a named file has a part in.
    builds: Vec<WorkloadInBuild>,
}

/// Adds the standing, the failed requirements and the forecast of each such workload to `run`.
pub fn judge(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    is_plan: bool,
    run: &mut Run,
) -> Result<(), Diagnostic> {
    let mut by_base = IndexMap::<Address, ReadOnlyWorkload>::new();
    for answered in placement.read_only_workloads() {
        let Some(base) = answered.workload.resource().address() else {
            continue;
        };
        // A ytt template has a standing of its own, as a file or as an entry that cannot be followed.
        if index.files.has_ytt_code(base.input) {
            continue;
        }
        let new_entry = ReadOnlyWorkload {
            named_by: answered.named_by,
            builds: Vec::new(),
        };
        by_base
            .entry(base)
            .or_insert(new_entry)
            .builds
            .push(answered.workload);
    }

    let mut written = IndexMap::<InputId, Vec<LocatedResource<'_>>>::new();
    for (base, workload) in &by_base {
        let in_file = written
            .entry(base.input)
            .or_insert_with(|| index.files.resources_of(base.input, |_, _| true));
        let Ok(place) = in_file.binary_search_by_key(base, LocatedResource::address) else {
            continue;
        };
        let base = &in_file[place];
        let forecast = judge_workload(index, placement, base, workload, run)?;
        if is_plan && let Some(mut gravest) = forecast {
            let others = std::mem::take(&mut gravest.of_other_builds);
            for forecast in [gravest].into_iter().chain(others) {
                run.outcomes
                    .push(outcome_of(index, base, workload, forecast));
            }
        }
    }
    Ok(())
}

/// It goes to the named overlay that makes the object.
fn outcome_of(
    index: &RepositoryIndex<'_>,
    base: &LocatedResource<'_>,
    workload: &ReadOnlyWorkload,
    forecast: Forecast,
) -> ResourceOutcome {
    let (input, id) = match &forecast.deployed_as {
        Some(object) if index.files.is_target(object.build) => (object.build, object.id.clone()),
        _ => (workload.named_by, base.resource.id()),
    };
    ResourceOutcome::unchanged(input, id, forecast)
}

/// Returns its forecast, if one is wanted.
fn judge_workload(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    base: &LocatedResource<'_>,
    workload: &ReadOnlyWorkload,
    run: &mut Run,
) -> Result<Option<Forecast>, Diagnostic> {
    let named_file = index.files.sources[workload.named_by];
    let id = base.resource.id();
    let verdict = in_builds::judge(index, placement, &workload.builds, base.address());
    let verdict = verdict.map_err(|fault| {
        fault.into_diagnostic(|problem| named_file.diagnose(problem).about(id.clone()))
    })?;

    // The user did not name the base, so the findings go to the file that they did name.
    let has_failed = !verdict.unmet.is_empty();
    for mut unmet in verdict.unmet {
        unmet.problem.mark = None;
        unmet.problem.message += &format!(", which takes it from {}", base.source.name);
        let diagnostic = named_file.diagnose(unmet.problem).about(id.clone());
        run.failures.push(GateFailure {
            kind: FailureKind::Requirement(unmet.field),
            diagnostic,
        });
    }
    for mut notice in verdict.notices {
        notice.problem.mark = None;
        run.messages
            .add([named_file.locate(notice).about(id.clone())]);
    }

    if !index.stamper.has_acting_rule() {
        return Ok(verdict.forecast);
    }
    // A patch that is not named is no reason to ask for the stamps of a base.
    let mut named_builds = workload
        .builds
        .iter()
        .filter(|built| index.files.is_target(built.build.input));
    let standing = if !has_failed && named_builds.any(|built| placement.falls_short(built)) {
        out_of_date(base.source)
    } else if index.config.has_requirement {
        resources::of_inspection(verdict.inspection)
    } else {
        Standing::Checked
    };
    let resource: &Resource<'_> = &base.resource;
    run.account.record(
        AccountItem {
            source: named_file,
            mark: None,
            resource: Some(resource),
        },
        standing,
    );
    Ok(verdict.forecast)
}

fn out_of_date(base: &Source) -> Standing {
    let because = format!(
        "they are out of date in {}, which this run may not edit",
        base.name
    );
    let remedy = Remedy::Mend("name that file or its folder too".to_owned());
    UnreachedCause::new(UnreachedSort::OutsidePaths, because, remedy).into()
}
