//! What filters do with missing values.

use minijinja::Error;
use minijinja::value::{Kwargs, Value, ValueKind, from_args};

use super::call::{Call, invalid_operation};
use super::form::ProgramForm;
use super::missing::{first_missing, is_missing, with_undefined_for_missing_subject};
use super::operators::perform_test;
use super::text::respell_for_filter;
use super::{library, limits};

/// These filters do not look inside the items of a list, so a missing item stays an item.
const SHALLOW_FILTERS: [&str; 9] = [
    "list", "first", "last", "length", "count", "reverse", "items", "chain", "bool",
];

/// In `names | join(',')`, the operands are the subject `names` and the argument `','`.
pub fn apply_filter(call: Call<'_>, name: &str, operands: &[Value]) -> Result<Value, Error> {
    let [subject, arguments @ ..] = operands else {
        return library::apply_filter(call.state, name, operands);
    };
    if matches!(name, "default" | "d") {
        let operands = with_undefined_for_missing_subject(operands);
        return library::apply_filter(call.state, name, &operands);
    }
    if let Some(missing) = first_missing(operands) {
        // In a condition, a list that is absent has no items.
        if call.form == ProgramForm::Condition && matches!(name, "length" | "count" | "chain") {
            let lists: Vec<_> = operands.iter().map(empty_list_if_missing).collect();
            return apply_shallow_filter(call, name, &lists);
        }
        return Ok(missing);
    }
    match name {
        "attr" if arguments.len() == 1 => call.look_up(subject, &arguments[0]),
        // MiniJinja's own would call tests and filters that know nothing of missing values.
        "select" | "reject" | "selectattr" | "rejectattr" => select(call, name, subject, arguments),
        "map" => map(call, subject, arguments),
        _ if SHALLOW_FILTERS.contains(&name) => apply_shallow_filter(call, name, operands),
        _ => apply_deep_filter(call, name, subject, arguments),
    }
}

fn empty_list_if_missing(value: &Value) -> Value {
    if is_missing(value) {
        Value::from(Vec::<Value>::new())
    } else {
        value.clone()
    }
}

fn apply_shallow_filter(call: Call<'_>, name: &str, operands: &[Value]) -> Result<Value, Error> {
    let result = library::apply_filter(call.state, name, operands)?;
    if name == "chain" || result.kind() == ValueKind::Iterable {
        return library::materialize(call.state, result);
    }
    Ok(call.missing_if_undefined(result))
}

/// A missing value at any depth of the operands makes the result missing.
fn apply_deep_filter(
    call: Call<'_>,
    name: &str,
    subject: &Value,
    arguments: &[Value],
) -> Result<Value, Error> {
    if let Some(missing) = limits::charge_for_filter(call.state, name, subject, arguments)? {
        return Ok(missing);
    }
    // MiniJinja would pass over an item that lacks the attribute.
    if let Some(path) = attribute_argument(name, arguments) {
        for item in subject.try_iter()? {
            let found = call.look_up_path(&item, &path)?;
            if is_missing(&found) {
                return Ok(found);
            }
        }
    }
    let mut operands = prepend(subject, arguments);
    respell_for_filter(name, &mut operands);
    let result = library::apply_filter(call.state, name, &operands)?;
    // Fuel does not pay for the lists within a list, such as those that `zip` makes.
    limits::charge_for_reading(call.state, [&result])?;
    if result.kind() == ValueKind::Iterable {
        return library::materialize(call.state, result);
    }
    Ok(call.missing_if_undefined(result))
}

/// The `'name'` of `join(',', attribute='name')`, `join(',', 'name')` or `sum('name')`.
fn attribute_argument(filter: &str, arguments: &[Value]) -> Option<Value> {
    let position = match filter {
        "sum" => 0,
        "join" => 1,
        _ => return None,
    };
    let path = match arguments.get(position) {
        Some(path) if !path.is_kwargs() => path.clone(),
        _ => {
            let named = arguments.last().filter(|last| last.is_kwargs())?;
            named.get_attr("attribute").ok()?
        }
    };
    if path.is_true() { Some(path) } else { None }
}

/// `name` is `select`, `reject`, `selectattr` or `rejectattr`.
fn select(call: Call<'_>, name: &str, list: &Value, arguments: &[Value]) -> Result<Value, Error> {
    let mut path = None;
    let mut test = arguments;
    if name.ends_with("attr") {
        let [first, rest @ ..] = arguments else {
            let cause = format!("{name} needs the name of an attribute");
            return Err(invalid_operation(cause));
        };
        path = Some(first);
        test = rest;
    }
    let wanted_verdict = name.starts_with("select");
    // An item that lacks the attribute fails the test, and does not make the whole list missing.
    let as_condition = Call {
        form: ProgramForm::Condition,
        ..call
    };

    let mut selected = Vec::new();
    for item in list.try_iter()? {
        limits::charge_for_item(call.state, test)?;
        let mut verdict = match path {
            Some(path) => call.look_up_path(&item, path)?,
            None => item.clone(),
        };
        if let [test_name, test_arguments @ ..] = test {
            let test_name = test_name.as_str().unwrap_or_default();
            verdict = perform_test(as_condition, test_name, &prepend(&verdict, test_arguments))?;
        }
        if verdict.is_true() == wanted_verdict {
            selected.push(item);
        }
    }
    Ok(Value::from(selected))
}

fn map(call: Call<'_>, list: &Value, arguments: &[Value]) -> Result<Value, Error> {
    let (positional, named): (&[Value], Kwargs) = from_args(arguments)?;
    let path = named.get::<Option<Value>>("attribute")?;
    if !positional.is_empty() {
        return map_with_filter(call, list, arguments);
    }
    let Some(path) = path else {
        let cause = "map needs the name of a filter, or attribute='NAME'";
        return Err(invalid_operation(cause));
    };
    let default = named.get::<Option<Value>>("default")?;
    named.assert_all_used()?;

    let mut mapped = Vec::new();
    for item in list.try_iter()? {
        limits::charge_for_item(call.state, &[])?;
        let found = call.look_up_path(&item, &path)?;
        match &default {
            Some(default) if is_missing(&found) => mapped.push(default.clone()),
            _ => mapped.push(found),
        }
    }
    Ok(Value::from(mapped))
}

/// `arguments` are the name of a filter and its own arguments, as in `map('replace', '/', '-')`.
fn map_with_filter(call: Call<'_>, list: &Value, arguments: &[Value]) -> Result<Value, Error> {
    let name = arguments[0].as_str().unwrap_or_default();
    let mut mapped = Vec::new();
    for item in list.try_iter()? {
        limits::charge_for_item(call.state, arguments)?;
        mapped.push(apply_filter(call, name, &prepend(&item, &arguments[1..]))?);
    }
    Ok(Value::from(mapped))
}

fn prepend(subject: &Value, arguments: &[Value]) -> Vec<Value> {
    [std::slice::from_ref(subject), arguments].concat()
}
