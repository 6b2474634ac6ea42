//! Everything that the command prints: messages on stderr and in the log, and data on stdout.

use std::io::{self, IoSlice, IsTerminal, Write};
use std::sync::Arc;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::{Result, bail};

use crate::diagnostic::{Diagnostic, one_line};
use crate::files::blocking::Blocking;
use crate::files::side_file::{LogFile, SideFiles};
use crate::files::{bulk, failure};
use crate::output::folding;

#[derive(Clone)]
pub struct Console {
    color: clap::ColorChoice,
    repeats: Repeats,
    log: Option<Arc<LogFile>>,
}

/// What to do with many messages of one name.
#[derive(Clone, Copy)]
pub enum Repeats {
    Shown,
    /// The first few are printed, and the rest are counted.
    Folded,
}

/// The word before a message, as in `podstamp: warning: ...`.
struct Label {
    word: &'static str,
    colour: AnsiColor,
}

const ERROR: Label = Label {
    word: "error",
    colour: AnsiColor::Red,
};
const WARNING: Label = Label {
    word: "warning",
    colour: AnsiColor::Yellow,
};
const NOTE: Label = Label {
    word: "note",
    colour: AnsiColor::Cyan,
};

impl Console {
    pub fn new(color: clap::ColorChoice, repeats: Repeats) -> Self {
        Self {
            color,
            repeats,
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

    pub fn colours_stdout(&self) -> bool {
        self.colours(&io::stdout())
    }

    fn colours(&self, stream: &impl RawStream) -> bool {
        match self.color {
            clap::ColorChoice::Always => true,
            clap::ColorChoice::Never => false,
            clap::ColorChoice::Auto => AutoStream::choice(stream) != ColorChoice::Never,
        }
    }

    pub fn errors(&self, errors: &[Diagnostic]) -> Result<()> {
        self.print_labelled(errors, |_| ERROR)
    }

    /// Prints warnings and notes.
    pub fn report(&self, messages: &[Diagnostic]) -> Result<()> {
        self.print_labelled(
            messages,
            |message| if message.is_note() { NOTE } else { WARNING },
        )
    }

    fn print_labelled(
        &self,
        messages: &[Diagnostic],
        label_of: fn(&Diagnostic) -> Label,
    ) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        let messages = match self.repeats {
            Repeats::Shown => messages,
            Repeats::Folded => &folding::fold(messages),
        };
        let mut plain = String::new();
        let mut coloured = String::new();
        for message in messages {
            let Label { word, colour } = label_of(message);
            let style = colour.on_default().bold();
            let text = format!("{message:#}");
            plain += &format!("podstamp: {word}: {text}\n");
            coloured += &format!("podstamp: {style}{word}{style:#}: {text}\n");
        }
        if self.colours(&io::stderr()) {
            write_stderr(&coloured);
        } else {
            write_stderr(&plain);
        }
        self.log(&plain)
    }

    /// Prints lines that have no label on stderr.
    pub fn lines(&self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let mut text = String::new();
        for line in lines {
            text += &one_line(line.as_ref());
            text.push('\n');
        }
        write_stderr(&text);
        self.log(&text)
    }

    fn log(&self, text: &str) -> Result<()> {
        if let Some(log) = &self.log {
            log.append(text)?;
        }
        Ok(())
    }
}

/// With stderr closed, there is nowhere left to complain.
pub fn write_stderr(text: &str) {
    if cfg!(windows) && io::stderr().is_terminal() {
        let _ = write_to_windows_console(io::stderr(), text);
    } else if let Ok(mut stderr) = Blocking::of(io::stderr()) {
        let _ = stderr.write_all(text.as_bytes());
    }
}

/// Writes `pieces` to stdout without joining them. A closed pipe is no error.
pub fn print(pieces: &[impl AsRef<[u8]>]) -> Result<()> {
    let mut slices: Vec<_> = pieces
        .iter()
        .map(|piece| IoSlice::new(piece.as_ref()))
        .filter(|slice| !slice.is_empty())
        .collect();
    let length: usize = slices.iter().map(|slice| slice.len()).sum();
    if length > bulk::SMALL_BYTES {
        bulk::widen_pipe(&io::stdout());
    }
    match write_stdout(&mut slices) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => bail!("cannot write the output: {}", failure::cause(&error)),
    }
}

fn write_stdout(mut slices: &mut [IoSlice<'_>]) -> io::Result<()> {
    if cfg!(windows) && io::stdout().is_terminal() {
        let pieces: Vec<&[u8]> = slices.iter().map(|slice| &**slice).collect();
        return write_to_windows_console(io::stdout(), &String::from_utf8_lossy(&pieces.concat()));
    }
    let mut stdout = Blocking::of(io::stdout())?;
    while !slices.is_empty() {
        match stdout.write_vectored(slices)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => IoSlice::advance_slices(&mut slices, written),
        }
    }
    Ok(())
}

/// Written to as a file, the console would show UTF-8 in its own code page, and colours as escape codes.
fn write_to_windows_console(stream: impl RawStream + AsLockedWrite, text: &str) -> io::Result<()> {
    let mut console = AutoStream::always(stream);
    console.write_all(text.as_bytes())?;
    console.flush()
}
