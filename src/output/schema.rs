//! Makes `docs/config.schema.json` from the table of options. `UPDATE_GOLDEN=1 cargo test --lib schema` rewrites it.

use serde_json::{Value, json};

use crate::config::{Config, Definition, Flag, OptionScope, Takes};
use crate::diagnostic::{Source, Topic};
use crate::k8s::flag_name;

/// What a config may hold as the value of `option`. Null counts as absent, and any scalar as its text.
fn values(option: &Definition) -> Value {
    let scalar = json!(["string", "number", "boolean", "null"]);
    let among = |words: &[&str]| json!({"enum": words});
    // A function's ConfigMap has only text.
    let switch = [
        json!({"type": ["boolean", "null"]}),
        among(&["true", "false", "yes", "no", "on", "off"]),
    ];
    let mut forms = match option.takes {
        Takes::Switch => switch.to_vec(),
        Takes::Mode(modes) => [&switch[..], &[among(modes)]].concat(),
        Takes::Choice(_, choices) => vec![among(choices), json!({"type": "null"})],
        Takes::One(_) => vec![json!({"type": scalar})],
        Takes::Many(_) | Takes::Templates(_) => {
            let names: Vec<_> = Topic::ALL.iter().map(|topic| topic.name()).collect();
            let item = if option.key == "allow" {
                among(&names)
            } else {
                json!({"type": ["string", "number"]})
            };
            vec![
                json!({"type": "array", "items": item}),
                json!({"type": ["string", "number", "null"]}),
            ]
        }
    };
    if option.set_map.is_some() {
        let entry = if option.key == "vars" {
            json!(true)
        } else {
            json!({"type": scalar})
        };
        forms.insert(0, json!({"type": "object", "additionalProperties": entry}));
    }
    forms.into()
}

fn object(scope: OptionScope, mut properties: Value) -> Value {
    for option in Definition::at(scope) {
        let flag = match option.flag {
            Flag::None => String::new(),
            Flag::Named(name) => format!(" Its flag is --{name}."),
            _ => format!(" Its flag is --{}.", flag_name(option.key)),
        };
        properties[option.key] =
            json!({"description": format!("{}.{flag}", option.help), "anyOf": values(option)});
    }
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn schema() -> Value {
    let kind = json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["group", "kind", "paths"],
        "properties": {
            "group": {"description": "The API group, without a version.", "type": ["string", "null"], "pattern": "^[^/]*$"},
            "kind": {"type": "string"},
            "paths": {
                "description": "Where the kind keeps its pods' metadata, as `podstamp kinds` prints it.",
                "type": ["array", "string"], "items": {"type": "string"}, "minItems": 1,
            },
            "effect": {
                "description": "What a change does to the running pods, for --plan.",
                "enum": ["rollout", "deferred", "in-place", "refused", "operator", null],
            },
        },
    });
    let rule = object(OptionScope::Rule, json!({}));
    let frame = json!({
        "apiVersion": {"const": "podstamp/v1"},
        "kind": {"const": "Config"},
        "metadata": {"description": "podstamp ignores it. kustomize needs it in a function's config."},
        "kinds": {"description": "Custom kinds that make pods.", "type": ["array", "null"], "items": kind},
        "rules": {"description": "They apply in order, after the markers.", "type": ["array", "null"], "items": rule},
    });
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "podstamp config",
        "required": ["apiVersion", "kind"],
    });
    let top_level = object(OptionScope::Top, frame);
    for (key, value) in top_level.as_object().unwrap() {
        schema[key] = value.clone();
    }
    schema
}

#[test]
fn the_schema_in_the_docs_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/config.schema.json");
    let text = format!("{:#}\n", schema());
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "run `UPDATE_GOLDEN=1 cargo test --lib schema`"
    );
}

/// Some keys are not in the table of options, so the schema spells them by hand. The reader lists
/// the keys that it takes when it meets an unknown one.
#[test]
fn the_schema_has_exactly_the_keys_that_the_reader_takes() {
    let schema = schema();
    for (pointer, with_unknown_key) in [
        ("/properties", "zzzz: 1"),
        ("/properties/kinds/items/properties", "kinds: [{zzzz: 1}]"),
        ("/properties/rules/items/properties", "rules: [{zzzz: 1}]"),
    ] {
        let text = format!("apiVersion: podstamp/v1\nkind: Config\n{with_unknown_key}");
        let source = Source::new("", text.into_bytes().into()).unwrap();
        let error = Config::from_source(&source, "".as_ref()).unwrap_err();

        let properties = schema.pointer(pointer).unwrap().as_object().unwrap();
        let keys: Vec<_> = properties.keys().map(String::as_str).collect();
        let expected = format!("the choices are {}", keys.join(", "));
        assert_eq!(error.0.help, Some(expected));
    }
}
