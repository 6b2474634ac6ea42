//! What a template refers to, read from its compiled form so that mistakes show before any input is read.

use std::collections::HashSet;

use minijinja::machinery::{Instruction, Instructions};

use super::operation::LIBRARY;
use crate::diagnostic::suggest;
use crate::k8s::Facts;

/// A name for the number 1, which is no constant to the compiler.
pub const ONE: &str = "__one";
pub const CONTAINER_FIELDS: [&str; 6] = ["name", "image", "repository", "tag", "digest", "commit"];

/// The names that templates and conditions see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Workload,
    Namespace,
    Kind,
    Labels,
    Annotations,
    Container,
    Containers,
    Pod,
    Object,
    NamespaceObject,
    File,
    Vars,
}

pub const NAMES: [(&str, Name); 12] = [
    ("name", Name::Workload),
    ("namespace", Name::Namespace),
    ("kind", Name::Kind),
    ("labels", Name::Labels),
    ("annotations", Name::Annotations),
    ("container", Name::Container),
    ("containers", Name::Containers),
    ("pod", Name::Pod),
    ("object", Name::Object),
    ("namespaceObject", Name::NamespaceObject),
    ("file", Name::File),
    ("vars", Name::Vars),
];

impl Name {
    pub fn spelled(text: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(spelling, _)| *spelling == text)
            .map(|(_, name)| *name)
    }
}

/// A bit for each part of a workload.
type Parts = u8;
const NAME: Parts = 1;
const NAMESPACE: Parts = 2;
const METADATA: Parts = 4;
const SPEC: Parts = 8;

/// What `keys` lead to in `pod` or `object`.
fn parts_at(keys: &[&str]) -> Parts {
    match keys {
        [] | ["", ..] => NAME | NAMESPACE | METADATA | SPEC,
        ["kind" | "apiVersion", ..] => 0,
        ["metadata"] | ["metadata", "", ..] => NAME | NAMESPACE | METADATA,
        ["metadata", "name", ..] => NAME,
        ["metadata", "namespace", ..] => NAMESPACE,
        ["metadata", ..] => METADATA,
        _ => SPEC,
    }
}

/// What one or more templates read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FactsRead {
    /// A bit for each `Name`.
    names: u16,
    /// More of a container than its name.
    pub images: bool,
    /// The facts that it reads through `pod` or `object`.
    parts: Parts,
}

impl FactsRead {
    pub fn has(self, name: Name) -> bool {
        self.names & 1 << name as u16 != 0
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            names: self.names | other.names,
            images: self.images | other.images,
            parts: self.parts | other.parts,
        }
    }

    pub fn without(self, name: Name) -> Self {
        Self {
            names: self.names & !(1 << name as u16),
            ..self
        }
    }

    pub fn facts(self) -> Facts {
        let reads = |part| self.parts & part != 0;
        Facts {
            images: self.images || self.has(Name::Container) || reads(SPEC),
            config: false,
            name: self.has(Name::Workload) || reads(NAME),
            namespace: self.has(Name::Namespace)
                || self.has(Name::NamespaceObject)
                || reads(NAMESPACE),
            metadata: self.has(Name::Labels) || self.has(Name::Annotations) || reads(METADATA),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct References {
    pub uses: FactsRead,
    /// The entries of `vars` that it names, and that plainly have no default.
    pub required_vars: Vec<String>,
}

/// The instructions after `index`, up to where another branch joins them, as in `(a if b else c).key`.
fn straight_after<'a, 'i, 's>(
    all: &'a [&'i Instruction<'s>],
    index: usize,
) -> &'a [&'i Instruction<'s>] {
    let joins = all[..index]
        .iter()
        .filter_map(|instruction| match instruction {
            Instruction::Jump(to)
            | Instruction::JumpIfFalseOrPop(to)
            | Instruction::JumpIfTrueOrPop(to) => Some(*to as usize),
            _ => None,
        });
    &all[index + 1..joins.filter(|&to| to > index).min().unwrap_or(all.len())]
}

