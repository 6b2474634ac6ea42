//! MiniJinja's own operators, filters, tests and functions, and podstamp's filter `label`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::machinery::{self, Instruction, Instructions};
use minijinja::value::{Value, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State};

use super::limits::{self, MAX_STEPS};
use super::text::require_printable;
use crate::k8s::validation::to_label_value;

/// It has no loader, so a template can read no file.
static LIBRARY: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut library = Environment::new();
    library.set_fuel(Some(MAX_STEPS));
    library.set_debug(false);
    library.add_filter("label", label);
    library
});

fn label(value: &Value) -> Result<String, Error> {
    require_printable(value)?;
    Ok(to_label_value(&value.to_string()))
}

/// Has MiniJinja run one instruction on `operands`. The rendering in `state` pays the fuel.
pub fn run(
    state: &State<'_, '_>,
    instruction: Instruction<'_>,
    operands: &[Value],
) -> Result<Value, Error> {
    let mut instructions = Instructions::new("", "");
    for operand in operands {
        instructions.add(Instruction::LoadConst(operand.clone()));
    }
    instructions.add(instruction);

    let no_names = Value::from(());
    let no_blocks = BTreeMap::new();
    let mut unused_text = String::new();
    let (result, finished) = machinery::eval(
        &LIBRARY,
        &instructions,
        no_names,
        &no_blocks,
        &mut machinery::make_string_output(&mut unused_text),
        AutoEscape::None,
    )?;
    if let Some((consumed, _remaining)) = finished.fuel_levels() {
        state.consume_fuel(consumed)?;
    }
    Ok(result.unwrap_or_default())
}

pub fn apply_filter(state: &State<'_, '_>, name: &str, operands: &[Value]) -> Result<Value, Error> {
    let instruction = Instruction::ApplyFilter(name, Some(count(operands)?), 0);
    run(state, instruction, operands)
}

pub fn perform_test(state: &State<'_, '_>, name: &str, operands: &[Value]) -> Result<Value, Error> {
    let instruction = Instruction::PerformTest(name, Some(count(operands)?), 0);
    run(state, instruction, operands)
}

fn count(operands: &[Value]) -> Result<u16, Error> {
    u16::try_from(operands.len()).map_err(|_| ErrorKind::TooManyArguments.into())
}

/// Works out a lazy list or map, such as `range(9)` or `a + b`, which could hide any amount of work.
pub fn materialize(state: &State<'_, '_>, value: Value) -> Result<Value, Error> {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => apply_filter(state, "list", &[value]),
        ValueKind::Map => {
            // To build a map is to compare its keys.
            let keys = apply_filter(state, "list", std::slice::from_ref(&value))?;
            limits::charge_for_reading(state, [&keys])?;
            run(state, Instruction::CallFunction("dict", Some(1)), &[value])
        }
        _ => Ok(value),
    }
}

pub fn has_filter(name: &str) -> bool {
    minijinja::tests::is_filter(&LIBRARY.empty_state(), name)
}

pub fn has_test(name: &str) -> bool {
    minijinja::tests::is_test(&LIBRARY.empty_state(), name)
}
