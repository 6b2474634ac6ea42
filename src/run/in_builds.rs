//! Requirements and forecasts are about what is deployed, so in a kustomize tree they look at the builds.

use super::steps::Steps;
use crate::check::requirements;
use crate::config::Config;
use crate::diagnostic::{Fault, Notice};
use crate::live::{Forecast, Forecaster, UpdateEffect};
use crate::repository::kustomize::{ResourceOrigin, WorkloadInBuild};
use crate::stamp::Unmet;
use crate::stream::{Address, Release};
use crate::yaml::Problem;

#[derive(Default)]
pub struct InBuilds {
    pub unmet: Vec<Unmet>,
    /// The gravest among the builds, so that the workload counts once.
    pub forecast: Option<Forecast>,
    pub notices: Vec<Notice>,
}

impl InBuilds {
    pub fn of(
        appearances: &[WorkloadInBuild],
        address: Address,
        steps: &Steps<'_>,
        config: &Config,
        release: &Release<'_>,
        forecaster: Option<&Forecaster<'_>>,
    ) -> Result<Self, Fault> {
        let mut all = Self::default();
        if forecaster.is_none() && config.rules.iter().all(|rule| rule.requirements.is_empty()) {
            return Ok(all);
        }
        let (mut complaints, mut forecasts) = (Vec::new(), Vec::new());
        for edited in steps.overlays.results(appearances, address, steps) {
            // A build that cannot be read has had its warning.
            let Ok(document) = edited.rendered.parse() else {
                continue;
            };
            let Ok(mut subject) = edited.rendered.open(&document, config, true) else {
                continue;
            };
            subject.notices.clear();
            edited.apply(&mut subject.workload);
            // What the base of a lone patch has is not known.
            if !matches!(edited.appearance.member().origin, ResourceOrigin::Patch(_))
                && steps.select(&mut subject).is_ok()
            {
                // The builds have been stamped already, so only what the requirements say is new.
                subject.notices.clear();
                requirements::check(&config.kinds, &mut subject);
            }
            let build = &release.sources[edited.appearance.build.input].name;
            for Unmet { field, mut problem } in std::mem::take(&mut subject.unmet) {
                if !complaints.contains(&problem.message) {
                    complaints.push(problem.message.clone());
                    (problem.mark, problem.message) = (
                        Some(address.mark),
                        format!("{}, in the build of {build}", problem.message),
                    );
                    all.unmet.push(Unmet { field, problem });
                }
            }
            all.notices.append(&mut subject.notices);
            let mut notices = Vec::new();
            let forecast = forecaster
                .map(|one| one.forecast(&subject.workload, Default::default(), &mut notices))
                .transpose();
            let forecast = forecast.map_err(|fault| match fault {
                Fault::Here(problem) => Fault::Here(Problem {
                    mark: None,
                    ..problem
                }),
                elsewhere => elsewhere,
            })?;
            notices
                .iter_mut()
                .for_each(|notice| notice.problem.mark = None);
            forecasts.extend(forecast.map(|forecast| (forecast, notices)));
        }
        // A cluster runs some of the builds, so it is no news that the others are not there.
        let gravest = forecasts
            .into_iter()
            .min_by_key(|(forecast, _)| (forecast.effect == UpdateEffect::New, forecast.effect));
        if let Some((forecast, notices)) = gravest {
            all.forecast = Some(forecast);
            all.notices.extend(notices);
        }
        Ok(all)
    }
}
