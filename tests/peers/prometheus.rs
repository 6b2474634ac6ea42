//! Real Prometheus discovers a stamped Pod with the scrape job of the docs.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::manual::recipe;
use crate::support::daemon::{Daemon, eventually, free_ports};
use crate::support::program::Folder;

fn deployment(metrics_port: u16) -> Value {
    let ports = json!([{"name": "metrics", "containerPort": metrics_port}]);
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "web"},
        "spec": {
            "selector": {"matchLabels": {"app": "web"}},
            "template": {
                "metadata": {"labels": {"app": "web"}},
                "spec": {"containers": [
                    {"name": "web", "image": "example.com/web:1.4.2", "ports": ports},
                    {"name": "log-shipper", "image": "example.com/logs:0.9", "ports": ports},
                ]},
            },
        },
    })
}

#[test]
#[ignore = "needs prometheus, curl and a control plane"]
fn a_sidecar_and_the_main_container_each_show_their_own_tag() {
    let cluster = Cluster::start(Folder::with(&[]));
    // No kubelet runs the containers, so their address is that of Prometheus, which then scrapes itself.
    let [port] = free_ports();
    let address = format!("127.0.0.1:{port}");
    cluster
        .pipe(
            "podstamp --image-tags | kubectl create -f -",
            &deployment(port).to_string(),
        )
        .succeeds();
    let pod = eventually(|| cluster.list("pods").pop().ok_or("no Pod".to_owned()));
    let (name, status) = (
        &pod["metadata"]["name"],
        json!({"status": {"phase": "Running", "podIP": "127.0.0.1"}}),
    );
    cluster
        .sh(&format!(
            "kubectl patch pod {name} --subresource status --type merge -p '{status}'"
        ))
        .succeeds();

    let mut config: Value = serde_yaml::from_str(&recipe("file=prometheus.yml")).unwrap();
    let kubeconfig = cluster.sh("printf %s \"$KUBECONFIG\"").succeeds();
    config["scrape_configs"][0]["kubernetes_sd_configs"][0]["kubeconfig_file"] = kubeconfig.into();
    cluster.folder.write("prometheus.yml", config.to_string());
    let mut prometheus = Daemon::start(
        &cluster.folder,
        &format!("prometheus --web.listen-address={address}"),
    );

    let mut labels = eventually(|| {
        prometheus.assert_running();
        let reply = cluster
            .sh(&format!(
                "curl --silent --noproxy '*' http://{address}/api/v1/targets"
            ))
            .text();
        let targets: Value = serde_json::from_str(&reply).unwrap_or_default();
        match targets["data"]["activeTargets"].as_array() {
            Some(active) if !active.is_empty() => {
                Ok(Vec::from_iter(active.iter().map(|it| it["labels"].clone())))
            }
            _ => Err(format!("{reply}\n{}", prometheus.log())),
        }
    });
    labels.sort_by_key(|labels| labels["container"].to_string());
    let expected = ["log-shipper", "web"].map(|container| {
        json!({"job": "pods", "instance": address, "container": container, "tag_web": "1.4.2", "tag_log_shipper": "0.9"})
    });
    assert_eq!(labels, expected);
}
