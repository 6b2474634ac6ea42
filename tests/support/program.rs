//! Runs podstamp and other programs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const PODSTAMP: &str = env!("CARGO_BIN_EXE_podstamp");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Finished {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Stdout, after asserting success.
    #[track_caller]
    pub fn succeeds(&self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.text(), self.stderr);
        self.text()
    }

    /// Asserts podstamp's way to fail: status 2, nothing on stdout, and `cause` on stderr.
    #[track_caller]
    pub fn fails_with(&self, cause: &str) {
        assert_eq!(
            (self.code, self.text().as_str()),
            (Some(2), ""),
            "{}",
            self.stderr
        );
        assert!(
            self.stderr.contains(cause),
            "{cause:?} is not in {:?}",
            self.stderr
        );
    }
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Finished {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        spawned.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // The program may rightly stop before it has read everything.
        scope.spawn(move || drop(pipe.write_all(stdin)));
        child.wait_with_output().unwrap()
    });
    Finished {
        code: output.status.code(),
        stdout: output.stdout,
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

pub fn podstamp(args: &[&str]) -> Command {
    let mut command = Command::new(PODSTAMP);
    command
        .args(args)
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR");
    command
}

/// A scratch folder that programs run in, with podstamp first on their `PATH`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn copy_of(original: &Path) -> Self {
        let folder = Self::with(&[]);
        folder.copy_in(original, "");
        folder
    }

    pub fn copy_in(&self, original: &Path, name: &str) {
        for entry in walkdir::WalkDir::new(original)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            self.write(
                Path::new(name).join(entry.path().strip_prefix(original).unwrap()),
                fs::read(entry.path()).unwrap(),
            );
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn podstamp(&self, args: &[&str]) -> Finished {
        run(podstamp(args).current_dir(self.0.path()), "")
    }

    /// A shell that stops at the first failure, even within a pipe. Its home is this folder.
    pub fn shell(&self, script: &str) -> Command {
        let mut paths = vec![Path::new(PODSTAMP).parent().unwrap().to_owned()];
        paths.extend(std::env::split_paths(
            &std::env::var_os("PATH").unwrap_or_default(),
        ));
        let mut command = Command::new("bash");
        command
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(self.0.path());
        command
            .env("PATH", std::env::join_paths(paths).unwrap())
            .env("HOME", self.path(".home"));
        for inherited in [
            "KUBECONFIG",
            "XDG_CACHE_HOME",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "HELM_PLUGINS",
            "CLICOLOR_FORCE",
        ] {
            command.env_remove(inherited);
        }
        command
    }

    pub fn sh(&self, script: &str) -> Finished {
        run(&mut self.shell(script), "")
    }
}
