//! What goes to stdout: streams, diffs and colour.

use std::io::Read;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};

use crate::support::program::{Folder, podstamp, run};
use crate::{POD, STAMPED_POD};

#[test]
fn a_closed_pipe_is_quiet_and_check_still_exits_1() {
    for (args, code) in [
        (&["--annotate=a=b"][..], 0),
        (&["--annotate=a=b", "--check"], 1),
    ] {
        let folder = Folder::with(&[("a.yaml", POD)]);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = podstamp(args)
            .arg(folder.path("a.yaml"))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(code), Vec::new())
        );
    }
}

#[test]
fn a_diff_shows_no_secret_as_context() {
    let input = format!(
        "apiVersion: v1\nkind: Secret\nstringData:\n  password: hunter2\n---\n{}",
        "metadata:\n  name: web\napiVersion: v1\nkind: Pod\n"
    );
    let diff = run(&mut podstamp(&["--diff", "--annotate=a=b"]), input).succeeds();
    assert_eq!(
        diff,
        "--- <stdin>\n+++ <stdin>\n@@ -5,5 +5,7 @@\n ---\n metadata:\n+  annotations:\n+    a: b\n   name: web\n apiVersion: v1\n kind: Pod\n"
    );
}

#[test]
fn no_diff_shows_a_password() {
    let secret = "apiVersion: v1\nkind: Secret\ndata:\n  pw: hunter2\n";
    let pod = "metadata:\n  name: web\napiVersion: v1\nkind: Pod\n";
    let env = "{containers: [{env: [{name: PW, value: hunter2}]}]}";
    let can_be_applied = [
        format!("spec: {env}\n{pod}"),
        format!("spec:\n  containers:\n  - env:\n    - value: |\n        hunter2\n        hunter2\n{pod}"),
        format!("spec: {env}\nspec: {{}}\n{pod}"),
        format!("x: &pw hunter2\n{pod}spec: {}\n", env.replace("hunter2", "*pw")),
        format!("apiVersion: podstamp/v1\nkind: Config\nvars: {{pw: hunter2}}\n---\n{pod}"),
        format!("{secret}kind: ConfigMap\ndata: {{}}\n---\n{pod}"),
        format!("{POD}  annotations:\n    copy: '{{\"env\":[{{\"value\":\"hunter2\"}}]}}'\n"),
        "{\"apiVersion\": \"v1\", \"kind\": \"Pod\",\n\"metadata\": {},\n\"spec\": {\"containers\": [{\"env\": [\n{\"value\": \"hunter2\"}]}]}}\n".to_owned(),
        format!("{secret}{pod}"),
    ];
    let is_masked = [
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {env}}}\n"),
        format!(
            "x: &t\n  spec: {env}\n\n\n\n\napiVersion: batch/v1\nkind: Job\nspec:\n  template: *t\n"
        ),
    ];
    let note_on = |input: &String| {
        let finished = run(&mut podstamp(&["--diff", "--annotate=a=b"]), input);
        let diff = finished.succeeds();
        assert!(diff.contains("\n+") && !diff.contains("hunter2"), "{diff}");
        finished.stderr
    };
    for input in &can_be_applied {
        assert!(!note_on(input).contains("[masked-diff]"), "{input}");
    }
    for input in &is_masked {
        assert!(note_on(input).contains("[masked-diff]"), "{input}");
    }
}

#[test]
fn no_excerpt_shows_a_password() {
    let in_pod = |spec: &str| {
        (
            "--annotate=a=b",
            format!("{POD}spec:\n  containers:\n{spec}\n"),
        )
    };
    let in_config = |rest: &str| {
        (
            "--config=-",
            format!("apiVersion: podstamp/v1\nkind: Config\n{rest}\n"),
        )
    };
    let stderr = |(flag, input): &(&str, String)| {
        let finished = run(&mut podstamp(&[flag, "-"]), input);
        finished.fails_with("<stdin>:");
        finished.stderr
    };
    for case in [
        in_pod("  - env:\n    - name: PW\n      value: hunter2: x"),
        in_pod("  - env:\n    - name: PW\n      value: |\n        one\n  hunter2\n  image: a"),
        in_pod("  - env:\n    - name: PW\n\tvalue: hunter2"),
        in_pod(&format!(
            "  - env: [{{value: {}hunter2: x: y}}]",
            "x".repeat(300)
        )),
        in_pod("  - pw: &pw hunter2: x\n    env: [{value: *pw}]"),
        in_pod("  - {\"env\": [\n  {\"name\": \"PW\",\n  \"value\":\n  \"hunter2\" x}]}"),
        in_config("vars:\n  pw: hunter2: x"),
        in_config("vars:\n  a: b\npw: hunter2"),
        in_config("rules: []\n---\npw: hunter2"),
        ("--config=-", "PW=hunter2\n".to_owned()),
        ("--config=-", "URL=a:hunter2@b: c\n".to_owned()),
        (
            "--config=-",
            "apiVersion: v1\nkind: Config\ntoken: hunter2\n".to_owned(),
        ),
    ] {
        assert!(!stderr(&case).contains("hunter2"), "{}", stderr(&case));
    }
    for case in [
        in_pod("  - env:\n    - name: PW\n      value: a\n  restartPolicy: Never\n  shown: a: b"),
        in_config("vars:\n  a: b\nrules:\n- shown: a"),
    ] {
        assert!(
            stderr(&case).contains("| - shown") || stderr(&case).contains("|   shown"),
            "{}",
            stderr(&case)
        );
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let folder = Folder::with(&[("a.yaml", POD)]);
    let colours = |prefix: &str, flag: &str| {
        let finished = folder.sh(&format!(
            "{prefix} podstamp --diff --annotate a=b --copy none {flag} a.yaml"
        ));
        [
            finished.succeeds().contains('\x1b'),
            finished.stderr.contains('\x1b'),
        ]
    };
    assert_eq!(colours("", ""), [false; 2]);
    assert_eq!(colours("NO_COLOR=1", "--color always"), [true; 2]);
    assert_eq!(colours("CLICOLOR_FORCE=1", "--color never"), [false; 2]);
}

#[test]
fn a_non_blocking_stdout_gets_the_whole_stream() {
    let padding = format!("# {}\n", "x".repeat(3 << 20));
    let folder = Folder::with(&[("a.yaml", &format!("{POD}{padding}"))]);
    let (reader, writer) = std::io::pipe().unwrap();
    fcntl_setfl(&writer, OFlags::NONBLOCK).unwrap();
    let stdout = writer.try_clone().unwrap();
    let mut child = podstamp(&["--annotate=a=b"])
        .arg(folder.path("a.yaml"))
        .stdout(stdout)
        .spawn()
        .unwrap();
    // Reading starts once the pipe is full and goes in small steps, so that writes are refused.
    let has_room = || {
        poll(
            &mut [PollFd::new(&writer, PollFlags::OUT)],
            Some(&Timespec::default()),
        )
        .unwrap()
            > 0
    };
    while has_room() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    drop(writer);
    let mut printed = String::new();
    while (&reader).take(512).read_to_string(&mut printed).unwrap() > 0 {}
    assert!(child.wait().unwrap().success());
    assert!(
        printed == format!("{STAMPED_POD}{padding}"),
        "it printed {} bytes",
        printed.len()
    );
}
