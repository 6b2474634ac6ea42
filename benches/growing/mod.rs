//! Inputs that grow in one way each.

pub mod checksums;
pub mod streams;
pub mod trees;

pub struct Input {
    pub arguments: &'static [&'static str],
    pub stdin: String,
    /// The files of the working folder, each with its path.
    pub files: Vec<(String, String)>,
}

impl Input {
    pub fn new(arguments: &'static [&'static str], stdin: String) -> Self {
        Self {
            arguments,
            stdin,
            files: Vec::new(),
        }
    }

    pub fn with(self, files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self {
            files: files.into_iter().collect(),
            ..self
        }
    }
}
