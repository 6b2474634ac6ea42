//! On seeded releases, a checksum changes if and only if data that it covers changes.

use std::collections::BTreeMap;

use base64::Engine;
use fastrand::Rng;
use podstamp::Filter;
use serde_json::{Value, json};

const KINDS: [&str; 4] = ["ConfigMap", "Secret", "SealedSecret", "ExternalSecret"];
const NAMES: [&str; 3] = ["a", "b", "c"];
const KEYS: [&str; 3] = ["x", "y", "z"];

#[derive(Clone)]
struct Object {
    kind: &'static str,
    name: &'static str,
    namespace: &'static str,
    opts_out: bool,
    data: BTreeMap<&'static str, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Volume,
    Items,
    Projected,
    EnvFrom,
    ValueFrom,
    Driver,
}

struct Reference {
    is_secret: bool,
    name: &'static str,
    way: Way,
    key: &'static str,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Object {
    fn random(rng: &mut Rng) -> Self {
        let data = KEYS
            .map(|key| (key, rng.u8(..3).to_string()))
            .into_iter()
            .filter(|_| rng.u8(..4) > 0)
            .collect();
        let (kind, name, namespace) = (
            pick(rng, &KINDS),
            pick(rng, &NAMES),
            pick(rng, &["shop", "shop", "other"]),
        );
        Self {
            kind,
            name,
            namespace,
            opts_out: rng.u8(..8) == 0,
            data,
        }
    }

    /// The spelling and the labels vary, and must not count.
    fn manifest(&self, rng: &mut Rng) -> Value {
        let mut entries: Vec<_> = self.data.iter().collect();
        rng.shuffle(&mut entries);
        let text: Value = entries
            .iter()
            .map(|(key, value)| (**key, value.as_str()))
            .collect();
        let encoded: Value = entries
            .iter()
            .map(|(key, value)| (**key, base64::prelude::BASE64_STANDARD.encode(value)))
            .collect();
        let (api_version, field, body) = match (self.kind, rng.bool()) {
            ("ConfigMap", true) => ("v1", "data", text),
            ("ConfigMap", false) => ("v1", "binaryData", encoded),
            ("Secret", true) => ("v1", "stringData", text),
            ("Secret", false) => ("v1", "data", encoded),
            ("SealedSecret", _) => (
                "bitnami.com/v1alpha1",
                "spec",
                json!({"encryptedData": text}),
            ),
            _ => (
                "external-secrets.io/v1",
                "spec",
                json!({"secretStoreRef": text}),
            ),
        };
        let mut metadata = json!({"name": self.name, "namespace": self.namespace, "labels": {"n": rng.u8(..).to_string()}});
        if self.opts_out {
            metadata["annotations"] = json!({"podstamp/checksums": "false"});
        }
        json!({"apiVersion": api_version, "kind": self.kind, "metadata": metadata, field: body})
    }
}

impl Reference {
    fn random(rng: &mut Rng) -> Self {
        let way = pick(
            rng,
            &[
                Way::Volume,
                Way::Items,
                Way::Projected,
                Way::EnvFrom,
                Way::ValueFrom,
                Way::Driver,
            ],
        );
        Self {
            is_secret: way == Way::Driver || rng.bool(),
            name: pick(rng, &NAMES),
            way,
            key: pick(rng, &KEYS),
        }
    }

    /// The pod spec's list, and the item that it gets.
    fn item(&self) -> (&'static str, Value) {
        let Self {
            is_secret,
            name,
            way,
            key,
        } = *self;
        let (source, name_key) = if is_secret {
            ("secret", "secretName")
        } else {
            ("configMap", "name")
        };
        match way {
            Way::Volume => ("volumes", json!({source: {name_key: name}})),
            Way::Items => (
                "volumes",
                json!({source: {name_key: name, "items": [{"key": key}]}}),
            ),
            Way::Projected => (
                "volumes",
                json!({"projected": {"sources": [{source: {"name": name, "items": [{"key": key}]}}]}}),
            ),
            Way::Driver => (
                "volumes",
                json!({"csi": {"nodePublishSecretRef": {"name": name}}}),
            ),
            Way::EnvFrom => (
                "initContainers",
                json!({"envFrom": [{format!("{source}Ref"): {"name": name}}]}),
            ),
            Way::ValueFrom => (
                "containers",
                json!({"env": [{"valueFrom": {format!("{source}KeyRef"): {"name": name, "key": key}}}]}),
            ),
        }
    }

