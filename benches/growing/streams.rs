//! Streams, Lists and what comes with them.

use serde_json::{Map, json};

use super::Input;
use crate::common::deployment;

pub const COPY: &[&str] = &["--kbld", "--copy-labels", "*"];

pub fn stream(count: usize) -> String {
    (0..count)
        .map(|number| format!("---\n{}", deployment(number)))
        .collect()
}

pub fn list(count: usize) -> String {
    let items: String = (0..count)
        .map(|number| {
            format!(
                "- {}\n",
                deployment(number).trim_end().replace('\n', "\n  ")
            )
        })
        .collect();
    format!("apiVersion: v1\nkind: List\nitems:\n{items}")
}

pub fn as_json(yaml: &str) -> String {
    serde_yaml::from_str::<serde_json::Value>(yaml)
        .expect("the generated YAML is valid")
        .to_string()
}

/// Labels, since annotations have a size limit.
pub fn keys(count: usize) -> Input {
    let labels: String = (0..count)
        .map(|number| format!("    key-{number}: value\n"))
        .collect();
    Input::new(
        COPY,
        deployment(0).replacen(
            "  annotations:\n",
            &format!("  labels:\n{labels}  annotations:\n"),
            1,
        ),
    )
}

/// Each item has a misspelt marker, and each warning needs its column.
pub fn warnings(count: usize) -> Input {
    Input::new(
        &[],
        as_json(&list(count).replace("kbld.k14s.io/images", "podstamp/cpoy")),
    )
}

pub fn rules(count: usize) -> Input {
    let rule = |number| {
        format!("- only: [deployment/app-{number}]\n  annotate: {{team: team-{number}}}\n")
    };
    let side_file = format!(
        "apiVersion: podstamp/v1\nkind: Config\nrules:\n{}",
        String::from_iter((0..count).map(rule))
    );
    Input::new(&["--config", "rules.yaml"], stream(count))
        .with([("rules.yaml".to_owned(), side_file)])
}

pub fn components(count: usize) -> Input {
    let component = |number| format!("app-{number}:\n  podAnnotations: {{team: team-{number}}}\n");
    Input::new(&["--values", "values.yaml"], stream(count)).with([(
        "values.yaml".to_owned(),
        (0..count).map(component).collect(),
    )])
}

/// One OperandConfig, with a service for each ClusterServiceVersion.
pub fn operators(count: usize) -> Input {
    let version = |number| {
        let examples = json!([{
            "apiVersion": "example.com/v1", "kind": format!("Cache{number}"), "metadata": {"name": "example"}, "spec": {"size": 1},
        }]);
        format!(
            "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata:\n  \
             name: operator-{number}.v1\n  annotations:\n    alm-examples: '{examples}'\n---\n"
        )
    };
    let service = |number| {
        format!("  - name: operator-{number}\n    spec:\n      cache{number}: {{size: 3}}\n")
    };
    let config = "apiVersion: operator.ibm.com/v1alpha1\nkind: OperandConfig\nmetadata:\n  name: config\nspec:\n  services:\n";
    let manifests = (0..count)
        .map(version)
        .chain([config.to_owned()])
        .chain((0..count).map(service));
    Input::new(&["operands"], manifests.collect())
}

/// Each Service selects its workload by the label that changes.
pub fn services(count: usize) -> Input {
    let service = |number| {
        format!(
            "---\napiVersion: v1\nkind: Service\nmetadata: {{name: app-{number}}}\nspec: {{selector: {{tier: t-{number}}}}}\n"
        )
    };
    let workload = |number| {
        deployment(number).replace(
            "      labels:\n",
            &format!("      labels:\n        tier: t-{number}\n"),
        )
    };
    Input::new(
        &["--label", "tier=other"],
        (0..count)
            .map(|number| format!("{}---\n{}", service(number), workload(number)))
            .collect(),
    )
}

/// A running object with an entry of `managedFields` for each of its keys.
pub fn managers(count: usize) -> Input {
    let entry = |number| {
        let fields = json!({"f:spec": {"f:template": {"f:metadata": {"f:labels": {format!("f:key-{number}"): {}}}}}});
        json!({"manager": "helm", "operation": "Update", "fieldsV1": fields})
    };
    let mut live: serde_json::Value =
        serde_yaml::from_str(&deployment(0)).expect("the generated YAML is valid");
    live["metadata"]["managedFields"] = (0..count).map(entry).collect();
    live["spec"]["template"]["metadata"]["labels"] = (0..count)
        .map(|number| (format!("key-{number}"), json!("v")))
        .collect::<Map<_, _>>()
        .into();
    Input::new(&["--plan", "--live", "live.json"], deployment(0))
        .with([("live.json".to_owned(), live.to_string())])
}

/// Each cluster has its own copy of the Namespace, and the template reads what they have in common.
pub fn namespaces(count: usize) -> Input {
    let mut manifests = String::new();
    for number in 0..count {
        let labels = format!("{{team: pay, cluster: cluster-{number}}}");
        manifests += "---\napiVersion: v1\nkind: Namespace\n";
        manifests += &format!("metadata:\n  name: shop\n  labels: {labels}\n");
        manifests += "---\napiVersion: v1\nkind: Pod\n";
        manifests += &format!("metadata:\n  name: app-{number}\n  namespace: shop\n");
    }
    let arguments = &[
        "--expand",
        "--label",
        "owner={{ namespaceObject.metadata.labels.team }}.{{ name }}",
    ];
    Input::new(arguments, manifests)
}
