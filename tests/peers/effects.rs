//! What `--plan` predicts and what `--live` prevents, on a real control plane.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::support::daemon::eventually;
use crate::support::program::Folder;

fn workload(api_version: &str, kind: &str, name: &str, mut spec: Value) -> Value {
    let restart = if api_version == "batch/v1" {
        "Never"
    } else {
        "Always"
    };
    let pod = json!({"restartPolicy": restart, "containers": [{"name": "app", "image": "example.com/app:1"}]});
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": pod});
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": {"app": name}}});
    match kind {
        "Pod" => spec = pod,
        "PodTemplate" => object["template"] = template,
        "CronJob" => spec["jobTemplate"] = json!({"spec": {"template": template}}),
        _ => spec["template"] = template,
    }
    if api_version == "apps/v1" {
        spec["selector"] = json!({"matchLabels": {"app": name}});
    }
    if kind != "PodTemplate" {
        object["spec"] = spec;
    }
    object
}

/// Each with how many pods it runs.
fn every_built_in_kind_and_state() -> Vec<(Value, usize)> {
    let apps = |kind, name, spec| workload("apps/v1", kind, name, spec);
    let batch = |kind, name, spec| workload("batch/v1", kind, name, spec);
    let set = |name, strategy| {
        apps(
            "StatefulSet",
            name,
            json!({"replicas": 2, "podManagementPolicy": "Parallel", "updateStrategy": strategy}),
        )
    };
    vec![
        (apps("Deployment", "rolling", json!({"replicas": 2})), 2),
        (apps("Deployment", "paused", json!({})), 1),
        (set("set", json!({})), 2),
        (set("set-on-delete", json!({"type": "OnDelete"})), 2),
        (
            set("set-half", json!({"rollingUpdate": {"partition": 1}})),
            2,
        ),
        (
            set("set-spared", json!({"rollingUpdate": {"partition": 2}})),
            2,
        ),
        (apps("DaemonSet", "daemon", json!({})), 1),
        (
            apps(
                "DaemonSet",
                "daemon-on-delete",
                json!({"updateStrategy": {"type": "OnDelete"}}),
            ),
            1,
        ),
        (apps("ReplicaSet", "replicas", json!({})), 1),
        (
            workload("v1", "ReplicationController", "controller", json!({})),
            1,
        ),
        (workload("v1", "Pod", "bare", json!({})), 1),
        (workload("v1", "PodTemplate", "template", json!({})), 0),
        (
            batch("CronJob", "nightly", json!({"schedule": "0 0 29 2 *"})),
            0,
        ),
        (batch("Job", "running", json!({})), 1),
        (batch("Job", "waiting", json!({"suspend": true})), 0),
    ]
}

/// There is no kubelet, and controllers wait for ready pods. A pod with no node is deleted at once.
fn make_pods_ready(cluster: &Cluster) -> Vec<Value> {
    let pods = cluster.list("pods");
    let status = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
    for pod in pods
        .iter()
        .filter(|pod| pod["status"]["phase"] == "Pending")
    {
        cluster.sh(&format!(
            "kubectl patch pod {} --subresource status -p '{status}'",
            pod["metadata"]["name"]
        ));
    }
    pods
}

fn of_app<'p>(pods: &'p [Value], object: &'p Value) -> impl Iterator<Item = &'p Value> {
    pods.iter()
        .filter(|pod| pod["metadata"]["labels"]["app"] == object["metadata"]["name"])
}

