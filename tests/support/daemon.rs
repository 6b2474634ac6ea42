//! Programs that run in the background for as long as a test needs them.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::program::Folder;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The first value that `attempt` gives. An `Err` says what it saw instead.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(seen) => assert!(started.elapsed() < PATIENCE, "gave up waiting: {seen}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub fn free_ports<const N: usize>() -> [u16; N] {
    [(); N]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|held| held.local_addr().unwrap().port())
}

/// Killed when dropped.
pub struct Daemon {
    child: Child,
    log: NamedTempFile,
}

impl Daemon {
    /// Runs one command of the shell in `folder`.
    pub fn start(folder: &Folder, command: &str) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = File::options().append(true).open(log.path()).unwrap();
        let mut shell = folder.shell(&format!("exec {command}"));
        let child = shell
            .stdin(Stdio::null())
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        Self { child, log }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    #[track_caller]
    pub fn assert_running(&mut self) {
        assert_eq!(self.child.try_wait().unwrap(), None, "{}", self.log());
    }

    /// The rest of the first line that it prints with `text` in it.
    #[track_caller]
    pub fn await_line(&mut self, text: &str) -> String {
        eventually(|| {
            self.assert_running();
            let log = self.log();
            let rest = log
                .split_once(text)
                .and_then(|(_, rest)| rest.split_once('\n'));
            rest.map(|(rest, _)| rest.to_owned()).ok_or(log.clone())
        })
    }

    /// The most resident memory that it has had, in MiB. Only Linux says.
    pub fn peak_memory(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .unwrap();
        line.trim_end_matches("kB")
            .trim()
            .parse::<u64>()
            .unwrap()
            .div_ceil(1024)
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("bash")
                .args(["-c", &format!("kill {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().ok_or_else(|| self.log())).code()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
