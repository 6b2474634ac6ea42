//! The commands of the docs' Argo CD plugin, run as its sidecar runs them: in the app's folder, with its variables.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use serde_json::Value;

use crate::manual::recipe;
use crate::streams::documents;
use crate::support::program::{Finished, Folder, in_project, run};

const TEMPLATES: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {kubernetes: "{{ .Capabilities.KubeVersion.Version }}"}
---
apiVersion: v1
kind: Pod
metadata: {name: "{{ .Release.Name }}", namespace: "{{ .Release.Namespace }}"}
spec:
  containers: [{name: web, image: example.com/web, envFrom: [{configMapRef: {name: settings}}]}]
{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web}
{{- end }}
"#;
const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets}\n";

const VARIABLES: [(&str, &str); 4] = [
    ("ARGOCD_APP_NAME", "team-a_shop"),
    ("ARGOCD_APP_NAMESPACE", "prod"),
    ("KUBE_VERSION", "1.31.7"),
    (
        "KUBE_API_VERSIONS",
        "apps/v1,monitoring.coreos.com/v1,monitoring.coreos.com/v1/ServiceMonitor,v1",
    ),
];

/// Serves the files of `folder` on loopback until the tests end, and returns its URL.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let name = head[0]
                .split(' ')
                .nth(1)
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap();
            let body = std::fs::read(folder.join(name)).unwrap();
            write!(
                stream,
                "HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    url
}

/// A fresh checkout of a chart whose locked dependency lies in a chart repository. `bin/helm` is the given Helm.
fn checkout(helm: &str) -> Folder {
    let folder = Folder::with(&[
        ("app/templates/all.yaml", TEMPLATES),
        ("app/crds/widgets.yaml", CRD),
    ]);
    folder.copy_in(&in_project("testdata/examples/chart/charts/db"), "db");
    let url = serve(folder.path("repository"));
    let dependency = format!("{{name: db, version: '*', repository: '{url}'}}");
    folder.write(
        "app/Chart.yaml",
        format!("apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies: [{dependency}]"),
    );
    let publish_and_lock = format!(
        "mkdir bin; ln -s \"$(command -v {helm})\" bin/helm
         {helm} package db --destination repository; {helm} repo index repository
         {helm} dependency update app; test -f app/Chart.lock; rm -r app/charts"
    );
    folder.sh(&publish_and_lock).succeeds();
    folder
}

/// Runs the plugin's `init` or `generate`. It is a new process, so the test shell's `pipefail` does not reach it.
fn step(folder: &Folder, name: &str, changed: &[(&str, &str)]) -> Finished {
    let plugin: Value = serde_yaml::from_str(&recipe("kind: ConfigManagementPlugin")).unwrap();
    let words = ["command", "args"]
        .iter()
        .flat_map(|key| plugin["spec"][name][key].as_array().unwrap());
    let mut shell = folder.shell(r#"PATH=$PWD/bin:$PATH; cd app; exec "$0" "$@""#);
    run(
        shell
            .args(words.map(|word| word.as_str().unwrap()))
            .envs(VARIABLES)
            .envs(changed.iter().copied()),
        "",
    )
}

fn renders_everything_or_fails(helm: &str) {
    let folder = checkout(helm);
    let generate = |changed: &[(&str, &str)], kind: &str| {
        let rendered = documents(&step(&folder, "generate", changed).succeeds());
        rendered
            .into_iter()
            .find(|document| document["kind"] == kind)
    };

    // Helm fails while the dependency is missing, and podstamp must not hide that.
    let failed = step(&folder, "generate", &[]);
    assert_eq!(
        (failed.code, failed.text().as_str()),
        (Some(1), ""),
        "{}",
        failed.stderr
    );
    assert!(
        failed.stderr.contains("missing in charts/ directory: db"),
        "{}",
        failed.stderr
    );

    // The sidecar outlives a run, so the second finds the repository added.
    for _ in 0..2 {
        step(&folder, "init", &[]).succeeds();
    }
    let rendered = documents(&step(&folder, "generate", &[]).succeeds());
    let of_kind = |kind: &str| {
        rendered
            .iter()
            .find(|document| document["kind"] == kind)
            .expect(kind)
    };
    assert_eq!(of_kind("StatefulSet")["metadata"]["name"], "shop-db");
    assert_eq!(of_kind("ServiceMonitor")["metadata"]["name"], "web");
    assert_eq!(
        of_kind("CustomResourceDefinition")["metadata"]["name"],
        "widgets"
    );
    assert_eq!(of_kind("ConfigMap")["data"]["kubernetes"], "v1.31.7");
    let pod = &of_kind("Pod")["metadata"];
    assert_eq!([&pod["namespace"], &pod["name"]], ["prod", "shop"]);
    assert!(
        pod["annotations"]["podstamp/config-checksum"].is_string(),
        "{pod}"
    );

    assert_eq!(
        generate(&[("KUBE_API_VERSIONS", "apps/v1,v1")], "ServiceMonitor"),
        None
    );
    let plain = generate(
        &[("ARGOCD_APP_NAME", "shop"), ("ARGOCD_APP_NAMESPACE", "")],
        "Pod",
    )
    .unwrap();
    assert_eq!(
        [&plain["metadata"]["namespace"], &plain["metadata"]["name"]],
        ["default", "shop"]
    );
    assert!(
        plain["metadata"]["annotations"]["podstamp/config-checksum"].is_string(),
        "{plain}"
    );

    folder.write(
        "app/Chart.yaml",
        "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    );
    folder.sh("rm -r app/Chart.lock app/charts").succeeds();
    step(&folder, "init", &[]).succeeds();
    assert_eq!(generate(&[], "StatefulSet"), None);
}

#[test]
#[ignore = "needs helm3"]
fn with_helm_3() {
    renders_everything_or_fails("helm3");
}

#[test]
#[ignore = "needs helm"]
fn with_helm_4() {
    renders_everything_or_fails("helm");
}
