//! The spelling of a `podstamp/v1` `Config`, and of the one rule in a ConfigMap's `data`.

use std::path::Path;

use super::fields::{ConfigEntry, check_keys};
use super::options::{Definition, OptionScope, RuleBuilder, Takes};
use super::rule::{Rule, RuleSource};
use super::settings::Config;
use crate::diagnostic::{Diagnostic, Source, excerpt};
use crate::k8s::{self, CustomKind};
use crate::yaml::{self, Mark, Node, Problem};

const HEADER_HELP: &str = "start it with `apiVersion: podstamp/v1` and `kind: Config`";
/// The top-level keys that are no options.
const FRAME_KEYS: &[&str] = &["apiVersion", "kind", "metadata", "kinds", "rules"];

impl Config {
    /// Reads a config file, whose paths are relative to `folder`.
    pub fn from_source(source: &Source, folder: &Path) -> Result<Self, Diagnostic> {
        let read = || {
            let documents = yaml::split(&source.bytes)
                .map(yaml::Chunk::parse)
                .collect::<Result<Vec<_>, _>>()?;
            if let Some(mark) = documents.iter().find_map(yaml::Document::ignored_text) {
                return Err(Problem::at(mark, "this text is outside the config")
                    .help("check its indentation"));
            }
            match documents
                .iter()
                .filter_map(yaml::Document::root)
                .collect::<Vec<_>>()[..]
            {
                [root] => Self::from_node(root, source, folder),
                [_, second, ..] => Err(Problem::at(
                    second.mark(),
                    "a config file holds one document",
                )
                .help("list all the rules under one `rules`")),
                [] => Err(Problem::new("the config file is empty").help(HEADER_HELP)),
            }
        };
        // The file may be anything, such as a list of passwords, so only a document that is a config is quoted.
        let config = || {
            yaml::split(&source.bytes)
                .find(|chunk| excerpt::states(chunk.bytes, "apiVersion", "podstamp/"))
        };
        read().map_err(|problem| {
            match config().filter(|chunk| problem.mark >= Some(chunk.mark())) {
                Some(chunk) => source.diagnose_with_line(problem, chunk.range()),
                None => source.diagnose(problem),
            }
        })
    }

    /// Reads a KRM function's `functionConfig`.
    pub fn from_function_config(node: Node<'_>, source: &Source) -> Result<Self, Problem> {
        let mut config = Self::default();
        if node.find_text(&["kind"]) == Some("ConfigMap") {
            node.find(&["data"])
                .map_or(Ok(()), |data| config.add_rule(data, source, Path::new("")))?;
        } else if !(node.is_map() && node.entries().is_empty()) {
            config = Self::from_node(node, source, Path::new(""))?;
        }
        Ok(config)
    }

    fn from_node(root: Node<'_>, source: &Source, folder: &Path) -> Result<Self, Problem> {
        let check_header = |key, expected| match root.get(key) {
            Some(value) if value.text() == Some(expected) => Ok(()),
            value => Err(Problem::at(
                value.unwrap_or(root).mark(),
                format!("the config's {key} must be {expected}"),
            )
            .help(HEADER_HELP)),
        };
        if root.get("kind").is_some() {
            check_header("kind", "Config")?;
        }
        // An unknown key is quoted, which is safe only in a config.
        if root.get("kind").is_none() || root.get("apiVersion").is_some() {
            check_header("apiVersion", "podstamp/v1")?;
        }
        let keys: Vec<_> = FRAME_KEYS
            .iter()
            .copied()
            .chain(Definition::at(OptionScope::Top).map(|one| one.key))
            .collect();
        check_keys(root, "the config", &keys)?;
        check_header("apiVersion", "podstamp/v1")?;
        check_header("kind", "Config")?;

        let mut config = Self::default();
        if let Some(kinds) = ConfigEntry::of(root, "kinds") {
            config.kinds.custom = kinds.items()?.map(read_kind).collect::<Result<_, _>>()?;
        }
        config.read_options(root, OptionScope::Top, source, folder)?;
        if let Some(rules) = ConfigEntry::of(root, "rules") {
            rules
                .items()?
                .try_for_each(|rule| config.add_rule(rule, source, folder))?;
        }
        Ok(config)
    }

    fn add_rule(&mut self, node: Node<'_>, source: &Source, folder: &Path) -> Result<(), Problem> {
        check_keys(
            node,
            "a rule",
            &Definition::at(OptionScope::Rule)
                .map(|option| option.key)
                .collect::<Vec<_>>(),
        )?;
        let rule = self.read_options(node, OptionScope::Rule, source, folder)?;
        self.rules.push(rule);
        Ok(())
    }

    /// Some keys of a rule hold for the whole run, as their flags do.
    fn read_options(
        &mut self,
        map: Node<'_>,
        scope: OptionScope,
        source: &Source,
        folder: &Path,
    ) -> Result<Rule, Problem> {
        let line_of = &|mark: Mark| source.line(mark.offset());
        let given = Definition::at(scope)
            .filter_map(|option| Some((option, ConfigEntry::of(map, option.key)?)));
        let lines = given
            .clone()
            .map(|(option, _)| (option.key, line_of(map.key_mark(option.key))))
            .collect();
        let source = RuleSource::Config {
            file: source.name.as_str().into(),
            number: self.rules.len() + 1,
            lines,
        };
        let mut builder = RuleBuilder {
            config: self,
            rule: Rule {
                source,
                ..Rule::default()
            },
            folder,
            line: None,
            line_of,
        };
        for (option, entry) in given {
            match (
                option.set_map.filter(|_| entry.value.is_map()),
                option.takes,
            ) {
                (Some(set_map), _) => set_map(&mut builder, entry)?,
                (None, Takes::Many(_) | Takes::Templates(_)) => {
                    drop(entry.each(|text, node| {
                        builder.line = Some(line_of(node.mark()));
                        (option.set)(&mut builder, text)
                    })?)
                }
                (None, _) => entry.one(|text| (option.set)(&mut builder, text))?,
            }
        }
        Ok(builder.rule)
    }
}

fn read_kind(node: Node<'_>) -> Result<CustomKind, Problem> {
    check_keys(node, "a kind", &["group", "kind", "paths", "effect"])?;
    let missing = |key| Problem::at(node.mark(), format!("a kind needs `{key}`"));
    let text = |key| {
        node.get(key)
            .ok_or_else(|| missing(key))?
            .utf8_text(key)
            .map(str::to_owned)
    };
    let (group, kind) = (text("group")?, text("kind")?);
    if group.contains('/') {
        return Err(Problem::at(
            node.key_mark("group"),
            format!("the group {group:?} holds a version"),
        )
        .help("leave it out; every version matches"));
    }
    let entry = |key| ConfigEntry::of(node, key);
    let paths = entry("paths")
        .map(|paths| paths.each(|path, _| k8s::check_path(path).map(|()| path.to_owned())));
    let paths = paths
        .transpose()?
        .filter(|paths| !paths.is_empty())
        .ok_or_else(|| missing("paths"))?;
    let update = entry("effect")
        .map(|effect| effect.one(str::parse))
        .transpose()?;
    Ok(CustomKind {
        group: if group == "core" {
            String::new()
        } else {
            group
        },
        kind,
        paths,
        update,
    })
}
