//! The decision, with no server and no cluster.

use std::path::Path;

use super::*;
use crate::diagnostic::Source;
use crate::webhook::limits::QUICK;

const POD_ANNOTATIONS: &str = "/spec/template/metadata/annotations";

fn workload(api_version: &str, kind: &str, annotations: Json) -> Json {
    let pod = json!({"containers": [{"name": "app", "image": "example.com/app:1.2"}]});
    let spec = json!({"template": {"metadata": {"annotations": annotations}, "spec": pod}});
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec})
}

/// With `old`, it is an update.
fn decide(config: &str, object: &Json, old: Option<&Json>) -> Review {
    attempt(config, object, old).unwrap()
}

fn attempt(config: &str, object: &Json, old: Option<&Json>) -> Result<Review, Undecided> {
    let text = format!("{{apiVersion: podstamp/v1, kind: Config, {config}}}").into_bytes();
    let config =
        Config::from_source(&Source::new("config", text.into()).unwrap(), Path::new("")).unwrap();
    let operation = if old.is_some() { "UPDATE" } else { "CREATE" };
    let request = json!({"uid": "1", "operation": operation, "namespace": "shop", "object": object, "oldObject": old});
    let body = json!({"apiVersion": API_VERSION, "kind": KIND, "request": request}).to_string();
    Review::decide(body.as_bytes(), &Policy::new(config, KeptnMode::Off), QUICK)
}

impl Review {
    fn operations(&self) -> Vec<Json> {
        serde_json::from_slice(&self.patch).unwrap_or_default()
    }
}

const TEAM: &str = "rules: [{annotate: {team: core}}]";

fn sets_team(value: &str) -> Vec<Json> {
    vec![json!({"op": "add", "path": format!("{POD_ANNOTATIONS}/team"), "value": value})]
}

#[test]
fn a_workload_that_takes_updates_is_patched_on_create_and_update() {
    for (api_version, kind) in [
        ("apps/v1", "Deployment"),
        ("apps.kruise.io/v1alpha1", "BroadcastJob"),
    ] {
        let object = workload(api_version, kind, json!({"team": "mine"}));
        for old in [None, Some(&object)] {
            assert_eq!(
                decide(TEAM, &object, old).outcome,
                ReviewOutcome::Patched,
                "{kind}"
            );
        }
    }
}

#[test]
fn an_update_of_a_job_keeps_what_runs() {
    let job = |annotations| workload("batch/v1", "Job", annotations);
    let applied = job(json!({"team": "mine"}));
    assert_eq!(decide(TEAM, &applied, None).operations(), sets_team("core"));
    for running in ["core", "earlier"] {
        let review = decide(TEAM, &applied, Some(&job(json!({"team": running}))));
        assert_eq!(
            (review.operations(), review.warnings),
            (sets_team(running), vec![])
        );
    }
    let unstamped = job(json!({"a": "b"}));
    assert_eq!(
        decide(TEAM, &unstamped, Some(&unstamped)).outcome,
        ReviewOutcome::Unchanged
    );
}

#[test]
fn the_kinds_table_and_the_state_decide_what_is_held() {
    let mut hook = workload("batch/v1", "Job", json!({"a": "b"}));
    hook["metadata"]["annotations"] = json!({"helm.sh/hook": "pre-upgrade"});
    assert_eq!(
        decide(TEAM, &hook, Some(&hook)).outcome,
        ReviewOutcome::Unchanged
    );
    hook["spec"]["suspend"] = json!(true);
    assert_eq!(
        decide(TEAM, &hook, Some(&hook)).operations(),
        sets_team("core")
    );

    let widget = workload("example.com/v1", "Widget", json!({"a": "b"}));
    let config = format!(
        "{TEAM}, kinds: [{{group: example.com, kind: Widget, paths: spec.template.metadata, effect: refused}}]"
    );
    assert_eq!(
        decide(&config, &widget, Some(&widget)).outcome,
        ReviewOutcome::Unchanged
    );
}

