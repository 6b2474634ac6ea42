//! What each field of a kustomization does to a workload.

use super::{IMAGE, WEB, builds_of_web, doubt_at, text_at, value_at, web_through, with_model};
use crate::repository::kustomize::{DoubtCause, PathSegment};

const CONFIG_NAME: &str = "spec/template/spec/containers/0/envFrom/0/configMapRef/name";

#[test]
fn each_overlay_is_a_build_and_its_base_is_none() {
    let builds = builds_of_web(&[
        ("a/kustomization.yaml", "resources: [../base]\nnamespace: a"),
        ("b/kustomization.yaml", "resources: [../base]\nnamespace: b"),
    ]);
    let namespaces: Vec<_> = builds
        .iter()
        .map(|web| web.resource().namespace())
        .collect();
    assert_eq!(namespaces, [Some("a"), Some("b")]);
}

#[test]
fn a_merge_patch_merges_containers_by_name() {
    let patch = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: null}}
spec: {template: {spec: {containers: [{name: proxy, image: 'proxy:2'}]}}}
";
    let web = web_through(
        "patches: [{path: patch.yaml}]",
        &[("prod/patch.yaml", patch)],
    );
    assert_eq!(text_at(&web, IMAGE), Some("proxy:2"));
    assert_eq!(
        text_at(&web, "spec/template/spec/containers/1/image"),
        Some("example.com/app:1")
    );
    assert!(value_at(&web, "metadata/labels/tier").is_none());
}

#[test]
fn a_patch_with_a_file_of_its_own_owns_the_keys_that_it_sets() {
    let patch =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {env: prod}}}";
    let web = web_through(
        "patches: [{path: patch.yaml}]",
        &[("prod/patch.yaml", patch)],
    );
    let is_set = |key| {
        web.resource()
            .is_set_by_patch(&PathSegment::path(&["metadata", "labels", key]))
    };
    assert!(is_set("env"));
    assert!(!is_set("tier"));
}

#[test]
fn a_patch_can_delete_the_workload() {
    let overlay = "
resources: [../base]
patches: [{patch: '{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}'}]
";
    assert!(builds_of_web(&[("prod/kustomization.yaml", overlay)]).is_empty());
}

#[test]
fn a_json_patch_applies_only_where_its_target_matches() {
    for (target, image) in [
        ("{name: 'w.*'}", "other:2"),
        ("{labelSelector: tier=front}", "other:2"),
        ("{labelSelector: tier=back}", "example.com/app:1"),
        ("{kind: StatefulSet}", "example.com/app:1"),
    ] {
        let patch = format!("[{{op: replace, path: /{IMAGE}, value: \"other:2\"}}]");
        let web = web_through(
            &format!("patches: [{{target: {target}, patch: '{patch}'}}]"),
            &[],
        );
        assert_eq!(text_at(&web, IMAGE), Some(image), "{target}");
    }
}

#[test]
fn images_apply_in_order() {
    let web = web_through(
        "images: [{name: example.com/app, newName: shop}, {name: shop, digest: 'sha256:ab'}]",
        &[],
    );
    assert_eq!(text_at(&web, IMAGE), Some("shop@sha256:ab"));
}

/// The results are those of kustomize 5.8.
#[test]
fn the_name_of_an_image_is_a_pattern() {
    for (name, image, built) in [
        ("a.io/app", "a-io/app:1", Some("a-io/app:2")),
        ("a-io/app", "a.io/app:1", Some("a.io/app:1")),
        ("a.io/(app|db)", "a.io/db@sha256:ab", Some("a.io/db:2")),
        ("a.io", "a.io:5000/app", Some("a.io:5000/app")),
        ("app", "app:1+build", Some("app:1+build")),
        ("app", "app:1@sha512:ab", None),
    ] {
        let workload = WEB.replace("example.com/app:1", image);
        let kustomization =
            format!("resources: [web.yaml]\nimages: [{{name: '{name}', newTag: '2'}}]");
        let files = [
            ("web.yaml", &*workload),
            ("kustomization.yaml", &*kustomization),
        ];
        let builds = with_model(&files, &[], |model| model.deployed("web.yaml"));
        assert_eq!(text_at(&builds[0], IMAGE), built, "{name} on {image}");
    }
}

