//! Gathers the warnings and notes of a run.

use super::error::Error;
use super::message::Diagnostic;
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
        for message in messages {
            let message: Diagnostic = message.into();
            match message.0.topic {
                Some(topic) if self.allowed.contains(&topic) => {}
                _ => self.messages.push(message),
            }
        }
    }

    /// The messages to show. In strict mode, any warnings are an error. Call it just before any output.
    pub fn judge(&self) -> Result<&[Diagnostic], Error> {
        if self.is_strict {
            let mut warnings = self.messages.clone();
            warnings.retain(|message| !message.is_note());
            if !warnings.is_empty() {
                return Err(Error(warnings));
            }
        }
        Ok(&self.messages)
    }
}
