//! `--report` and `--log-file`.

use crate::POD;
use crate::support::program::Folder;

#[test]
fn the_log_gains_every_kind_of_message_and_the_report_tells_of_failure() {
    let folder = Folder::with(&[("a.yaml", POD), ("report.json", "")]);
    folder
        .podstamp(&[
            "--log-file=log",
            "--color=always",
            "-v",
            "--copy=none",
            "a.yaml",
        ])
        .succeeds();
    folder
        .podstamp(&["--log-file", "log", "--no-such-flag"])
        .fails_with("--no-such-flag");
    folder
        .podstamp(&["--log-file=log", "--report=report.json", "absent.yaml"])
        .fails_with("absent.yaml");
    let log = folder.read("log");
    assert!(
        [
            "warning: --copy none",
            "Pod/web: unchanged",
            "--no-such-flag",
            "error: absent.yaml"
        ]
        .iter()
        .all(|text| log.contains(text)),
        "{log}"
    );
    assert!(!log.contains('\x1b'));
    let report: serde_json::Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    assert_eq!(report["errors"][0]["input"], "absent.yaml");
    folder
        .podstamp(&["--report=absent/report.json", "a.yaml"])
        .fails_with("cannot write the report");
}

const CONFIG: &str = "{apiVersion: podstamp/v1, kind: Config}";

