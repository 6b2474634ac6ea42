//! The reasons for which a deploy fails, and their messages.

use crate::yaml::{Mark, Problem};

#[derive(Clone, Copy)]
pub enum RefusalReason {
    /// The kind's pod template cannot change. The running object is not known.
    FixedTemplate,
    /// The API server does not let these fields or keys of the running object change.
    FixedFields,
    /// The tool sends the whole object, which lacks what the API server has added.
    WholeObject,
    /// Another manager has set these fields or keys.
    Conflict,
    HookExists,
}

impl RefusalReason {
    /// `causes` lists the fields and keys whose change fails.
    pub fn problem(self, mark: Mark, causes: &str, tool: Option<&str>) -> Problem {
        const DELETE_IT: &str = "delete it first, or give it a new name";
        match self {
            Self::FixedTemplate => {
                let message = format!(
                    "the API server will refuse to change {causes}, since its pod template is fixed"
                );
                Problem::at(mark, message)
                    .help("leave it out with --skip, or have --live hold it as it runs")
            }
            Self::FixedFields => {
                let message =
                    format!("the API server will refuse to change {causes} on the running object");
                Problem::at(mark, message).help(DELETE_IT)
            }
            Self::WholeObject => {
                let tool = tool.unwrap_or("its deploy tool");
                let message = format!(
                    "{tool} will send the whole object to change {causes}, and the API server will refuse that"
                );
                Problem::at(mark, message).help(DELETE_IT)
            }
            Self::Conflict => {
                let message = format!(
                    "server-side apply will fail with a conflict, since someone else has set {causes}"
                );
                Problem::at(mark, message)
                    .help("put the running value in the manifest, or deploy with --force-conflicts")
            }
            Self::HookExists => {
                let message = "Helm will fail to create this hook, since the last one still exists";
                Problem::at(mark, message).help("delete it first, or add before-hook-creation to its helm.sh/hook-delete-policy")
            }
        }
    }
}
