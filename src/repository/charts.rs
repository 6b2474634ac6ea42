//! Keeps stamps out of a chart's templates where they rest on text that Helm has yet to render.

use std::collections::BTreeSet;

use memchr::memmem;

use super::derived::{left_out, stamps_of};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Facts, Field};
use crate::stamp::{Context, Subject};
use crate::stream::Address;
use crate::stream::{FileRole, Release};
use crate::yaml::Problem;

struct Charts<'r> {
    release: &'r Release<'r>,
}

pub fn is_template(text: impl AsRef<[u8]>) -> bool {
    memmem::find(text.as_ref(), b"{{").is_some()
}

/// What is wrong with a template may be right once it is rendered.
pub fn note_on_fault(problem: Problem) -> Notice {
    let message = format!(
        "it is left alone, since it is not rendered yet: {}",
        problem.message
    );
    Topic::ChartTemplates.note(
        Problem { message, ..problem }.help("to stamp a chart, use `helm template | podstamp`"),
    )
}

pub fn guard(Context { release, .. }: Context<'_>, subject: &mut Subject<'_>) {
    let source = release.sources.get(subject.input()).filter(|_| {
        matches!(
            release.role(subject.input()),
            FileRole::ChartTemplate { .. }
        )
    });
    let Some(chart) = source.and_then(|source| source.chart.as_deref()) else {
        return;
    };
    let (unknown, mut withheld) = (
        Charts { release }.unrendered(subject, chart),
        BTreeSet::new(),
    );
    for stamp in stamps_of(subject)
        .into_iter()
        .filter(|stamp| stamp.facts.overlap(unknown))
    {
        stamp.withhold(subject, "rendering the chart may make it false");
        withheld.insert(stamp.key);
    }
    if !withheld.is_empty() {
        let problem = Problem::new(format!("rendering the chart {}", left_out(&withheld)));
        let problem = problem.help("to stamp a chart, use `helm template | podstamp`");
        subject.notices.push(Topic::ChartTemplates.warning(problem));
    }
}

impl Charts<'_> {
    /// The facts that only Helm will know.
    fn unrendered(&self, subject: &Subject<'_>, chart: &str) -> Facts {
        let (workload, resource) = (&subject.workload, &subject.workload.resource);
        let containers = workload.pods().iter().flat_map(|pod| pod.site.images());
        let metadata = Field::BOTH
            .into_iter()
            .flat_map(|field| workload.own.draft(field).written().values());
        Facts {
            images: containers
                .flat_map(|(name, image)| [name, image])
                .flatten()
                .any(is_template),
            config: self.has_unrendered_config(subject, chart),
            name: resource.name().is_some_and(is_template),
            namespace: resource.namespace.is_some_and(is_template),
            metadata: metadata.filter_map(|value| value.text()).any(is_template),
        }
    }

    fn has_unrendered_config(&self, subject: &Subject<'_>, chart: &str) -> bool {
        let (usage, sources) = (&subject.config_use, &self.release.sources);
        let may_hold_config = |input: usize| {
            let holds = |kind| memmem::find(&sources[input].bytes, kind).is_some();
            self.release.role(input) == FileRole::ChartTemplate { is_yaml: false }
                && sources[input].chart.as_deref() == Some(chart)
                && usage
                    .names
                    .iter()
                    .any(|(store, _)| holds(store.kind().as_bytes()))
        };
        usage.names.iter().any(|(_, name)| is_template(name))
            || usage.covered.iter().any(|&Address { input, .. }| {
                sources[input].chart.is_some() && is_template(&*sources[input].bytes)
            })
            || usage.covered.len() < usage.names.len() && (0..sources.len()).any(may_hold_config)
    }
}
