//! How a value becomes text. MiniJinja spells a boolean `True`, as Python does, and a manifest
//! needs `true`.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Kwargs, Object, ObjectRepr, Tuple, Value, ValueKind};
use minijinja::{Error, ErrorKind};

/// The filters that make text of their first operands, each with how many those are.
const TEXT_FILTERS: [(&str, usize); 13] = [
    ("capitalize", 1),
    ("e", 1),
    ("escape", 1),
    ("indent", 1),
    ("join", 2),
    ("label", 1),
    ("lower", 1),
    ("replace", 3),
    ("safe", 1),
    ("string", 1),
    ("title", 1),
    ("trim", 2),
    ("upper", 1),
];

/// Refuses a value that has no one spelling, such as a map.
pub fn require_printable(value: &Value) -> Result<(), Error> {
    match value.kind() {
        ValueKind::String | ValueKind::Number | ValueKind::Bool | ValueKind::Undefined => Ok(()),
        kind => Err(Error::new(
            ErrorKind::InvalidOperation,
            format!("a value of type {kind} is not text; pick a part of it, or use tojson"),
        )),
    }
}

/// Prepares the operands of the filter `name`. The caller has charged for reading them.
pub fn respell_for_filter(name: &str, operands: &mut [Value]) {
    match (name, operands) {
        ("format", [format, arguments @ ..]) => respell_for_format(format, arguments),
        // It would put text in quotes.
        ("pprint", [subject]) => *subject = respell_nested(subject).unwrap_or(subject.clone()),
        // This is an error, and as text it would be joined letter by letter.
        ("join", [subject, ..]) if subject.kind() == ValueKind::Bool => {}
        (_, operands) => {
            let Some(&(_, count)) = TEXT_FILTERS.iter().find(|(filter, _)| *filter == name) else {
                return;
            };
            for operand in operands.iter_mut().take(count) {
                // A named argument is an option, as in `indent(first=true)`.
                if !operand.is_kwargs() {
                    *operand = respell(operand);
                }
            }
        }
    }
}

/// A boolean for `%d` stays one, since it stands for 1 or 0.
fn respell_for_format(format: &Value, arguments: &mut [Value]) {
    let format = format.as_str().unwrap_or_default().replace("%%", "");
    let mut specifiers = format.split('%').skip(1);
    for argument in arguments {
        let specifier = specifiers.next().unwrap_or_default();
        let conversion = specifier.chars().find(char::is_ascii_alphabetic);
        let is_named = specifier.starts_with('(');
        if is_named || conversion == Some('s') {
            *argument = respell(argument);
        }
    }
}

/// A value that becomes the same text as `value`, but with its booleans in lower case.
/// The caller has charged for reading it, which bounds its depth.
pub fn respell(value: &Value) -> Value {
    match value.kind() {
        ValueKind::Bool => Value::from(spelling(value.is_true())),
        _ => respell_nested(value).unwrap_or_else(|| value.clone()),
    }
}

/// `None` if `value` holds no boolean.
fn respell_nested(value: &Value) -> Option<Value> {
    match value.kind() {
        ValueKind::Bool => Some(Value::from_object(NestedBoolean(value.is_true()))),
        ValueKind::Seq | ValueKind::Iterable => {
            let items = respell_each(value.try_iter().ok()?)?;
            if value.is_tuple() {
                return Some(Value::from(Tuple::from(items)));
            }
            Some(Value::from(items))
        }
        ValueKind::Map => {
            let keys: Vec<_> = value.try_iter().ok()?.collect();
            let values = keys
                .iter()
                .map(|key| value.get_item(key).unwrap_or_default());
            let values = respell_each(values)?;
            let entries = keys.into_iter().zip(values);
            if value.is_kwargs() {
                let named = entries.map(|(key, value)| (key.to_string(), value));
                return Some(Value::from(Kwargs::from_iter(named)));
            }
            Some(Value::from_pairs(entries))
        }
        _ => None,
    }
}

/// `None` if none of `values` holds a boolean.
fn respell_each(values: impl Iterator<Item = Value>) -> Option<Vec<Value>> {
    let mut all = Vec::new();
    let mut has_changed = false;
    for value in values {
        let respelled = respell_nested(&value);
        has_changed |= respelled.is_some();
        all.push(respelled.unwrap_or(value));
    }
    if has_changed { Some(all) } else { None }
}

fn spelling(boolean: bool) -> &'static str {
    if boolean { "true" } else { "false" }
}

/// A boolean within a list or a map. Text in its place would get quotes when the list is printed.
#[derive(Debug)]
struct NestedBoolean(bool);

impl Object for NestedBoolean {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(spelling(self.0))
    }
}
