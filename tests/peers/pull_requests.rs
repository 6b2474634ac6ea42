//! The workflow of `docs/pull-requests.md`, with its own steps, on the repository in
//! `testdata/pull-request`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::cluster::Cluster;
use crate::support::daemon::eventually;
use crate::support::program::{Finished, Folder, PODSTAMP, in_project, run};

const KUSTOMIZE: &str = r#"kustomize build "$1""#;

/// One commit of the history.
struct Commit {
    /// Edits the repository.
    script: &'static str,
    /// Each is "ENVIRONMENT WORKLOAD EFFECT".
    effects: &'static [&'static str],
}

const IMAGE_BUMP: &str =
    "echo 'images: [{name: example.com/web, newTag: \"2\"}]' >> envs/staging/kustomization.yaml";

const HISTORY: &[Commit] = &[
    // The base branch has no rules yet.
    Commit {
        script: "mv .rules/podstamp.yaml .",
        effects: &[
            "prod web rollout",
            "prod worker rollout",
            "staging web rollout",
            "staging worker rollout",
        ],
    },
    Commit {
        script: IMAGE_BUMP,
        effects: &["staging web rollout"],
    },
    // The generated ConfigMap.
    Commit {
        script: "sed -i s/level=info/level=debug/ base/kustomization.yaml",
        effects: &["prod web rollout", "staging web rollout"],
    },
    // A deleted field.
    Commit {
        script: "sed -i /args:/d base/worker.yaml",
        effects: &["prod worker rollout", "staging worker rollout"],
    },
    // A new rule.
    Commit {
        script: "echo '- {only: deployment/web, when: namespace == \"prod\", annotate: {paged: always}}' >> podstamp.yaml",
        effects: &["prod web rollout"],
    },
    // The same rule is deleted, so only the base branch's own rules show its key.
    Commit {
        script: "sed -i /paged/d podstamp.yaml",
        effects: &["prod web rollout"],
    },
    // More replicas and a stated default restart nothing.
    Commit {
        script: "sed -i 's/replicas: 1/replicas: 2/' base/web.yaml
                 echo '      dnsPolicy: ClusterFirst' >> base/worker.yaml",
        effects: &[],
    },
    Commit {
        script: "mkdir envs/qa && sed s/prod/qa/ envs/prod/kustomization.yaml > envs/qa/kustomization.yaml",
        effects: &["qa migrate new", "qa web new", "qa worker new"],
    },
    Commit {
        script: "rm base/worker.yaml && sed -i /worker/d base/kustomization.yaml",
        effects: &["prod worker gone", "qa worker gone", "staging worker gone"],
    },
    Commit {
        script: "rm -r envs/qa",
        effects: &["qa migrate gone", "qa web gone"],
    },
    Commit {
        script: "echo 'images: [{name: example.com/migrate, newTag: \"2\"}]' >> envs/prod/kustomization.yaml",
        effects: &["prod migrate refused"],
    },
];

const ENVIRONMENTS: [&str; 3] = ["prod", "qa", "staging"];

#[test]
#[ignore = "needs a control plane, kustomize and git"]
fn each_comment_says_what_deploying_the_commit_does() {
    let cluster = Cluster::start(repository());
    let folder = &cluster.folder;
    folder.write(".rules/podstamp.yaml", block_with("kind: Config"));
    for environment in ENVIRONMENTS {
        let create = format!("kubectl create namespace {environment}");
        cluster.sh(&create).succeeds();
    }
    deploy(&cluster);

    for Commit { script, effects } in HISTORY {
        commit(folder, script);
        let comment = plan(folder, KUSTOMIZE).succeeds();
        let expected: BTreeSet<_> = effects.iter().map(|&effect| effect.to_owned()).collect();
        assert_eq!(deploy(&cluster), expected, "the cluster, after {script}");
        assert_eq!(effects_in(&comment), expected, "after {script}:\n{comment}");
        if *script == IMAGE_BUMP {
            assert_eq!(comment, block_with("### envs/prod") + "\n");
        }
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn only_a_fault_of_the_pull_request_fails_the_job() {
    let folder = repository();
    folder.write("podstamp.yaml", block_with("kind: Config"));
    commit(&folder, "echo '  requireLabels: [team]' >> podstamp.yaml");
    let broken = plan(&folder, KUSTOMIZE);
    assert_eq!(broken.code, Some(2), "{broken:?}");
    assert!(broken.stderr.contains("required label team"), "{broken:?}");

    commit(&folder, "echo '  label: {team: core}' >> podstamp.yaml");
    let comment = plan(&folder, KUSTOMIZE).succeeds();
    assert_eq!(comment.matches("There is no plan").count(), 2, "{comment}");

    commit(
        &folder,
        "rm base/web.yaml && sed -i /requireLabels/d podstamp.yaml",
    );
    assert_eq!(plan(&folder, KUSTOMIZE).code, Some(1));
}

#[test]
#[ignore = "needs helm and git"]
fn the_other_render_commands_work() {
    let folder = repository();
    folder.write("podstamp.yaml", block_with("kind: Config"));
    folder.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: shop, version: 1.0.0}",
    );
    commit(
        &folder,
        "rm -r envs && mkdir -p chart/templates envs/prod
         sed 's/web:1/web:{{ .Values.tag }}/' base/web.yaml > chart/templates/web.yaml
         echo 'tag: 1' > envs/prod/values.yaml
         cp base/web.yaml envs/prod/app.yaml",
    );
    commit(
        &folder,
        "sed -i 's/web:1/web:2/; s/tag: 1/tag: 2/' envs/prod/*",
    );
    for program in ["helm", "cat", "awk"] {
        let page = page();
        let mut code_spans = page.split('`');
        let is_command = |span: &&str| span.starts_with(&format!("{program} "));
        let comment = plan(&folder, code_spans.find(is_command).unwrap()).succeeds();
        let expected = BTreeSet::from(["prod web rollout".to_owned()]);
        assert_eq!(effects_in(&comment), expected, "{program}: {comment}");
    }
}