#[test]
fn templates_defaults_and_targets_apply() {
    let config = "vars: {region: eu}, rules: [{expand: true, ifAbsent: true, target: both, annotate: \
                  {team: core, id: '{{ namespace }}/{{ name }}:{{ container.tag }}@{{ vars.region }}'}}]";
    let review = decide(
        config,
        &workload("apps/v1", "Deployment", json!({"team": "mine"})),
        None,
    );
    let id = "shop/web:1.2@eu";
    let own =
        json!({"op": "add", "path": "/metadata/annotations", "value": {"id": id, "team": "core"}});
    assert_eq!(
        review.operations(),
        [
            own,
            json!({"op": "add", "path": format!("{POD_ANNOTATIONS}/id"), "value": id})
        ]
    );
}

#[test]
fn what_is_owned_or_faulty_is_admitted_as_it_is() {
    let mut object = workload("apps/v1", "ReplicaSet", json!({}));
    object["metadata"]["annotations"] = json!({"podstamp/copy": "a*,".repeat(257)});
    let review = decide(TEAM, &object, None);
    assert_eq!(
        (review.outcome, &review.response()["response"]["allowed"]),
        (ReviewOutcome::Invalid, &json!(true))
    );
    assert!(
        review.warnings[0].contains("more than 256 patterns"),
        "{:?}",
        review.warnings
    );

    object["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "controller": true}]);
    assert_eq!(
        decide(TEAM, &object, None).outcome,
        ReviewOutcome::Unchanged
    );
}

#[test]
fn a_default_gives_way_to_a_key_that_was_carried_over_by_hand() {
    let mut object = workload("apps/v1", "Deployment", json!({"team": "by-hand"}));
    object["metadata"]["annotations"] = json!({"podstamp/declared": r#"{"keys":{},"version":1}"#});
    for old in [None, Some(&object)] {
        assert_eq!(
            decide(
                "rules: [{ifAbsent: true, annotate: {team: core}}]",
                &object,
                old
            )
            .outcome,
            ReviewOutcome::Unchanged
        );
        assert_eq!(decide(TEAM, &object, old).operations(), sets_team("core"));
    }
}

/// Whether the cap that `object` exceeds, if any, has `word` in its message.
fn exceeds(object: &Json, word: &str) -> Option<bool> {
    attempt("rules: []", object, None)
        .err()
        .map(|why| matches!(why, Undecided::OverCap(Excess(cap)) if cap.contains(word)))
}

fn copying(kind: &str, patterns: &str, keys: usize, value: &str, spec: Json) -> Json {
    let keys = (0..keys).map(|number| (format!("example.com/key-{number}"), value));
    let annotations: Json = keys
        .chain([("podstamp/copy".to_owned(), patterns)])
        .collect();
    json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"annotations": annotations}, "spec": spec})
}

#[test]
fn values_are_capped_and_text_of_the_same_size_is_not() {
    let of = |spec| exceeds(&copying("Other", "*", 0, "", spec), "values");
    let specs = [
        json!("0,".repeat(40_000)),
        json!(vec![0; 40_000]),
        json!("\u{7f}".repeat(40_000)),
    ];
    assert_eq!(specs.map(of), [None, Some(true), Some(true)]);
}

#[test]
fn keys_and_their_text_count_for_each_template_of_a_known_or_a_searched_kind() {
    for kind in ["RayCluster", "Other"] {
        let of = |keys, value: &str, templates, word| {
            let groups = vec![json!({"template": {"spec": {"containers": []}}}); templates];
            exceeds(
                &copying(kind, "*", keys, value, json!({"workerGroupSpecs": groups})),
                word,
            )
        };
        assert_eq!(
            [
                of(50, "", 1, ""),
                of(1, "", 50, ""),
                of(50, "", 50, "more keys")
            ],
            [None, None, Some(true)]
        );
        let long = &"v".repeat(20_000);
        assert_eq!(
            [of(1, long, 1, ""), of(1, long, 10, "more text")],
            [None, Some(true)]
        );
    }
}

#[test]
fn each_pattern_counts_against_each_key() {
    let of = |patterns, keys| {
        exceeds(
            &copying("Other", &"*.io/x, ".repeat(patterns), keys, "", json!({})),
            "match",
        )
    };
    assert_eq!(
        [of(256, 1), of(1, 256), of(256, 256)],
        [None, None, Some(true)]
    );
}