#[test]
#[ignore = "needs a control plane"]
fn each_predicted_effect_is_the_one_observed() {
    let (cluster, mut all) = (
        Cluster::start(Folder::with(&[])),
        every_built_in_kind_and_state(),
    );
    let list = |all: &[(Value, usize)]| json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(all.iter().map(|(it, _)| it))});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one"}});
    cluster
        .pipe("kubectl create -f -", &node.to_string())
        .succeeds();
    cluster
        .sh("kubectl taint node one node.kubernetes.io/not-ready- || true")
        .succeeds();
    cluster
        .pipe("kubectl apply -f -", &list(&all).to_string())
        .succeeds();
    let before = eventually(|| {
        let pods = make_pods_ready(&cluster);
        let is_up = |(object, count): &(Value, usize)| {
            of_app(&pods, object)
                .filter(|pod| pod["status"]["phase"] == "Running")
                .count()
                == *count
        };
        all.iter()
            .find(|one| !is_up(one))
            .map_or(Ok(pods.clone()), |(object, _)| Err(object.to_string()))
    });
    all[1].0["spec"]["paused"] = json!(true);
    cluster.folder.write("release.json", list(&all).to_string());
    let script =
        "kubectl apply -f release.json > /dev/null; kubectl get -f release.json -o json > live.json
        podstamp --annotate team=core release.json > stamped.json
        podstamp --plan --live live.json --report report.json stamped.json";
    let plan = cluster.sh(script).succeeds();
    let report: Value = serde_json::from_str(&cluster.folder.read("report.json")).unwrap();
    let refusals = cluster.sh("kubectl apply -f stamped.json").stderr;

    let uids: BTreeSet<_> = before
        .iter()
        .map(|pod| pod["metadata"]["uid"].to_string())
        .collect();
    let observe = |pods: &[Value], object: &Value| {
        let stamped: Vec<_> = of_app(pods, object)
            .filter(|pod| pod["metadata"]["annotations"]["team"] == "core")
            .collect();
        match stamped.first() {
            _ if refusals.contains(&format!("Job {} is invalid", object["metadata"]["name"])) => {
                ("refused", 0)
            }
            Some(pod) if uids.contains(&pod["metadata"]["uid"].to_string()) => ("in-place", 0),
            Some(_) => ("rollout", stamped.len()),
            None => ("deferred", 0),
        }
    };
    let predicted = |index: usize, name: &str| {
        let row: Vec<_> = plan
            .lines()
            .find(|row| row.contains(&format!("/{name} ")))
            .unwrap()
            .split_whitespace()
            .collect();
        assert_eq!(report["resources"][index]["effect"], row[1]);
        (
            row[1],
            if row[1] == "rollout" {
                row[2].parse().unwrap()
            } else {
                0
            },
        )
    };
    // The rollouts take several rounds, in which a workload that should wait has time to show that it does not.
    eventually(|| {
        let pods = make_pods_ready(&cluster);
        all.iter().enumerate().try_for_each(|(index, (object, _))| {
            let name = object["metadata"]["name"].as_str().unwrap();
            let (observed, predicted) = (observe(&pods, object), predicted(index, name));
            if observed == predicted {
                Ok(())
            } else {
                Err(format!(
                    "{name}: {observed:?}, not {predicted:?}; {refusals}"
                ))
            }
        })
    });
    assert!(
        ["refused", "in-place", "rollout", "deferred"]
            .iter()
            .all(|effect| plan.contains(effect)),
        "{plan}"
    );
}

/// A chart whose Deployment has the pod annotations `declared`, beside a Job.
fn write_chart(cluster: &Cluster, declared: &Value) {
    let mut web = workload("apps/v1", "Deployment", "web", json!({}));
    web["spec"]["template"]["metadata"]["annotations"] = declared.clone();
    let documents = [web, workload("batch/v1", "Job", "migrate", json!({}))]
        .map(|it| serde_yaml::to_string(&it).unwrap());
    cluster
        .folder
        .write("chart/templates/all.yaml", documents.join("---\n"));
    cluster.folder.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: shop, version: 1.0.0}",
    );
}

fn pod_annotations(cluster: &Cluster, object: &str) -> Value {
    cluster.get(object)["spec"]["template"]["metadata"]["annotations"].take()
}

const GET_LIVE: &str =
    "kubectl get -f chart/templates --ignore-not-found --show-managed-fields -o yaml > live.yaml";

