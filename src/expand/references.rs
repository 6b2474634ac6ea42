//! What a template refers to, read from its compiled form so that mistakes show before any input is read.

use std::collections::{BTreeMap, HashSet};

use minijinja::Template;
use minijinja::machinery::{self, Instruction};

use super::engine::ENGINE;
use crate::diagnostic::suggest;

pub type Vars = BTreeMap<String, String>;

const NAMES: [&str; 8] = ["name", "namespace", "kind", "labels", "annotations", "container", "containers", "vars"];
pub const CONTAINER_FIELDS: [&str; 6] = ["name", "image", "repository", "tag", "digest", "commit"];

/// The facts that one or more templates read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses {
    pub name: bool,
    pub namespace: bool,
    pub labels: bool,
    pub annotations: bool,
    pub container: bool,
    pub containers: bool,
    /// More of a container than its name.
    pub images: bool,
}

impl Uses {
    pub fn or(self, other: Self) -> Self {
        Self {
            name: self.name | other.name,
            namespace: self.namespace | other.namespace,
            labels: self.labels | other.labels,
            annotations: self.annotations | other.annotations,
            container: self.container | other.container,
            containers: self.containers | other.containers,
            images: self.images | other.images,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct References {
    pub uses: Uses,
    /// The entries of `vars` that it names.
    pub vars: Vec<String>,
}

/// The constant keys that `rest` starts by looking up, as in `.a['b']`.
fn keys<'i>(mut rest: &[&'i Instruction<'_>]) -> Vec<&'i str> {
    let mut keys = Vec::new();
    loop {
        match rest {
            [Instruction::GetAttr(key), ..] => keys.push(*key),
            [Instruction::LoadConst(key), Instruction::GetItem, ..] => keys.push(key.as_str().unwrap_or_default()),
            _ => return keys,
        }
        rest = &rest[if matches!(rest[0], Instruction::GetAttr(_)) { 1 } else { 2 }..];
    }
}

/// `what` is `filter` or `test`.
fn check_exists(what: &str, name: &str) -> Result<(), String> {
    match ENGINE.empty_state().perform_test(what, &[name.into()]) {
        Ok(true) => Ok(()),
        _ => Err(format!("there is no {what} named {name}")),
    }
}

impl References {
    /// MiniJinja's own `undeclared_variables` overlooks what is sliced, as in `container.commit[:7]`.
    pub fn of(template: &Template<'_, '_>) -> Result<Self, String> {
        let compiled = &machinery::get_compiled_template(template).instructions;
        let instructions: Vec<_> = (0..).map_while(|index| compiled.get(index)).collect();
        let mut locals: HashSet<_> = ENGINE.globals().map(|(name, _)| name).collect();
        let mut references = Self::default();
        for (index, instruction) in instructions.iter().enumerate() {
            match instruction {
                Instruction::StoreLocal(name) => drop(locals.insert(name)),
                Instruction::PushLoop(_) => drop(locals.insert("loop")),
                Instruction::Lookup(name) if NAMES.contains(name) || !locals.contains(name) => {
                    references.add(name, &keys(&instructions[index + 1..]))?
                }
                Instruction::CallFunction(name, _) if !locals.contains(name) => {
                    return Err(format!("there is no function named {name}"));
                }
                Instruction::ApplyFilter(name, ..) => check_exists("filter", name)?,
                Instruction::PerformTest(name, ..) => check_exists("test", name)?,
                _ => {}
            }
        }
        Ok(references)
    }

    fn add(&mut self, name: &str, keys: &[&str]) -> Result<(), String> {
        let uses = &mut self.uses;
        match name {
            "name" => uses.name = true,
            "namespace" => uses.namespace = true,
            "labels" => uses.labels = true,
            "annotations" => uses.annotations = true,
            "container" => uses.container = true,
            "containers" => uses.containers = true,
            "vars" => self.vars.extend(keys.first().map(|&key| key.to_owned())),
            "kind" => {}
            _ => return Err(format!("there is nothing named {name}; {}", suggest::did_you_mean_or_list(name, NAMES))),
        }
        let field = match name {
            "container" => keys.first(),
            "containers" => keys.get(1),
            _ => return Ok(()),
        };
        uses.images |= name == "containers" || field != Some(&"name");
        match field.filter(|field| !CONTAINER_FIELDS.contains(field)) {
            Some(field) => {
                Err(format!("a container has no {field}; {}", suggest::did_you_mean_or_list(field, CONTAINER_FIELDS)))
            }
            None => Ok(()),
        }
    }
}
