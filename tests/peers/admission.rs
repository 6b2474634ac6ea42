//! A real control plane calls the webhook, which runs under the manifests and RBAC of the docs.

use base64::Engine;
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::streams::documents;
use crate::support::daemon::eventually;
use crate::support::program::{Finished, Folder, in_project};
use crate::support::webhook::Webhook;

const SETUP: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: keptnappcreationrequests.lifecycle.keptn.sh}
spec:
  group: lifecycle.keptn.sh
  scope: Namespaced
  names: {kind: KeptnAppCreationRequest, plural: keptnappcreationrequests}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, required: [appName], properties: {appName: {type: string}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, annotations: {keptn.sh/lifecycle-toolkit: enabled}}
";

const CONFIG: &str = "{apiVersion: podstamp/v1, kind: Config, rules: [{only: [job, '*/ruled'], annotate: {a.b/c: d}}]}";

const TEAM_CONFIG: &str = "
apiVersion: podstamp/v1
kind: Config
skip: [deploy/skipped]
rules:
- ownedPods: true
  only: [pod]
  when: pod.metadata.labels.app == 'owned'
  annotate: {team: core}
  label: {app: other, tier: web}
";

fn deployment(name: &str, annotations: &Value) -> Value {
    let template = json!({
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "app", "image": "example.com/app"}]},
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "annotations": annotations},
        "spec": {"replicas": 3, "selector": {"matchLabels": {"app": name}}, "template": template},
    })
}

fn create(cluster: &Cluster, flags: &str, object: &Value) -> Finished {
    cluster.pipe(
        &format!("kubectl create {flags} -o json -f -"),
        &object.to_string(),
    )
}

fn pod_annotations(created: &Finished) -> Value {
    serde_json::from_str::<Value>(&created.succeeds()).unwrap()["spec"]["template"]["metadata"]["annotations"].take()
}

/// Applies the shipped manifests, with a process on loopback standing in for their Pods.
fn install(cluster: &Cluster) -> Webhook {
    let shipped = std::fs::read_to_string(in_project("docs/webhook.yaml")).unwrap();
    let mut objects = documents(&shipped);
    let mut registration = objects
        .pop_if(|last| last["kind"] == "MutatingWebhookConfiguration")
        .unwrap();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    assert_eq!(create(cluster, "", &list).stderr, "");
    let token = cluster
        .sh("kubectl -n podstamp create token podstamp")
        .succeeds();
    cluster
        .folder
        .write("webhook.kubeconfig", cluster.kubeconfig(token.trim()));

    let webhook = Webhook::start(
        &cluster.folder,
        "--keptn --config config.yaml --config team.yaml",
    );
    let authority =
        base64::engine::general_purpose::STANDARD.encode(cluster.folder.read("tls.crt"));
    registration["webhooks"][0]["clientConfig"] =
        json!({"url": format!("https://{}/mutate", webhook.address), "caBundle": authority});
    create(cluster, "", &registration).succeeds();
    eventually(|| {
        let probe = create(
            cluster,
            "--dry-run=server",
            &deployment("ruled", &Value::Null),
        );
        if pod_annotations(&probe) == json!({"a.b/c": "d"}) {
            Ok(())
        } else {
            Err(probe.stderr)
        }
    });
    webhook
}

/// Each request's app type, by its namespace and name.
fn requests(cluster: &Cluster) -> Value {
    let entry = |request: &Value| {
        let metadata = &request["metadata"];
        assert_eq!(
            (&request["spec"]["appName"], &metadata["labels"]),
            (&metadata["name"], &metadata["annotations"])
        );
        let place = ["namespace", "name"]
            .map(|key| metadata[key].as_str().unwrap())
            .join("/");
        (place, metadata["labels"]["keptn.sh/app-type"].clone())
    };
    cluster
        .list("-A keptnappcreationrequests")
        .iter()
        .map(entry)
        .collect()
}

