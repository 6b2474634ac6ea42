//! podstamp as the post-renderer of Helm 3 and of Helm 4.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::examples;
use crate::streams::documents;

const VALUES: &str = "podAnnotations: {role: app}\nquery:\n  podAnnotations: {port: 9090}\n";

fn renders_installs_and_upgrades(helm: &str, major: &str, setup: &str) {
    let cluster = Cluster::start(examples());
    assert!(
        cluster
            .sh(&format!("{helm} version --short"))
            .succeeds()
            .starts_with(major)
    );
    cluster.sh(setup).succeeds();
    cluster.folder.write("values.yaml", VALUES);
    let helm = |verb: &str, flags: &[&str]| {
        let flags: String = flags
            .iter()
            .map(|flag| format!(" --post-renderer-args={flag}"))
            .collect();
        cluster.sh(&format!(
            "{helm} {verb} shop ./chart --post-renderer podstamp{flags}"
        ))
    };

    let rendered = helm("template", &["--values=values.yaml"]).succeeds();
    let by_name: Value = documents(&rendered)
        .into_iter()
        .filter_map(|found| {
            let annotations = found["spec"]["template"]["metadata"]["annotations"].clone();
            Some((found["metadata"]["name"].as_str()?.to_owned(), annotations))
        })
        .collect();
    // The subchart's database does not get what is meant for the top chart.
    let query = json!({"role": "app", "port": "9090"});
    assert_eq!(
        by_name,
        json!({"shop-api": {"role": "app"}, "shop-query": query, "shop-db": null})
    );

    helm("install", &["--values=values.yaml"]).succeeds();
    cluster.await_pods("-l app=shop-query", 1, &query);
    helm("upgrade", &["--values=values.yaml"]).succeeds();
    assert_eq!(cluster.replica_sets("default", "shop-query"), 1);
    helm("upgrade", &["--annotate=team=core"]).succeeds();
    cluster.await_pods("-l app=shop-query", 1, &json!({"team": "core"}));

    let failed = helm(
        "upgrade",
        &["--set=absent.podAnnotations.a=b", "--log-file=podstamp.log"],
    );
    assert_eq!(failed.code, Some(1), "{}", failed.stderr);
    assert!(
        cluster
            .folder
            .read("podstamp.log")
            .contains("the components are api, query, shop-db")
    );
    assert_eq!(cluster.replica_sets("default", "shop-query"), 2);
}

#[test]
#[ignore = "needs helm3 and a control plane"]
fn helm_3() {
    renders_installs_and_upgrades("helm3", "v3.", "");
}

#[test]
#[ignore = "needs helm and a control plane"]
fn helm_4() {
    renders_installs_and_upgrades(
        "helm",
        "v4.",
        "podstamp helm-plugin plugin; helm plugin install plugin",
    );
}
