//! Reads a `podstamp/v1` `Config`, or the one rule in a ConfigMap's `data`.

use std::path::Path;
use std::sync::Arc;

use super::builder::{ConfigFile, RuleBuilder};
use super::custom_kinds::read_kind;
use super::definition::{Definition, OptionScope, Takes};
use super::fields::{ConfigEntry, check_keys};
use super::rule::{Rule, RuleSource};
use super::settings::Config;
use crate::diagnostic::{Diagnostic, Source, secrecy};
use crate::yaml::{self, Node, Problem};

const HEADER_HELP: &str = "start it with `apiVersion: podstamp/v1` and `kind: Config`";
/// The top-level keys that are not in the table of options.
const STRUCTURE_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "kinds", "rules"];

impl Config {
    /// Reads a config file, whose paths are relative to `folder`.
    pub fn from_source(source: &Source, folder: &Path) -> Result<Self, Diagnostic> {
        let file = ConfigFile { source, folder };
        read_file(file).map_err(|problem| diagnose(source, problem))
    }

    /// Reads a KRM function's `functionConfig`.
    pub fn from_function_config(node: Node<'_>, source: &Source) -> Result<Self, Problem> {
        let folder = Path::new("");
        let file = ConfigFile { source, folder };
        if node.find_text(&["kind"]) == Some("ConfigMap") {
            let mut config = Self::default();
            if let Some(data) = node.find(&["data"]) {
                add_rule(&mut config, data, file)?;
            }
            return Ok(config);
        }
        if node.is_map() && node.entries().is_empty() {
            return Ok(Self::default());
        }
        read_config(node, file)
    }
}

/// A mistaken `--config` may name any file, such as a list of passwords. So the faulty line is
/// quoted only from a document that says that it is a config.
fn diagnose(source: &Source, problem: Problem) -> Diagnostic {
    let config = yaml::split(&source.bytes)
        .find(|chunk| secrecy::states(chunk.bytes, "apiVersion", "podstamp/"));
    match config {
        Some(chunk) if problem.mark >= Some(chunk.mark()) => {
            source.diagnose_with_line(problem, chunk.range())
        }
        _ => source.diagnose(problem),
    }
}

fn read_file(file: ConfigFile<'_>) -> Result<Config, Problem> {
    let mut documents = Vec::new();
    for chunk in yaml::split(&file.source.bytes) {
        documents.push(chunk.parse()?);
    }
    if let Some(mark) = documents.iter().find_map(yaml::Document::ignored_text) {
        let message = "this text is outside the config";
        return Err(Problem::at(mark, message).help("check its indentation"));
    }
    let mut roots = documents.iter().filter_map(yaml::Document::root);
    let Some(root) = roots.next() else {
        return Err(Problem::new("the config file is empty").help(HEADER_HELP));
    };
    if let Some(second) = roots.next() {
        let message = "a config file holds one document";
        let help = "list all the rules under one `rules`";
        return Err(Problem::at(second.mark(), message).help(help));
    }
    read_config(root, file)
}

fn read_config(root: Node<'_>, file: ConfigFile<'_>) -> Result<Config, Problem> {
    check_top_level(root)?;
    let mut config = Config::default();
    if let Some(kinds) = ConfigEntry::of(root, "kinds") {
        for kind in kinds.items()? {
            config.kinds.custom.push(read_kind(kind)?);
        }
    }
    read_options(&mut config, root, OptionScope::Top, file)?;
    if let Some(rules) = ConfigEntry::of(root, "rules") {
        for rule in rules.items()? {
            add_rule(&mut config, rule, file)?;
        }
    }
    Ok(config)
}

/// The message about an unknown key quotes it, which is safe only in a config. So the header is
/// checked first. Only with `kind: Config` and no `apiVersion` do the keys come before it, since
/// `apiVersion` is then likely to be misspelt.
fn check_top_level(root: Node<'_>) -> Result<(), Problem> {
    let has_kind = root.get("kind").is_some();
    if has_kind {
        check_header(root, "kind", "Config")?;
    }
    if !has_kind || root.get("apiVersion").is_some() {
        check_header(root, "apiVersion", "podstamp/v1")?;
    }
    let mut keys = STRUCTURE_KEYS.to_vec();
    keys.extend(option_keys(OptionScope::Top));
    check_keys(root, "the config", &keys)?;
    check_header(root, "apiVersion", "podstamp/v1")?;
    check_header(root, "kind", "Config")
}

fn check_header(root: Node<'_>, key: &str, expected: &str) -> Result<(), Problem> {
    let value = root.get(key);
    if value.and_then(Node::text) == Some(expected) {
        return Ok(());
    }
    let message = format!("the config's {key} must be {expected}");
    Err(Problem::at(value.unwrap_or(root).mark(), message).help(HEADER_HELP))
}

fn option_keys(scope: OptionScope) -> Vec<&'static str> {
    Definition::at(scope).map(|option| option.key).collect()
}

fn add_rule(config: &mut Config, map: Node<'_>, file: ConfigFile<'_>) -> Result<(), Problem> {
    check_keys(map, "a rule", &option_keys(OptionScope::Rule))?;
    let rule = read_options(config, map, OptionScope::Rule, file)?;
    config.rules.push(rule);
    Ok(())
}

/// Returns the rule that `map` spells. An option that holds for the whole run, such as `strict`,
/// goes into `config`.
fn read_options(
    config: &mut Config,
    map: Node<'_>,
    scope: OptionScope,
    file: ConfigFile<'_>,
) -> Result<Rule, Problem> {
    let mut given = Vec::new();
    let mut lines = Vec::new();
    for option in Definition::at(scope) {
        if let Some(entry) = ConfigEntry::of(map, option.key) {
            let line = file.source.line(map.key_mark(option.key).offset());
            given.push((option, entry));
            lines.push((option.key, line));
        }
    }
    let source = RuleSource::Config {
        file: Arc::from(file.source.name.as_str()),
        number: config.rules.len() + 1,
        lines,
    };
    let mut builder = RuleBuilder::for_file(config, file, source);
    for (option, entry) in given {
        read_option(&mut builder, option, entry)?;
    }
    Ok(builder.rule)
}

fn read_option(
    builder: &mut RuleBuilder<'_>,
    option: &Definition,
    entry: ConfigEntry<'_>,
) -> Result<(), Problem> {
    if let Some(set_map) = option.set_map
        && entry.value.is_map()
    {
        return set_map(builder, entry);
    }
    match option.takes {
        Takes::Many(_) | Takes::Templates(_) => entry.take_each_value(|text, node| {
            builder.move_to(node);
            (option.set)(builder, text)
        }),
        _ => entry.parse_value(|text| (option.set)(builder, text)),
    }
}