fn start() -> Cluster {
    let cluster = Cluster::start(Folder::with(&[
        ("config.yaml", CONFIG),
        ("team.yaml", TEAM_CONFIG),
        ("setup.yaml", SETUP),
    ]));
    cluster
        .sh("kubectl create -f setup.yaml; kubectl wait --for condition=established crd --all")
        .succeeds();
    cluster
}

#[test]
#[ignore = "needs a control plane"]
fn marked_workloads_are_patched_and_their_apps_requested_once() {
    let cluster = start();
    let _webhook = install(&cluster);

    let marked = json!({"podstamp/move": "example.com/*", "example.com/port": "9090", "keptn.sh/workload": "My_Web"});
    for namespace in ["shop", "default"] {
        create(
            &cluster,
            &format!("-n {namespace}"),
            &deployment("web", &marked),
        )
        .succeeds();
        cluster.await_pods(
            &format!("-n {namespace}"),
            3,
            &json!({"example.com/port": "9090"}),
        );
        assert_eq!(cluster.replica_sets(namespace, "web"), 1);
    }
    assert_eq!(
        cluster.get("-n shop deployment web")["metadata"]["annotations"]["example.com/port"],
        Value::Null
    );
    assert_eq!(requests(&cluster), json!({"shop/my-web": "single-service"}));

    for name in ["cart", "till"] {
        let annotations = json!({"keptn.sh/app": "store", "keptn.sh/workload": name});
        let mut marked = annotations.clone();
        marked["podstamp/copy"] = json!("keptn.sh/*");
        create(&cluster, "-n shop", &deployment(name, &marked)).succeeds();
        cluster.await_pods("-n shop", 3, &annotations);
    }
    let both = json!({"shop/my-web": "single-service", "shop/store": "multi-service"});
    assert_eq!(requests(&cluster), both);

    let mut pod = cluster.list("-n shop pods -l app=cart").remove(0);
    pod["metadata"] = json!({
        "name": "extra",
        "annotations": {"keptn.sh/workload": "extra"},
        "ownerReferences": pod["metadata"]["ownerReferences"],
    });
    create(&cluster, "-n shop --dry-run=server", &pod).succeeds();
    assert_eq!(requests(&cluster), both);
    create(&cluster, "-n shop", &pod).succeeds();
    assert_eq!(requests(&cluster)["shop/extra"], "single-service");

    cluster
        .sh("kubectl delete clusterrolebinding podstamp")
        .succeeds();
    pod["metadata"]["generateName"] = pod["metadata"]["name"].take();
    eventually(|| {
        let created = create(&cluster, "-n shop", &pod);
        created.succeeds();
        if created.stderr.contains("no Keptn request was made") {
            Ok(())
        } else {
            Err(created.stderr)
        }
    });
}

#[test]
#[ignore = "needs a control plane"]
fn what_must_not_change_is_admitted_as_it_is() {
    let cluster = start();
    cluster
        .sh("kubectl create job old --image example.com/app")
        .succeeds();
    let _webhook = install(&cluster);

    // The API server would refuse this update if it changed the template.
    cluster.sh("kubectl label job old touched=yes").succeeds();
    assert_eq!(
        cluster.get("job old")["spec"]["template"]["metadata"]["annotations"],
        Value::Null
    );
    assert_eq!(
        pod_annotations(&cluster.sh("kubectl create job new --image example.com/app -o json")),
        json!({"a.b/c": "d"})
    );

    // The second apply sends the manifest's value again, which the rule had overridden.
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "example.com/app"}]});
    let spec = json!({"template": {"metadata": {"annotations": {"a.b/c": "mine"}}, "spec": pod}});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "applied"}, "spec": spec});
    for _ in 0..2 {
        assert_eq!(
            pod_annotations(&cluster.pipe("kubectl apply -o json -f -", &job.to_string())),
            json!({"a.b/c": "d"})
        );
    }

    let bad = create(
        &cluster,
        "",
        &deployment("ruled", &json!({"podstamp/skip": "perhaps"})),
    );
    assert_eq!(pod_annotations(&bad), Value::Null);
    assert!(
        bad.stderr.contains(r#"podstamp/skip cannot be "perhaps""#),
        "{}",
        bad.stderr
    );

    for namespace in ["kube-system", "podstamp"] {
        let created = create(
            &cluster,
            &format!("-n {namespace} --dry-run=server"),
            &deployment("ruled", &Value::Null),
        );
        assert_eq!(pod_annotations(&created), Value::Null);
    }
}

