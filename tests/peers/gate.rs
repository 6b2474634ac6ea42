//! One slip in a tree that passes the gate: it may pass again only if kustomize's builds have the label on every pod.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::streams::documents;
use crate::support::program::Folder;

const OVERLAYS: [&str; 2] = ["dev", "prod"];

/// Each file's text, by its path.
type Tree = BTreeMap<String, String>;

/// How an overlay's pods get the label `team`.
#[derive(Clone, Copy)]
enum Giver {
    Base,
    MergePatch,
    JsonPatch,
    Labels,
    Component,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    DeletedLabel,
    MovedFile,
    IgnoredFile,
    WrongIndent,
    EmptiedFile,
    CapitalKey,
}

const SLIPS: [Slip; 6] = [
    Slip::DeletedLabel,
    Slip::MovedFile,
    Slip::IgnoredFile,
    Slip::WrongIndent,
    Slip::EmptiedFile,
    Slip::CapitalKey,
];

fn workload(kind: &str, name: &str, pod_labels: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: {kind}
metadata:
  name: {name}
spec:
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
{pod_labels}    spec:
      containers:
      - name: main
        image: example.com/{name}:1
"
    )
}

const TEAM: &str = "        team: core\n";

const MERGE_PATCH: &str = "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      labels:
        team: core
";

const JSON_PATCH: &str = "- op: add\n  path: /spec/template/metadata/labels/team\n  value: core\n";

fn passing_tree(random: &mut Rng) -> Tree {
    let givers = [
        Giver::Base,
        Giver::MergePatch,
        Giver::JsonPatch,
        Giver::Labels,
        Giver::Component,
    ];
    let giver = random.choice(givers).unwrap();
    let mut tree = Tree::new();
    let mut add = |path: &str, text: &str| tree.insert(path.to_owned(), text.to_owned());

    let in_base = if matches!(giver, Giver::Base) {
        TEAM
    } else {
        ""
    };
    add("base/web.yaml", &workload("Deployment", "web", in_base));
    add("base/agent.yaml", &workload("DaemonSet", "agent", TEAM));
    add(
        "base/kustomization.yaml",
        "resources:\n- web.yaml\n- agent.yaml\n",
    );
    for overlay in OVERLAYS {
        let step = match giver {
            Giver::Base => "",
            Giver::MergePatch => {
                add(&format!("{overlay}/team.yaml"), MERGE_PATCH);
                "patches:\n- path: team.yaml\n"
            }
            Giver::JsonPatch => {
                add(&format!("{overlay}/team.yaml"), JSON_PATCH);
                "patches:\n- path: team.yaml\n  target:\n    kind: Deployment\n"
            }
            Giver::Labels => "labels:\n- includeTemplates: true\n  pairs:\n    team: core\n",
            Giver::Component => {
                add("owned/team.yaml", MERGE_PATCH);
                let head = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";
                add(
                    "owned/kustomization.yaml",
                    &format!("{head}patches:\n- path: team.yaml\n"),
                );
                "components:\n- ../owned\n"
            }
        };
        add(
            &format!("{overlay}/store.yaml"),
            &workload("StatefulSet", "store", TEAM),
        );
        let kustomization = format!("resources:\n- ../base\n- store.yaml\n{step}");
        add(&format!("{overlay}/kustomization.yaml"), &kustomization);
    }
    tree
}

fn make_slip(tree: &mut Tree, slip: Slip, random: &mut Rng) {
    let needs_label = matches!(slip, Slip::DeletedLabel | Slip::IgnoredFile);
    let mut paths: Vec<_> = tree.keys().cloned().collect();
    paths.retain(|path| !needs_label || tree[path].contains("team: core"));
    let path = random.choice(paths).unwrap();
    let text = tree.remove(&path).unwrap();
    let mut lines: Vec<String> = text.lines().map(|line| format!("{line}\n")).collect();
    let line = random.usize(..lines.len());
    match slip {
        Slip::DeletedLabel => lines.retain(|line| !line.contains("team: core")),
        // Ignoring a file is harmless by itself, so the label goes too, where a search of the work tree misses it.
        Slip::IgnoredFile => {
            lines.retain(|line| !line.contains("team: core"));
            tree.insert(".gitignore".to_owned(), format!("/{path}\n"));
        }
        Slip::MovedFile => {
            tree.insert(path.replace('/', "/moved/"), text);
            return;
        }
        Slip::WrongIndent => {
            lines[line] = match lines[line].strip_prefix("  ") {
                Some(less_indented) if random.bool() => less_indented.to_owned(),
                _ => " ".repeat(random.usize(1..=2)) + &lines[line],
            };
        }
        Slip::EmptiedFile => lines.clear(),
        Slip::CapitalKey => {
            let start = lines[line].find(char::is_alphabetic).unwrap();
            lines[line][start..=start].make_ascii_uppercase();
        }
    }
    tree.insert(path, lines.concat());
}

/// The first workload in the real build of `overlay` whose pods lack the label.
fn unlabelled_workload(folder: &Folder, overlay: &str) -> Option<String> {
    let built = folder.sh(&format!("kustomize build {overlay}"));
    // A build that kustomize refuses makes no pods.
    if built.code != Some(0) {
        return None;
    }
    for resource in documents(&built.text()) {
        let team = &resource["spec"]["template"]["metadata"]["labels"]["team"];
        if team.as_str().is_none_or(str::is_empty) {
            return Some(format!("{resource}"));
        }
    }
    None
}

fn gate_passes(tree: &Tree, named: &str, is_in_git: bool) -> (bool, Folder) {
    let folder = Folder::with(&[]);
    for (path, text) in tree {
        folder.write(path, text);
    }
    if is_in_git {
        folder.write(".git/HEAD", "ref: refs/heads/main\n");
    }
    let finished = folder.podstamp(&["--check", "--require-label", "team", named]);
    (finished.code == Some(0), folder)
}

#[test]
#[ignore = "needs kustomize"]
fn the_gate_passes_only_if_the_real_builds_have_the_label() {
    let cases = std::env::var("PODSTAMP_CASES").map_or(300, |count| count.parse().unwrap());
    let mut wrong = Vec::new();
    let mut passed = 0;
    let mut caught = BTreeMap::<Slip, usize>::new();
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let mut tree = passing_tree(&mut random);
        let named = random.choice([".", "prod"]).unwrap();
        let is_in_git = random.bool();
        assert!(
            gate_passes(&tree, named, is_in_git).0,
            "seed {seed} fails before any slip"
        );

        let slip = random.choice(SLIPS).unwrap();
        make_slip(&mut tree, slip, &mut random);
        let (passes, folder) = gate_passes(&tree, named, is_in_git);
        if !passes {
            *caught.entry(slip).or_default() += 1;
            continue;
        }
        passed += 1;
        for overlay in OVERLAYS
            .into_iter()
            .filter(|overlay| named == "." || named == *overlay)
        {
            // With its kustomization moved away, the folder is no build any more.
            if !tree.contains_key(&format!("{overlay}/kustomization.yaml")) {
                continue;
            }
            if let Some(fault) = unlabelled_workload(&folder, overlay) {
                wrong.push(format!("seed {seed}: after {slip:?}, the gate on {named} passes, but {overlay} gives {fault} from {tree:?}"));
            }
        }
    }
    assert!(passed > 0, "no tree was held against kustomize");
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(
        caught.len(),
        SLIPS.len(),
        "some slip was never caught: {caught:?}"
    );
}
