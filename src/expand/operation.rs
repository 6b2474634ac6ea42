//! One lookup, operator, filter or test. MiniJinja does the work, once it is paid for and no operand is missing.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use minijinja::machinery::{self, Instruction, Instructions};
use minijinja::value::{Kwargs, Object, Value, ValueKind, from_args};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State};

use super::cost::{self, ITEM, MAX_STEPS, Weight};
use super::missing::{Missing, is_missing, missing_fact, require};
use crate::k8s::validation::to_label_value;

/// The filters, tests and functions. There is no loader, so a template can read no file.
pub static LIBRARY: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut library = Environment::new();
    library.set_fuel(Some(MAX_STEPS));
    library.set_debug(false);
    library.add_filter("label", |value: &Value| to_label_value(&value.to_string()));
    library
});

/// These tests have an answer for a missing value.
const TESTS_OF_TYPE: [&str; 13] = [
    "defined",
    "undefined",
    "none",
    "true",
    "false",
    "boolean",
    "number",
    "integer",
    "int",
    "float",
    "string",
    "sequence",
    "mapping",
];
/// These filters do not look inside the items of a list, so a missing item stays an item.
const SHALLOW_FILTERS: [&str; 9] = [
    "list", "first", "last", "length", "count", "reverse", "items", "chain", "bool",
];
const TESTS_OF_ORDER: [&str; 10] = [
    "lt",
    "le",
    "gt",
    "ge",
    "<",
    "<=",
    ">",
    ">=",
    "lessthan",
    "greaterthan",
];

#[derive(Debug)]
pub enum OperationKind {
    Lookup,
    Filter(&'static str),
    Test(&'static str),
    /// An operator or a function.
    Run(Instruction<'static>),
    /// The value is about to decide a branch or a loop.
    Require,
}

#[derive(Debug)]
pub struct TemplateOperation {
    pub action: OperationKind,
    /// What to call its result if there is none.
    pub source: Arc<str>,
    pub is_in_condition: bool,
}

impl Object for TemplateOperation {}

type Outcome = Result<Value, Error>;

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, cause.into())
}

fn first_missing(values: &[Value]) -> Option<Value> {
    values.iter().find(|value| is_missing(value)).cloned()
}

/// MiniJinja's own idea of a missing value.
fn with_undefined_subject(operands: &[Value]) -> Vec<Value> {
    let mut operands = operands.to_vec();
    operands
        .iter_mut()
        .take(1)
        .filter(|subject| is_missing(subject))
        .for_each(|subject| *subject = Value::UNDEFINED);
    operands
}

fn run_instruction(instruction: &Instruction<'static>, operands: &[Value]) -> Outcome {
    let (mut instructions, mut text) = (Instructions::new("", ""), String::new());
    for instruction in operands
        .iter()
        .cloned()
        .map(Instruction::LoadConst)
        .chain([instruction.clone()])
    {
        instructions.add(instruction);
    }
    let out = &mut machinery::make_string_output(&mut text);
    Ok(machinery::eval(
        &LIBRARY,
        &instructions,
        ().into(),
        &BTreeMap::new(),
        out,
        AutoEscape::None,
    )?
    .0
    .unwrap_or_default())
}

impl TemplateOperation {
    pub fn apply(&self, state: &State<'_, '_>, operands: &[Value]) -> Outcome {
        match (&self.action, operands) {
            (OperationKind::Lookup, [holder, key]) => self.look_up(state, holder, key),
            (OperationKind::Filter(name), _) => self.filter(state, name, operands),
            (OperationKind::Test(name), _) => test(state, name, operands, self.is_in_condition),
            // The next comparison of a chain needs the right operand again.
            (OperationKind::Run(compare @ Instruction::CompareAndPreserve(_)), [_, right]) => {
                Ok(vec![run(state, compare, operands)?, right.clone()].into())
            }
            (OperationKind::Run(instruction), _) => run(state, instruction, operands),
            (OperationKind::Require, [value]) => require(value).map(|()| value.clone()),
            _ => Err(ErrorKind::TooManyArguments.into()),
        }
    }

    fn or_missing(&self, value: Value) -> Value {
        if value.is_undefined() {
            missing_fact(self.source.clone())
        } else {
            value
        }
    }

