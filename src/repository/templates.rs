//! The tools whose templates cannot be edited, since only the rendered text says what they hold.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateTool {
    Helm,
    Ytt,
    /// Ansible, Jinja or the like.
    Other,
}

impl TemplateTool {
    /// Why a template is skipped.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Helm => "it is a chart's template",
            Self::Ytt => "it is a ytt template",
            Self::Other => "it is a template that holds no workload",
        }
    }

    /// Names the pipe that is exact.
    pub const fn help(self) -> &'static str {
        match self {
            Self::Helm => "to stamp a chart, use `helm template | podstamp`",
            Self::Ytt => "to stamp ytt's templates, use `ytt -f … | podstamp`",
            Self::Other => "render the template, and pipe the result to podstamp",
        }
    }
}
