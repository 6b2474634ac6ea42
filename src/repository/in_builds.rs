//! Requirements and forecasts are about what is deployed, so in a kustomize tree they look at the builds.

use std::collections::{BTreeSet, HashSet};

use super::index::RepositoryIndex;
use super::kustomize::{Doubt, DoubtCause, PathSegment, WorkloadInBuild};
use super::placement::{EditedWorkload, Placement};
use super::plan_doubts;
use crate::config::Requirement;
use crate::diagnostic::{Diagnostic, Fault, Notice};
use crate::input::Address;
use crate::k8s::{PodMetadata, Workload};
use crate::live::{BuiltObject, Forecast, Forecaster, UpdateEffect};
use crate::stamp::{Inspection, Subject, UnmetRequirement, check_requirements};
use crate::yaml::PathStep;

/// What the builds of one workload show, once the files are edited.
pub struct BuildsVerdict {
    pub inspection: Inspection,
    pub unmet: Vec<UnmetRequirement>,
    /// The gravest among the builds. It holds those of the others that are objects of their own in the cluster.
    pub forecast: Option<Forecast>,
    pub notices: Vec<Notice>,
}

struct BuildForecast {
    forecast: Forecast,
    notices: Vec<Notice>,
}

impl BuildForecast {
    /// Only a plan prints `warning`.
    fn unknown(warning: Notice, forecaster: &Forecaster<'_>) -> Self {
        let mut notices = Vec::new();
        if forecaster.is_plan {
            notices.push(warning);
        }
        Self {
            forecast: Forecast::unknown(),
            notices,
        }
    }
}

/// `builds` are those of the workload whose base is at `base`.
pub fn judge(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    builds: &[WorkloadInBuild],
    base: Address,
) -> Result<BuildsVerdict, Fault> {
    let mut verdict = BuildsVerdict {
        inspection: Inspection::NotRequired,
        unmet: Vec::new(),
        forecast: None,
        notices: Vec::new(),
    };
    if index.live.forecaster.is_none() && !index.config.has_requirement {
        return Ok(verdict);
    }
    let mut forecasts = Vec::new();
    let mut complaints = BTreeSet::new();
    for edited in placement.edited_workloads(builds, base) {
        let of_build = judge_build(index, placement, &edited, &mut forecasts)?;
        verdict.inspection = verdict.inspection.max(of_build.inspection);
        verdict.notices.extend(of_build.notices);
        for mut failure in of_build.unmet {
            if complaints.insert(failure.problem.message.clone()) {
                let build = &index.files.sources[edited.rendered.workload.build.input].name;
                failure.problem.message += &format!(", in the build of {build}");
                failure.problem.mark = Some(base.mark);
                verdict.unmet.push(failure);
            }
        }
    }

    for build in one_for_each_object(index, base, forecasts) {
        verdict.notices.extend(build.notices);
        match &mut verdict.forecast {
            Some(gravest) => gravest.of_other_builds.push(build.forecast),
            None => verdict.forecast = Some(build.forecast),
        }
    }
    Ok(verdict)
}

/// The gravest forecast for each object in the cluster, gravest first. With no running objects, all builds count as one.
fn one_for_each_object(
    index: &RepositoryIndex<'_>,
    base: Address,
    mut forecasts: Vec<BuildForecast>,
) -> Vec<BuildForecast> {
    // A plan of `prod` against what runs is not about a `prod-eu` that includes it.
    let is_named = |build: &BuildForecast| match &build.forecast.deployed_as {
        Some(object) => index.files.is_target(object.build),
        None => false,
    };
    if forecasts.iter().any(is_named) {
        forecasts.retain(is_named);
    }
    let is_new = |build: &BuildForecast| build.forecast.effect == UpdateEffect::New;
    forecasts.sort_by_key(|build| (is_new(build), build.forecast.effect));

    // A cluster runs some builds of a whole tree, so it is no news that the others are not there.
    let is_whole_tree = index.files.is_target(base.input);
    let mut chosen = Vec::new();
    let mut objects = HashSet::new();
    for build in forecasts {
        if is_whole_tree && is_new(&build) && !chosen.is_empty() {
            break;
        }
        let object = build.forecast.deployed_as.as_ref();
        if objects.insert(object.map(|object| object.id.clone())) {
            chosen.push(build);
        }
    }
    chosen
}