    fn covers(&self, object: &Object, key: &str, mode: &str) -> bool {
        let is_named = self.name == object.name && self.is_secret == (object.kind != "ConfigMap");
        let reads_all = matches!(self.way, Way::Volume | Way::EnvFrom | Way::Driver)
            || object.kind == "ExternalSecret";
        match mode {
            "precise" => is_named && (reads_all || self.key == key),
            _ => is_named && self.way != Way::Driver && KINDS[..2].contains(&object.kind),
        }
    }
}

/// The data that the checksum should cover. Of two objects with one name, the later counts.
fn covered(references: &[Reference], objects: &[Object], mode: &str) -> Vec<String> {
    let by_name: BTreeMap<_, _> = objects
        .iter()
        .map(|object| ((object.namespace, object.kind, object.name), object))
        .collect();
    let counting = by_name
        .into_values()
        .filter(|object| object.namespace == "shop" && !object.opts_out);
    let entries = counting.flat_map(|object| {
        object
            .data
            .iter()
            .map(move |(key, value)| (object, key, value))
    });
    let read = entries.filter(|(object, key, _)| {
        references
            .iter()
            .any(|reference| reference.covers(object, key, mode))
    });
    read.map(|(object, key, value)| format!("{}/{}/{key}={value}", object.kind, object.name))
        .collect()
}

fn checksum(references: &[Reference], objects: &[Object], mode: &str, rng: &mut Rng) -> Value {
    let mut spec = json!({"volumes": [], "initContainers": [], "containers": []});
    for (list, item) in references.iter().map(Reference::item) {
        spec[list].as_array_mut().unwrap().push(item);
    }
    let metadata = json!({"namespace": "shop", "annotations": {"podstamp/checksums": mode}});
    let mut items: Vec<_> = objects.iter().map(|object| object.manifest(rng)).collect();
    let at = rng.usize(..=items.len());
    items.insert(
        at,
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}),
    );
    let output = Filter::default()
        .apply(json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string())
        .unwrap();
    let mut output: Value = serde_json::from_slice(&output.manifests).unwrap();
    output["items"][at]["metadata"]["annotations"]["podstamp/config-checksum"].take()
}

#[test]
fn a_checksum_changes_if_and_only_if_covered_data_does() {
    for mode in ["true", "precise"] {
        let mut counts = [0, 0];
        for seed in 0..500 {
            let rng = &mut Rng::with_seed(seed);
            let references: Vec<_> = (0..rng.usize(1..6))
                .map(|_| Reference::random(rng))
                .collect();
            let before: Vec<_> = (0..rng.usize(1..10)).map(|_| Object::random(rng)).collect();
            let mut after = before.clone();
            let (data, key) = (&mut after[rng.usize(..before.len())].data, pick(rng, &KEYS));
            match rng.u8(..4) {
                0 => drop(data.remove(key)),
                _ => drop(data.insert(key, rng.u8(..6).to_string())),
            }
            let should_change =
                covered(&references, &before, mode) != covered(&references, &after, mode);
            let changes = checksum(&references, &before, mode, rng)
                != checksum(&references, &after, mode, rng);
            assert_eq!(
                changes, should_change,
                "seed {seed}, podstamp/checksums: {mode}"
            );
            counts[usize::from(changes)] += 1;
        }
        assert!(
            counts.iter().all(|&count| count > 30),
            "too one-sided: {counts:?}"
        );
    }
}
