//! The names that a template binds with `for`, `set` and `with`. They may hide podstamp's own, as in
//! `{% for container in pod.spec.containers %}`.

use minijinja::machinery::{Instruction, Instructions};

#[derive(Default)]
pub struct Locals<'s> {
    bound: Vec<Local<'s>>,
}

/// Its limits are indexes of instructions.
struct Local<'s> {
    name: &'s str,
    /// Where the `for` or `with` around it ends.
    visible_until: u32,
    /// Where the branch of an `if` around it ends.
    certain_until: u32,
}

/// What a name stands for, at one place of a template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Global,
    Local,
    /// It is set in a branch of an earlier `if`.
    Either,
}

impl<'s> Locals<'s> {
    /// Records that the instruction at `index` binds `name`.
    pub fn bind(&mut self, name: &'s str, compiled: &Instructions<'_>, index: u32) {
        self.bound.push(Local {
            name,
            visible_until: end_of_block(compiled, index),
            certain_until: end_of_branch(compiled, index),
        });
    }

    pub fn has_bound(&self, name: &str) -> bool {
        self.bound.iter().any(|local| local.name == name)
    }

    /// `index` comes after all that have been bound.
    pub fn meaning_at(&self, name: &str, index: u32) -> Meaning {
        let mut meaning = Meaning::Global;
        for local in &self.bound {
            if local.name == name && index < local.visible_until {
                if index < local.certain_until {
                    return Meaning::Local;
                }
                meaning = Meaning::Either;
            }
        }
        meaning
    }
}

fn end_of_block(compiled: &Instructions<'_>, index: u32) -> u32 {
    let mut inner_blocks = 0;
    let mut end = index + 1;
    while let Some(instruction) = compiled.get(end) {
        match instruction {
            Instruction::PushLoop(_) | Instruction::PushWith => inner_blocks += 1,
            Instruction::PopLoopFrame | Instruction::PopFrame if inner_blocks == 0 => break,
            Instruction::PopLoopFrame | Instruction::PopFrame => inner_blocks -= 1,
            _ => {}
        }
        end += 1;
    }
    end
}

/// The nearest instruction to which a jump may lead past the one at `index`.
fn end_of_branch(compiled: &Instructions<'_>, index: u32) -> u32 {
    let mut nearest = u32::MAX;
    for earlier in 0..index {
        if let Some(&Instruction::Jump(target) | &Instruction::JumpIfFalse(target)) =
            compiled.get(earlier)
            && target > index
        {
            nearest = nearest.min(target);
        }
    }
    nearest
}
