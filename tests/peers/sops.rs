//! SOPS authenticates even the values that it leaves readable, so podstamp must not edit a document of its.

use crate::streams::documents;
use crate::support::program::{Finished, Folder};

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      annotations:
        team: core
    spec:
      containers:
      - name: web
        image: example.com/web:1.4.2
        env:
        - name: GREETING
          value: hello
";

/// A folder whose `k8s/web.yaml` is the Deployment with only its variable's value encrypted.
fn encrypted() -> Folder {
    let folder = Folder::with(&[("k8s/web.yaml", DEPLOYMENT)]);
    let encrypt = "sops --encrypt --in-place --encrypted-regex '^value$' --age \"$(age-keygen -y key)\" k8s/web.yaml";
    folder
        .sh(&format!("age-keygen -o key; {encrypt}"))
        .succeeds();
    let text = folder.read("k8s/web.yaml");
    assert!(
        text.contains("kind: Deployment") && text.contains("value: ENC["),
        "{text}"
    );
    folder
}

fn decrypt(folder: &Folder) -> Finished {
    folder.sh("SOPS_AGE_KEY_FILE=key sops --decrypt k8s/web.yaml")
}

#[test]
#[ignore = "needs sops and age-keygen"]
fn an_encrypted_workload_is_left_alone_with_a_warning() {
    let folder = encrypted();
    let before = folder.read("k8s/web.yaml");
    for (command, stdout) in [
        ("podstamp -i --annotate a=b k8s/web.yaml", ""),
        ("podstamp -i --annotate a=b k8s", ""),
        ("podstamp --annotate a=b < k8s/web.yaml", before.as_str()),
    ] {
        let finished = folder.sh(command);
        assert_eq!(finished.succeeds(), stdout, "{command}");
        assert_eq!(folder.read("k8s/web.yaml"), before, "{command}");
        let warns = finished
            .stderr
            .lines()
            .any(|line| line.contains("warning") && line.ends_with("[encrypted]"));
        assert!(warns, "`{command}` said {:?}", finished.stderr);
        assert_eq!(
            documents(&decrypt(&folder).succeeds()),
            documents(DEPLOYMENT),
            "{command}"
        );
    }
}

#[test]
#[ignore = "needs sops and age-keygen"]
fn one_added_annotation_makes_the_file_undecryptable() {
    let folder = encrypted();
    assert_eq!(
        documents(&decrypt(&folder).succeeds()),
        documents(DEPLOYMENT)
    );
    let text = folder.read("k8s/web.yaml");
    let line = text
        .lines()
        .find(|line| line.ends_with("team: core"))
        .unwrap();
    folder.write(
        "k8s/web.yaml",
        text.replace(
            line,
            &format!("{line}\n{}", line.replace("team: core", "a: b")),
        ),
    );
    let refused = decrypt(&folder);
    assert_ne!(refused.code, Some(0));
    assert!(
        refused.stderr.contains("MAC mismatch"),
        "{}",
        refused.stderr
    );
}
