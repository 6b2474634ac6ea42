//! The docs' recipes for Helm 3 and 4 on one machine, and for helmfile with either.

use serde_json::json;

use crate::cluster::Cluster;
use crate::examples;
use crate::manual::recipe;

const WRITE_PLUGIN: &str = "podstamp helm-plugin ~/.local/share/podstamp-helm";
const INSTALL_PLUGIN: &str = "helm plugin install ~/.local/share/podstamp-helm";

#[test]
#[ignore = "needs helm and helm3"]
fn a_data_home_of_its_own_hides_the_plugin_from_helm_3() {
    let folder = examples();
    let helm_3_complaints = || {
        let rendered =
            folder.sh("helm3 template shop ./chart --post-renderer podstamp --post-renderer-args=--image-tags");
        assert!(rendered.succeeds().contains("tag.podstamp/api: 1.4.2"));
        rendered.stderr
    };
    folder.sh(WRITE_PLUGIN).succeeds();
    assert!(
        folder
            .sh(&recipe("HELM_DATA_HOME"))
            .succeeds()
            .contains("tag.podstamp/api: 1.4.2")
    );
    assert_eq!(helm_3_complaints(), "");

    folder.sh(INSTALL_PLUGIN).succeeds();
    assert!(helm_3_complaints().contains("failed to load plugin"));
}

#[test]
#[ignore = "needs helmfile, helm, helm3 and a control plane"]
fn helmfile_stamps_with_either_helm() {
    let cluster = Cluster::start(examples());
    cluster
        .folder
        .write("helmfile.yaml", recipe("file=helmfile.yaml"));
    let stamps = json!({"image.podstamp/api": "example.com/api:1.4.2", "tag.podstamp/api": "1.4.2", "team": "core"});
    let sync = |helm: &str| {
        cluster.sh(&format!(
            "helmfile --helm-binary {helm} --namespace {helm} sync"
        ))
    };

    sync("helm3").succeeds();
    cluster.await_pods("-n helm3 -l app=cart-api", 1, &stamps);

    let without_plugin = sync("helm");
    assert_eq!(without_plugin.code, Some(1));
    assert!(
        without_plugin.stderr.contains("postrenderer/v1} not found"),
        "{}",
        without_plugin.stderr
    );
    cluster
        .sh(&format!("{WRITE_PLUGIN}; {INSTALL_PLUGIN}"))
        .succeeds();
    sync("helm").succeeds();
    cluster.await_pods("-n helm -l app=cart-api", 1, &stamps);
}
