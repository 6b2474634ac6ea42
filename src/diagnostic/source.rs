//! One named input, which gives messages their place.

use std::ops::{Deref, Range};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::OnceLock;

use super::excerpt;
use super::line_index::LineIndex;
use super::message::{Diagnostic, Position};
use super::notice::Notice;
use crate::yaml::{Encoding, Mark, Problem};

pub struct Source {
    pub name: String,
    /// `None` for stdin, and for text in memory.
    pub path: Option<PathBuf>,
    /// The index of the path argument that led to it. A folder or a glob leads to many inputs.
    pub argument: usize,
    /// Whether it was found in a folder under `-i`, `--check`, `--diff` or `--plan`. Such a file need not be a manifest.
    pub came_from_walk: bool,
    /// Whether a walk that obeys `--exclude` found it, so that an error can offer that flag.
    pub is_excludable: bool,
    /// The Helm chart among whose templates it lies.
    pub chart: Option<String>,
    /// Its path with every symbolic link resolved.
    pub real_path: Option<PathBuf>,
    /// The root of the git work tree that holds it.
    pub work_tree: Option<PathBuf>,
    pub encoding: Encoding,
    /// Its text in UTF-8, whatever the encoding was.
    pub bytes: Bytes,
    location: OnceLock<Option<PathBuf>>,
    lines: LineIndex,
}

/// Memory that holds an input, however it was allocated.
pub struct Bytes(pub Box<dyn AsRef<[u8]> + Send + Sync>);

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Box::new(bytes))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: Bytes) -> Result<Self, Diagnostic> {
        let name = name.into();
        let (encoding, decoded) = Encoding::decode(&bytes)
            .map_err(|problem| Diagnostic::from(problem).in_input(&name))?;
        Ok(Self {
            name,
            path: None,
            argument: 0,
            came_from_walk: false,
            is_excludable: false,
            chart: None,
            real_path: None,
            work_tree: None,
            encoding,
            bytes: decoded.map_or(bytes, Bytes::from),
            location: OnceLock::new(),
            lines: LineIndex::default(),
        })
    }

    /// Its absolute path with no `.` or `..`, so that paths compare however they were typed.
    pub fn location(&self) -> Option<&Path> {
        let location = self.location.get_or_init(|| {
            let absolute = std::path::absolute(self.path.as_ref()?).ok()?;
            Some(path_clean::clean(absolute))
        });
        location.as_deref()
    }

    /// Its path with `/`, from the root of its git work tree, or else as it was named.
    pub fn file(&self) -> Option<String> {
        let path = self.path_in_work_tree().or(self.path.as_deref())?;
        let path = path.strip_prefix(".").unwrap_or(path);
        Some(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
    }

    fn path_in_work_tree(&self) -> Option<&Path> {
        let root = self.work_tree.as_ref()?;
        self.real_path.as_ref()?.strip_prefix(root).ok()
    }

    /// The number of the line that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.lines.line(&self.bytes, offset)
    }

    /// The line and the column of the byte at `offset`.
    pub(crate) fn position(&self, offset: usize) -> Position {
        self.lines.position(&self.bytes, offset)
    }

    /// Finishes an error in this input.
    pub fn diagnose(&self, problem: Problem) -> Diagnostic {
        let mark = problem.mark;
        self.place(problem.into(), mark)
    }

    /// Finishes a warning or a note about this input.
    pub fn locate(&self, notice: Notice) -> Diagnostic {
        let mark = notice.problem.mark;
        self.place(notice.into(), mark)
    }

    /// Like `diagnose`, and quotes the faulty line if it lies within `document` and can hold nothing secret.
    pub fn diagnose_with_line(&self, problem: Problem, document: Range<usize>) -> Diagnostic {
        let offset = problem.mark.map(Mark::offset);
        let mut diagnostic = self.diagnose(problem);
        if let Some(offset) = offset
            && (document.start..=document.end).contains(&offset)
        {
            let offset_in_document = offset - document.start;
            let text = &self.bytes[document];
            diagnostic.0.excerpt = excerpt::render(text, offset_in_document, self.line(offset));
        }
        diagnostic
    }

    fn place(&self, mut diagnostic: Diagnostic, mark: Option<Mark>) -> Diagnostic {
        if let Some(mark) = mark {
            diagnostic.0.position = Some(self.position(mark.offset()));
        }
        diagnostic.in_input(&self.name)
    }
}
