//! Compiles a template or a condition. MiniJinja parses it and runs its branches and loops, but each of its other
//! instructions is replaced by an `TemplateOperation`, which knows about missing facts and about the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions, Token};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Rest, Value, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State};

use super::cost::MAX_STEPS;
use super::missing::require;
use super::operation::{OperationKind, TemplateOperation};
use super::references::{ONE, References};
use super::scope::TemplateScope;

/// The parser and the compiler recurse, so these bound their stack.
const MAX_TOKENS: usize = 2_000;
const MAX_BYTES: usize = 256 << 10;
/// The filter that applies an `TemplateOperation`, which is its last argument.
const APPLY: &str = "apply";

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::empty();
    engine.set_fuel(Some(MAX_STEPS));
    engine.set_debug(false);
    engine.set_formatter(print);
    engine.add_filter(
        APPLY,
        |state: &State<'_, '_>, arguments: Rest<ValueOrKwargs>| {
            let mut operands = arguments.into_values();
            let operation = operands
                .pop()
                .and_then(|last| last.downcast_object::<TemplateOperation>());
            operation
                .ok_or(ErrorKind::MissingArgument)?
                .apply(state, &operands)
        },
    );
    engine
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Template,
    Condition,
}

pub struct Program {
    instructions: Instructions<'static>,
    pub references: References,
}

/// Why a program gave no result.
pub enum EvaluationError {
    /// The workload lacks what this expression stands for.
    MissingFact(String),
    Fault(String),
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.references.fmt(out)
    }
}

impl Program {
    pub fn compile(text: &str, form: Form) -> Result<Self, String> {
        let syntax = SyntaxConfig::builder()
            .keep_trailing_newline(true)
            .build()
            .unwrap_or_default();
        let text = prepare(text, form, syntax.clone())?;
        let mut generator = CodeGenerator::new("", &text);
        match form {
            Form::Template => {
                generator.compile_stmt(&machinery::parse(&text, "", syntax).map_err(describe)?)
            }
            Form::Condition => {
                generator.compile_expr(&machinery::parse_expr(&text).map_err(describe)?)
            }
        }
        let (compiled, _) = generator.finish();
        Ok(Self {
            references: References::of(&compiled)?,
            instructions: rewrite(&compiled, form)?,
        })
    }

    /// The text of a template, and the value of a condition.
    pub fn run(&self, scope: &TemplateScope) -> Result<(String, Option<Value>), EvaluationError> {
        let (mut text, root, blocks) = (
            String::new(),
            Value::from_object(scope.clone()),
            BTreeMap::new(),
        );
        let out = &mut machinery::make_string_output(&mut text);
        match machinery::eval(
            &ENGINE,
            &self.instructions,
            root,
            &blocks,
            out,
            AutoEscape::None,
        ) {
            Ok((value, _)) => Ok((text, value)),
            Err(error) if error.kind() == ErrorKind::UndefinedError => Err(
                EvaluationError::MissingFact(error.detail().unwrap_or("a value").to_owned()),
            ),
            Err(error) => Err(EvaluationError::Fault(describe(error))),
        }
    }
}

/// An error's text, with the start of the template or condition that caused it.
pub fn blame(source: &str, cause: &str) -> String {
    match source.char_indices().nth(200) {
        Some((end, _)) => format!("in {:?}..., {cause}", &source[..end]),
        None => format!("in {source:?}, {cause}"),
    }
}

fn describe(error: Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => format!("it exceeds the limit of {MAX_STEPS} steps"),
        (ErrorKind::SyntaxError, Some(detail)) => format!("syntax error: {detail}"),
        (_, Some(detail)) => detail.to_owned(),
        (kind, None) => kind.to_string(),
    }
}

fn print(out: &mut Output<'_>, state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    require(value)?;
    match value.kind() {
        ValueKind::Bool => Ok(out.write_str(if value.is_true() { "true" } else { "false" })?),
        ValueKind::String | ValueKind::Number | ValueKind::Undefined => {
            minijinja::escape_formatter(out, state, value)
        }
        kind => {
            let cause =
                format!("a value of type {kind} is not text; pick a part of it, or use tojson");
            Err(Error::new(ErrorKind::InvalidOperation, cause))
        }
    }
}

/// Checks the size of `text`. The compiler works out constants with no limit, so `a * b` becomes `a * ONE * b`.
fn prepare(text: &str, form: Form, syntax: SyntaxConfig) -> Result<String, String> {
    let tokens = machinery::tokenize(text, form == Form::Condition, syntax).map_while(Result::ok);
    let tokens: Vec<_> = tokens.take(MAX_TOKENS + 1).collect();
    if tokens.len() > MAX_TOKENS || text.len() > MAX_BYTES {
        return Err(format!(
            "it exceeds the limit of {MAX_TOKENS} words and signs, or of 256 KiB"
        ));
    }
    let mut text = text.to_owned();
    for pair in tokens.windows(2).rev() {
        if matches!(pair[1].0, Token::Mul) && !matches!(pair[0].0, Token::ParenOpen | Token::Comma)
        {
            text.insert_str(pair[1].1.start_offset as usize, &format!("*{ONE}"));
        }
    }
    Ok(text)
}

/// Instructions borrow their names, so each distinct name is kept for good.
fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = names
        .get(name)
        .copied()
        .unwrap_or_else(|| name.to_owned().leak());
    names.insert(kept);
    kept
}