#[test]
#[ignore = "needs actionlint, shellcheck and git"]
fn the_workflow_is_valid_and_its_gate_marks_a_line() {
    let folder = repository();
    folder.write("pods.yaml", workflow());
    // Without shellcheck, actionlint passes the scripts in silence.
    folder
        .sh("hash shellcheck; actionlint pods.yaml")
        .succeeds();

    let gate = folder.sh(&script_of("Gate"));
    assert_eq!(gate.code, Some(1), "{gate:?}");
    let marks = gate.text();
    let mut failures = marks.lines().filter(|mark| mark.contains("required label"));
    assert!(
        failures
            .next()
            .unwrap()
            .starts_with("::error file=base/worker.yaml,"),
        "{marks}"
    );
    assert_eq!(failures.next(), None);
    folder
        .sh("podstamp -i --label team=core --skip job base")
        .succeeds();
    assert_eq!(folder.sh(&script_of("Gate")).succeeds(), "");
}

#[test]
#[ignore = "needs curl"]
fn the_install_step_takes_only_a_binary_that_matches_its_checksum() {
    let folder = Folder::with(&[]);
    let publish = "mkdir release && cd release
                   ln -s \"$BINARY\" podstamp-linux-amd64
                   echo other > podstamp-darwin-arm64
                   sha256sum podstamp-* > SHA256SUMS";
    run(folder.shell(publish).env("BINARY", PODSTAMP), "").succeeds();
    let install = || {
        let runner = Folder::with(&[("path", "")]);
        let release = format!("file://{}", folder.path("release").display());
        let mut step = runner.shell(&script_of("Install"));
        step.env("RELEASE", release)
            .env("RUNNER_TEMP", runner.path(""))
            .env("GITHUB_PATH", runner.path("path"));
        run(&mut step, "");
        runner.sh("test -s path && \"$(cat path)/podstamp\" --version")
    };
    assert!(install().succeeds().starts_with("podstamp "));
    folder
        .sh("cd release && mv podstamp-darwin-arm64 podstamp-linux-amd64")
        .succeeds();
    assert_eq!(install().code, Some(1));

    let release_workflow = in_project(".github/workflows/release.yaml");
    let published = std::fs::read_to_string(release_workflow).unwrap();
    assert!(published.contains("asset: podstamp-linux-amd64,") && published.contains("SHA256SUMS"));
}

fn page() -> String {
    std::fs::read_to_string(in_project("docs/pull-requests.md")).unwrap()
}

/// The first code block of the page that holds `text`.
fn block_with(text: &str) -> String {
    let page = page();
    let mut blocks = page.split("\n```").skip(1).step_by(2);
    let block = blocks.find(|block| block.contains(text)).unwrap();
    let (_, body) = block.split_once('\n').unwrap();
    format!("{body}\n")
}

/// With the step that the page offers as an addition.
fn workflow() -> String {
    block_with("on: pull_request") + &block_with("name: Gate")
}

fn script_of(step_name: &str) -> String {
    let workflow: serde_yaml::Value = serde_yaml::from_str(&workflow()).unwrap();
    let steps = workflow["jobs"]["pods"]["steps"].as_sequence().unwrap();
    let step = steps.iter().find(|step| step["name"] == step_name).unwrap();
    step["run"].as_str().unwrap().to_owned()
}

