//! Keeps stamps out of a chart's templates where they rest on text that Helm has yet to render.

use indexmap::IndexMap;
use memchr::memmem;

use super::derived::withhold_stamps;
use super::files::{FileRole, RepositoryFiles};
use super::templates::TemplateTool;
use crate::diagnostic::{Diagnostic, Notice, Topic, counted, listed};
use crate::input::InputId;
use crate::k8s::{Facts, Field, Resource, Workload};
use crate::stamp::{ChecksumBasis, Location, Subject};
use crate::yaml::Problem;

const RENDER_THE_CHART: &str = TemplateTool::Helm.help();

/// Withholds the stamps of a workload in `input` that rendering its chart may make false.
pub fn guard(
    files: &RepositoryFiles<'_>,
    input: InputId,
    subject: &mut Subject<'_>,
    checksums: &[ChecksumBasis<'_>],
) {
    let (FileRole::ChartManifest, Some(chart)) = (files.role(input), &files.sources[input].chart)
    else {
        return;
    };
    let unknown = Facts {
        config: has_unrendered_config(files, chart, checksums),
        ..unrendered_facts(&subject.workload)
    };
    let reason = "rendering the chart may make it false";
    let withheld = withhold_stamps(subject, checksums, unknown, reason);
    if !withheld.is_empty() {
        let keys = listed(&withheld);
        let they_are = if withheld.len() == 1 {
            "it is"
        } else {
            "they are"
        };
        let message = format!("rendering the chart may make {keys} false, so {they_are} left out");
        let problem = Problem::new(message).help(RENDER_THE_CHART);
        subject.notices.push(Topic::ChartTemplates.warning(problem));
    }
}

/// Whether `resource` is in a chart's template, and has text that Helm will replace.
pub fn is_unrendered(
    files: &RepositoryFiles<'_>,
    resource: &Resource<'_>,
    location: Location<'_>,
) -> bool {
    files.role(location.address.input) == FileRole::ChartManifest
        && is_template(&location.source.bytes[resource.extent()])
}

/// What is wrong with a template may be right once it is rendered.
pub fn note_on_fault(problem: Problem) -> Notice {
    let message = format!(
        "it is left alone, since it is not rendered yet: {}",
        problem.message
    );
    Topic::ChartTemplates.note(Problem { message, ..problem }.help(RENDER_THE_CHART))
}

/// One note for each chart that has templates which are not YAML.
pub fn notes_on_skipped_templates(files: &RepositoryFiles<'_>) -> Vec<Diagnostic> {
    let mut counts = IndexMap::<&str, usize>::new();
    for input in files.target_ids() {
        if files.role(input) == FileRole::Template(TemplateTool::Helm) {
            let chart = files.sources[input].chart.as_deref().unwrap_or_default();
            *counts.entry(chart).or_default() += 1;
        }
    }
    let mut notes = Vec::new();
    for (chart, count) in counts {
        let templates = counted(count, "template");
        let verb = if count == 1 { "is" } else { "are" };
        let message =
            format!("skipped {templates} that {verb} not YAML until Helm renders the chart");
        let note = Topic::ChartTemplates.note(Problem::new(message).help(RENDER_THE_CHART));
        notes.push(Diagnostic::from(note).in_input(chart));
    }
    notes
}

fn is_template(text: impl AsRef<[u8]>) -> bool {
    memmem::find(text.as_ref(), b"{{").is_some()
}

/// The facts of the workload itself that only Helm will know.
fn unrendered_facts(workload: &Workload<'_>) -> Facts {
    let containers = workload.pods().iter().flat_map(|pod| pod.location.images());
    let mut names_and_images = containers.flat_map(|(name, image)| [name, image]).flatten();
    let own_maps = Field::BOTH.map(|field| workload.own.draft(field).written());
    let own_values = own_maps.iter().flat_map(|map| map.values());
    Facts {
        images: names_and_images.any(is_template),
        config: false,
        name: workload.resource.name().is_some_and(is_template),
        namespace: workload.resource.namespace.is_some_and(is_template),
        metadata: own_values.filter_map(|value| value.text()).any(is_template),
        unrendered_text: true,
    }
}

fn has_unrendered_config(
    files: &RepositoryFiles<'_>,
    chart: &str,
    checksums: &[ChecksumBasis<'_>],
) -> bool {
    let references: Vec<_> = checksums
        .iter()
        .flat_map(ChecksumBasis::counted_references)
        .collect();
    let covered: Vec<_> = checksums
        .iter()
        .flat_map(|checksum| &checksum.covered)
        .collect();
    if references
        .iter()
        .any(|reference| is_template(&reference.name))
    {
        return true;
    }
    for object in &covered {
        let source = files.sources[object.address.input];
        if source.chart.is_some() && is_template(&*source.bytes) {
            return true;
        }
    }
    // An object that was not found may come from one of the chart's templates that are not YAML.
    let may_hold_config = |input: InputId| {
        let source = files.sources[input];
        let mentions = |kind: &str| memmem::find(&source.bytes, kind.as_bytes()).is_some();
        files.role(input) == FileRole::Template(TemplateTool::Helm)
            && source.chart.as_deref() == Some(chart)
            && references
                .iter()
                .any(|reference| mentions(reference.store.kind()))
    };
    covered.len() < references.len() && files.ids().any(may_hold_config)
}