/// The source text of each instruction. The span of a lookup reaches back only to the lookup before it.
fn sources<'s>(compiled: &Instructions<'s>) -> Vec<&'s str> {
    let mut lookups: Vec<(u32, u32)> = Vec::new();
    let source = |(index, instruction)| {
        let Some(span) = compiled.get_span(index) else {
            return "a value";
        };
        let (mut start, end) = (span.start_offset, span.end_offset);
        if matches!(
            instruction,
            &Instruction::GetAttr(_) | &Instruction::GetItem
        ) {
            start = lookups
                .iter()
                .rfind(|earlier| earlier.0 < start && start < earlier.1)
                .map_or(start, |one| one.0);
            lookups.push((start, end));
        }
        // The limit keeps the texts of nested expressions from adding up.
        compiled
            .source()
            .get(start as usize..end as usize)
            .filter(|text| text.len() <= 200)
            .unwrap_or("a value")
    };
    (0..)
        .map_while(|index| Some((index, compiled.get(index)?)))
        .map(source)
        .collect()
}

fn rewrite(compiled: &Instructions<'_>, form: Form) -> Result<Instructions<'static>, String> {
    use Instruction::{Iterate, Jump, JumpIfFalse, JumpIfFalseOrPop, JumpIfTrueOrPop};
    let (mut all, mut starts) = (Vec::new(), Vec::new());
    for (instruction, source) in (0..)
        .map_while(|index| compiled.get(index))
        .zip(sources(compiled))
    {
        starts.push(all.len() as u32);
        all.extend(replace(instruction, source, form)?);
    }
    starts.push(all.len() as u32);
    let mut instructions = Instructions::new("", "");
    for mut instruction in all {
        if let Jump(to) | JumpIfFalse(to) | JumpIfFalseOrPop(to) | JumpIfTrueOrPop(to)
        | Iterate(to) = &mut instruction
        {
            *to = starts[*to as usize];
        }
        instructions.add(instruction);
    }
    Ok(instructions)
}

fn replace(
    instruction: &Instruction<'_>,
    source: &str,
    form: Form,
) -> Result<Vec<Instruction<'static>>, String> {
    use Instruction::*;
    let is_in_condition = form == Form::Condition;
    let apply = |action, count: Option<u16>| {
        let source = if matches!(action, OperationKind::Filter(_)) {
            format!("the result of {source}").into()
        } else {
            source.into()
        };
        let operation = LoadConst(Value::from_object(TemplateOperation {
            action,
            source,
            is_in_condition,
        }));
        match count {
            Some(count) => vec![operation, ApplyFilter(APPLY, Some(count + 1), 0)],
            // The count is on the stack.
            None => vec![
                operation,
                Swap,
                LoadConst(1.into()),
                Add,
                ApplyFilter(APPLY, None, 0),
            ],
        }
    };
    let run = |instruction, count| apply(OperationKind::Run(instruction), Some(count));
    let compare = |test| apply(OperationKind::Test(test), Some(2));
    let decide = |instruction| match form {
        Form::Template => [apply(OperationKind::Require, Some(1)), vec![instruction]].concat(),
        Form::Condition => vec![instruction],
    };
    Ok(match *instruction {
        GetAttr(key) => [
            vec![LoadConst(key.into())],
            apply(OperationKind::Lookup, Some(2)),
        ]
        .concat(),
        GetItem => apply(OperationKind::Lookup, Some(2)),
        ApplyFilter(name, count, _) => apply(OperationKind::Filter(intern(name)), count),
        PerformTest(name, count, _) => apply(OperationKind::Test(intern(name)), count),
        Eq => compare("=="),
        Ne => compare("!="),
        Lt => compare("<"),
        Lte => compare("<="),
        Gt => compare(">"),
        Gte => compare(">="),
        CompareAndPreserve(how) => [run(CompareAndPreserve(how), 2), vec![UnpackList(2)]].concat(),
        In => run(In, 2),
        Add => run(Add, 2),
        Sub => run(Sub, 2),
        Mul => run(Mul, 2),
        Div => run(Div, 2),
        IntDiv => run(IntDiv, 2),
        Rem => run(Rem, 2),
        Pow => run(Pow, 2),
        StringConcat => run(StringConcat, 2),
        Neg => run(Neg, 1),
        Slice => run(Slice, 4),
        BuildMap(pairs) => run(BuildMap(pairs), 2 * pairs as u16),
        MergeKwargs(count) => run(MergeKwargs(count), count as u16),
        CallFunction(name @ ("range" | "dict"), Some(count)) => {
            run(CallFunction(intern(name), Some(count)), count)
        }
        Not if is_in_condition => vec![Not],
        Not => run(Not, 1),

        JumpIfFalse(to) => decide(JumpIfFalse(to)),
        JumpIfFalseOrPop(to) => decide(JumpIfFalseOrPop(to)),
        JumpIfTrueOrPop(to) => decide(JumpIfTrueOrPop(to)),
        PushLoop(flags) => decide(PushLoop(flags)),
        UnpackList(count) => decide(UnpackList(count)),
        UnpackLists(count) => decide(UnpackLists(count)),
        FastRecurse => decide(FastRecurse),
        CallFunction("loop", count) => decide(CallFunction("loop", count)),

        Lookup(ONE) => vec![LoadConst(1.into())],
        EmitRaw(text) => vec![LoadConst(text.into()), Emit],
        _ => vec![match *instruction {
            Lookup(name) => Lookup(intern(name)),
            StoreLocal(name) => StoreLocal(intern(name)),
            LoadConst(ref value) => LoadConst(value.clone()),
            BuildList(count) => BuildList(count),
            BuildTuple(count) => BuildTuple(count),
            BuildKwargs(count) => BuildKwargs(count),
            CallMethod("cycle", count) => CallMethod("cycle", count),
            BeginCapture(mode) => BeginCapture(mode),
            Iterate(to) => Iterate(to),
            Jump(to) => Jump(to),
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
        }],
    })
}
