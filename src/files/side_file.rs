//! Keeps `--report` and `--log-file` from damaging a file. Each looks at what the file holds, and is never an input.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::argument::is_stdin;
use super::blocking::Blocking;
use super::failure;
use super::identity::FileIdentity;
use super::own_content::{is_empty_or_report, may_be_log};
use crate::diagnostic::Diagnostic;

/// The report and the log of one run. Neither may be written until the inputs are known.
pub struct SideFiles(Vec<SideFile>);

impl SideFiles {
    pub fn new(report: Option<&Path>, log: Option<&Path>) -> Self {
        let mut files = Vec::new();
        if let Some(path) = report {
            files.push(SideFile::new(Use::Report, path));
        }
        if let Some(path) = log {
            files.push(SideFile::new(Use::Log, path));
        }
        if let [report, log] = &files[..]
            && report.identity.is_some()
            && report.identity == log.identity
        {
            log.refusal.set(Some("the file is also the report"));
        }
        Self(files)
    }

    /// Fails if either file may not be written.
    pub fn check(&self) -> Result<(), Diagnostic> {
        for file in &self.0 {
            file.check()?;
        }
        Ok(())
    }

    /// Refuses either file if it is among `inputs`. What the file holds cannot show that if it is empty or missing.
    pub fn refuse_among(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Diagnostic> {
        for input in inputs {
            for file in self.files_at(input.as_ref()) {
                file.refusal.set(Some("the file is an input of this run"));
            }
        }
        self.check()
    }

    /// Whether `path` leads to the report or the log.
    pub fn include(&self, path: &Path) -> bool {
        !self.files_at(path).is_empty()
    }

    /// Does nothing unless there is a report that may be written.
    pub fn write_report(&self, text: impl FnOnce() -> String) -> Result<(), Diagnostic> {
        let Some(report) = self.writable(Use::Report) else {
            return Ok(());
        };
        let text = text();
        let explain = |error| failure::of_file(&report.path, "write the report", &error);
        let mut file = report.open().map_err(explain)?;
        file.write_all(text.as_bytes()).map_err(explain)
    }

    /// `None` unless there is a log that may be written.
    pub fn open_log(&self) -> Result<Option<LogFile>, Diagnostic> {
        let Some(log) = self.writable(Use::Log) else {
            return Ok(None);
        };
        let path = log.path.clone();
        match log.open() {
            Ok(Blocking(file)) => Ok(Some(LogFile { file, path })),
            Err(error) => Err(failure::of_file(&path, "open the log", &error)),
        }
    }

    fn writable(&self, used_as: Use) -> Option<&SideFile> {
        self.0
            .iter()
            .find(|file| file.used_as == used_as && file.refusal.get().is_none())
    }

    fn files_at(&self, path: &Path) -> Vec<&SideFile> {
        // Most runs have neither file, and are spared a system call for each input.
        if self.0.is_empty() {
            return Vec::new();
        }
        let identity = if is_stdin(path) {
            FileIdentity::of_stdin()
        } else {
            FileIdentity::of(path)
        };
        if identity.is_none() {
            return Vec::new();
        }
        self.0
            .iter()
            .filter(|file| file.identity == identity)
            .collect()
    }
}

pub struct LogFile {
    file: File,
    path: PathBuf,
}

impl LogFile {
    pub fn append(&self, text: &str) -> Result<(), Diagnostic> {
        (&self.file)
            .write_all(text.as_bytes())
            .map_err(|error| failure::of_file(&self.path, "write the log", &error))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Report,
    Log,
}

impl Use {
    fn flag(self) -> &'static str {
        match self {
            Self::Report => "--report",
            Self::Log => "--log-file",
        }
    }

    /// Why the regular file at `path` may not be used in this way.
    fn refusal_of(self, path: &Path) -> Option<&'static str> {
        match self {
            Self::Report if is_empty_or_report(path) => None,
            Self::Report => Some("the file is not an earlier report"),
            Self::Log if may_be_log(path) => None,
            Self::Log => Some("the file is not an earlier log, and its name does not end in .log"),
        }
    }
}

struct SideFile {
    used_as: Use,
    path: PathBuf,
    /// `None` for a device, a pipe or a standard stream.
    identity: Option<FileIdentity>,
    /// Why not even an error may be written to it.
    refusal: Cell<Option<&'static str>>,
}

impl SideFile {
    fn new(used_as: Use, path: &Path) -> Self {
        let mut file = Self {
            used_as,
            path: path.to_owned(),
            identity: None,
            refusal: Cell::new(None),
        };
        if standard_stream(path).is_none() {
            file.identity = FileIdentity::of(path);
            if path.is_file() {
                file.refusal.set(used_as.refusal_of(path));
            }
        }
        file
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let Some(why) = self.refusal.get() else {
            return Ok(());
        };
        let flag = self.used_as.flag();
        let error = failure::with_help(
            format!("{why}, so {flag} does not write to it"),
            &format!("give {flag} another file"),
        );
        Err(failure::at_path(&self.path, error))
    }

    fn open(&self) -> io::Result<Blocking> {
        if let Some(stream) = standard_stream(&self.path) {
            return stream;
        }
        let file = match self.used_as {
            Use::Report => File::create(&self.path)?,
            Use::Log => File::options().create(true).append(true).open(&self.path)?,
        };
        Ok(Blocking(file))
    }
}

/// If the shell sends the stream to a file, opening it by name would overwrite what is there.
fn standard_stream(path: &Path) -> Option<io::Result<Blocking>> {
    match path.to_str()? {
        "/dev/stdout" | "/dev/fd/1" => Some(Blocking::of(io::stdout())),
        "/dev/stderr" | "/dev/fd/2" => Some(Blocking::of(io::stderr())),
        _ => None,
    }
}
