//! The checksum lives in users' clusters: a new value here would restart all of their pods.

use podstamp::Filter;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  annotations:\n    podstamp/checksums: 'true'\n\
                   spec: {volumes: [{secret: {secretName: login}}, {configMap: {name: settings}}]}\n";

fn objects(objects: &[(&str, &str, &str)]) -> String {
    let object = |(kind, name, data): &(&str, &str, &str)| {
        format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n{data}\n")
    };
    objects.iter().map(object).collect()
}

fn checksum(all: &[(&str, &str, &str)]) -> String {
    let output = Filter::default()
        .apply(POD.to_owned() + &objects(all))
        .unwrap();
    let output = String::from_utf8(output.manifests).unwrap();
    output
        .split_once("podstamp/config-checksum: ")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap()
        .to_owned()
}

const SETTINGS: (&str, &str, &str) = ("ConfigMap", "settings", "data: {mode: fast}");
const LOGIN: (&str, &str, &str) = ("Secret", "login", "stringData: {user: admin}");

/// These values were computed from the description in the docs, with other implementations of SHA-256 and Argon2.
#[test]
fn the_algorithm_is_pinned() {
    assert_eq!(
        checksum(&[SETTINGS]),
        "28f90ee2a114367234ed3c8069a28c498c3611c0c8b490381405c54347510b40"
    );
    assert_eq!(
        checksum(&[SETTINGS, LOGIN]),
        "70b7c725da7fbaf905655659a687cd507df768c121102be9e7d1e963b4963c81"
    );
}

#[test]
fn a_checksum_that_hashed_a_secret_quickly_is_replaced_once() {
    let quick = "232f447b47b50e2a81e13b5701549343950bbc8d82bfee0d926b7a92bb557e3c";
    let pod = POD.replace(
        "\nspec",
        &format!("\n    podstamp/config-checksum: {quick}\nspec"),
    );
    let stored = pod + &objects(&[SETTINGS, LOGIN]);
    let run =
        |input: &str| String::from_utf8(Filter::default().apply(input).unwrap().manifests).unwrap();
    let first = run(&stored);
    assert_eq!(first, stored.replace(quick, &checksum(&[SETTINGS, LOGIN])));
    assert!(first != stored && run(&first) == first);
}

/// These values were computed in the same way.
#[test]
fn the_precise_algorithm_is_pinned() {
    let release = "
apiVersion: v1
kind: Pod
metadata: {annotations: {podstamp/checksums: precise}}
spec:
  volumes: [{csi: {nodePublishSecretRef: {name: login}}}, {secret: {secretName: remote}}]
  containers:
  - env:
    - valueFrom: {secretKeyRef: {name: sealed, key: token}}
    - valueFrom: {configMapKeyRef: {name: settings, key: mode}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast, unread: x}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {user: YWRtaW4=}}
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: sealed}
spec: {encryptedData: {token: AgBy, unread: AgCz}, template: {type: Opaque}}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: source}
spec: {target: {name: remote}, data: [{secretKey: key}]}
";
    for (release, sum) in [
        (
            release.to_owned(),
            "eddace916f2ea871df87c1f47f613421fca01deeec49c674a0ea42bc1017987c",
        ),
        (
            release.replace("kind: Secret", "kind: Absent"),
            "b00d1f50019dc3513aa1827d9435a6ecd933095e2babbe632697c1a87ff2d4b5",
        ),
    ] {
        let output =
            String::from_utf8(Filter::default().apply(release).unwrap().manifests).unwrap();
        assert!(output.contains(sum), "{output}");
    }
}

#[test]
fn only_the_data_counts() {
    let respelled = [
        (
            "Secret",
            "login",
            "data: {user: b2xk}\ntype: Opaque\nstringData: {'user': \"admin\"}",
        ),
        ("ConfigMap", "unused", "data: {a: b}"),
        ("ConfigMap", "settings", "binaryData: {mode: ZmFzdA==}"),
    ];
    assert_eq!(checksum(&respelled), checksum(&[SETTINGS, LOGIN]));
    assert_eq!(
        checksum(&[("Secret", "login", "data: {user: YWRtaW4=}")]),
        checksum(&[LOGIN])
    );
    let settings = |data| checksum(&[("ConfigMap", "settings", data)]);
    assert_eq!(
        settings("data: {a: b, c: d}"),
        settings("data: {c: d, a: b}")
    );
}

#[test]
fn keys_values_and_objects_cannot_run_together() {
    let pairs = [
        ("{ab: c}", "{}"),
        ("{a: bc}", "{}"),
        ("{a: '', bc: ''}", "{}"),
        ("{}", "{ab: c}"),
        ("{a: b, c: d}", "{}"),
        ("{a: b}", "{c: d}"),
    ];
    let sums = pairs.map(|(settings, login)| {
        checksum(&[
            ("ConfigMap", "settings", &format!("data: {settings}")),
            ("Secret", "login", &format!("stringData: {login}")),
        ])
    });
    assert_eq!(std::collections::HashSet::from(sums).len(), pairs.len());
}
