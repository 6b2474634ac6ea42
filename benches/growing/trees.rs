//! Kustomize trees, with an overlay that does something to each workload.

use super::Input;
use super::streams::stream;
use crate::common::deployment;

const ARGUMENTS: &[&str] = &[
    "--diff",
    "--image-tags",
    "--checksums",
    "--annotate",
    "team=core",
    ".",
];

fn tree(overlay: String, files: impl IntoIterator<Item = (String, String)>) -> Input {
    Input::new(ARGUMENTS, String::new()).with(
        files
            .into_iter()
            .chain([("prod/kustomization.yaml".to_owned(), overlay)]),
    )
}

fn base(folder: &str, manifests: String) -> [(String, String); 2] {
    [
        (
            format!("{folder}/kustomization.yaml"),
            "resources: [all.yaml]\n".to_owned(),
        ),
        (format!("{folder}/all.yaml"), manifests),
    ]
}

pub fn images(count: usize) -> Input {
    let workloads = (0..count).map(|number| {
        format!(
            "---\n{}",
            deployment(number).replace("com/app", &format!("com/app-{number}"))
        )
    });
    let entries: String = (0..count)
        .map(|number| format!("- {{name: example.com/app-{number}, newTag: v2}}\n"))
        .collect();
    tree(
        format!("resources: [../base]\nimages:\n{entries}"),
        base("base", workloads.collect()),
    )
}

pub fn bases(count: usize) -> Input {
    let entries: String = (0..count)
        .map(|number| format!("- ../base-{number}\n"))
        .collect();
    let files = (0..count).flat_map(|number| base(&format!("base-{number}"), deployment(number)));
    tree(format!("namespace: shop\nresources:\n{entries}"), files)
}

pub fn patches(count: usize) -> Input {
    let entries: String = (0..count)
        .map(|number| format!("- path: {number}.yaml\n"))
        .collect();
    let patch = |number| {
        let patch = format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app-{number}\nspec:\n  replicas: 3\n"
        );
        (format!("prod/{number}.yaml"), patch)
    };
    tree(
        format!("resources: [../base]\npatches:\n{entries}"),
        (0..count).map(patch).chain(base("base", stream(count))),
    )
}