/// `deploy` makes the command that deploys the chart with podstamp's flags.
fn releases_with_a_running_job(setup: &str, deploy: impl Fn(&[&str]) -> String) {
    let cluster = Cluster::start(Folder::with(&[]));
    cluster.sh(setup).succeeds();
    write_chart(&cluster, &json!({"kept": "always", "deleted": "soon"}));
    cluster.sh(&deploy(&[])).succeeds();
    cluster.await_pods("-l app=migrate", 1, &Value::Null);
    let job = cluster.get("job migrate")["metadata"]["uid"].take();
    cluster
        .sh(r#"kubectl patch deployment web -p '{"spec":{"template":{"metadata":{"annotations":{"debug":"on"}}}}}'"#)
        .succeeds();

    write_chart(&cluster, &json!({"kept": "always"}));
    for team in ["core", "data"] {
        cluster.sh(GET_LIVE).succeeds();
        cluster
            .sh(&deploy(&[
                "--strict",
                "--preserve-from=live.yaml",
                &format!("--annotate=team={team}"),
            ]))
            .succeeds();
        assert_eq!(
            pod_annotations(&cluster, "deployment web"),
            json!({"kept": "always", "debug": "on", "team": team})
        );
    }
    cluster.sh(GET_LIVE).succeeds();
    cluster
        .sh(&deploy(&[
            "--strict",
            "--live=live.yaml",
            "--annotate=team=web",
        ]))
        .succeeds();
    assert_eq!(pod_annotations(&cluster, "deployment web")["team"], "web");
    assert_eq!(
        (
            pod_annotations(&cluster, "job migrate"),
            &cluster.get("job migrate")["metadata"]["uid"]
        ),
        (Value::Null, &job)
    );

    let without = cluster.sh(&deploy(&["--annotate=team=web"]));
    assert!(
        without.code != Some(0) && without.stderr.contains("immutable"),
        "{}",
        without.stderr
    );
}

fn helm_upgrade(helm: &str, flags: &[&str]) -> String {
    let flags: String = flags
        .iter()
        .map(|flag| format!(" --post-renderer-args={flag}"))
        .collect();
    format!("{helm} upgrade --install shop ./chart --post-renderer podstamp{flags}")
}

#[test]
#[ignore = "needs a control plane"]
fn kubectl_applies_a_release_whole_and_drops_a_deleted_key() {
    releases_with_a_running_job("", |flags| {
        format!(
            "podstamp {} chart/templates | kubectl apply -f -",
            flags.join(" ")
        )
    });
}

#[test]
#[ignore = "needs helm3 and a control plane"]
fn helm_3_does_so_too() {
    releases_with_a_running_job("", |flags| helm_upgrade("helm3", flags));
}

#[test]
#[ignore = "needs helm and a control plane"]
fn helm_4_does_so_too() {
    releases_with_a_running_job(
        "podstamp helm-plugin plugin; helm plugin install plugin",
        |flags| helm_upgrade("helm", flags),
    );
}

/// To kubectl, a hook annotation means nothing, so the Job has to be held like any other.
#[test]
#[ignore = "needs helm and a control plane"]
fn a_rendered_chart_with_a_hook_job_applies_again() {
    let cluster = Cluster::start(Folder::with(&[]));
    write_chart(&cluster, &json!({}));
    let mut hook = workload("batch/v1", "Job", "hook", json!({}));
    hook["metadata"]["annotations"] = json!({"helm.sh/hook": "pre-install,pre-upgrade"});
    cluster.folder.write(
        "chart/templates/hook.yaml",
        serde_yaml::to_string(&hook).unwrap(),
    );
    let release = |flags: &str| {
        cluster.sh(&format!(
            "helm template shop ./chart > release.yaml
            kubectl get -f release.yaml --ignore-not-found --show-managed-fields -o yaml > live.yaml
            podstamp --strict {flags} release.yaml | kubectl apply -f -"
        ))
    };
    for team in ["core", "data"] {
        release(&format!("--live live.yaml --annotate team={team}")).succeeds();
        assert_eq!(
            pod_annotations(&cluster, "deployment web"),
            json!({"team": team})
        );
        assert_eq!(
            pod_annotations(&cluster, "job hook"),
            json!({"team": "core"})
        );
    }
    let without = release("--annotate team=data");
    assert!(
        without.stderr.contains("\"hook\" is invalid"),
        "{}",
        without.stderr
    );
}

#[test]
#[ignore = "needs helm3 and a control plane"]
fn a_key_that_helm_deletes_stays_deleted_after_it_adopts_an_object() {
    let cluster = Cluster::start(Folder::with(&[]));
    write_chart(&cluster, &json!({"kept": "always"}));
    cluster.sh("kubectl apply -f chart/templates").succeeds();
    write_chart(&cluster, &json!({"kept": "always", "deleted": "soon"}));
    cluster
        .sh("helm3 install shop ./chart --take-ownership")
        .succeeds();
    assert_eq!(
        pod_annotations(&cluster, "deployment web")["deleted"],
        "soon"
    );

    write_chart(&cluster, &json!({"kept": "always"}));
    cluster.sh(GET_LIVE).succeeds();
    let plan = cluster
        .sh("podstamp --plan --live live.yaml chart/templates")
        .succeeds();
    assert!(
        plan.contains("Deployed with: helm.") && plan.contains("1 rollout"),
        "{plan}"
    );
    cluster
        .sh(&helm_upgrade(
            "helm3",
            &["--strict", "--preserve-from=live.yaml"],
        ))
        .succeeds();
    assert_eq!(
        pod_annotations(&cluster, "deployment web"),
        json!({"kept": "always"})
    );
}
