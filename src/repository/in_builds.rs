//! Requirements and forecasts are about what is deployed, so in a kustomize tree they look at the builds.

use std::collections::BTreeSet;

use super::index::RepositoryIndex;
use super::kustomize::{ResourceOrigin, WorkloadInBuild};
use super::placement::Placement;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::Workload;
use crate::live::{Forecast, Forecaster, UpdateEffect};
use crate::stamp::{UnmetRequirement, check_requirements};
use crate::stream::Address;

/// What the builds of one workload show, once the files are edited.
#[derive(Default)]
pub struct BuildsVerdict {
    pub unmet: Vec<UnmetRequirement>,
    /// The gravest among the builds, so that the workload counts once.
    pub forecast: Option<Forecast>,
    pub notices: Vec<Notice>,
}

struct BuildForecast {
    forecast: Forecast,
    notices: Vec<Notice>,
}

/// `builds` are those of the workload at `address`.
pub fn judge(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    builds: &[WorkloadInBuild],
    address: Address,
    forecaster: Option<&Forecaster<'_>>,
) -> Result<BuildsVerdict, Fault> {
    let config = index.config;
    let mut verdict = BuildsVerdict::default();
    if forecaster.is_none() && config.rules.iter().all(|rule| rule.requirements.is_empty()) {
        return Ok(verdict);
    }
    let mut complaints = BTreeSet::new();
    let mut forecasts = Vec::new();
    for edited in placement.edited_workloads(builds, address) {
        // A build that cannot be read has had its warning.
        let Ok(document) = edited.rendered.parse() else {
            continue;
        };
        let Ok(mut subject) = edited.rendered.open(&document, config) else {
            continue;
        };
        edited.apply(&mut subject.workload);
        subject.notices.clear();

        // What the base of a lone patch has is not known.
        let is_whole = !matches!(
            edited.rendered.workload.resource().origin,
            ResourceOrigin::Patch(_)
        );
        let surroundings = edited.rendered.surroundings(index, &document);
        let mut unmet = Vec::new();
        if is_whole
            && index
                .stamper
                .select_rules(&mut subject, &surroundings)
                .is_ok()
        {
            // The builds have been stamped already, so only what the requirements say is new.
            subject.notices.clear();
            unmet = check_requirements(&config.kinds, &mut subject);
        }
        for mut failure in unmet {
            if complaints.insert(failure.problem.message.clone()) {
                let build = &index.files.sources[edited.rendered.workload.build.input].name;
                failure.problem.message += &format!(", in the build of {build}");
                failure.problem.mark = Some(address.mark);
                verdict.unmet.push(failure);
            }
        }
        verdict.notices.append(&mut subject.notices);
        if let Some(forecaster) = forecaster {
            forecasts.push(forecast_of_build(forecaster, &subject.workload)?);
        }
    }

    // A cluster runs some of the builds, so it is no news that the others are not there.
    let gravest = forecasts.into_iter().min_by_key(|build| {
        let effect = build.forecast.effect;
        (effect == UpdateEffect::New, effect)
    });
    if let Some(gravest) = gravest {
        verdict.forecast = Some(gravest.forecast);
        verdict.notices.extend(gravest.notices);
    }
    Ok(verdict)
}

/// A build is in no file, so the places in its messages are dropped.
fn forecast_of_build(
    forecaster: &Forecaster<'_>,
    workload: &Workload<'_>,
) -> Result<BuildForecast, Fault> {
    let mut notices = Vec::new();
    let forecast = match forecaster.forecast(workload, BTreeSet::new(), &mut notices) {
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
