//! The commands of the docs, each page in a fresh copy of `testdata/examples`.

use crate::cluster::Cluster;
use crate::examples;
use crate::support::manual::{follow, pages};
use crate::support::program::in_project;

/// The one code block of the integrations page that holds `text`, for a test that looks closer at what it does.
#[track_caller]
pub fn recipe(text: &str) -> String {
    let page = std::fs::read_to_string(in_project("docs/integrations.md")).unwrap();
    let found: Vec<_> = page
        .split("\n```")
        .skip(1)
        .step_by(2)
        .filter(|block| block.contains(text))
        .collect();
    assert_eq!(found.len(), 1, "blocks that hold {text:?}");
    format!("{}\n", found[0].split_once('\n').unwrap().1)
}

#[test]
#[ignore = "needs every peer"]
fn each_page_does_what_it_shows() {
    let mut runs = 0;
    for path in pages() {
        let (page, folder) = (path.to_string_lossy(), examples());
        folder.copy_in(&in_project("docs"), "docs");
        let text = std::fs::read_to_string(&path).unwrap();
        runs += if ["kubectl apply", "helm upgrade"]
            .iter()
            .any(|command| text.contains(command))
        {
            let cluster = Cluster::start(folder);
            follow(&page, &cluster.folder, |script| cluster.sh(script))
        } else {
            follow(&page, &folder, |script| folder.sh(script))
        };
    }
    assert!(runs >= 20, "only {runs} blocks were found");
}

#[test]
#[ignore = "needs actionlint, shellcheck and git"]
fn the_workflow_for_pull_requests_is_valid_and_gates_and_plans() {
    let (folder, text) = (examples(), recipe("on: pull_request"));
    folder.write("pods.yaml", &text);
    folder.write("podstamp.yaml", recipe("requireLabels"));
    // Without shellcheck, actionlint passes the scripts in silence.
    folder
        .sh("hash shellcheck; actionlint pods.yaml")
        .succeeds();

    let workflow: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
    let steps = workflow["jobs"]["pods"]["steps"].as_sequence().unwrap();
    let step = |name: &str| {
        let script = steps.iter().find(|step| step["name"] == name).unwrap()["run"]
            .as_str()
            .unwrap();
        folder.sh(&format!("export RUNNER_TEMP=$(mktemp -d -p .)\n{script}"))
    };
    let commit = "git add k8s && git -c user.name=test -c user.email=test@example.com commit --quiet -m change";
    folder.sh("git init --quiet").succeeds();
    let gate = step("Gate");
    assert_eq!(gate.code, Some(1), "{}", gate.stderr);
    assert!(
        gate.text()
            .contains("::error file=k8s/web.yaml,line=15,title=A pod lacks a required label::"),
        "{gate:?}"
    );

    // The base branch passes. The pull request changes the config of the Deployment, and drops a field of the Job.
    folder
        .sh(&format!(
            "podstamp -i --config podstamp.yaml --label team=core k8s && {commit}"
        ))
        .succeeds();
    folder
        .sh("sed -i s/info/debug/ k8s/settings.yaml && sed -i /restartPolicy/d k8s/migrate.yaml")
        .succeeds();
    assert_eq!(step("Gate").code, Some(1));
    folder
        .sh(&format!(
            "podstamp -i --config podstamp.yaml k8s && {commit}"
        ))
        .succeeds();
    assert_eq!(step("Gate").succeeds(), "");
    step("Plan").succeeds();
    let comment = folder.read("plan.md");
    assert!(
        comment.contains("| `Deployment/web` | `rollout` |"),
        "{comment}"
    );
    assert!(
        comment.contains("restartPolicy") && comment.contains("[no-record]"),
        "{comment}"
    );
}