fn repository() -> Folder {
    let folder = Folder::copy_of(&in_project("testdata/pull-request"));
    commit(&folder, "git init --quiet && echo '.*' > .git/info/exclude");
    folder
}

fn commit(folder: &Folder, script: &str) {
    folder.sh(script).succeeds();
    let git = "git -c user.name=test -c user.email=test@example.com";
    let commit = format!("git add --all && {git} commit --quiet --message change");
    folder.sh(&commit).succeeds();
}

/// Runs the step `Plan` on a checkout as shallow as the workflow's. Its stdout is the comment.
fn plan(repository: &Folder, render: &str) -> Finished {
    let script = script_of("Plan");
    assert!(script.contains(KUSTOMIZE));
    let runner = Folder::with(&[("temp/summary.md", "")]);
    let origin = format!("file://{}", repository.path("").display());
    let clone = format!("git clone --quiet --depth 2 '{origin}' checkout");
    runner.sh(&clone).succeeds();

    let mut step = runner.shell(&script.replace(KUSTOMIZE, render));
    step.current_dir(runner.path("checkout"))
        .env("RUNNER_TEMP", runner.path("temp"))
        .env("GITHUB_STEP_SUMMARY", runner.path("temp/summary.md"));
    let mut finished = run(&mut step, "");
    let comment = runner.read("temp/plan.md");
    assert_eq!(runner.read("temp/summary.md"), comment);
    finished.stdout = comment.into_bytes();
    finished
}

fn effects_in(comment: &str) -> BTreeSet<String> {
    let mut effects = BTreeSet::new();
    let mut environment = "";
    for line in comment.lines() {
        if let Some(name) = line.strip_prefix("### envs/") {
            environment = name;
        }
        let code_spans: Vec<_> = line.split('`').skip(1).step_by(2).collect();
        let mut add = |workload: &str, effect: &str| {
            let name = workload.rsplit('/').next().unwrap();
            effects.insert(format!("{environment} {name} {effect}"));
        };
        if line.starts_with("| `") {
            add(code_spans[0], code_spans[1]);
        } else {
            // Outside the table, the plan names only the workloads that are gone.
            for workload in code_spans {
                add(workload, "gone");
            }
        }
    }
    effects
}

/// Deploys each environment as the page expects, and returns what became of its workloads.
fn deploy(cluster: &Cluster) -> BTreeSet<String> {
    let before = revisions(cluster);
    let mut effects = BTreeSet::new();
    for environment in ENVIRONMENTS {
        let applied = cluster.sh(&deploy_script(&cluster.folder, environment));
        if applied.code != Some(0) {
            let (_, rest) = applied
                .stderr
                .split_once("The Job \"")
                .expect(&applied.stderr);
            let (name, cause) = rest.split_once('"').unwrap();
            assert!(cause.contains("field is immutable"), "{cause}");
            effects.insert(format!("{environment} {name} refused"));
        }
    }
    let after = revisions(cluster);
    for workload in before.keys().chain(after.keys()) {
        let effect = match (before.get(workload), after.get(workload)) {
            (None, _) => "new",
            (_, None) => "gone",
            (Some(old), Some(new)) if old != new => "rollout",
            _ => continue,
        };
        effects.insert(format!("{workload} {effect}"));
    }
    effects
}

fn deploy_script(repository: &Folder, environment: &str) -> String {
    if !repository.path(format!("envs/{environment}")).exists() {
        return format!("kubectl delete -n {environment} deployments,jobs --all");
    }
    let stamp = if repository.path("podstamp.yaml").exists() {
        "podstamp --config podstamp.yaml"
    } else {
        "cat"
    };
    let prune = "--prune --all --prune-allowlist apps/v1/Deployment";
    format!(
        "kustomize build envs/{environment} | {stamp} | kubectl apply -n {environment} {prune} -f -"
    )
}

/// By "NAMESPACE NAME". The controller gives a Deployment a new revision for each rollout, and a
/// Job has none.
fn revisions(cluster: &Cluster) -> BTreeMap<String, Value> {
    eventually(|| {
        let mut revisions = BTreeMap::new();
        for workload in cluster.list("deployments,jobs --all-namespaces") {
            let metadata = &workload["metadata"];
            let is_seen = workload["status"]["observedGeneration"] == metadata["generation"];
            if workload["kind"] == "Deployment" && !is_seen {
                return Err(workload.to_string());
            }
            let namespace = metadata["namespace"].as_str().unwrap();
            let name = metadata["name"].as_str().unwrap();
            let revision = &metadata["annotations"]["deployment.kubernetes.io/revision"];
            revisions.insert(format!("{namespace} {name}"), revision.clone());
        }
        Ok(revisions)
    })
}
