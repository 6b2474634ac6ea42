//! What is wrong, and where in its input.

/// A place in an input. Only `Source` turns one into a line and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(pub(super) usize);

impl Mark {
    pub fn offset(self) -> usize {
        self.0
    }
}

/// The text and place of an error or a warning, before the name of its input is added.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub mark: Option<Mark>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            mark: None,
            message: message.into(),
            help: None,
        }
    }

    pub fn at(mark: Mark, message: impl Into<String>) -> Self {
        Self::new(message).or_at(mark)
    }

    /// Gives the problem a place, unless it has one.
    pub fn or_at(mut self, mark: Mark) -> Self {
        self.mark.get_or_insert(mark);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
