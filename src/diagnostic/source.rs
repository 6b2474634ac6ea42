//! One named input, and the lines and columns within it.

use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::excerpt;
use super::message::{Diagnostic, Position};
use super::notice::Notice;
use crate::yaml::{Encoding, Mark, Problem};

/// Characters are counted in advance for blocks of this size, since JSON can be one long line.
const BLOCK_BYTES: usize = 512;

pub struct Source {
    pub name: String,
    /// `None` for stdin, and for text in memory.
    pub path: Option<PathBuf>,
    /// Which argument brought it. A folder or a glob brings many.
    pub argument: usize,
    /// It is a file that a walk found under `-i`, `--check`, `--diff` or `--plan`, and so need not be a manifest.
    pub is_found: bool,
    /// The Helm chart among whose templates it lies.
    pub chart: Option<String>,
    /// With no links in it.
    pub real_path: Option<PathBuf>,
    /// The root of the git work tree that holds it.
    pub work_tree: Option<PathBuf>,
    pub encoding: Encoding,
    /// UTF-8, whatever the encoding was.
    pub bytes: Bytes,
    location: OnceLock<Option<PathBuf>>,
    line_starts: OnceLock<Vec<usize>>,
    characters_before_block: OnceLock<Vec<usize>>,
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

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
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
            is_found: false,
            chart: None,
            real_path: None,
            work_tree: None,
            encoding,
            bytes: decoded.map_or(bytes, Bytes::from),
            location: OnceLock::new(),
            line_starts: OnceLock::new(),
            characters_before_block: OnceLock::new(),
        })
    }

    /// Its absolute path with no `.` or `..`, so that paths compare however they were typed.
    pub fn location(&self) -> Option<&Path> {
        self.location
            .get_or_init(|| {
                std::path::absolute(self.path.as_ref()?)
                    .ok()
                    .map(path_clean::clean)
            })
            .as_deref()
    }

    /// Its path with `/`, from the root of its git work tree, or else as it was named.
    pub fn file(&self) -> Option<String> {
        let in_tree = || {
            self.real_path
                .as_ref()?
                .strip_prefix(self.work_tree.as_ref()?)
                .ok()
        };
        let path = in_tree().or(self.path.as_deref())?;
        Some(
            path.strip_prefix(".")
                .unwrap_or(path)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/"),
        )
    }

    /// The number of the line that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    fn position(&self, mark: Mark) -> Position {
        let line = self.line(mark.offset());
        let start = self.line_starts()[line - 1];
        let before = &self.bytes[start..mark.offset()];
        let characters = match before.len() {
            ..BLOCK_BYTES => count_characters(before),
            _ => self.characters_before(mark.offset()) - self.characters_before(start),
        };
        Position {
            line,
            column: characters + usize::from(!before.starts_with("\u{feff}".as_bytes())),
        }
    }

    fn place(&self, mut diagnostic: Diagnostic, mark: Option<Mark>) -> Diagnostic {
        diagnostic.0.position = mark.map(|mark| self.position(mark));
        diagnostic.in_input(&self.name)
    }

    pub fn diagnose(&self, problem: Problem) -> Diagnostic {
        let mark = problem.mark;
        self.place(problem.into(), mark)
    }

    pub fn locate(&self, notice: Notice) -> Diagnostic {
        let mark = notice.problem.mark;
        self.place(notice.into(), mark)
    }

    /// Like `diagnose`, with the faulty line if it is within `extent` and that cannot be a Secret.
    pub fn diagnose_with_line(&self, problem: Problem, extent: Range<usize>) -> Diagnostic {
        let offset = problem
            .mark
            .map(Mark::offset)
            .filter(|offset| (extent.start..=extent.end).contains(offset));
        let mut diagnostic = self.diagnose(problem);
        diagnostic.0.excerpt = offset.and_then(|offset| {
            excerpt::render(
                &self.bytes[extent.clone()],
                offset - extent.start,
                self.line(offset),
            )
        });
        diagnostic
    }

    fn line_starts(&self) -> &[usize] {
        let after_breaks = || memchr::memchr_iter(b'\n', &self.bytes).map(|at| at + 1);
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(after_breaks()).collect())
    }

    fn characters_before(&self, offset: usize) -> usize {
        let totals = self.characters_before_block.get_or_init(|| {
            let running = self.bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
                *total += count_characters(block);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        let block = offset / BLOCK_BYTES;
        totals[block] + count_characters(&self.bytes[block * BLOCK_BYTES..offset])
    }
}