#[test]
fn a_renamed_workload_keeps_its_old_names_and_its_references_are_unknown() {
    let web = web_through("namePrefix: a-\nnameSuffix: -z\nnamespace: shop", &[]);
    assert_eq!(web.resource().names().next(), Some("web"));
    assert_eq!(web.resource().name(), "a-web-z");
    assert_eq!(web.resource().namespace(), Some("shop"));
    assert_eq!(doubt_at(&web, CONFIG_NAME), Some(DoubtCause::Renamed));
}

#[test]
fn labels_reach_pods_and_selectors_only_if_asked() {
    let fields = "
labels: [{pairs: {own: a}}, {pairs: {pods: b}, includeTemplates: true}]
commonLabels: {all: c}
";
    let web = web_through(fields, &[]);
    let keys = |path| -> Vec<_> {
        let entries = value_at(&web, path).unwrap().entries();
        entries.map(|(key, _)| key.to_string()).collect()
    };
    assert_eq!(keys("metadata/labels"), ["tier", "own", "pods", "all"]);
    assert_eq!(keys("spec/template/metadata/labels"), ["pods", "all"]);
    assert_eq!(keys("spec/selector/matchLabels"), ["all"]);
}

#[test]
fn a_component_changes_what_is_there_before_the_overlay_does() {
    let component =
        "kind: Component\nimages: [{name: example.com/app, newName: shop, newTag: '2'}]";
    let web = web_through(
        "components: [../canary]\nimages: [{name: shop, newTag: '3'}]",
        &[("canary/kustomization.yaml", component)],
    );
    assert_eq!(text_at(&web, IMAGE), Some("shop:3"));
}

#[test]
fn a_generator_makes_the_config_map_that_the_pod_names() {
    for (options, cause) in [
        ("{}", DoubtCause::Hashed),
        ("{disableNameSuffixHash: true}", DoubtCause::Generated),
    ] {
        let fields = format!(
            "configMapGenerator: [{{name: settings, literals: [a=b], options: {options}}}]"
        );
        let web = web_through(&fields, &[]);
        let found = web.meant_by("ConfigMap", "settings", None);
        assert_eq!(found[0].body.field("data").text("a"), Some("b"));
        assert_eq!(found[0].generator.unwrap().cause, cause);
    }
}

#[test]
fn a_replacement_copies_a_known_value_and_makes_any_other_unknown() {
    let replacing_from = |kind| {
        let fields = format!(
            "
replacements:
- source: {{kind: {kind}, fieldPath: metadata.labels.tier}}
  targets:
  - select: {{name: web}}
    fieldPaths: ['spec.template.spec.containers.[name=app].image']
    options: {{delimiter: ':', index: 1}}
"
        );
        web_through(&fields, &[])
    };
    assert_eq!(
        text_at(&replacing_from("Deployment"), IMAGE),
        Some("example.com/app:front")
    );
    assert_eq!(
        doubt_at(&replacing_from("Service"), IMAGE),
        Some(DoubtCause::Changes)
    );
}

#[test]
fn a_patch_that_may_apply_makes_only_its_own_fields_unknown() {
    // Only Go reads `\pL`.
    let fields = r"patches: [{target: {name: '\pL+'}, patch: '{kind: Deployment, metadata: {labels: {tier: back}}}'}]";
    let web = web_through(fields, &[]);
    assert_eq!(
        doubt_at(&web, "metadata/labels/tier"),
        Some(DoubtCause::Changes)
    );
    assert_eq!(text_at(&web, IMAGE), Some("example.com/app:1"));
}

#[test]
fn a_missing_patch_may_change_anything_in_its_target() {
    let opaque_steps = |target| {
        let fields = format!("patches: [{{path: gone.yaml, target: {target}}}]");
        web_through(&fields, &[]).resource().opaque_steps.len()
    };
    assert_eq!(opaque_steps("{kind: Deployment}"), 1);
    assert_eq!(opaque_steps("{kind: Service}"), 0);
}

#[test]
fn a_patch_stands_in_for_a_remote_base() {
    let kustomization = "resources: ['https://example.com/base']\npatches: [{path: web.yaml}]";
    let files = [("kustomization.yaml", kustomization), ("web.yaml", WEB)];
    let builds = with_model(&files, &[], |model| model.deployed("web.yaml"));
    let doubt = builds[0].doubt_if_partial(builds[0].resource());
    assert_eq!(doubt.unwrap().cause, DoubtCause::Unseen);
}