/// Adds the forecast, if one is wanted, to `forecasts`.
fn judge_build(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    edited: &EditedWorkload<'_>,
    forecasts: &mut Vec<BuildForecast>,
) -> Result<BuildsVerdict, Fault> {
    let workload = edited.rendered.workload;
    let blocked = |fault: Fault| {
        let build = &index.files.sources[workload.build.input].name;
        let cause = fault.into_diagnostic(Diagnostic::from).summary();
        let inspection =
            Inspection::blocked(format!("its build by {build} cannot be read: {cause}"));
        BuildsVerdict {
            inspection,
            unmet: Vec::new(),
            forecast: None,
            notices: Vec::new(),
        }
    };
    let document = match edited.rendered.parse() {
        Ok(document) => document,
        Err(problem) => return Ok(blocked(problem.into())),
    };
    let mut subject = match edited.rendered.open(&document, index.config) {
        Ok(subject) => subject,
        Err(problem) => return Ok(blocked(problem.into())),
    };
    edited.apply(&mut subject.workload);
    if let Some(forecaster) = index.live.forecaster {
        let mut of_build = forecast_of_build(index, forecaster, workload, &subject.workload)?;
        if forecaster.running.is_some() {
            let is_new = of_build.forecast.effect == UpdateEffect::New;
            let warning = plan_doubts::warning_on_build(index, placement, workload, is_new);
            if let Some(warning) = warning {
                of_build = BuildForecast::unknown(warning, forecaster);
            }
            of_build.forecast.deployed_as = Some(BuiltObject {
                id: subject.workload.resource.id(),
                build: workload.build.input,
            });
        }
        forecasts.push(of_build);
    }

    let surroundings = edited.rendered.surroundings(index, &document);
    if let Err(fault) = index.stamper.select_rules(&mut subject, &surroundings) {
        return Ok(blocked(fault));
    }
    // The builds have been stamped already, so only what the requirements say is new.
    subject.notices.clear();
    let mut result = check_requirements(index.config, &mut subject);
    if workload.resource().is_partial() {
        result.unmet.clear();
        subject.notices.clear();
        if result.inspection != Inspection::NotRequired {
            result.inspection = inspection_of_lone_patch(index, workload);
        }
    } else if result.inspection == Inspection::Checked
        && let Some(doubt) = doubt_on_required_keys(index, workload, &subject)
    {
        result.inspection = Inspection::blocked(describe(index, doubt));
    }
    Ok(BuildsVerdict {
        inspection: result.inspection,
        unmet: result.unmet,
        forecast: None,
        notices: subject.notices,
    })
}

/// A patch whose base is not in the repository shows only a part of the workload.
fn inspection_of_lone_patch(index: &RepositoryIndex<'_>, workload: &WorkloadInBuild) -> Inspection {
    let build = &workload.build;
    // A component that nothing includes deploys nothing, and a remote base that is listed has a standing of its own.
    if build.is_lone_component
        || build
            .unseen_from
            .is_some_and(|by| index.has_unfollowed_entry(by))
    {
        return Inspection::MakesNoPods;
    }
    Inspection::blocked("its base is not in the repository")
}

/// The first step of the build that podstamp cannot follow, and that may take a required key off the pods.
fn doubt_on_required_keys(
    index: &RepositoryIndex<'_>,
    workload: &WorkloadInBuild,
    subject: &Subject<'_>,
) -> Option<Doubt> {
    let resource = workload.resource();
    for &doubt in &resource.opaque_steps {
        // A plugin that is listed has a standing of its own.
        if doubt.cause != DoubtCause::Changes || !index.has_unfollowed_entry(doubt.by) {
            return Some(doubt);
        }
    }
    for (unknown_path, doubt) in resource.unknowns() {
        if doubt.cause != DoubtCause::Changes {
            continue;
        }
        for (pod_index, pod) in subject.workload.pods().iter().enumerate() {
            let mut requirements = subject
                .rules_of_pod(pod_index)
                .flat_map(|rule| &rule.requirements);
            if requirements.any(|requirement| depends_on(requirement, pod, &unknown_path)) {
                return Some(doubt);
            }
        }
    }
    None
}

/// Whether the value at `unknown_path` decides if `pod` meets `requirement`.
fn depends_on(
    requirement: &Requirement,
    pod: &PodMetadata<'_>,
    unknown_path: &[PathSegment],
) -> bool {
    let mut key_path = Vec::new();
    for step in &pod.location.path {
        key_path.push(match *step {
            PathStep::Key(name) | PathStep::LeadingKey(name) => PathSegment::from(name),
            PathStep::Index(index) => PathSegment::Index(index),
        });
    }
    key_path.push(
        pod.location
            .key(requirement.field)
            .unwrap_or(requirement.field.key())
            .into(),
    );
    key_path.push(requirement.key.as_str().into());
    // If only the value is unknown, the key is still there.
    let is_only_the_value = unknown_path.len() == key_path.len();
    key_path.starts_with(unknown_path) && (!is_only_the_value || requirement.value.is_some())
}

fn describe(index: &RepositoryIndex<'_>, doubt: Doubt) -> String {
    let file = &index.files.sources[doubt.by].name;
    match doubt.cause {
        DoubtCause::SearchStopped => "the search for its overlays stopped at a limit".to_owned(),
        DoubtCause::TooLarge => format!("the build of {file} is too large to follow"),
        _ => format!(
            "{file} has a step that may change a required key, and that podstamp cannot follow"
        ),
    }
}

/// A build is in no file, so the places in its messages are dropped.
fn forecast_of_build(
    index: &RepositoryIndex<'_>,
    forecaster: &Forecaster<'_>,
    built: &WorkloadInBuild,
    workload: &Workload<'_>,
) -> Result<BuildForecast, Fault> {
    let base = built.resource().address();
    let file = base.and_then(|base| index.files.sources[base.input].path.as_deref());
    let mut notices = Vec::new();
    let forecast = match forecaster.forecast(workload, file, BTreeSet::new(), &mut notices) {
        Ok(forecast) => forecast,
        Err(Fault::Here(mut problem)) => {
            problem.mark = None;
            return Err(Fault::Here(problem));
        }
        Err(elsewhere) => return Err(elsewhere),
    };
    for notice in &mut notices {
        notice.problem.mark = None;
    }
    Ok(BuildForecast { forecast, notices })
}
