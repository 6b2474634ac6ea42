//! podstamp as a KRM function of kustomize.

use crate::examples;
use crate::streams::{KUBECTL_READS, objects};
use crate::support::program::{Finished, PODSTAMP};

fn build(config: &str) -> Finished {
    build_with(config, "")
}

fn build_with(config: &str, settings: &str) -> Finished {
    let folder = examples();
    let function = format!("{{config.kubernetes.io/function: 'exec: {{path: {PODSTAMP}}}'}}");
    folder.write(
        "function.yaml",
        format!("metadata: {{name: stamp, annotations: {function}}}\n{config}\n"),
    );
    folder.write(
        "kustomization.yaml",
        format!("resources: [k8s/web.yaml, k8s/settings.yaml]\ntransformers: [function.yaml]\n{settings}"),
    );
    folder.sh(&format!(
        "kustomize build --enable-alpha-plugins --enable-exec | {KUBECTL_READS} -"
    ))
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn either_kind_of_config_reaches_the_pods_and_no_bookkeeping_does() {
    for config in [
        "apiVersion: podstamp/v1\nkind: Config\nrules: [{move: '*', annotate: {a: 'yes', b: '1.10'}}]",
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  move: '*'\n  annotate: |\n    a=yes\n    b=1.10",
    ] {
        let web = objects(&build(config))
            .into_iter()
            .find(|object| object["kind"] == "Deployment")
            .unwrap();
        let expected = serde_json::json!({"a": "yes", "b": "1.10", "prometheus.io/port": "9090", "prometheus.io/scrape": "true"});
        assert_eq!(web["spec"]["template"]["metadata"]["annotations"], expected);
        assert_eq!(web["metadata"], serde_json::json!({"name": "web"}));
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_keptn_request_is_a_new_item() {
    let built = build(
        "apiVersion: podstamp/v1\nkind: Config\nrules: [{annotate: {keptn.sh/workload: web}, keptn: true}]",
    );
    assert_eq!(
        objects(&built)
            .iter()
            .filter(|object| object["spec"]["appName"] == "web")
            .count(),
        1
    );
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_warning_is_shown_and_an_error_stops_the_build() {
    let warned = build("apiVersion: v1\nkind: ConfigMap\ndata: {copy: absent}");
    assert_eq!(objects(&warned).len(), 2);
    assert!(warned.stderr.contains("copy absent"), "{}", warned.stderr);

    let failed = build("apiVersion: v1\nkind: ConfigMap\ndata: {label: app=other}");
    assert_eq!((failed.code, failed.text().as_str()), (Some(1), ""));
    assert!(failed.stderr.contains("selector"), "{}", failed.stderr);
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_renamed_config_map_keeps_its_checksum_and_templates_see_the_final_facts() {
    let config = "apiVersion: v1\nkind: ConfigMap\n\
                  data: {checksums: 'true', expand: 'true', annotate: 'id={{ name }}:{{ container.tag }}'}";
    let annotations = |settings| {
        let built = objects(&build_with(config, settings));
        let web = built
            .iter()
            .find(|object| object["kind"] == "Deployment")
            .unwrap();
        ["podstamp/config-checksum", "id"]
            .map(|key| web["spec"]["template"]["metadata"]["annotations"][key].clone())
    };
    let [checksum, _] = annotations("");
    assert!(checksum.is_string());
    let renamed = annotations(
        "namePrefix: prod-\nnameSuffix: -eu\nimages: [{name: example.com/web, newTag: '2.0'}]\n",
    );
    assert_eq!(renamed, [checksum, "prod-web-eu:2.0".into()]);
}