    fn look_up(&self, state: &State<'_, '_>, holder: &Value, key: &Value) -> Outcome {
        if let Some(missing) = [holder, key].into_iter().find(|value| is_missing(value)) {
            return Ok(missing.clone());
        }
        cost::pay(state, Weight::of([key])?.bytes)?;
        let mut found = holder.get_item(key).unwrap_or_default();
        // The keys of a manifest and of a config are always text.
        if found.is_undefined() && key.is_number() && holder.kind() == ValueKind::Map {
            found = holder.get_item(&key.to_string().into())?;
        }
        if found.is_undefined()
            && state
                .lookup("vars")
                .is_some_and(|vars| minijinja::tests::is_sameas(&vars, holder))
        {
            return Ok(Value::from_object(Missing::Variable(key.to_string())));
        }
        Ok(self.or_missing(found))
    }

    /// `path` is an index, or keys with dots between them.
    fn attribute(&self, state: &State<'_, '_>, item: &Value, path: &Value) -> Outcome {
        let Some(path) = path.as_str() else {
            return self.look_up(state, item, path);
        };
        cost::pay(state, path.len())?;
        let key = |part: &str| {
            part.parse::<usize>()
                .map_or_else(|_| Value::from(part), Value::from)
        };
        path.split('.').try_fold(item.clone(), |holder, part| {
            self.look_up(state, &holder, &key(part))
        })
    }

    fn filter(&self, state: &State<'_, '_>, name: &str, operands: &[Value]) -> Outcome {
        let call = |operands: &[Value]| LIBRARY.empty_state().apply_filter(name, operands);
        let [subject, arguments @ ..] = operands else {
            return call(operands);
        };
        match (name, first_missing(operands)) {
            ("default" | "d", _) => call(&with_undefined_subject(operands)),
            // In a condition, a list that is absent has no items.
            ("length" | "count" | "chain", Some(_)) if self.is_in_condition => {
                let or_empty = |list: &Value| {
                    if is_missing(list) {
                        Vec::<Value>::new().into()
                    } else {
                        list.clone()
                    }
                };
                self.filter(
                    state,
                    name,
                    &operands.iter().map(or_empty).collect::<Vec<_>>(),
                )
            }
            (_, Some(missing)) => Ok(missing),
            ("attr", _) if arguments.len() == 1 => self.look_up(state, subject, &arguments[0]),
            ("select" | "reject" | "selectattr" | "rejectattr", _) => {
                self.select(state, name, subject, arguments)
            }
            ("map", _) => self.map(state, subject, arguments),
            _ if SHALLOW_FILTERS.contains(&name) => {
                cost::pay(
                    state,
                    ITEM * operands.iter().map(cost::count).sum::<usize>() + text_bytes(operands),
                )?;
                let result = self.or_missing(call(operands)?);
                if name == "chain" || result.kind() == ValueKind::Iterable {
                    collect(state, result)
                } else {
                    Ok(result)
                }
            }
            _ => {
                let (first, rest) = (Weight::of([subject])?, Weight::of(arguments)?);
                cost::pay(
                    state,
                    cost::of_filter(name, subject, arguments, (first.bytes, rest.bytes)),
                )?;
                // These would pass over an item that lacks the attribute.
                let attribute = arguments
                    .last()
                    .filter(|last| matches!(name, "join" | "sum") && last.is_kwargs());
                let attribute = attribute
                    .and_then(|named| named.get_attr("attribute").ok())
                    .filter(Value::is_true);
                let picked = attribute.map(|path| {
                    self.each(state, subject, |item| self.attribute(state, item, &path))
                });
                if let Some(missing) = first
                    .missing
                    .or(rest.missing)
                    .or(first_missing(&picked.unwrap_or(Ok(Vec::new()))?))
                {
                    return Ok(missing);
                }
                let result = self.or_missing(call(operands)?);
                cost::pay(state, Weight::of([&result])?.bytes)?;
                if result.kind() == ValueKind::Iterable {
                    collect(state, result)
                } else {
                    Ok(result)
                }
            }
        }
    }

    fn each(
        &self,
        state: &State<'_, '_>,
        list: &Value,
        act: impl Fn(&Value) -> Outcome,
    ) -> Result<Vec<Value>, Error> {
        cost::items(state, list)?.iter().map(act).collect()
    }

    /// MiniJinja's own `select` and `map` would call tests and filters behind the back of this module.
    fn select(
        &self,
        state: &State<'_, '_>,
        name: &str,
        list: &Value,
        arguments: &[Value],
    ) -> Outcome {
        let (path, arguments) = match (name.ends_with("attr"), arguments) {
            (true, [path, rest @ ..]) => (Some(path), rest),
            (true, []) => return Err(invalid(format!("{name} needs the name of an attribute"))),
            (false, _) => (None, arguments),
        };
        let mut selected = Vec::new();
        for item in cost::items(state, list)? {
            let mut verdict =
                path.map_or(Ok(item.clone()), |path| self.attribute(state, &item, path))?;
            if let [name, rest @ ..] = arguments {
                cost::pay(state, ITEM * arguments.len())?;
                verdict = test(
                    state,
                    name.as_str().unwrap_or_default(),
                    &[&[verdict], rest].concat(),
                    true,
                )?;
            }
            selected.extend((verdict.is_true() == name.starts_with("select")).then_some(item));
        }
        Ok(selected.into())
    }

