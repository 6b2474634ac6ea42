//! What Flux and Argo CD do to a folder's build.

use super::{IMAGE, WEB, builds_of_web, doubt_at, text_at, web_through, with_model};
use crate::repository::kustomize::{DoubtCause, WorkloadInBuild};
use crate::run::account::UnbuiltCause;

const OWN_IMAGE: &str = "images: [{name: example.com/app, newName: own, newTag: '7'}]";
const POD_TEAM: &str = "spec/template/metadata/labels/team";

pub fn flux(spec: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: apps}}\nspec: {{{spec}}}\n"
    )
}

fn argo(kind: &str, spec: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: {kind}\nmetadata: {{name: shop}}\nspec: {{{spec}}}\n"
    )
}

fn web_through_flux(own_fields: &str, spec: &str) -> WorkloadInBuild {
    web_through(
        own_fields,
        &[("flux.yaml", &flux(&format!("path: prod, {spec}")))],
    )
}

fn web_through_argo(own_fields: &str, options: &str) -> WorkloadInBuild {
    let spec = format!("source: {{path: prod, kustomize: {{{options}}}}}");
    web_through(own_fields, &[("argo.yaml", &argo("Application", &spec))])
}

#[test]
fn flux_replaces_the_folders_prefix_and_namespace() {
    let web = web_through_flux(
        "namePrefix: own-\nnamespace: own",
        "namePrefix: flux-, targetNamespace: shop",
    );
    assert_eq!(web.resource().name(), "flux-web");
    assert_eq!(web.resource().namespace(), Some("shop"));
}

#[test]
fn flux_merges_its_image_into_the_folders_own() {
    for (edit, image) in [
        ("newName: flux", "flux:7"),
        ("newTag: '8'", "own:8"),
        ("digest: 'sha256:ab'", "own@sha256:ab"),
    ] {
        let web = web_through_flux(
            OWN_IMAGE,
            &format!("images: [{{name: example.com/app, {edit}}}]"),
        );
        assert_eq!(text_at(&web, IMAGE), Some(image));
    }
}

#[test]
fn flux_fills_in_placeholders_after_the_build() {
    let web = web_through_flux("commonLabels: {team: '${TEAM}'}", "postBuild: {}");
    assert_eq!(doubt_at(&web, POD_TEAM), Some(DoubtCause::Placeholder));
}

#[test]
fn flux_takes_every_file_of_a_folder_with_no_kustomization() {
    let object = flux("path: apps, targetNamespace: shop");
    let files = [("apps/deep/web.yaml", WEB), ("flux.yaml", &object)];
    let builds = with_model(&files, &[], |model| model.deployed("apps/deep/web.yaml"));
    assert_eq!(builds[0].resource().namespace(), Some("shop"));
}

#[test]
fn an_overlay_can_patch_the_flux_object_itself() {
    let cluster = "
resources: [apps.yaml]
patches: [{target: {name: apps}, patch: '[{op: add, path: /spec/targetNamespace, value: patched}]'}]
";
    let builds = builds_of_web(&[
        ("cluster/kustomization.yaml", cluster),
        ("cluster/apps.yaml", &flux("path: base")),
    ]);
    assert_eq!(builds.len(), 1);
    assert_eq!(builds[0].resource().namespace(), Some("patched"));
}

/// The results are those of `kustomize edit set image`, which Argo CD runs.
#[test]
fn argo_cd_replaces_the_folders_image_but_for_a_star() {
    for (edit, image) in [
        ("example.com/app:2", "example.com/app:2"),
        ("example.com/app=argo", "argo:1"),
        ("example.com/app=*:2", "own:2"),
        ("example.com/app=argo:*", "argo:7"),
        ("example.com/app:*", "example.com/app:7"),
        ("example.com/app=*", "own:1"),
    ] {
        let web = web_through_argo(OWN_IMAGE, &format!("images: ['{edit}']"));
        assert_eq!(text_at(&web, IMAGE), Some(image), "{edit}");
    }
}

#[test]
fn argo_cd_sorts_the_images_and_flux_keeps_their_order() {
    let own = "images: [{name: example.com/app, newName: app}, {name: app, newTag: '7'}]";
    let web = web_through_argo(own, "images: ['proxy:2']");
    assert_eq!(text_at(&web, IMAGE), Some("app:1"));
    let web = web_through_flux(own, "images: [{name: example.com/app, newTag: '2'}]");
    assert_eq!(text_at(&web, IMAGE), Some("app:7"));
}