/// The constant keys that `rest` starts by looking up, as in `.a['b']`.
fn keys<'i>(mut rest: &[&'i Instruction<'_>]) -> Vec<&'i str> {
    let mut keys = Vec::new();
    loop {
        match rest {
            [Instruction::GetAttr(key), ..] => keys.push(*key),
            [Instruction::LoadConst(key), Instruction::GetItem, ..] => {
                keys.push(key.as_str().unwrap_or_default())
            }
            _ => return keys,
        }
        rest = &rest[if matches!(rest[0], Instruction::GetAttr(_)) {
            1
        } else {
            2
        }..];
    }
}

/// `what` is `filter` or `test`.
fn check_exists(what: &str, name: &str) -> Result<(), String> {
    match LIBRARY.empty_state().perform_test(what, &[name.into()]) {
        Ok(true) => Ok(()),
        _ => Err(format!("there is no {what} named {name}")),
    }
}

/// Whether the value that is looked up at `index` may reach a `default` or a test before it is printed.
fn may_have_default(compiled: &Instructions<'_>, index: u32) -> bool {
    let start = |index| compiled.get_span(index).map(|span| span.start_offset);
    let rest = (index..).map_while(|at| Some((at, compiled.get(at)?)));
    rest.take_while(|(_, instruction)| {
        !matches!(instruction, Instruction::Emit | Instruction::EmitRaw(_))
    })
    .any(|(at, instruction)| {
        match instruction {
            // A filter that is written before the value has it as an argument.
            Instruction::ApplyFilter("default" | "d" | "select" | "reject" | "map", ..)
            | Instruction::PerformTest(..) => start(at).is_none() || start(at) > start(index),
            Instruction::StoreLocal(_) => true,
            _ => false,
        }
    })
}

impl References {
    /// MiniJinja's own `undeclared_variables` overlooks what is sliced, as in `container.commit[:7]`.
    pub fn of(compiled: &Instructions<'_>) -> Result<Self, String> {
        let instructions: Vec<_> = (0..).map_while(|index| compiled.get(index)).collect();
        let (mut locals, mut defaulted, mut references) =
            (HashSet::from([ONE]), Vec::new(), Self::default());
        for (index, instruction) in instructions.iter().enumerate() {
            match instruction {
                Instruction::StoreLocal(name) => drop(locals.insert(name)),
                Instruction::PushLoop(_) => drop(locals.insert("loop")),
                Instruction::Lookup(text) => match (
                    Name::spelled(text),
                    keys(straight_after(&instructions, index)),
                ) {
                    (Some(Name::Vars), keys) if may_have_default(compiled, index as u32) => {
                        defaulted.extend(keys.first().copied())
                    }
                    (Some(name), keys) => references.add(name, &keys)?,
                    (None, _) if locals.contains(text) => {}
                    (None, _) => {
                        let help = suggest::did_you_mean_or_list(
                            text,
                            NAMES.map(|(spelling, _)| spelling),
                        );
                        return Err(format!("there is nothing named {text}; {help}"));
                    }
                },
                Instruction::ApplyFilter(name, ..) => check_exists("filter", name)?,
                Instruction::PerformTest(name, ..) => check_exists("test", name)?,
                _ => {}
            }
        }
        references
            .required_vars
            .retain(|name| !defaulted.contains(&name.as_str()));
        Ok(references)
    }

    fn add(&mut self, name: Name, keys: &[&str]) -> Result<(), String> {
        self.uses.names |= 1 << name as u16;
        match name {
            Name::Vars => self
                .required_vars
                .extend(keys.first().map(|&key| key.to_owned())),
            Name::Pod | Name::Object => self.uses.parts |= parts_at(keys),
            Name::Container | Name::Containers => {
                let field = keys.get(usize::from(name == Name::Containers));
                self.uses.images |= name == Name::Containers || field != Some(&"name");
                if let Some(field) = field.filter(|field| !CONTAINER_FIELDS.contains(field)) {
                    let help = suggest::did_you_mean_or_list(field, CONTAINER_FIELDS);
                    return Err(format!("a container has no {field}; {help}"));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
