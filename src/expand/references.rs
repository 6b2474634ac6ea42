//! What a template refers to. It is read from the compiled form, so that mistakes show before any
//! input is read. MiniJinja's own `undeclared_variables` would overlook what is sliced, as in
//! `container.commit[:7]`.

use minijinja::machinery::{Instruction, Instructions};

use super::facts_read::FactsRead;
use super::folding::inserted_value;
use super::library;
use super::locals::{Locals, Meaning};
use super::names::{CONTAINER_FIELDS, NAMES, Name};
use crate::diagnostic::suggest;

#[derive(Clone, Debug, Default)]
pub struct References {
    pub uses: FactsRead,
    /// The entries of `vars` that it names, and that plainly have no default.
    pub required_vars: Vec<String>,
    /// The keys that lead to each part of `namespaceObject` that it reads.
    pub namespace_paths: Vec<Vec<String>>,
}

impl References {
    /// Refuses an unknown name, container field, filter or test.
    pub fn of(compiled: &Instructions<'_>) -> Result<Self, String> {
        let mut reader = ReferenceReader {
            compiled,
            locals: Locals::default(),
            vars_with_default: Vec::new(),
            references: Self::default(),
        };
        for (index, instruction) in instructions_from(compiled, 0) {
            match *instruction {
                Instruction::StoreLocal(name) => reader.locals.bind(name, compiled, index),
                Instruction::PushLoop(_) => reader.locals.bind("loop", compiled, index),
                Instruction::Lookup(name) => reader.read_lookup(name, index)?,
                Instruction::ApplyFilter(name, ..) if !library::has_filter(name) => {
                    return Err(format!("there is no filter named {name}"));
                }
                Instruction::PerformTest(name, ..) if !library::has_test(name) => {
                    return Err(format!("there is no test named {name}"));
                }
                _ => {}
            }
        }
        let mut references = reader.references;
        references
            .required_vars
            .retain(|name| !reader.vars_with_default.contains(&name.as_str()));
        Ok(references)
    }
}

struct ReferenceReader<'c, 's> {
    compiled: &'c Instructions<'s>,
    locals: Locals<'s>,
    vars_with_default: Vec<&'c str>,
    references: References,
}

impl ReferenceReader<'_, '_> {
    fn read_lookup(&mut self, text: &str, index: u32) -> Result<(), String> {
        let Some(name) = Name::spelled(text) else {
            if self.locals.has_bound(text) || inserted_value(text).is_some() {
                return Ok(());
            }
            return Err(describe_unknown_name(text));
        };
        let meaning = self.locals.meaning_at(text, index);
        if meaning == Meaning::Local {
            return Ok(());
        }
        let keys = constant_keys_after(self.compiled, index);
        self.references.uses.add(name, &keys);
        if name == Name::NamespaceObject {
            let path = keys.iter().take_while(|key| !key.is_empty());
            let path = path.map(|&key| key.to_owned()).collect();
            self.references.namespace_paths.push(path);
        }
        if meaning == Meaning::Either {
            return Ok(());
        }
        if name == Name::Vars
            && let Some(&variable) = keys.first()
        {
            if may_have_default(self.compiled, index) {
                self.vars_with_default.push(variable);
            } else {
                self.references.required_vars.push(variable.to_owned());
            }
        }
        check_container_field(name, &keys)
    }
}

/// Whether the instruction at `index` of a condition starts to read the pod's spec or containers.
/// `pod.spec is defined` does not, since it only asks whether the manifest has one.
pub fn reads_pod_spec(compiled: &Instructions<'_>, index: u32) -> bool {
    let Some(Instruction::Lookup(text)) = compiled.get(index) else {
        return false;
    };
    match Name::spelled(text) {
        Some(Name::Container | Name::Containers) => true,
        Some(Name::Pod) => match (compiled.get(index + 1), compiled.get(index + 2)) {
            (
                Some(Instruction::GetAttr("spec")),
                Some(Instruction::PerformTest("defined" | "undefined", ..)),
            ) => false,
            _ => constant_keys_after(compiled, index).first() == Some(&"spec"),
        },
        _ => false,
    }
}

fn describe_unknown_name(text: &str) -> String {
    let spellings = NAMES.map(|(spelling, _)| spelling);
    let help = suggest::did_you_mean_or_list(text, spellings);
    format!("there is nothing named {text}; {help}")
}

fn check_container_field(name: Name, keys: &[&str]) -> Result<(), String> {
    let field = match (name, keys) {
        (Name::Container, [field, ..]) | (Name::Containers, [_, field, ..]) => field,
        _ => return Ok(()),
    };
    if CONTAINER_FIELDS.contains(field) {
        return Ok(());
    }
    let help = suggest::did_you_mean_or_list(field, CONTAINER_FIELDS);
    Err(format!("a container has no {field}; {help}"))
}

/// The instructions from `start` on, each with its index.
fn instructions_from<'c, 's>(
    compiled: &'c Instructions<'s>,
    start: u32,
) -> impl Iterator<Item = (u32, &'c Instruction<'s>)> {
    (start..).map_while(|index| Some((index, compiled.get(index)?)))
}

/// The keys `a` and `b` of `pod.a['b']`, where `index` is the lookup of `pod`.
/// A constant key that is not text, such as `[0]`, is given as empty.
fn constant_keys_after<'c>(compiled: &'c Instructions<'_>, index: u32) -> Vec<&'c str> {
    // In `(a if b else c).key`, the key does not belong to `c` alone.
    let end = next_join(compiled, index);
    let mut rest = instructions_from(compiled, index + 1)
        .take_while(|(at, _)| *at < end)
        .map(|(_, instruction)| instruction);
    let mut keys = Vec::new();
    loop {
        match rest.next() {
            Some(Instruction::GetAttr(key)) => keys.push(*key),
            Some(Instruction::LoadConst(key)) => match rest.next() {
                Some(Instruction::GetItem) => keys.push(key.as_str().unwrap_or_default()),
                _ => return keys,
            },
            _ => return keys,
        }
    }
}

/// The first instruction after `index` at which the value of another branch may arrive.
fn next_join(compiled: &Instructions<'_>, index: u32) -> u32 {
    let mut nearest = u32::MAX;
    for earlier in 0..index {
        if let Some(
            &Instruction::Jump(target)
            | &Instruction::JumpIfFalseOrPop(target)
            | &Instruction::JumpIfTrueOrPop(target),
        ) = compiled.get(earlier)
            && target > index
        {
            nearest = nearest.min(target);
        }
    }
    nearest
}

/// Whether the value that is looked up at `index` may reach a `default` or a test before it is printed.
fn may_have_default(compiled: &Instructions<'_>, index: u32) -> bool {
    let start_in_text = |index| compiled.get_span(index).map(|span| span.start_offset);
    for (later, instruction) in instructions_from(compiled, index) {
        match instruction {
            Instruction::Emit | Instruction::EmitRaw(_) => return false,
            Instruction::StoreLocal(_) => return true,
            Instruction::ApplyFilter("default" | "d" | "select" | "reject" | "map", ..)
            | Instruction::PerformTest(..) => {
                // In `x | default(vars.a)`, the filter is written first, and gives `vars.a` no default.
                let start = start_in_text(later);
                if start.is_none() || start > start_in_text(index) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
