//! The account of what the named kustomizations bring.

use super::deployers::flux;
use super::{Files, WEB, with_model};
use crate::repository::kustomize::UnfollowedCause::{self, *};

const RELEASE: &str =
    "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: cache}\n";
const OVERLAY: (&str, &str) = ("prod/kustomization.yaml", "resources: [../base]");

/// Each entry as `FILE:LINE TEXT`, with its cause.
fn unfollowed(targets: Files<'_>, context: Files<'_>) -> Vec<(String, UnfollowedCause)> {
    with_model(targets, context, |model| {
        let mut entries = Vec::new();
        for entry in model.kustomizations.unfollowed(model.files) {
            assert!(model.files.is_target(entry.named_by));
            let source = model.files.sources[entry.input];
            let line = entry.mark.map_or(0, |mark| source.line(mark.offset()));
            entries.push((
                format!("{}:{line} {}", source.name, entry.text),
                entry.cause,
            ));
        }
        entries
    })
}

fn context_kinds(targets: Files<'_>, context: Files<'_>) -> Vec<String> {
    with_model(targets, context, |model| {
        let resources = model
            .kustomizations
            .context_resources(model.files, |_, _| true);
        let kinds = resources.iter().map(|found| found.resource.kind.to_owned());
        kinds.collect()
    })
}

#[test]
fn each_dead_end_in_a_base_is_listed_with_its_line() {
    for (fields, text, cause) in [
        ("helmCharts:\n- name: cache", "cache", Chart),
        ("resources:\n- github.com/a/b", "github.com/a/b", RemoteBase),
        ("resources:\n- gone.yaml", "gone.yaml", Missing),
        ("resources:\n- plain", "plain", Unreadable),
        ("resources:\n- broken.yaml", "broken.yaml", InvalidFile),
        ("resources:\n- kindless.yaml", "kindless.yaml", InvalidFile),
        ("resources:\n- broken", "broken", InvalidKustomization),
        (
            "resources:\n- {path: a}",
            "an entry that is no path",
            InvalidKustomization,
        ),
        ("resources:\n- .", ".", Cycle),
        ("components:\n- gone", "gone", Missing),
        ("patches:\n- path: broken.yaml", "broken.yaml", InvalidFile),
        (
            "patches:\n- patch: 'secret: ['",
            "the inline text",
            InvalidFile,
        ),
        ("patchesStrategicMerge:\n- gone.yaml", "gone.yaml", Missing),
        ("replacements:\n- path: gone.yaml", "gone.yaml", Missing),
        ("configurations:\n- gone.yaml", "gone.yaml", Missing),
        ("generators:\n- plugin.yaml", "Vault", Plugin),
        ("transformers:\n- plugin.yaml", "Vault", Plugin),
        ("transformers:\n- gone.yaml", "gone.yaml", Missing),
        (
            "namespace: a\nresources: a.yaml",
            "the field resources",
            InvalidKustomization,
        ),
        (
            "namespace: a\nresource:\n- a.yaml",
            "the field resource",
            InvalidKustomization,
        ),
        (
            "resources: []\nResources: []",
            "the field Resources",
            InvalidKustomization,
        ),
    ] {
        let context = [
            ("base/kustomization.yaml", fields),
            ("base/plain/web.yaml", WEB),
            ("base/broken.yaml", "kind: Pod\n apiVersion: v1"),
            ("base/kindless.yaml", "Kind: Pod\napiVersion: v1"),
            ("base/broken/kustomization.yaml", "resources: ["),
            (
                "base/plugin.yaml",
                "apiVersion: example.com/v1\nkind: Vault",
            ),
        ];
        let expected = (format!("base/kustomization.yaml:2 {text}"), cause);
        assert_eq!(unfollowed(&[OVERLAY], &context), [expected], "{fields}");
    }
}

#[test]
fn a_sound_build_and_a_build_that_is_not_named_list_nothing() {
    let context = [
        (
            "base/kustomization.yaml",
            "resources: [github.com.yaml, empty.yaml]",
        ),
        ("base/github.com.yaml", WEB),
        ("base/empty.yaml", "# nothing\n"),
        (
            "other/kustomization.yaml",
            "resources: [../base, gone.yaml]",
        ),
    ];
    assert_eq!(unfollowed(&[OVERLAY], &context), []);
    assert_eq!(context_kinds(&[OVERLAY], &context), ["Deployment"]);
}

#[test]
fn a_named_kustomization_that_cannot_be_read_is_listed() {
    for text in [
        "",
        "resources: [",
        "- a.yaml",
        "apiVersion: kustomize.k8s.io/v1\nresources: [a]",
    ] {
        let expected = (
            "kustomization.yaml:0 the file".to_owned(),
            InvalidKustomization,
        );
        assert_eq!(
            unfollowed(&[("kustomization.yaml", text)], &[]),
            [expected],
            "{text}"
        );
    }
}

#[test]
fn an_entry_comes_once_however_many_builds_have_it() {
    let objects = [
        flux("path: prod, namePrefix: a-"),
        flux("path: prod, namePrefix: b-"),
    ]
    .join("---\n");
    let targets = [
        ("prod/kustomization.yaml", "resources: [gone]"),
        ("flux.yaml", &objects),
    ];
    assert_eq!(unfollowed(&targets, &[]).len(), 1);
}

#[test]
fn the_account_follows_deployers_through_context() {
    let targets = [("root.yaml", &*flux("path: cluster"))];
    let context = [
        ("cluster/apps.yaml", &*flux("path: apps")),
        ("cluster/values.yaml", "replicas: 1"),
        (
            "apps/kustomization.yaml",
            "resources: [cache.yaml, gone.yaml]",
        ),
        ("apps/cache.yaml", RELEASE),
    ];
    let expected = ("apps/kustomization.yaml:1 gone.yaml".to_owned(), Missing);
    assert_eq!(unfollowed(&targets, &context), [expected]);
    assert_eq!(
        context_kinds(&targets, &context),
        ["Kustomization", "HelmRelease"]
    );
}

#[test]
fn a_named_overlay_answers_for_its_base_whoever_builds_it() {
    let object = flux("path: prod, namePrefix: a-");
    for user in [
        ("top/kustomization.yaml", "resources: [../prod]"),
        ("flux.yaml", &object),
    ] {
        let context = [
            ("base/kustomization.yaml", "resources: [cache.yaml]"),
            ("base/cache.yaml", RELEASE),
            user,
        ];
        assert_eq!(context_kinds(&[OVERLAY], &context), ["HelmRelease"]);
    }
}

#[test]
fn a_resource_that_the_overlay_deletes_does_not_count() {
    let deletion = format!("$patch: delete\n{RELEASE}");
    let targets = [
        (
            "prod/kustomization.yaml",
            "resources: [../base]\npatches: [{path: drop.yaml}]",
        ),
        ("prod/drop.yaml", &deletion),
    ];
    let context = [
        (
            "base/kustomization.yaml",
            "resources: [cache.yaml, web.yaml]",
        ),
        ("base/cache.yaml", RELEASE),
        ("base/web.yaml", WEB),
    ];
    assert_eq!(context_kinds(&targets, &context), ["Deployment"]);
}
