//! Replaces each lookup, operator, filter and test of a compiled template by a `TemplateOperation`.
//!
//! MiniJinja runs instructions on a stack of values. `a + b` compiles to `Lookup(a)`, `Lookup(b)`
//! and `Add`. The `Add` becomes two instructions: one pushes the operation, and one calls the filter
//! `APPLY_FILTER` on the three values.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::machinery::{Instruction, Instructions};
use minijinja::value::Value;

use super::folding::{inserted_value, without_insertions};
use super::form::ProgramForm;
use super::names::POD_SPEC;
use super::operation::{OperationKind, TemplateOperation};
use super::references::reads_pod_spec;

/// The filter that applies the `TemplateOperation` in its last argument.
pub const APPLY_FILTER: &str = "apply";

/// A longer expression is called "a value", so that the texts of nested ones do not add up.
const MAX_QUOTED_BYTES: usize = 200;

pub fn rewrite(
    compiled: &Instructions<'_>,
    form: ProgramForm,
) -> Result<Instructions<'static>, String> {
    let mut rewriter = Rewriter {
        form,
        source: "",
        output: Vec::new(),
    };
    let mut sources = SourceFinder {
        compiled,
        lookups: Vec::new(),
    };
    // For each old instruction, the index of the first new one.
    let mut new_indexes = vec![0];
    let mut index = 0;
    while let Some(instruction) = compiled.get(index) {
        rewriter.source = sources.source_of(index).unwrap_or("a value");
        if form == ProgramForm::Condition && reads_pod_spec(compiled, index) {
            rewriter.add_check_for_pod_spec();
        }
        rewriter.add(instruction)?;
        new_indexes.push(rewriter.output.len() as u32);
        index += 1;
    }

    let mut instructions = Instructions::new("", "");
    for mut instruction in rewriter.output {
        if let Instruction::Jump(target)
        | Instruction::JumpIfFalse(target)
        | Instruction::JumpIfFalseOrPop(target)
        | Instruction::JumpIfTrueOrPop(target)
        | Instruction::Iterate(target) = &mut instruction
        {
            *target = new_indexes[*target as usize];
        }
        instructions.add(instruction);
    }
    Ok(instructions)
}

struct Rewriter<'s> {
    form: ProgramForm,
    /// The text from which the instruction at hand was compiled.
    source: &'s str,
    output: Vec<Instruction<'static>>,
}

impl Rewriter<'_> {
    /// Adds what stands for `instruction`.
    fn add(&mut self, instruction: &Instruction<'_>) -> Result<(), String> {
        use Instruction::*;
        match *instruction {
            GetAttr(key) => {
                self.output.push(LoadConst(Value::from(key)));
                self.add_operation(OperationKind::Lookup, Some(2));
            }
            GetItem => self.add_operation(OperationKind::Lookup, Some(2)),
            ApplyFilter(name, operands, _) => {
                self.add_operation(OperationKind::Filter(intern(name)), operands);
            }
            PerformTest(name, operands, _) => {
                self.add_operation(OperationKind::Test(intern(name)), operands);
            }

            Eq => self.add_comparison("=="),
            Ne => self.add_comparison("!="),
            Lt => self.add_comparison("<"),
            Lte => self.add_comparison("<="),
            Gt => self.add_comparison(">"),
            Gte => self.add_comparison(">="),
            CompareAndPreserve(comparison) => {
                self.add_operator(CompareAndPreserve(comparison), 2);
                self.output.push(UnpackList(2));
            }

            In => self.add_operator(In, 2),
            Add => self.add_operator(Add, 2),
            Sub => self.add_operator(Sub, 2),
            Mul => self.add_operator(Mul, 2),
            Div => self.add_operator(Div, 2),
            IntDiv => self.add_operator(IntDiv, 2),
            Rem => self.add_operator(Rem, 2),
            Pow => self.add_operator(Pow, 2),
            StringConcat => self.add_operator(StringConcat, 2),
            Neg => self.add_operator(Neg, 1),
            Slice => self.add_operator(Slice, 4),
            BuildMap(pairs) => self.add_operator(BuildMap(pairs), 2 * pairs as u16),
            MergeKwargs(count) => self.add_operator(MergeKwargs(count), count as u16),
            CallFunction(name @ ("range" | "dict"), Some(count)) => {
                self.add_operator(CallFunction(intern(name), Some(count)), count);
            }
            Not => match self.form {
                ProgramForm::Template => self.add_operator(Not, 1),
                ProgramForm::Condition => self.output.push(Not),
            },

            JumpIfFalse(target) => self.add_decision(JumpIfFalse(target)),
            JumpIfFalseOrPop(target) => self.add_decision(JumpIfFalseOrPop(target)),
            JumpIfTrueOrPop(target) => self.add_decision(JumpIfTrueOrPop(target)),
            PushLoop(flags) => self.add_decision(PushLoop(flags)),
            UnpackList(count) => self.add_decision(UnpackList(count)),
            UnpackLists(count) => self.add_decision(UnpackLists(count)),
            FastRecurse => self.add_decision(FastRecurse),
            CallFunction("loop", count) => self.add_decision(CallFunction("loop", count)),

            EmitRaw(text) => {
                self.output.push(LoadConst(Value::from(text)));
                self.output.push(Emit);
            }
            Lookup(name) => match inserted_value(name) {
                Some(value) => self.output.push(LoadConst(value)),
                None => self.output.push(Lookup(intern(name))),
            },
            _ => self.output.push(copy_if_allowed(instruction)?),
        }
        Ok(())
    }

    /// `operands` is `None` for a call such as `f(*list)`, whose count is on top of the stack.
    fn add_operation(&mut self, kind: OperationKind, operands: Option<u16>) {
        use Instruction::{Add, ApplyFilter, LoadConst, Swap};
        let written = without_insertions(self.source);
        let source = match kind {
            OperationKind::Filter(_) => Arc::from(format!("the result of {written}")),
            _ => Arc::from(written),
        };
        let operation = TemplateOperation {
            kind,
            source,
            form: self.form,
        };
        self.output.push(LoadConst(Value::from_object(operation)));
        if operands.is_none() {
            // Brings the count back to the top, and counts the operation too.
            self.output.extend([Swap, LoadConst(Value::from(1)), Add]);
        }
        let arguments = operands.map(|count| count + 1);
        self.output.push(ApplyFilter(APPLY_FILTER, arguments, 0));
    }

    fn add_operator(&mut self, operator: Instruction<'static>, operands: u16) {
        self.add_operation(OperationKind::Operator(operator), Some(operands));
    }

    fn add_comparison(&mut self, test: &'static str) {
        self.add_operation(OperationKind::Test(test), Some(2));
    }

    /// In a condition, what is absent is false. But where an operator builds the pods, as for a
    /// Prometheus, `pod.spec.volumes` is absent only from the manifest, and the pods may have some.
    fn add_check_for_pod_spec(&mut self) {
        self.output.push(Instruction::Lookup(POD_SPEC));
        self.add_operation(OperationKind::Require, Some(1));
        self.output.push(Instruction::DiscardTop);
    }

    /// Adds a branch or a loop. In a template, a missing value may not decide one.
    fn add_decision(&mut self, instruction: Instruction<'static>) {
        if self.form == ProgramForm::Template {
            self.add_operation(OperationKind::Require, Some(1));
        }
        self.output.push(instruction);
    }
}