/// Sends `manifest` with each deploy tool, to a namespace of its own.
fn deploy(cluster: &Cluster, tool: &str, manifest: &Value) {
    cluster.folder.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    cluster
        .folder
        .write("chart/templates/web.json", manifest.to_string());
    let command = match tool {
        "client-side" => "kubectl apply -f chart/templates",
        "server-side" => "kubectl apply --server-side -f chart/templates",
        helm => &format!("{helm} upgrade --install web chart"),
    };
    cluster.sh(&format!("{command} -n {tool}")).succeeds();
}

#[test]
#[ignore = "needs a control plane"]
fn a_key_that_leaves_the_manifest_leaves_the_pods() {
    let cluster = start();
    let _webhook = install(&cluster);
    for tool in ["client-side", "server-side", "helm3", "helm"] {
        cluster
            .sh(&format!("kubectl create namespace {tool}"))
            .succeeds();
        let on_pods = || {
            cluster.get(&format!("-n {tool} deploy web"))["spec"]["template"]["metadata"]["annotations"].take()
        };
        let manifest = |keys: &[&str]| {
            let markers = [("podstamp/move", "moved/*"), ("podstamp/copy", "copied/*")];
            let mut manifest = deployment(
                "web",
                &keys.iter().map(|&key| (key, "v")).chain(markers).collect(),
            );
            manifest["spec"]["replicas"] = json!(0);
            manifest["spec"]["template"]["metadata"]["annotations"] = json!({"copied/own": "v"});
            manifest
        };
        let all = json!({"moved/a": "v", "moved/b": "v", "copied/a": "v", "copied/own": "v"});
        for _ in 0..2 {
            deploy(
                &cluster,
                tool,
                &manifest(&["moved/a", "moved/b", "copied/a", "copied/own"]),
            );
            assert_eq!(on_pods(), all, "{tool}");
            // Another writer's update lacks the moved keys too.
            cluster
                .sh(&format!(
                    "kubectl -n {tool} label deploy web --overwrite touched=$$"
                ))
                .succeeds();
            assert_eq!(on_pods(), all, "{tool}");
        }
        deploy(&cluster, tool, &manifest(&["moved/b"]));
        assert_eq!(
            on_pods(),
            json!({"moved/b": "v", "copied/own": "v"}),
            "{tool}"
        );
    }
}

#[test]
#[ignore = "needs a control plane"]
fn a_rule_reaches_the_pods_of_a_controller_and_leaves_them_in_its_selector() {
    let cluster = start();
    let _webhook = install(&cluster);
    assert_eq!(
        pod_annotations(&create(
            &cluster,
            "-n shop",
            &deployment("owned", &Value::Null)
        )),
        Value::Null
    );
    cluster.await_pods("-n shop", 3, &json!({"team": "core"}));
    cluster
        .sh("kubectl -n shop wait deploy/owned --for jsonpath={.status.replicas}=3")
        .succeeds();
    assert_eq!(
        (
            cluster.list("-n shop pods").len(),
            cluster.list("-n shop pods -l app=owned,tier=web").len()
        ),
        (3, 3)
    );

    let marked = json!({"podstamp/copy": "a", "a": "b"});
    assert_eq!(
        pod_annotations(&create(
            &cluster,
            "--dry-run=server",
            &deployment("skipped", &marked)
        )),
        Value::Null
    );
}
