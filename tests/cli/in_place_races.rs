//! `--in-place` beside an editor, another run or a signal.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::program::{Folder, podstamp};
use crate::{POD, STAMPED_POD};

fn pods(count: usize) -> Folder {
    let folder = Folder::with(&[]);
    (0..count).for_each(|number| folder.write(format!("k8s/{number}.yaml"), POD));
    folder
}

/// Everything in `k8s`, temporary files included, in the order of the names.
fn contents(folder: &Folder) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder.path("k8s"))
        .min_depth(1)
        .sort_by_file_name();
    entries
        .into_iter()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect()
}

/// A run that has read `k8s`, and waits for its last input, which is a FIFO.
struct Paused {
    child: Child,
    fifo: File,
}

impl Paused {
    fn annotating(folder: &Folder, key: &str) -> Self {
        folder.sh(&format!("mkfifo {key}")).succeeds();
        let mut command = podstamp(&["-i", "--annotate", &format!("{key}=b"), "k8s", key]);
        let child = command
            .current_dir(folder.path(""))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            child,
            fifo: File::options().write(true).open(folder.path(key)).unwrap(),
        }
    }

    fn resume(mut self) -> Child {
        self.fifo
            .write_all(b"apiVersion: v1\nkind: Service\n")
            .unwrap();
        self.child
    }
}

#[track_caller]
fn assert_saw_change(output: &Output, name: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{said}");
    assert!(
        said.contains(&format!(
            "{name}: it changed after it was read, so no file was changed"
        )),
        "{said}"
    );
}

#[test]
fn a_file_that_changed_after_it_was_read_is_not_overwritten() {
    let saved = POD.replace("web", "own");
    for (change, expected) in [
        // The size and the time stay as they were.
        (
            "touch -r k8s/1.yaml then; cat saved > k8s/1.yaml; touch -r then k8s/1.yaml",
            &[POD, &saved, POD][..],
        ),
        ("mv saved k8s/1.yaml", &[POD, &saved, POD]),
        ("rm k8s/1.yaml", &[POD, POD]),
    ] {
        let folder = pods(3);
        folder.write("saved", &saved);
        let paused = Paused::annotating(&folder, "a");
        folder.sh(change).succeeds();
        assert_saw_change(&paused.resume().wait_with_output().unwrap(), "k8s/1.yaml");
        assert_eq!(contents(&folder), expected, "{change}");
    }
}

#[test]
fn a_mode_that_changed_after_the_file_was_read_is_kept() {
    let folder = pods(1);
    let paused = Paused::annotating(&folder, "a");
    folder.sh("chmod 600 k8s/0.yaml").succeeds();
    assert!(paused.resume().wait().unwrap().success());
    assert_eq!(contents(&folder), [STAMPED_POD]);
    assert_eq!(
        fs::metadata(folder.path("k8s/0.yaml"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn of_two_runs_that_read_the_same_files_one_takes_effect_and_the_other_fails() {
    for _ in 0..10 {
        let folder = pods(20);
        let runs = ["a", "z"].map(|key| Paused::annotating(&folder, key));
        let [a, z] = runs
            .map(Paused::resume)
            .map(|child| child.wait_with_output().unwrap());
        let (winner, loser, key) = if a.status.success() {
            (a, z, "a: b")
        } else {
            (z, a, "z: b")
        };
        assert!(winner.status.success(), "{winner:?}");
        assert_saw_change(&loser, "k8s/0.yaml");
        assert_eq!(
            contents(&folder),
            vec![STAMPED_POD.replace("a: b", key); 20]
        );
    }
}

/// Signals a run as soon as it has a temporary file. `None` if it had finished by then.
fn signalled_while_writing(script: &str, signal: Signal) -> Option<(Output, Vec<String>)> {
    const FILES: usize = 50;
    let folder = pods(FILES);
    // While the folder is locked, the run puts off its renames.
    let lock = File::open(folder.path("k8s")).unwrap();
    lock.lock().unwrap();
    let mut child = folder.shell(script).stderr(Stdio::piped()).spawn().unwrap();
    while fs::read_dir(folder.path("k8s")).unwrap().count() == FILES {
        if child.try_wait().unwrap().is_some() {
            return None;
        }
        std::thread::yield_now();
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    drop(lock);
    let (output, mut contents) = (child.wait_with_output().unwrap(), contents(&folder));
    assert_eq!(contents.len(), FILES, "{signal:?} left temporary files");
    contents.dedup();
    Some((output, contents))
}

#[test]
fn a_signal_ends_the_run_with_no_file_changed_and_none_left_over() {
    // Tests that run in the background, or under nohup, start with some signals ignored.
    let reset = if cfg!(target_os = "linux") {
        "env --default-signal"
    } else {
        ""
    };
    let script = format!("exec {reset} podstamp -i --annotate a=b k8s");
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let attempts = (0..3).filter_map(|_| signalled_while_writing(&script, signal));
        let (output, contents) = { attempts }
            .find(|(_, contents)| *contents != [STAMPED_POD])
            .expect("it never stopped");
        assert_eq!(
            (output.status.signal(), contents),
            (Some(signal.as_raw()), vec![POD.to_owned()])
        );
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("interrupted, so no file was changed")
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_ignored_signal_stays_ignored() {
    let script = "trap '' HUP; exec podstamp -i --annotate a=b k8s";
    let (output, contents) = (0..3)
        .find_map(|_| signalled_while_writing(script, Signal::HUP))
        .unwrap();
    assert_eq!(
        (output.status.code(), contents),
        (Some(0), vec![STAMPED_POD.to_owned()])
    );
}