/// Copies an instruction that computes nothing, so that it no longer borrows the template's text.
fn copy_if_allowed(instruction: &Instruction<'_>) -> Result<Instruction<'static>, String> {
    use Instruction::*;
    Ok(match *instruction {
        StoreLocal(name) => StoreLocal(intern(name)),
        LoadConst(ref value) => LoadConst(value.clone()),
        BuildList(count) => BuildList(count),
        BuildTuple(count) => BuildTuple(count),
        BuildKwargs(count) => BuildKwargs(count),
        CallMethod("cycle", count) => CallMethod("cycle", count),
        BeginCapture(mode) => BeginCapture(mode),
        Iterate(target) => Iterate(target),
        Jump(target) => Jump(target),
        Emit => Emit,
        EndCapture => EndCapture,
        PushWith => PushWith,
        PushAutoEscape => PushAutoEscape,
        PopAutoEscape => PopAutoEscape,
        PushDidNotIterate => PushDidNotIterate,
        PopFrame => PopFrame,
        PopLoopFrame => PopLoopFrame,
        DupTop => DupTop,
        DiscardTop => DiscardTop,
        Swap => Swap,
        CallFunction(name, _) => return Err(format!("there is no function named {name}")),
        CallMethod(name, _) => {
            return Err(format!(
                "there is no method named {name}; use a filter or a test, as in `name is startingwith('a')`"
            ));
        }
        _ => return Err("only a function can be called, and only a name can be set".to_owned()),
    })
}

/// Instructions borrow their names, so each distinct name is kept until the program ends.
fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = names.get(name) {
        return known;
    }
    let leaked: &'static str = name.to_owned().leak();
    names.insert(leaked);
    leaked
}

/// Finds the text of each instruction, when it is asked for them in order.
struct SourceFinder<'c, 's> {
    compiled: &'c Instructions<'s>,
    /// The bytes of the lookups so far.
    lookups: Vec<Range<usize>>,
}

impl<'s> SourceFinder<'_, 's> {
    fn source_of(&mut self, index: u32) -> Option<&'s str> {
        let span = self.compiled.get_span(index)?;
        let mut start = span.start_offset as usize;
        let end = span.end_offset as usize;
        // In `a.b.c`, the span of the second lookup starts within the first, and leaves out `a`.
        if let Instruction::GetAttr(_) | Instruction::GetItem = self.compiled.get(index)? {
            let overlaps = |earlier: &&Range<usize>| earlier.start < start && start < earlier.end;
            if let Some(earlier) = self.lookups.iter().rfind(overlaps) {
                start = earlier.start;
            }
            self.lookups.push(start..end);
        }
        let text = self.compiled.source().get(start..end)?;
        if text.len() > MAX_QUOTED_BYTES {
            return None;
        }
        Some(text)
    }
}
