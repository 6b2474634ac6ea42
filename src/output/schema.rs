//! Makes `docs/config.schema.json` from the table of options. `UPDATE_GOLDEN=1 cargo test --lib schema` rewrites it.
//!
//! The schema accepts whatever podstamp accepts. It refuses an unknown key, a value of the wrong
//! type, an unknown word and text of the wrong shape. The syntax of a glob, a selector or a template
//! is beyond it.
//!
//! podstamp reads any scalar as its text, so `copy: true` is `copy: "true"`. A null value counts as
//! absent, and a null item as empty text.

use serde_json::{Value, json};

use crate::config::{Config, Definition, Flag, OPTIONS, OptionScope, RuleBuilder, Takes};
use crate::diagnostic::{Source, Topic};
use crate::k8s::flag_name;

const SCALAR: [&str; 4] = ["string", "number", "boolean", "null"];
const SWITCH_WORDS: [&str; 6] = ["true", "false", "yes", "no", "on", "off"];
const EFFECTS: [&str; 5] = ["rollout", "deferred", "in-place", "refused", "operator"];

/// A label's value, or the part of a key after its `/`.
const NAME: &str = "[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?";
const KEY_PREFIX: &str = "([A-Za-z0-9.-]+/)?";
/// Any text. Unlike `.*`, it may span lines.
const ANY: &str = r"[\s\S]*";

fn schema() -> Value {
    let rule = object(OptionScope::Rule, json!({}));
    let structure = json!({
        "apiVersion": {"const": "podstamp/v1"},
        "kind": {"const": "Config"},
        "metadata": {"description": "podstamp ignores it. kustomize needs it in a function's config."},
        "kinds": {"description": "Custom kinds that make pods.", "type": ["array", "null"], "items": custom_kind()},
        "rules": {"description": "They apply in order, after the markers.", "type": ["array", "null"], "items": rule},
    });
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "podstamp config",
        "required": ["apiVersion", "kind"],
    });
    for (key, value) in object(OptionScope::Top, structure).as_object().unwrap() {
        schema[key] = value.clone();
    }
    schema
}

fn custom_kind() -> Value {
    let step = r"(\*|[^.\[\]*? /\n]+(\?|(\[\])*))";
    let path = format!(r"{step}(\.{step})*");
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["group", "kind", "paths"],
        "properties": {
            "group": {"description": "The API group, without a version.", "type": SCALAR, "pattern": "^[^/]*$"},
            "kind": {"type": SCALAR},
            "paths": {
                "description": "Where the kind keeps its pods' metadata, as `podstamp kinds` prints it.",
                "anyOf": [
                    {"type": "array", "minItems": 1, "items": {"type": &SCALAR[..3], "pattern": whole(&path)}},
                    {"type": &SCALAR[..3], "allOf": [{"pattern": r"\S"}, {"pattern": each_line(&path)}]},
                ],
            },
            "effect": {
                "description": "What a change does to the running pods, for --plan.",
                "anyOf": [{"enum": EFFECTS}, {"type": ["string", "null"], "pattern": padded(&EFFECTS.join("|"))}],
            },
        },
    })
}

