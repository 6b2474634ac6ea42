//! A label value may hold a `${VAR}` in a file, for Flux to fill in. Nothing fills in a printed stream.

use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Field, validation};
use crate::stamp::subject::Subject;
use crate::stamp::surroundings::Form;
use crate::yaml::{PathStep, Problem};

pub fn check(subject: &mut Subject<'_>, form: Form) -> Result<(), Fault> {
    let workload = &subject.workload;
    // OpenShift fills in the parameters of a Template's objects.
    if workload.resource.path.contains(&PathStep::Key("objects")) {
        return Ok(());
    }
    for metadata in workload.own_and_templates() {
        let labels = &metadata.labels;
        for key in labels.changed_keys() {
            let value = labels.text(key).unwrap_or_default();
            if !value.contains("${") {
                continue;
            }
            let mark = labels.mark_of(key);
            if form == Form::Final
                && let Err(cause) = validation::check_entry(Field::Labels, key, value)
            {
                return Err(Problem::at(mark, cause).into());
            }
            let message = format!(
                "the label {key} is {value:?}, which is valid only once its placeholder is filled in"
            );
            let problem = Problem::at(mark, message).help("Flux does that under `postBuild`");
            subject.notices.push(Topic::Placeholder.note(problem));
        }
    }
    Ok(())
}
