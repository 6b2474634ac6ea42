//! The two uses of MiniJinja's language.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramForm {
    /// Text with tags, such as `v{{ container.tag }}`. If it needs a missing value, it has no result.
    Template,
    /// A bare expression, such as `pod.spec.volumes`. A missing value counts as false.
    Condition,
}
