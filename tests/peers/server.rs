//! The webhook's routes, limits and lifecycle, as curl sees them.

use std::net::TcpListener;

use base64::Engine;
use serde_json::{Value, json};

use crate::cluster::kubeconfig;
use crate::support::program::{Finished, Folder, run};
use crate::support::webhook::{Webhook, make_certificate, review};

fn curl(folder: &Folder, webhook: &Webhook, route_and_flags: &str, body: &str) -> Finished {
    let command = format!(
        "curl -sS --noproxy '*' -w '%{{http_code}}' https://{}{route_and_flags}",
        webhook.address
    );
    run(
        folder.shell(&command).env("CURL_CA_BUNDLE", "tls.crt"),
        body,
    )
}

fn response(folder: &Folder, webhook: &Webhook, query: &str, review: &Value) -> Value {
    let printed = curl(
        folder,
        webhook,
        &format!("/mutate{query} --data-binary @-"),
        &review.to_string(),
    )
    .succeeds();
    serde_json::from_str::<Value>(printed.strip_suffix("200").expect(&printed)).unwrap()["response"]
        .take()
}

fn marked(kind: &str) -> Value {
    let metadata = json!({"annotations": {"podstamp/move": "x.io/*", "x.io/a": "b"}});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": {"template": {}}})
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_review_gets_a_patch_unless_a_controller_owns_the_object() {
    let folder = Folder::with(&[]);
    let webhook = Webhook::start(&folder, "");
    let patched = response(
        &folder,
        &webhook,
        "",
        &review("1", "UPDATE", &marked("ReplicaSet")),
    );
    assert_eq!(
        (&patched["uid"], &patched["patchType"]),
        (&json!("1"), &json!("JSONPatch"))
    );
    let expected = json!([
        {"op": "remove", "path": "/metadata/annotations/x.io~1a"},
        {"op": "add", "path": "/spec/template/metadata", "value": {"annotations": {"x.io/a": "b"}}},
    ]);
    assert_eq!(patch_of(&patched), expected);

    let mut owned = marked("ReplicaSet");
    owned["metadata"]["ownerReferences"] = json!([{"kind": "Deployment", "controller": true}]);
    for unpatched in [
        review("2", "CREATE", &owned),
        review("2", "DELETE", &Value::Null),
    ] {
        assert_eq!(
            response(&folder, &webhook, "", &unpatched),
            json!({"uid": "2", "allowed": true})
        );
    }
    let metrics = curl(&folder, &webhook, "/metrics", "").succeeds();
    for line in [
        r#"podstamp_reviews_total{outcome="patched"} 1"#,
        "podstamp_review_duration_seconds_count 3",
    ] {
        assert!(metrics.lines().any(|found| found == line), "{metrics}");
    }
}

#[test]
#[ignore = "needs curl and openssl"]
fn each_wrong_request_has_its_status() {
    let folder = Folder::with(&[]);
    let webhook = Webhook::start(&folder, "");
    let (post, large) = ("/mutate --data-binary @-", " ".repeat((8 << 20) + 1));
    let no_uid =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {}})
            .to_string();
    let long_uid = review(&"1".repeat(1025), "CREATE", &marked("Deployment")).to_string();
    for (request, body, ending) in [
        ("/healthz", "", "ok\n200"),
        ("/", "", "/metrics\n404"),
        ("/mutate", "", "use POST\n405"),
        (post, "", "not one JSON object (line 1, column 0)\n400"),
        (
            post,
            "kind: AdmissionReview",
            "not JSON (line 1, column 1)\n400",
        ),
        (
            post,
            "{a: &a [1], b: *a}",
            "not JSON (line 1, column 2)\n400",
        ),
        (
            post,
            r#"{"request": 1}"#,
            "wrong type (line 1, column 13)\n400",
        ),
        (post, &long_uid, "1024 bytes\n400"),
        (post, "{}", "kind is wrong\n400"),
        (post, &no_uid, "no uid\n400"),
        (post, &large, "8 MiB\n413"),
        (
            "/mutate --data-binary @- -H 'Transfer-Encoding: chunked'",
            &large,
            "8 MiB\n413",
        ),
        // The length promises more than is ever sent.
        (
            "/mutate --data-binary @- -H 'Content-Length: 9'",
            "{",
            "10s\n408",
        ),
    ] {
        let printed = curl(&folder, &webhook, request, body).text();
        assert!(printed.ends_with(ending), "{request}: {printed}");
    }
    assert_ne!(
        folder
            .sh(&format!(
                "curl -f --noproxy '*' http://{}/healthz",
                webhook.address
            ))
            .code,
        Some(0)
    );
}

