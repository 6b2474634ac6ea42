//! A label value may hold a `${VAR}` in a file, for Flux to fill in. Nothing fills in a printed stream.

use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Field, validation};
use crate::stamp::subject::Subject;
use crate::stamp::surroundings::Form;
use crate::yaml::{PathStep, Problem};

pub fn check(
    Subject {
        workload, notices, ..
    }: &mut Subject<'_>,
    form: Form,
) -> Result<(), Fault> {
    // OpenShift fills in the parameters of a Template.
    if workload.resource.path.contains(&PathStep::Key("objects")) {
        return Ok(());
    }
    for labels in workload.everywhere().map(|template| &template.labels) {
        let values = labels
            .differences()
            .filter_map(|(key, ..)| Some((key, labels.text(key)?)));
        for (key, value) in values.filter(|(_, value)| value.contains("${")) {
            let at = |message| Problem::at(labels.mark_of(key), message);
            if form == Form::Final {
                validation::check_entry(Field::Labels, key, value).map_err(at)?;
            }
            let problem = at(format!(
                "the label {key} is {value:?}, which is valid only once its placeholder is filled in"
            ));
            notices.push(Topic::Placeholder.note(problem.help("Flux does that under `postBuild`")));
        }
    }
    Ok(())
}
