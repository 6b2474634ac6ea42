//! Bounds the time and memory of a rendering.
//!
//! MiniJinja's fuel is the budget. It pays for instructions, for the bytes and list slots that they
//! create, and for the items that they visit. It does not look inside an item, so
//! `['x' * 100000] * 10000` is cheap until `tojson` writes it out as a gigabyte. This file charges
//! for that, before the work is done. `template_size` in `tests/cli/limits.rs` has a template for
//! each charge.

use minijinja::value::{Value, ValueKind};
use minijinja::{Error, ErrorKind, State};

use super::missing::is_missing;

/// The fuel of one rendering.
pub const MAX_STEPS: u64 = 100_000;
/// MiniJinja's own rate.
const BYTES_PER_STEP: usize = 64;
const MAX_BYTES_PER_OPERATION: usize = 512 << 10;
/// What a value counts for, apart from its text.
const BYTES_PER_VALUE: usize = 16;
/// Deep values count for more, as if they were indented. That bounds the recursion through them.
const BYTES_PER_LEVEL: usize = 4;

/// What some values hold, at any depth.
#[derive(Default)]
pub struct ValueContents {
    bytes: usize,
    pub first_missing: Option<Value>,
}

/// Charges for an operation that reads `values` through, such as a comparison.
pub fn charge_for_reading<'v>(
    state: &State<'_, '_>,
    values: impl IntoIterator<Item = &'v Value>,
) -> Result<ValueContents, Error> {
    let contents = ValueContents::of(values)?;
    charge(state, contents.bytes)?;
    Ok(contents)
}

/// Charges for a filter that reads its subject and its arguments through.
/// Returns the first missing value within them.
pub fn charge_for_filter(
    state: &State<'_, '_>,
    name: &str,
    subject: &Value,
    arguments: &[Value],
) -> Result<Option<Value>, Error> {
    let in_subject = ValueContents::of([subject])?;
    let in_arguments = ValueContents::of(arguments)?;

    // Some filters go through the same data many times, and MiniJinja charges for one time.
    let text = subject.as_str().unwrap_or_default();
    let items = || subject.len().unwrap_or(0);
    let repeated_bytes = match name {
        // One large item, or one long `attribute`, may be read again for each of the items.
        "sort" | "dictsort" | "groupby" | "unique" | "min" | "max" | "sum" => {
            items().saturating_mul(in_subject.bytes / 128 + in_arguments.bytes / 4)
        }
        "join" => items().saturating_mul(in_arguments.bytes / 4),
        // Each character is compared with each of those to remove.
        "trim" => text.len().saturating_mul(in_arguments.bytes) / 32,
        // Each `%(name)s` may print the same large argument.
        "format" => text.matches('%').count().saturating_mul(in_arguments.bytes) / 4,
        "tojson" => json_indent(arguments).saturating_mul(in_subject.bytes) / 8,
        _ => 0,
    };
    let bytes = repeated_bytes.saturating_add(in_subject.bytes + in_arguments.bytes);
    charge(state, bytes)?;
    Ok(in_subject.first_missing.or(in_arguments.first_missing))
}

/// Charges for one item of `map` or `select`, which passes `arguments` on to a filter or a test.
/// The square bounds the recursion of `map('map', 'map', ...)`.
pub fn charge_for_item(state: &State<'_, '_>, arguments: &[Value]) -> Result<(), Error> {
    charge(state, BYTES_PER_VALUE * (1 + arguments.len().pow(2)))
}

/// Charges for a slice of `list`. MiniJinja does not charge for the items before the slice, though
/// it goes through them.
pub fn charge_for_slicing(state: &State<'_, '_>, list: &Value) -> Result<(), Error> {
    match list.kind() {
        ValueKind::Seq => charge(state, BYTES_PER_VALUE * list.len().unwrap_or(0)),
        _ => Ok(()),
    }
}

fn charge(state: &State<'_, '_>, bytes: usize) -> Result<(), Error> {
    check_size(bytes)?;
    state.consume_fuel(bytes.div_ceil(BYTES_PER_STEP) as u64)
}

fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > MAX_BYTES_PER_OPERATION {
        let cause = "one of its operations exceeds the limit of 512 KiB of data";
        return Err(Error::new(ErrorKind::InvalidOperation, cause));
    }
    Ok(())
}

/// The 2 of `tojson(2)` or `tojson(indent=2)`.
fn json_indent(arguments: &[Value]) -> usize {
    let mut widest = 0;
    for argument in arguments {
        let indent = if argument.is_kwargs() {
            argument.get_attr("indent").unwrap_or_default()
        } else {
            argument.clone()
        };
        widest = widest.max(usize::try_from(indent).unwrap_or(0));
    }
    widest
}

impl ValueContents {
    fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Result<Self, Error> {
        let mut contents = Self::default();
        for value in values {
            contents.add(value, 0)?;
        }
        Ok(contents)
    }

    fn add(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        let text = value.as_str().unwrap_or_default();
        self.bytes += BYTES_PER_VALUE + BYTES_PER_LEVEL * depth + text.len();
        check_size(self.bytes)?;
        match value.kind() {
            ValueKind::Seq | ValueKind::Iterable => {
                for item in value.try_iter()? {
                    self.add(&item, depth + 1)?;
                }
            }
            ValueKind::Map => {
                for key in value.try_iter()? {
                    self.add(&key, depth + 1)?;
                    self.add(&value.get_item(&key)?, depth + 1)?;
                }
            }
            _ => {
                if self.first_missing.is_none() && is_missing(value) {
                    self.first_missing = Some(value.clone());
                }
            }
        }
        Ok(())
    }
}