fn patch_of(response: &Value) -> Value {
    let patch = response["patch"]
        .as_str()
        .unwrap_or_else(|| panic!("there is no patch in {response}"));
    serde_json::from_slice(
        &base64::engine::general_purpose::STANDARD
            .decode(patch)
            .unwrap(),
    )
    .unwrap()
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_review_of_any_size_gets_its_patch_with_or_without_a_length() {
    let folder = Folder::with(&[]);
    let webhook = Webhook::start(&folder, "");
    // An object may have 3 MiB, and its annotations 256 KiB.
    for (padding, value) in [(0, 1), (20_000, 1), (0, 250_000), (3_000_000, 250_000)] {
        let (mut object, value) = (marked("Deployment"), "v".repeat(value));
        object["metadata"]["annotations"]["x.io/a"] = json!(value);
        object["spec"]["padding"] = json!("p".repeat(padding));
        let mut update = review("1", "UPDATE", &object);
        update["request"]["oldObject"] = object;
        for flags in ["", " -H 'Transfer-Encoding: chunked'"] {
            let patch = patch_of(&response(&folder, &webhook, flags, &update));
            assert!(
                patch[1]["value"]["annotations"]["x.io/a"] == value,
                "{padding} bytes of padding{flags}"
            );
        }
    }
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_review_that_would_cost_too_much_is_admitted_with_a_warning() {
    let folder = Folder::with(&[]);
    let webhook = Webhook::start(&folder, "");
    let mut many_values = marked("Deployment");
    many_values["spec"]["values"] = json!(vec![0; 3_000_000]);
    let (mut many_copies, mut many_matches) = (marked("Fleet"), marked("Deployment"));
    many_copies["spec"] = json!(vec![json!({"spec": {"containers": []}}); 1000]);
    many_matches["metadata"]["annotations"]["podstamp/move"] =
        json!(format!("*{}b ", "a".repeat(200)).repeat(256));
    for number in 0..1000 {
        many_copies["metadata"]["annotations"][format!("x.io/{number}")] = json!("v");
        many_matches["metadata"]["annotations"][format!("{}/{number}", "a".repeat(250))] =
            json!("v");
    }
    let values = "it has more values than the webhook's limit";
    let keys = "it has more keys and pod templates than the webhook's limit";
    let matching = "its patterns and keys would take the webhook too long to match";
    for (object, cause) in [
        (many_values, values),
        (many_copies, keys),
        (many_matches, matching),
    ] {
        let expected = json!({"uid": "1", "allowed": true, "warnings": [format!("podstamp: left unchanged: {cause}")]});
        assert_eq!(
            response(&folder, &webhook, "", &review("1", "CREATE", &object)),
            expected
        );
    }
    let metrics = curl(&folder, &webhook, "/metrics", "").succeeds();
    assert!(
        metrics.contains("podstamp_reviews_total{outcome=\"costly\"} 3\n"),
        "{metrics}"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs curl and openssl"]
fn large_bodies_that_never_end_stay_within_the_budget_and_leave_room_for_others() {
    let folder = Folder::with(&[("large", &" ".repeat(8_000_000))]);
    let webhook = Webhook::start(&folder, "");
    let mut ordinary = marked("Deployment");
    ordinary["spec"]["padding"] = json!("p".repeat(50_000));
    let is_patched = |object| {
        response(&folder, &webhook, "", &review("1", "CREATE", object))["patch"].is_string()
    };

    let uploads =
        "/mutate?[1-48] -Z --parallel-immediate --data-binary @large -H 'Content-Length: 8000001'";
    std::thread::scope(|scope| {
        let uploads = scope.spawn(|| curl(&folder, &webhook, uploads, ""));
        while !uploads.is_finished() {
            assert!(is_patched(&ordinary));
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    });
    let metrics = curl(&folder, &webhook, "/metrics", "").succeeds();
    // Two of them fill the pool. The others wait, even if they get its room just before their time is up.
    assert!(
        metrics.contains("podstamp_reviews_total{outcome=\"busy\"} 46\n"),
        "{metrics}"
    );
    assert!(
        webhook.daemon.peak_memory() < 192,
        "{} MiB",
        webhook.daemon.peak_memory()
    );

    // Their room is free again.
    let mut large = marked("Deployment");
    large["spec"]["padding"] = json!("p".repeat(8_000_000));
    assert!(is_patched(&large));
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_new_certificate_is_served_once_it_is_a_pair() {
    let folder = Folder::with(&[]);
    let mut webhook = Webhook::start(&folder, "");
    make_certificate(&folder, "new");
    folder
        .sh("cp tls.crt old.crt; cp new.crt half; mv half tls.crt")
        .succeeds();
    webhook.daemon.await_line("keeping the old certificate");
    curl(&folder, &webhook, "/healthz --cacert old.crt", "").succeeds();
    folder.sh("mv new.key tls.key").succeeds();
    webhook.daemon.await_line("reloaded the certificate");
    curl(&folder, &webhook, "/healthz --cacert new.crt", "").succeeds();
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_silent_api_server_gives_a_warning_and_sigterm_lets_that_review_finish() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = kubeconfig(
        &json!({"server": format!("http://{}", silent.local_addr().unwrap())}),
        "none",
    );
    let folder = Folder::with(&[("webhook.kubeconfig", &config)]);
    let mut webhook = Webhook::start(&folder, "--keptn");
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "controller": true});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"ownerReferences": [owner]}});

    let answer = std::thread::scope(|scope| {
        let answer = scope.spawn(|| {
            response(
                &folder,
                &webhook,
                "?timeout=2s",
                &review("1", "CREATE", &pod),
            )
        });
        silent.set_nonblocking(true).unwrap();
        let _call = crate::support::daemon::eventually(|| {
            silent.accept().map_err(|error| error.to_string())
        });
        webhook.daemon.terminate();
        answer.join().unwrap()
    });
    let warning = "podstamp: no Keptn request was made: the API server did not answer within 1s";
    assert_eq!(
        answer,
        json!({"uid": "1", "allowed": true, "warnings": [warning]})
    );
    assert_eq!(webhook.daemon.exit_code(), Some(0));
}

#[test]
#[ignore = "needs openssl"]
fn it_refuses_to_start_with_what_it_cannot_serve() {
    let folder = Folder::with(&[]);
    make_certificate(&folder, "tls");
    let serve = |key: &str, rule: &str| {
        folder.write(
            "config.yaml",
            format!("{{apiVersion: podstamp/v1, kind: Config, rules: [{{{rule}}}]}}"),
        );
        folder.podstamp(&[
            "serve",
            "--listen=127.0.0.1:0",
            "--tls-cert=tls.crt",
            "--tls-key",
            key,
            "--config=config.yaml",
        ])
    };
    for rule in [
        "checksums: true",
        "preserveFrom: a.yaml",
        "values: a.yaml",
        "set: podLabels.a=b",
    ] {
        serve("tls.key", rule).fails_with("needs a whole stream");
    }
    serve("tls.crt", "").fails_with("no PEM private key");
}
