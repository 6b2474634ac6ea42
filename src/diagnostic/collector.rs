//! Gathers the warnings and notes of a run.

use super::message::{Diagnostic, Error};
use super::notice::Topic;

/// The messages can be read only through `judge`, so none escapes `--allow` or `--strict`.
#[derive(Clone, Default)]
pub struct Collector {
    is_strict: bool,
    allowed: Vec<Topic>,
    messages: Vec<Diagnostic>,
}

impl Collector {
    pub fn new(is_strict: bool, allowed: &[Topic]) -> Self {
        Self {
            is_strict,
            allowed: allowed.to_vec(),
            messages: Vec::new(),
        }
    }

    pub fn add(&mut self, messages: impl IntoIterator<Item = impl Into<Diagnostic>>) {
        let is_wanted = |message: &Diagnostic| {
            message
                .0
                .topic
                .is_none_or(|topic| !self.allowed.contains(&topic))
        };
        self.messages
            .extend(messages.into_iter().map(Into::into).filter(is_wanted));
    }

    /// The messages to show. In strict mode, any warnings are an error. Call it just before any output.
    pub fn judge(&self) -> Result<&[Diagnostic], Error> {
        let mut warnings = self
            .messages
            .iter()
            .filter(|message| !message.is_note())
            .peekable();
        match warnings.peek() {
            Some(_) if self.is_strict => Err(Error(warnings.cloned().collect())),
            _ => Ok(&self.messages),
        }
    }
}
