//! Keeps `--report` and `--log-file` from damaging a file. Each looks at what the file holds, and is never an input.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::argument::{has_manifest_extension, is_stdin};
use super::blocking::Blocking;
use super::failure;
use super::identity::FileIdentity;
use crate::diagnostic::Diagnostic;
use crate::files::argument::is_kustomization;
use crate::yaml::{self, Encoding};

/// Enough to tell what a file is, and it spares reading a long log.
const PEEKED_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Report,
    Log,
}

struct SideFile {
    used_as: Use,
    path: PathBuf,
    identity: Option<FileIdentity>,
    /// Why not even an error may be written to it.
    refusal: Cell<Option<&'static str>>,
}

impl SideFile {
    fn new(used_as: Use, path: &Path) -> Self {
        let is_file = path.is_file() && standard_stream(path).is_none();
        let refusal = match used_as {
            Use::Report if is_file && !is_empty_or_report(path) => {
                Some("the file is not an earlier report")
            }
            Use::Log if is_file && !may_be_log(path) => {
                Some("the file looks like a manifest, a kustomization, a values file or a config")
            }
            _ => None,
        };
        let identity = standard_stream(path)
            .is_none()
            .then(|| FileIdentity::of(path))
            .flatten();
        Self {
            used_as,
            path: path.to_owned(),
            identity,
            refusal: refusal.into(),
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let Some(why) = self.refusal.get() else {
            return Ok(());
        };
        let flag = if self.used_as == Use::Report {
            "--report"
        } else {
            "--log-file"
        };
        let error = failure::with_help(
            format!("{why}, so {flag} does not write to it"),
            &format!("give {flag} another file"),
        );
        Err(error.in_input(&self.path.display().to_string()))
    }

    fn open(&self) -> io::Result<Blocking> {
        let is_log = self.used_as == Use::Log;
        let open = || {
            File::options()
                .create(true)
                .write(true)
                .append(is_log)
                .truncate(!is_log)
                .open(&self.path)
        };
        standard_stream(&self.path).unwrap_or_else(|| open().map(Blocking))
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

fn is_empty_or_report(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Report {
        version: u32,
        #[serde(rename = "resources")]
        _resources: Vec<IgnoredAny>,
        #[serde(rename = "warnings")]
        _warnings: Vec<IgnoredAny>,
        #[serde(rename = "errors")]
        _errors: Vec<IgnoredAny>,
    }
    let is_report = |file| {
        serde_json::from_reader(BufReader::new(file)).is_ok_and(|it: Report| it.version == 1)
    };
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0)
        || File::open(path).is_ok_and(is_report)
}

/// Other programs may share the log, so any text will do that does not look like something podstamp reads.
fn may_be_log(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(PEEKED_BYTES).read_to_end(&mut start));
    let start = Encoding::decode(&start)
        .ok()
        .and_then(|(_, decoded)| decoded)
        .unwrap_or(start);
    let text = String::from_utf8_lossy(&start);
    let matches = |pattern| {
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(text.trim_start_matches('\u{feff}')))
    };
    // A message, or a line of `-v`. Neither is valid YAML, but for the first line of the webhook.
    let is_ours =
        matches(r#"^(podstamp: listening on |[^\s\#"'{\[][^\n\#"'{\[]*: [^\n\#"'{\[]+: \S)"#);
    if is_kustomization(path) || start.is_empty() || is_ours {
        return !is_kustomization(path);
    }
    let is_map = |chunk: yaml::Chunk<'_>| {
        chunk
            .parse()
            .is_ok_and(|it| it.root().is_some_and(yaml::Node::is_map))
    };
    let is_named_log = path.extension().is_some_and(|extension| extension == "log");
    // A manifest with a syntax error is worth no less.
    let states_type =
        matches(r#"(?m)^(apiVersion|kind|podAnnotations|podLabels):|^\s*\{\s*"(apiVersion|kind)""#);
    !(states_type
        || has_manifest_extension(path)
        || !is_named_log && yaml::split(&start).any(is_map))
}

/// The report and the log of one run. Neither may be written until the inputs are known.
pub struct SideFiles(Vec<SideFile>);

impl SideFiles {
    pub fn new(report: Option<&Path>, log: Option<&Path>) -> Self {
        let named = [(Use::Report, report), (Use::Log, log)].into_iter();
        let files: Vec<_> = named
            .filter_map(|(used_as, path)| Some(SideFile::new(used_as, path?)))
            .collect();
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
        self.0.iter().try_for_each(SideFile::check)
    }

    fn writable(&self, used_as: Use) -> Option<&SideFile> {
        self.0
            .iter()
            .find(|file| file.used_as == used_as && file.refusal.get().is_none())
    }

    /// Does nothing unless there is a report that may be written.
    pub fn write_report(&self, text: impl FnOnce() -> String) -> Result<(), Diagnostic> {
        let Some(report) = self.writable(Use::Report) else {
            return Ok(());
        };
        let text = text();
        let written = report
            .open()
            .and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| failure::of_file(&report.path, "write the report", &error))
    }

    /// `None` unless there is a log that may be written.
    pub fn open_log(&self) -> Result<Option<LogFile>, Diagnostic> {
        let Some(log @ SideFile { path, .. }) = self.writable(Use::Log) else {
            return Ok(None);
        };
        let Blocking(file) = log
            .open()
            .map_err(|error| failure::of_file(path, "open the log", &error))?;
        Ok(Some(LogFile {
            file,
            path: path.clone(),
        }))
    }

    fn at(&self, path: &Path) -> impl Iterator<Item = &SideFile> {
        let identify = || {
            if is_stdin(path) {
                FileIdentity::of_stdin()
            } else {
                FileIdentity::of(path)
            }
        };
        let identity = (!self.0.is_empty()).then(identify).flatten();
        self.0
            .iter()
            .filter(move |file| identity.is_some() && file.identity == identity)
    }

    pub fn include(&self, path: &Path) -> bool {
        self.at(path).next().is_some()
    }

    /// Refuses either file if it is among `inputs`. An empty or missing input does not show what it is.
    pub fn refuse_among(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Diagnostic> {
        for input in inputs {
            self.at(input.as_ref())
                .for_each(|file| file.refusal.set(Some("the file is an input of this run")));
        }
        self.check()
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
