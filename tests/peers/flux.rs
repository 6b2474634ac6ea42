//! The manual's `postRenderers` entry for a HelmRelease. Flux builds such an entry with kustomize, and so does this test.

use serde_json::{Value, json};

use crate::manual::recipe;
use crate::support::program::Folder;

const GATE: &str = "podstamp --check --require-label team=core";

fn resource(api_version: &str, kind: &str, spec: &Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "shop"}, "spec": spec})
}

fn pod_spec() -> Value {
    json!({"containers": [{"name": "app", "image": "app:1"}]})
}

fn workload_spec() -> Value {
    json!({"template": {"metadata": {"labels": {"app": "shop"}}, "spec": pod_spec()}})
}

/// A folder in which `kustomize build` does to `rendered` what Flux would.
fn post_renderer(rendered: &[Value]) -> Folder {
    let spec: Value = serde_yaml::from_str(&recipe("postRenderers:")).unwrap();
    let mut kustomization = spec["postRenderers"][0]["kustomize"].clone();
    kustomization["resources"] = json!(["rendered.yaml"]);
    let documents: Vec<_> = rendered
        .iter()
        .map(|resource| serde_yaml::to_string(resource).unwrap())
        .collect();
    Folder::with(&[
        ("kustomization.yaml", &kustomization.to_string()),
        ("rendered.yaml", &documents.join("---\n")),
    ])
}

#[test]
#[ignore = "needs kustomize"]
fn the_post_renderer_does_what_the_label_flag_does() {
    let cron_job_spec = json!({"jobTemplate": {"spec": workload_spec()}});
    let folder = post_renderer(&[
        resource("apps/v1", "Deployment", &workload_spec()),
        resource("apps/v1", "StatefulSet", &workload_spec()),
        resource("apps/v1", "DaemonSet", &workload_spec()),
        resource("apps/v1", "ReplicaSet", &workload_spec()),
        resource("batch/v1", "Job", &workload_spec()),
        resource("batch/v1", "CronJob", &cron_job_spec),
        resource("v1", "Pod", &pod_spec()),
        resource("v1", "Service", &json!({"selector": {"app": "shop"}})),
    ]);
    let before = folder.sh(&format!("{GATE} < rendered.yaml"));
    assert_eq!(before.text().lines().count(), 7, "{before:?}");

    let patched = folder.sh("kustomize build").succeeds();
    folder.sh(&format!("kustomize build | {GATE}")).succeeds();

    let stamped = folder.sh("podstamp --label team=core < rendered.yaml");
    folder.write("rendered.yaml", stamped.succeeds());
    folder.write("kustomization.yaml", "resources: [rendered.yaml]\n");
    assert_eq!(patched, folder.sh("kustomize build").succeeds());
}

#[test]
#[ignore = "needs kustomize"]
fn the_post_renderer_misses_a_custom_kind_in_silence() {
    let rollout = resource("argoproj.io/v1alpha1", "Rollout", &workload_spec());
    let built = post_renderer(std::slice::from_ref(&rollout)).sh("kustomize build");
    let result: Value = serde_yaml::from_str(&built.succeeds()).unwrap();
    assert_eq!(result, rollout);
    assert_eq!(built.stderr, "");
}

#[test]
#[ignore = "needs kustomize"]
fn the_post_renderer_overwrites_a_label_that_the_selector_needs() {
    let mut spec = workload_spec();
    spec["selector"] = json!({"matchLabels": {"team": "chart"}});
    spec["template"]["metadata"]["labels"] = json!({"team": "chart"});
    let built = post_renderer(&[resource("apps/v1", "Deployment", &spec)]).sh("kustomize build");
    let result: Value = serde_yaml::from_str(&built.succeeds()).unwrap();
    let spec = &result["spec"];
    assert_eq!(spec["selector"]["matchLabels"]["team"], "chart");
    assert_eq!(spec["template"]["metadata"]["labels"]["team"], "core");
}