#[test]
fn the_record_of_a_deploy_tool_is_never_parsed() {
    let mut old = workload("batch/v1", "Job", json!({"team": "earlier"}));
    old["metadata"]["annotations"] = json!({crate::k8s::keys::LAST_APPLIED: "[".repeat(1 << 20)});
    let review = decide(
        TEAM,
        &workload("batch/v1", "Job", json!({"a": "b"})),
        Some(&old),
    );
    assert_eq!(
        (review.operations(), review.warnings),
        (sets_team("earlier"), vec![])
    );
}

#[test]
fn a_copied_key_goes_with_its_source_unless_something_else_wants_it() {
    let mut new = workload("apps/v1", "Deployment", json!({"team": "core", "a": "b"}));
    new["metadata"]["managedFields"] = json!([{"manager": "helm", "fieldsV1": {}}]);
    let mut old = new.clone();
    old["metadata"]["annotations"] = json!({"team": "core"});
    let removal = json!({"op": "remove", "path": format!("{POD_ANNOTATIONS}/team")});
    let patch = |config| decide(config, &new, Some(&old)).operations();
    assert_eq!(
        patch("rules: [{copy: [team]}]"),
        std::slice::from_ref(&removal)
    );
    assert_eq!(
        patch("rules: [{copy: [team], annotate: {team: core}}]"),
        [vec![removal], sets_team("core")].concat()
    );
    for config in [
        "rules: [{copy: [other]}]",
        "skip: [deploy/web], rules: [{copy: [team]}]",
    ] {
        assert_eq!(patch(config), [] as [Json; 0], "{config}");
    }
}

#[test]
fn a_condition_and_a_template_see_the_pod() {
    let config = r#"rules: [{when: "pod.spec.volumes and namespace == 'shop' and file is not defined",
        expand: true, annotate: {team: "{{ pod.spec.volumes[0].name }}-{{ object.spec.replicas + 1 }}"}}]"#;
    let mut object = workload("apps/v1", "Deployment", json!({"a": "b"}));
    assert_eq!(
        decide(config, &object, None).outcome,
        ReviewOutcome::Unchanged
    );
    object["spec"]["replicas"] = json!(2);
    object["spec"]["template"]["spec"]["volumes"] = json!([{"name": "data", "emptyDir": {}}]);
    let review = decide(config, &object, None);
    assert_eq!(
        (review.operations(), review.warnings),
        (sets_team("data-3"), vec![])
    );
}

#[test]
fn skip_stops_rules_and_markers() {
    let mut object = workload("apps/v1", "Deployment", json!({"a": "b"}));
    object["metadata"]["annotations"] = json!({"podstamp/image-tags": "true"});
    for (skip, outcome) in [
        ("shop/deploy/web", ReviewOutcome::Unchanged),
        ("other/deploy/web", ReviewOutcome::Patched),
    ] {
        assert_eq!(
            decide(&format!("skip: [{skip}], {TEAM}"), &object, None).outcome,
            outcome
        );
    }
}

#[test]
fn an_owned_pod_takes_only_its_own_rules_and_only_when_it_is_new() {
    let owner = json!({"apiVersion": "tekton.dev/v1", "kind": "TaskRun", "name": "build", "controller": true});
    let metadata =
        json!({"generateName": "build-", "labels": {"app": "build"}, "ownerReferences": [owner]});
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});
    let config = "rules: [{label: {other: rule}}, {ownedPods: true, selector: app=build, label: {team: core, app: new}}]";
    let review = decide(config, &pod, None);
    assert_eq!(
        review.operations(),
        [json!({"op": "add", "path": "/metadata/labels/team", "value": "core"})]
    );
    assert!(
        matches!(&review.warnings[..], [only] if only.contains("label app keeps")),
        "{:?}",
        review.warnings
    );
    assert_eq!(
        decide(config, &pod, Some(&pod)).outcome,
        ReviewOutcome::Unchanged
    );

    let mut job = workload("batch/v1", "Job", json!({}));
    job["metadata"] = pod["metadata"].clone();
    assert_eq!(decide(config, &job, None).outcome, ReviewOutcome::Unchanged);

    pod["metadata"]["labels"] = json!({"app": "other"});
    pod["metadata"]["annotations"] = json!({"podstamp/image-tags": "true"});
    pod["spec"] = job["spec"]["template"]["spec"].take();
    assert_eq!(decide(config, &pod, None).outcome, ReviewOutcome::Unchanged);
}