#[test]
fn neither_file_is_written_over_a_file_that_podstamp_did_not_start() {
    let files = [
        ("b.yaml", POD),
        ("app.env", "A=b\n"),
        ("quoted.env", "LAST=a.yaml:1: Pod/web: changed\n"),
        ("patch", "- {op: remove, path: /spec/replicas}\n"),
        ("tls.crt", "-----BEGIN CERTIFICATE-----\n"),
        ("notes", "To do: this: and that\n"),
        ("broken", "kind: Pod\nmetadata: [\n"),
        ("b.json", r#"{"apiVersion": "v1", "kind": "Pod"}"#),
        ("package.json", r#"{"version": 1, "resources": []}"#),
        ("k/Kustomization", "resources: [\n"),
        ("values", "# a: b: c\nreplicas: 2\n"),
        ("umbrella", "podstamp: {enabled: true}\n"),
        ("values.yaml", "# All are defaults.\n"),
        ("rules.conf", CONFIG),
    ];
    let folder = Folder::with(&files);
    folder.write("a.yaml", POD);
    for flag in ["--report", "--log-file"] {
        for (name, text) in files {
            folder
                .podstamp(&["-v", flag, name, "a.yaml"])
                .fails_with(&format!("{flag} does not write to it"));
            folder
                .podstamp(&[flag, name, "--no-such-flag"])
                .fails_with("--no-such-flag");
            assert_eq!(folder.read(name), text);
        }
        folder
            .podstamp(&[flag, "-", "a.yaml"])
            .fails_with("name a file");
        for _ in 0..2 {
            folder
                .podstamp(&["-v", flag, &flag[2..], "a.yaml"])
                .succeeds();
        }
    }
    folder
        .podstamp(&["--report=both", "--log-file=both", "a.yaml"])
        .fails_with("also the report");
}

#[test]
fn a_log_may_be_shared_and_a_report_may_not() {
    let files = [
        ("a.yaml", POD),
        ("notes.log", "step one\n"),
        ("ci.log", "INFO: started\n"),
    ];
    let folder = Folder::with(&files);
    for (name, text) in &files[1..] {
        folder
            .podstamp(&["--report", name, "a.yaml"])
            .fails_with("not an earlier report");
        folder
            .podstamp(&["-v", "--log-file", name, "a.yaml"])
            .succeeds();
        assert!(
            folder
                .read(name)
                .starts_with(&format!("{text}a.yaml:1: Pod/web"))
        );
    }
    folder
        .sh("podstamp --check --report /dev/stdout a.yaml >> notes.log")
        .succeeds();
    assert!(
        folder.read("notes.log").starts_with("step one")
            && folder.read("notes.log").contains("\"version\": 1")
    );
}

#[test]
fn any_error_replaces_the_last_report() {
    let folder = Folder::with(&[("a.yaml", POD), ("bad.conf", "# See r.json\nrules: [\n")]);
    for (arguments, cause) in [
        ("--config bad.conf a.yaml", "invalid YAML"),
        ("--log-file a.yaml a.yaml", "--log-file does not write"),
        ("--log-file absent/log a.yaml", "cannot open the log"),
        ("--expand --annotate 'a={{' a.yaml", "--annotate"),
        ("--strict --copy none a.yaml", "--copy none"),
        ("-i", "cannot edit stdin"),
    ] {
        folder.podstamp(&["--report=r.json", "a.yaml"]).succeeds();
        folder
            .sh(&format!("podstamp --report r.json {arguments}"))
            .fails_with(cause);
        let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
        assert!(
            report["errors"].to_string().contains(cause)
                && report["resources"] == serde_json::json!([]),
            "{report}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_log_stops_the_run_before_it_writes() {
    let folder = Folder::with(&[("a.yaml", POD)]);
    folder
        .podstamp(&["-iv", "--log-file=/dev/full", "--annotate=a=b", "a.yaml"])
        .fails_with("cannot write the log");
    assert_eq!(folder.read("a.yaml"), POD);
}

/// Inputs that do not look like manifests, so that only their use can protect them.
const INPUTS: [(&str, &str); 7] = [
    ("a.yaml", POD),
    ("empty.yaml", ""),
    ("values.txt", ""),
    ("broken.conf", "rules: [{values: values.txt}\n"),
    (
        "values.conf",
        "{apiVersion: podstamp/v1, kind: Config, rules: [{values: values.txt}]}",
    ),
    (
        "previous.conf",
        "{apiVersion: podstamp/v1, kind: Config, rules: [{preserveFrom: empty.yaml}]}",
    ),
    (
        "function.txt",
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\n\
         functionConfig: {apiVersion: podstamp/v1, kind: Config, rules: [{values: values.txt}]}\n",
    ),
];

/// `@` in `arguments` stands for each of the two flags.
#[track_caller]
fn assert_fails_and_spares_inputs(arguments: &str, cause: &str) {
    let folder = Folder::with(&INPUTS);
    folder
        .sh("ln -s values.txt soft; ln values.txt hard")
        .succeeds();
    for flag in ["--report", "--log-file"] {
        folder
            .sh(&format!("podstamp -v {}", arguments.replace('@', flag)))
            .fails_with(cause);
        assert_eq!(
            INPUTS.map(|(name, _)| folder.read(name)),
            INPUTS.map(|(_, text)| text),
            "{flag} in {arguments}"
        );
    }
}

#[test]
fn any_input_is_refused_under_any_of_its_names() {
    for arguments in [
        "@ empty.yaml a.yaml empty.yaml",
        "@ empty.yaml < empty.yaml",
        "@ values.txt --values values.txt a.yaml",
        "@ soft --values ./values.txt a.yaml",
        "@ hard --values values.txt a.yaml",
        "@ broken.conf --config broken.conf a.yaml",
        "@ empty.yaml --preserve-from empty.yaml a.yaml",
        "@ values.txt --config values.conf a.yaml",
        "@ empty.yaml --config previous.conf a.yaml",
        "@ values.txt < function.txt",
        "@ values.txt --values values.txt absent.yaml",
        "@ absent.yaml --preserve-from absent.yaml a.yaml",
    ] {
        assert_fails_and_spares_inputs(arguments, "is an input of this run");
    }
}

#[test]
fn a_walk_and_a_glob_leave_both_files_out() {
    let folder = Folder::with(&[("a.yaml", POD)]);
    for path in [".", ".", "*"] {
        let flags = [
            "-v",
            "--strict",
            "--report=report.json",
            "--log-file=log.yaml",
            path,
        ];
        assert_eq!(folder.podstamp(&flags).succeeds(), POD);
    }
    assert_eq!(folder.read("log.yaml").lines().count(), 3);
}
