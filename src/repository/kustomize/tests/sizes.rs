//! What counts against the limit on steps.

use super::deployers::flux;
use super::{Files, IMAGE, WEB, text_at, web_through, with_model};
use crate::repository::kustomize::{DoubtCause, UnfollowedCause};

/// Whether the workload in `web.yaml` is unknown for that reason. The account must then say so too.
fn is_too_large(files: Files<'_>) -> bool {
    with_model(files, &[], |model| {
        let builds = model.deployed("apps/web.yaml");
        let mut doubts = builds[0].resource().opaque_steps.iter();
        let is_doubted = doubts.any(|doubt| doubt.cause == DoubtCause::TooLarge);
        let unfollowed = model.kustomizations.unfollowed(model.files);
        let is_listed = unfollowed
            .iter()
            .any(|entry| entry.cause == UnfollowedCause::TooLarge);
        assert_eq!(is_doubted, is_listed);
        is_doubted
    })
}

#[test]
fn a_patch_counts_for_each_resource_unless_it_has_one_name() {
    let workloads = vec![WEB; 1000].join("---");
    for (target, expected) in [
        ("{labelSelector: a=b}", true),
        ("{name: 'db.*'}", true),
        ("{name: db}", false),
    ] {
        let patches = format!("- {{target: {target}, patch: '[]'}}\n").repeat(1000);
        let kustomization = format!("resources: [web.yaml]\npatches:\n{patches}");
        let files = [
            ("apps/web.yaml", &*workloads),
            ("apps/kustomization.yaml", &kustomization),
        ];
        assert_eq!(is_too_large(&files), expected, "{target}");
    }
}

#[test]
fn flux_objects_that_multiply_each_other_are_too_large() {
    for (count, expected) in [(3, false), (120, true)] {
        let object = |number| {
            let patch = format!("[{{op: add, path: /spec/namePrefix, value: p{number}-}}]");
            flux(&format!(
                "path: apps, patches: [{{target: {{kind: Kustomization}}, patch: '{patch}'}}]"
            ))
        };
        let objects = (0..count).map(object).collect::<Vec<_>>().join("---\n");
        let files = [("apps/web.yaml", WEB), ("apps/flux.yaml", &objects)];
        assert_eq!(is_too_large(&files), expected, "{count}");
    }
}

#[test]
fn a_folder_is_unknown_if_the_build_of_its_flux_object_is_too_large() {
    let chain: Vec<_> = (0..101)
        .map(|level| {
            (
                format!("{level}/kustomization.yaml"),
                format!("resources: [../{}]", level + 1),
            )
        })
        .collect();
    let object = flux("path: apps");
    let mut files = vec![
        ("apps/web.yaml", WEB),
        ("101/kustomization.yaml", "resources: [flux.yaml]"),
        ("101/flux.yaml", &object),
    ];
    files.extend(chain.iter().map(|(path, text)| (&**path, &**text)));
    assert!(is_too_large(&files));
}

#[test]
fn a_path_of_any_length_is_followed_only_so_far() {
    let path = |separator| vec!["a"; 100_000].join(separator);
    for fields in [
        format!(
            "labels: [{{pairs: {{a: b}}, fields: [{{path: {}, create: true}}]}}]",
            path("/")
        ),
        format!(
            "replacements: [{{sourceValue: b, targets: [{{select: {{}}, fieldPaths: [{}]}}]}}]",
            path(".")
        ),
        format!(
            "patches: [{{target: {{}}, patch: '[{{op: add, path: /{}, value: b}}]'}}]",
            path("/")
        ),
    ] {
        let web = web_through(&fields, &[]);
        assert_eq!(text_at(&web, IMAGE), Some("example.com/app:1"));
        let mut effects = web.resource().history.iter().flat_map(|step| &step.effects);
        assert!(effects.all(|effect| effect.path.len() < 100));
    }
}