/// The results are those of `kustomize edit add label --force`, which Argo CD runs.
#[test]
fn argo_cds_forced_labels_win_unless_they_skip_the_selector() {
    let forced = "commonLabels: {team: argo}, forceCommonLabels: true";
    let web = web_through_argo("commonLabels: {team: own}", forced);
    assert_eq!(text_at(&web, POD_TEAM), Some("argo"));

    let without_selector =
        format!("{forced}, labelWithoutSelector: true, labelIncludeTemplates: true");
    let web = web_through_argo("commonLabels: {team: own}", &without_selector);
    assert_eq!(text_at(&web, POD_TEAM), Some("own"));

    let own = "labels: [{pairs: {a: b}, includeTemplates: true}, {pairs: {team: own}, includeSelectors: true}]";
    let web = web_through_argo(own, &without_selector);
    assert_eq!(doubt_at(&web, POD_TEAM), Some(DoubtCause::Changes));
}

#[test]
fn a_hydrator_and_a_plain_application_set_have_sources_too() {
    let source = "{path: prod, kustomize: {images: ['example.com/app:2']}}";
    for object in [
        argo(
            "Application",
            &format!("sourceHydrator: {{drySource: {source}}}"),
        ),
        argo(
            "ApplicationSet",
            &format!("template: {{spec: {{source: {source}}}}}"),
        ),
    ] {
        let web = web_through("", &[("argo.yaml", &object)]);
        assert_eq!(text_at(&web, IMAGE), Some("example.com/app:2"), "{object}");
    }
}

#[test]
fn a_source_file_overrides_the_application() {
    let object = argo(
        "Application",
        "source: {path: prod, kustomize: {images: ['example.com/app:2']}}",
    );
    let file = "kustomize: {images: ['example.com/app:3']}";
    let web = web_through(
        "",
        &[
            ("argo.yaml", &object),
            ("prod/.argocd-source-shop.yaml", file),
        ],
    );
    assert_eq!(text_at(&web, IMAGE), Some("example.com/app:3"));
}

#[test]
fn only_a_folder_of_this_repository_counts_as_built() {
    use UnbuiltCause::{Artifact, Chart, NotHere, Plugin, Templated};
    let application = |spec| argo("Application", spec);
    let set = |source: &str, more: &str| {
        argo(
            "ApplicationSet",
            &format!("template: {{spec: {{source: {source}}}}}, {more}"),
        )
    };
    for (object, expected) in [
        (flux("path: ./apps, sourceRef: {kind: GitRepository}"), None),
        (
            flux("path: ./apps, sourceRef: {kind: OCIRepository}"),
            Some(Artifact),
        ),
        (flux("path: ./gone"), Some(NotHere)),
        (flux("sourceRef: {kind: GitRepository}"), Some(NotHere)),
        (flux("path: './${CLUSTER}'"), Some(Templated)),
        (application("source: {path: apps}"), None),
        (application("sources: [{path: apps}, {ref: values}]"), None),
        (
            application("sources: [{path: apps}, {path: gone}]"),
            Some(NotHere),
        ),
        (application("project: default"), Some(NotHere)),
        (application("source: {chart: cache}"), Some(Chart)),
        (application("source: {path: chart}"), Some(Chart)),
        (
            application("source: {path: apps, repoURL: 'oci://example.com/a'}"),
            Some(Artifact),
        ),
        (
            application("source: {path: apps, plugin: {}}"),
            Some(Plugin),
        ),
        (application("source: {path: overridden}"), Some(Plugin)),
        (
            set("{path: apps, targetRevision: '{{ branch }}'}", ""),
            None,
        ),
        (set("{path: '{{ path }}'}", ""), Some(Templated)),
        (
            set("{path: apps, kustomize: {images: ['{{ image }}']}}", ""),
            Some(Templated),
        ),
        (
            set("{path: apps}", "templatePatch: anything"),
            Some(Templated),
        ),
        (
            set(
                "{path: apps}",
                "generators: [{list: {template: {spec: {source: {path: b}}}}}]",
            ),
            Some(Templated),
        ),
    ] {
        let context = [
            ("apps/web.yaml", WEB),
            ("chart/Chart.yaml", "name: chart"),
            ("overridden/.argocd-source.yaml", "plugin: {name: vault}"),
        ];
        let unbuilt = with_model(&[("object.yaml", &object)], &context, |model| {
            let address = model.address_in("object.yaml");
            model.kustomizations.unbuilt_source(address)
        });
        assert_eq!(unbuilt.map(|source| source.cause), expected, "{object}");
    }
}
