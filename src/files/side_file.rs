//! Keeps `--report` and `--log-file` from being written over a manifest, or over any input of the run.

use std::cell::Cell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::argument::is_stdin;
use super::failure;
use super::identity::Identity;
use super::size::Size;
use crate::diagnostic::Diagnostic;
use crate::yaml::{self, Encoding, Outline};

const REPORT: &str = "--report";
const LOG: &str = "--log-file";

/// Enough for a manifest's first document, and it spares reading a long log.
const PEEKED_BYTES: u64 = 1 << 20;

/// Taken for a switch, either flag would swallow the first manifest.
pub fn parse(path: PathBuf) -> Result<PathBuf, &'static str> {
    if is_stdin(&path) {
        Err("stdout is for the manifests; name a file")
    } else if holds_manifest(&path) {
        Err("this file holds a manifest, which would be damaged; name another")
    } else {
        Ok(path)
    }
}

fn holds_manifest(path: &Path) -> bool {
    let mut text = start_of(path, PEEKED_BYTES);
    // JSON has to be whole before it can be read.
    if text.len() as u64 == PEEKED_BYTES && text.trim_ascii_start().starts_with(b"{") {
        text = start_of(path, Size::default().0);
    }
    let has_kind = |chunk: yaml::Chunk<'_>| {
        Outline::of(chunk.bytes).is_some_and(|outline| outline.has("kind"))
            || chunk.parse().is_ok_and(|document| document.root().is_some_and(|root| root.get("kind").is_some()))
    };
    // A manifest with a syntax error is worth no less.
    let states_type = |line: &[u8]| line.starts_with(b"kind: ") || line.starts_with(b"apiVersion: ");
    text.split(|&byte| byte == b'\n').any(states_type) || yaml::split(&text).any(has_kind)
}

/// The start of a regular file as UTF-8. Reading a pipe or a terminal would wait, so those count as empty.
fn start_of(path: &Path, length: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut start));
    }
    Encoding::decode(&start).ok().and_then(|(_, decoded)| decoded).unwrap_or(start)
}

struct SideFile {
    flag: &'static str,
    path: PathBuf,
    identity: Option<Identity>,
    /// It is an input or may be one, so not even an error is written to it.
    is_spared: Cell<bool>,
}

/// The report and the log of one run. Neither may be written until the inputs are known.
pub struct SideFiles(Vec<SideFile>);

impl SideFiles {
    pub fn new(report: Option<&Path>, log: Option<&Path>) -> Self {
        let file = |(flag, path): (_, Option<&Path>)| {
            path.map(|path| SideFile {
                flag,
                path: path.to_owned(),
                identity: Identity::of(path),
                is_spared: false.into(),
            })
        };
        Self([(REPORT, report), (LOG, log)].into_iter().filter_map(file).collect())
    }

    /// The report's path, if it may be written.
    pub fn report(&self) -> Option<&Path> {
        self.writable(REPORT)
    }

    /// The log's path, if it may be written.
    pub fn log(&self) -> Option<&Path> {
        self.writable(LOG)
    }

    fn writable(&self, flag: &str) -> Option<&Path> {
        self.0.iter().find(|file| file.flag == flag && !file.is_spared.get()).map(|file| &*file.path)
    }

    fn at(&self, path: &Path) -> impl Iterator<Item = &SideFile> {
        let identify = || if is_stdin(path) { Identity::of_stdin() } else { Identity::of(path) };
        let identity = (!self.0.is_empty()).then(identify).flatten();
        self.0.iter().filter(move |file| identity.is_some() && file.identity == identity)
    }

    pub fn include(&self, path: &Path) -> bool {
        self.at(path).next().is_some()
    }

    /// Fails if either file is among `inputs`, and spares each that is.
    pub fn refuse_among(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Diagnostic> {
        let mut refused = None;
        for input in inputs {
            for file in self.at(input.as_ref()) {
                file.is_spared.set(true);
                refused.get_or_insert(file);
            }
        }
        let Some(SideFile { flag, path, .. }) = refused else { return Ok(()) };
        let message = format!("it is an input of this run, which {flag} would damage");
        Err(failure::with_help(message, &format!("give {flag} another file")).in_input(&path.display().to_string()))
    }

    /// For a command line that is not understood: spares whatever it or its config may name as an input.
    pub fn spare_any_in_arguments(&self, arguments: &[OsString]) {
        let _ = self.refuse_among(["-"]);
        let mut previous = "";
        for argument in arguments.iter().skip(1) {
            let word = argument.to_str().unwrap_or_default();
            let (flag, value) = match (word.split_once('='), word.split_once('f')) {
                (Some((flag, value)), _) if flag.starts_with('-') => (flag, Path::new(value)),
                (_, Some((flags, value))) if flags.starts_with('-') && !word.starts_with("--") => {
                    ("-f", Path::new(value))
                }
                _ => (previous, Path::new(argument)),
            };
            if ![REPORT, LOG].contains(&flag) {
                let _ = self.refuse_among([value]);
            }
            if flag == "--config" {
                self.spare_any_in_config(&start_of(value, PEEKED_BYTES), value.parent().unwrap_or(Path::new("")));
            }
            previous = word;
        }
    }

    /// For a config that is not understood: spares whatever it may name, relative to `folder`.
    pub fn spare_any_in_config(&self, config: &[u8], folder: &Path) {
        if self.0.is_empty() {
            return;
        }
        let text = String::from_utf8_lossy(config);
        let phrases = text.split(['\n', '"', '\'', '[', ']', '{', '}', ',', ':', '#']);
        let phrases = phrases.map(|phrase| phrase.trim().trim_start_matches("- ").trim_start());
        let names: HashSet<_> = phrases.flat_map(|phrase| phrase.split_whitespace().chain([phrase])).collect();
        let _ = self.refuse_among(names.into_iter().map(|name| folder.join(name)));
    }
}
