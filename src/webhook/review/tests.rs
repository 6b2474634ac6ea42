//! The decision, with no server and no cluster.

use std::path::Path;

use super::*;
use crate::diagnostic::Source;

const POD_ANNOTATIONS: &str = "/spec/template/metadata/annotations";

fn workload(api_version: &str, kind: &str, annotations: Json) -> Json {
    let pod = json!({"containers": [{"name": "app", "image": "example.com/app:1.2"}]});
    let spec = json!({"template": {"metadata": {"annotations": annotations}, "spec": pod}});
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec})
}

/// With `old`, it is an update.
fn decide(config: &str, object: &Json, old: Option<&Json>) -> Review {
    let text = format!("{{apiVersion: podstamp/v1, kind: Config, {config}}}").into_bytes();
    let config = Config::from_source(&Source::new("config", text.into()).unwrap(), Path::new("")).unwrap();
    let operation = if old.is_some() { "UPDATE" } else { "CREATE" };
    let request = json!({"uid": "1", "operation": operation, "namespace": "shop", "object": object, "oldObject": old});
    let body = json!({"apiVersion": API_VERSION, "kind": KIND, "request": request}).to_string();
    Review::decide(body.as_bytes(), &config, false).unwrap()
}

const TEAM: &str = "rules: [{annotate: {team: core}}]";

fn sets_team(value: &str) -> Vec<Json> {
    vec![json!({"op": "add", "path": format!("{POD_ANNOTATIONS}/team"), "value": value})]
}

#[test]
fn a_workload_that_takes_updates_is_patched_on_create_and_update() {
    for (api_version, kind) in [("apps/v1", "Deployment"), ("batch.volcano.sh/v1alpha1", "Job")] {
        let mut object = workload(api_version, kind, json!({"team": "mine"}));
        object["spec"]["tasks"] = json!([{"template": {}}]);
        for old in [None, Some(&object)] {
            assert_eq!(decide(TEAM, &object, old).outcome(), "patched", "{kind}");
        }
    }
}

#[test]
fn an_update_of_a_job_keeps_what_runs() {
    let job = |annotations| workload("batch/v1", "Job", annotations);
    let applied = job(json!({"team": "mine"}));
    assert_eq!(decide(TEAM, &applied, None).patch, sets_team("core"));
    for running in ["core", "earlier"] {
        let review = decide(TEAM, &applied, Some(&job(json!({"team": running}))));
        assert_eq!((review.patch, review.warnings), (sets_team(running), vec![]));
    }
    let unstamped = job(json!({"a": "b"}));
    assert_eq!(decide(TEAM, &unstamped, Some(&unstamped)).outcome(), "unchanged");
}

#[test]
fn the_kinds_table_and_the_state_decide_what_is_held() {
    let mut hook = workload("batch/v1", "Job", json!({"a": "b"}));
    hook["metadata"]["annotations"] = json!({"helm.sh/hook": "pre-upgrade"});
    assert_eq!(decide(TEAM, &hook, Some(&hook)).outcome(), "unchanged");
    hook["spec"]["suspend"] = json!(true);
    assert_eq!(decide(TEAM, &hook, Some(&hook)).patch, sets_team("core"));

    let widget = workload("example.com/v1", "Widget", json!({"a": "b"}));
    let config = format!(
        "{TEAM}, kinds: [{{group: example.com, kind: Widget, paths: spec.template.metadata, effect: refused}}]"
    );
    assert_eq!(decide(&config, &widget, Some(&widget)).outcome(), "unchanged");
}

#[test]
fn templates_defaults_and_targets_apply() {
    let config = "vars: {region: eu}, rules: [{expand: true, ifAbsent: true, target: both, annotate: \
                  {team: core, id: '{{ namespace }}/{{ name }}:{{ container.tag }}@{{ vars.region }}'}}]";
    let review = decide(config, &workload("apps/v1", "Deployment", json!({"team": "mine"})), None);
    let id = "shop/web:1.2@eu";
    let own = json!({"op": "add", "path": "/metadata/annotations", "value": {"id": id, "team": "core"}});
    assert_eq!(review.patch, [own, json!({"op": "add", "path": format!("{POD_ANNOTATIONS}/id"), "value": id})]);
}

#[test]
fn what_is_owned_or_faulty_is_admitted_as_it_is() {
    let mut object = workload("apps/v1", "ReplicaSet", json!({}));
    object["metadata"]["annotations"] = json!({"podstamp/copy": "a*,".repeat(257)});
    let review = decide(TEAM, &object, None);
    assert_eq!((review.outcome(), &review.response()["response"]["allowed"]), ("invalid", &json!(true)));
    assert!(review.warnings[0].contains("more than 256 patterns"), "{:?}", review.warnings);

    object["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "controller": true}]);
    assert_eq!(decide(TEAM, &object, None).outcome(), "unchanged");
}