/// A map with `properties`, and with the options of `scope`.
fn object(scope: OptionScope, mut properties: Value) -> Value {
    for option in Definition::at(scope) {
        let flag = match option.flag {
            Flag::None => String::new(),
            Flag::Named(name) => format!(" Its flag is --{name}."),
            _ => format!(" Its flag is --{}.", flag_name(option.key)),
        };
        let description = format!("{}.{flag}", option.help);
        properties[option.key] = json!({"description": description, "anyOf": forms(option)});
    }
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

/// The ways in which a config may give the value of `option`.
fn forms(option: &Definition) -> Vec<Value> {
    let mut forms = Vec::new();
    if option.set_map.is_some() {
        forms.push(map_form(option));
    }
    match option.takes {
        Takes::Switch => forms.extend(word_forms(option, &SWITCH_WORDS)),
        Takes::Mode(modes) => forms.extend(word_forms(option, &[&SWITCH_WORDS, modes].concat())),
        Takes::Choice(_, choices) => forms.extend(word_forms(option, choices)),
        Takes::One(_) if accepts(option, "") => forms.push(json!({"type": scalar_types(option)})),
        Takes::One(_) => forms.push(json!({"type": scalar_types(option), "pattern": r"\S"})),
        Takes::Many(_) | Takes::Templates(_) => forms.extend(repeated_forms(option)),
    }
    forms.push(json!({"type": "null"}));
    forms
}

/// An editor offers the words of the first form. The second has their other spellings, such as `True`.
fn word_forms(option: &Definition, words: &[&str]) -> [Value; 2] {
    let mut in_any_case = String::new();
    for character in words.join("|").chars() {
        if character.is_ascii_lowercase() {
            in_any_case.extend(['[', character, character.to_ascii_uppercase(), ']']);
        } else {
            in_any_case.push(character);
        }
    }
    [
        json!({"enum": words}),
        json!({"type": scalar_types(option), "pattern": padded(&in_any_case)}),
    ]
}

/// A list of values, and text with one value on each line.
fn repeated_forms(option: &Definition) -> [Value; 2] {
    let mut text = json!({"type": scalar_types(option)});
    let mut item_types = scalar_types(option);
    if accepts(option, "") {
        item_types.push("null");
    }
    let mut item = json!({"type": item_types});
    if let Some(shape) = shape_of_value(option) {
        item["pattern"] = json!(whole(&shape));
        text["pattern"] = json!(each_line(&shape.replace(ANY, ".*")));
    }
    if option.key == "allow" {
        item = json!({"enum": topic_names()});
    }
    [json!({"type": "array", "items": item}), text]
}

/// A regular expression that each valid value of a repeated option matches. Text must match it in
/// only one way, or a validator could backtrack through all the ways of all the lines.
fn shape_of_value(option: &Definition) -> Option<String> {
    let key = format!("{KEY_PREFIX}{NAME}");
    let with_template_or_pattern_as_key = format!(r"[^={{*?\[\n]*[{{*?\[]{ANY}");
    let with_template_or_placeholder = format!(r"[^{{\n]*[{{]{ANY}");
    let workload = r"[ \t]*[^/,\s]+(/[^/,\s]+){0,2}[ \t]*";
    Some(match option.key {
        "allow" => topic_names().join("|"),
        "annotate" => format!("{key}(-|={ANY})|{with_template_or_pattern_as_key}"),
        "label" => format!(
            "{key}(-|=|={NAME}|={with_template_or_placeholder})|{with_template_or_pattern_as_key}"
        ),
        "vars" => format!(r"[^=\n]+={ANY}"),
        "set" => format!(r",*|[^=\n]*pod(Annotations|Labels)[^=\n]*={ANY}"),
        "values" | "live" | "preserveFrom" => format!(".{ANY}"),
        "requireLabels" => format!(r"{key}(=[^,= \n]+)?"),
        "requireAnnotations" => format!("{key}(=.{ANY})?"),
        "only" | "except" | "skip" => format!("{workload}(,{workload})*"),
        _ => return None,
    })
}

fn map_form(option: &Definition) -> Value {
    if option.key == "vars" {
        return json!({"type": "object"});
    }
    // A key may also end in `-`, or be a template or a pattern.
    let key = format!("^{KEY_PREFIX}{NAME}-?$|[{{*?\\[]");
    let mut value = json!({"type": SCALAR});
    if option.key == "label" {
        value["pattern"] = json!(format!("^({NAME})?$|[{{]"));
    }
    json!({"type": "object", "propertyNames": {"pattern": key}, "additionalProperties": value})
}

/// The types of scalar whose text can be a value of `option`.
fn scalar_types(option: &Definition) -> Vec<&'static str> {
    let mut types = vec!["string"];
    if accepts(option, "1") {
        types.push("number");
    }
    if accepts(option, "true") {
        types.push("boolean");
    }
    types
}

fn accepts(option: &Definition, text: &str) -> bool {
    let mut config = Config::default();
    (option.set)(&mut RuleBuilder::for_flags(&mut config), text).is_ok()
}

fn topic_names() -> Vec<&'static str> {
    Topic::ALL.iter().map(|topic| topic.name()).collect()
}

fn whole(shape: &str) -> String {
    format!("^({shape})$")
}

fn padded(shape: &str) -> String {
    format!(r"^\s*({shape})\s*$")
}

/// Blank lines are passed over.
fn each_line(shape: &str) -> String {
    format!(r"^(({shape}|[ \t]*)(\r?\n|$))*$")
}

/// The shapes are written by hand, so each is held against the code that reads the option.
#[test]
fn each_shape_agrees_with_its_option() {
    let samples = [
        "",
        "true",
        "1",
        "nope",
        "no-match",
        "a=b",
        "a=",
        "=b",
        "a-",
        "a/*-",
        "a=b c",
        "a b=c",
        "example.com/a=b",
        "deploy/web, job",
        "a/b/c/d",
        "podLabels.a=b",
        "a=${B}",
    ];
    for option in OPTIONS {
        let Some(shape) = shape_of_value(option) else {
            continue;
        };
        let shape = regex_lite::Regex::new(&whole(&shape)).unwrap();
        for sample in samples {
            let is_accepted = accepts(option, sample);
            assert_eq!(
                shape.is_match(sample),
                is_accepted,
                "{}: {sample:?}",
                option.key
            );
        }
    }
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
