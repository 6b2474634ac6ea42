//! What operators, functions and tests do with missing values.

use minijinja::Error;
use minijinja::machinery::Instruction;
use minijinja::value::{Value, ValueKind};

use super::call::{Call, invalid_operation};
use super::form::ProgramForm;
use super::library;
use super::limits::{charge_for_reading, charge_for_slicing};
use super::missing::{first_missing, with_undefined_for_missing_subject};
use super::text::respell;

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

pub fn apply_operator(
    call: Call<'_>,
    operator: &Instruction<'static>,
    operands: &[Value],
) -> Result<Value, Error> {
    let result = match check_operands(call, operator, operands)? {
        Some(missing) => missing,
        None if reads_text(operator, operands) => {
            library::run(call.state, operator.clone(), &respell_all(operands))?
        }
        None => library::run(call.state, operator.clone(), operands)?,
    };
    match operator {
        Instruction::Add
        | Instruction::Mul
        | Instruction::Slice
        | Instruction::CallFunction("range", _) => library::materialize(call.state, result),
        // In `a < b < c`, the second comparison needs `b` again.
        Instruction::CompareAndPreserve(_) => Ok(Value::from(vec![result, operands[1].clone()])),
        _ => Ok(result),
    }
}

fn reads_text(operator: &Instruction<'_>, operands: &[Value]) -> bool {
    match operator {
        Instruction::StringConcat => true,
        Instruction::In => is_search_in_text(operands),
        _ => false,
    }
}

/// `operands` are those of `in`.
fn is_search_in_text(operands: &[Value]) -> bool {
    matches!(operands, [_, haystack] if haystack.kind() == ValueKind::String)
}

fn respell_all(operands: &[Value]) -> Vec<Value> {
    operands.iter().map(respell).collect()
}

/// Charges for what `operator` reads of its operands. Returns the missing value that is its
/// result, if there is one.
fn check_operands(
    call: Call<'_>,
    operator: &Instruction<'static>,
    operands: &[Value],
) -> Result<Option<Value>, Error> {
    // A map may hold a missing value, but not as a key.
    if let Instruction::BuildMap(_) = operator {
        let keys = operands.iter().step_by(2);
        return Ok(charge_for_reading(call.state, keys)?.first_missing);
    }
    if let Some(missing) = first_missing(operands) {
        return Ok(Some(missing));
    }
    match operator {
        // These move items without looking inside them.
        Instruction::Add | Instruction::Mul | Instruction::CallFunction(..) => Ok(None),
        Instruction::Slice => {
            charge_for_slicing(call.state, &operands[0])?;
            Ok(None)
        }
        // To find a key, the rest of its map need not be read.
        Instruction::In if operands[1].kind() == ValueKind::Map => {
            Ok(charge_for_reading(call.state, [&operands[0]])?.first_missing)
        }
        Instruction::StringConcat => Ok(charge_for_reading(call.state, operands)?.first_missing),
        _ => {
            charge_for_reading(call.state, operands)?;
            Ok(None)
        }
    }
}

/// In a condition, a missing value differs from everything, and fails every other test.
pub fn perform_test(call: Call<'_>, name: &str, operands: &[Value]) -> Result<Value, Error> {
    if TESTS_OF_TYPE.contains(&name) {
        let operands = with_undefined_for_missing_subject(operands);
        return library::perform_test(call.state, name, &operands);
    }
    if let Some(missing) = first_missing(operands) {
        return Ok(match call.form {
            ProgramForm::Condition => Value::from(matches!(name, "ne" | "!=")),
            ProgramForm::Template => missing,
        });
    }
    if let [left, right] = operands
        && TESTS_OF_ORDER.contains(&name)
        && left.is_number() != right.is_number()
    {
        return Err(invalid_operation(format!(
            "a {} cannot be compared with a {}; `| int` makes a number of text",
            left.kind(),
            right.kind()
        )));
    }
    match operands {
        // To find a key, the rest of its map need not be read.
        [key, map] if name == "in" && map.kind() == ValueKind::Map => {
            charge_for_reading(call.state, [key])?
        }
        _ => charge_for_reading(call.state, operands)?,
    };
    let reads_text = match name {
        "startingwith" | "endingwith" => true,
        "in" => is_search_in_text(operands),
        _ => false,
    };
    if reads_text {
        return library::perform_test(call.state, name, &respell_all(operands));
    }
    library::perform_test(call.state, name, operands)
}
