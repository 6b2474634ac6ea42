//! Everything that the command prints: messages on stderr and in the log, and data on stdout.

use std::io::{self, IoSlice, Write};
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::{Result, anyhow};

use crate::diagnostic::{Diagnostic, one_line};
use crate::files::blocking::Blocking;
use crate::files::side_file::{LogFile, SideFiles};
use crate::files::{bulk, failure};
use crate::output::folding;

#[derive(Clone)]
pub struct Console {
    color: clap::ColorChoice,
    /// Of many messages with one name, it prints only the first few.
    folds: bool,
    log: Option<Arc<LogFile>>,
}

impl Console {
    pub fn new(color: clap::ColorChoice, folds: bool) -> Self {
        Self {
            color,
            folds,
            log: None,
        }
    }

    /// Call it once the inputs are known, since the log must not be one of them.
    pub fn open_log(&mut self, side_files: &SideFiles) -> Result<()> {
        if self.log.is_none() {
            self.log = side_files.open_log()?.map(Arc::new);
        }
        Ok(())
    }

    fn colours(&self, automatic: impl FnOnce() -> ColorChoice) -> bool {
        match self.color {
            clap::ColorChoice::Auto => automatic() != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        }
    }

    pub fn colours_stdout(&self) -> bool {
        self.colours(|| AutoStream::choice(&io::stdout()))
    }

    pub fn errors(&self, errors: &[Diagnostic]) -> Result<()> {
        self.labelled(errors, |_| ("error", AnsiColor::Red))
    }

    /// Prints warnings and notes.
    pub fn report(&self, messages: &[Diagnostic]) -> Result<()> {
        self.labelled(messages, |message| match message.is_note() {
            true => ("note", AnsiColor::Cyan),
            false => ("warning", AnsiColor::Yellow),
        })
    }

    fn labelled(
        &self,
        messages: &[Diagnostic],
        label_of: fn(&Diagnostic) -> (&'static str, AnsiColor),
    ) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        let messages = if self.folds {
            &folding::fold(messages)
        } else {
            messages
        };
        let render = |coloured: bool| -> String {
            let line = |message| {
                let (label, colour) = label_of(message);
                let style = if coloured {
                    colour.on_default().bold()
                } else {
                    Style::new()
                };
                format!("podstamp: {style}{label}{style:#}: {message:#}\n")
            };
            messages.iter().map(line).collect()
        };
        write_stderr(&render(self.colours(|| AutoStream::choice(&io::stderr()))));
        self.log(&render(false))
    }

    /// Prints lines that have no label on stderr.
    pub fn lines(&self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let text: String = lines
            .into_iter()
            .map(|line| format!("{}\n", one_line(line.as_ref())))
            .collect();
        write_stderr(&text);
        self.log(&text)
    }

    pub fn log(&self, text: &str) -> Result<()> {
        Ok(self.log.iter().try_for_each(|log| log.append(text))?)
    }
}

/// With stderr closed, there is nowhere left to complain.
pub fn write_stderr(text: &str) {
    let _ = Blocking::of(io::stderr()).and_then(|mut stderr| stderr.write_all(text.as_bytes()));
}

/// Writes `pieces` to stdout without joining them. A closed pipe is no error.
pub fn print(pieces: &[impl AsRef<[u8]>]) -> Result<()> {
    let mut slices: Vec<_> = pieces
        .iter()
        .map(|piece| IoSlice::new(piece.as_ref()))
        .filter(|slice| !slice.is_empty())
        .collect();
    if slices.iter().map(|slice| slice.len()).sum::<usize>() > bulk::SMALL_BYTES {
        bulk::widen_pipe(&io::stdout());
    }
    let mut write_all = || {
        let (mut stdout, mut rest) = (Blocking::of(io::stdout())?, &mut slices[..]);
        while !rest.is_empty() {
            match stdout.write_vectored(rest)? {
                0 => return Err(io::Error::from(io::ErrorKind::WriteZero)),
                written => IoSlice::advance_slices(&mut rest, written),
            }
        }
        Ok(())
    };
    match write_all() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(anyhow!(
            "cannot write the output: {}",
            failure::cause(&error)
        )),
        _ => Ok(()),
    }
}
