//! Release after release into a real control plane, with `--preserve-from`.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::support::program::Folder;

/// Replaces the Deployment by one of `version`, whose own annotations `declared` are copied to its pods.
fn release(cluster: &Cluster, version: u32, declared: &Value) {
    let template = json!({
        "metadata": {"labels": {"app": "web"}},
        "spec": {"containers": [{"name": "web", "image": format!("example.com/web:{version}")}]},
    });
    // Pods never become ready here, so a rolling update would stall.
    let spec = json!({"strategy": {"type": "Recreate"}, "selector": {"matchLabels": {"app": "web"}}, "template": template});
    let metadata = json!({"name": "web", "annotations": declared});
    let manifest =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec});
    cluster
        .folder
        .write("release.yaml", serde_yaml::to_string(&manifest).unwrap());
    let script = r#"
        kubectl get -f release.yaml --ignore-not-found -o yaml > live.yaml
        verb=$([ -s live.yaml ] && echo replace || echo create)
        podstamp --strict --copy '*' --image-tags --preserve-from live.yaml -f release.yaml | kubectl "$verb" -f -"#;
    cluster.sh(script).succeeds();
}

fn with_image(version: u32, mut annotations: Value) -> Value {
    annotations["image.podstamp/web"] = json!(format!("example.com/web:{version}"));
    annotations["tag.podstamp/web"] = json!(version.to_string());
    annotations
}

#[test]
#[ignore = "needs a control plane"]
fn a_hand_added_key_outlives_releases_and_a_deleted_one_goes() {
    let cluster = Cluster::start(Folder::with(&[]));
    let (both, one) = (
        json!({"kept": "1.10", "deleted": "soon"}),
        json!({"kept": "1.10"}),
    );
    release(&cluster, 1, &both);
    cluster.await_pods("", 1, &with_image(1, both.clone()));

    let patch = json!({
        "metadata": {"annotations": {"note": "by hand"}},
        "spec": {"template": {"metadata": {"annotations": {"debug": "on"}}}},
    });
    cluster
        .sh(&format!("kubectl patch deployment web -p '{patch}'"))
        .succeeds();
    for (version, declared) in [(2, &both), (3, &one), (4, &one)] {
        release(&cluster, version, declared);
        let mut expected = with_image(version, declared.clone());
        expected["debug"] = json!("on");
        cluster.await_pods("", 1, &expected);
    }
    let own = cluster.get("deployment web")["metadata"]["annotations"].clone();
    assert_eq!(
        (&own["note"], &own["deleted"]),
        (&json!("by hand"), &Value::Null)
    );

    let before = cluster.replica_sets("default", "web");
    release(&cluster, 4, &one);
    assert_eq!(cluster.replica_sets("default", "web"), before);
    release(&cluster, 5, &one);
    assert_eq!(cluster.replica_sets("default", "web"), before + 1);
}