    fn map(&self, state: &State<'_, '_>, list: &Value, arguments: &[Value]) -> Outcome {
        let (positional, named): (&[Value], Kwargs) = from_args(arguments)?;
        let mapped = match (named.get::<Option<Value>>("attribute")?, positional) {
            (Some(path), []) => {
                let default = named.get::<Option<Value>>("default")?;
                named.assert_all_used()?;
                self.each(state, list, |item| {
                    let found = self.attribute(state, item, &path)?;
                    Ok(default
                        .clone()
                        .filter(|_| is_missing(&found))
                        .unwrap_or(found))
                })
            }
            (_, [name, ..]) => self.each(state, list, |item| {
                cost::pay(state, ITEM * arguments.len().pow(2))?;
                let operands = [std::slice::from_ref(item), &arguments[1..]].concat();
                self.filter(state, name.as_str().unwrap_or_default(), &operands)
            }),
            (None, []) => Err(invalid(
                "map needs the name of a filter, or attribute='NAME'",
            )),
        };
        mapped.map(Value::from)
    }
}

fn text_bytes(values: &[Value]) -> usize {
    values.iter().filter_map(Value::as_str).map(str::len).sum()
}

/// A lazy list or map could hide any amount of work.
fn collect(state: &State<'_, '_>, value: Value) -> Outcome {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => cost::items(state, &value).map(Value::from),
        ValueKind::Map => {
            cost::pay(state, Weight::of(&cost::items(state, &value)?)?.bytes)?;
            run_instruction(&Instruction::CallFunction("dict", Some(1)), &[value])
        }
        _ => Ok(value),
    }
}

/// With `always_answers`, a missing value differs from everything, and fails every other test.
fn test(state: &State<'_, '_>, name: &str, operands: &[Value], always_answers: bool) -> Outcome {
    let call = |operands: &[Value]| {
        LIBRARY
            .empty_state()
            .perform_test(name, operands)
            .map(Value::from)
    };
    match (first_missing(operands), operands) {
        _ if TESTS_OF_TYPE.contains(&name) => call(&with_undefined_subject(operands)),
        (Some(_), _) if always_answers => Ok(matches!(name, "ne" | "!=").into()),
        (Some(missing), _) => Ok(missing),
        (_, [left, right])
            if TESTS_OF_ORDER.contains(&name) && left.is_number() != right.is_number() =>
        {
            let (left, right) = (left.kind(), right.kind());
            Err(invalid(format!(
                "a {left} cannot be compared with a {right}; `| int` makes a number of text"
            )))
        }
        _ => {
            // To find a key, the rest of its map need not be read.
            let is_read = |(at, value): &(usize, &Value)| {
                !(name == "in" && *at == 1 && value.kind() == ValueKind::Map)
            };
            cost::pay(
                state,
                Weight::of(
                    operands
                        .iter()
                        .enumerate()
                        .filter(is_read)
                        .map(|(_, value)| value),
                )?
                .bytes,
            )?;
            call(operands)
        }
    }
}

fn run(state: &State<'_, '_>, instruction: &Instruction<'static>, operands: &[Value]) -> Outcome {
    use Instruction::{Add, BuildMap, CallFunction, In, Mul, Slice, StringConcat};
    let is_key = |(at, _): &(usize, &Value)| at % 2 == 0;
    let weight = match instruction {
        BuildMap(_) => Weight::of(
            operands
                .iter()
                .enumerate()
                .filter(is_key)
                .map(|(_, key)| key),
        )?,
        _ if operands.iter().any(is_missing) => Weight {
            bytes: 0,
            missing: first_missing(operands),
        },
        In if operands[1].kind() == ValueKind::Map => Weight::of(&operands[..1])?,
        Add | Mul | Slice | CallFunction(..) => Weight {
            bytes: ITEM * operands.iter().map(cost::count).sum::<usize>(),
            missing: None,
        },
        StringConcat => Weight::of(operands)?,
        _ => Weight {
            missing: None,
            ..Weight::of(operands)?
        },
    };
    cost::pay(state, weight.bytes)?;
    match (weight.missing, instruction) {
        (Some(missing), _) => Ok(missing),
        (_, Add | Mul | Slice | CallFunction("range", _)) => {
            collect(state, run_instruction(instruction, operands)?)
        }
        _ => run_instruction(instruction, operands),
    }
}
