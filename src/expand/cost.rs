//! Bounds the time and memory of a rendering. MiniJinja's fuel pays for instructions and for finished results,
//! so each operation pays here, in advance, for what it will walk through.

use minijinja::value::{Value, ValueKind};
use minijinja::{Error, ErrorKind, State};

use super::missing::is_missing;

/// One step pays for an instruction, or for 64 bytes of data.
pub const MAX_STEPS: u64 = 50_000;
const BYTES_IN_STEP: usize = 64;
/// What one operation may cost. A list may hold one value many times, so its memory says little about it.
const MAX_BYTES: usize = 512 << 10;
/// What a value costs apart from its text.
pub const ITEM: usize = 16;

pub fn pay(state: &State<'_, '_>, bytes: usize) -> Result<(), Error> {
    check(bytes)?;
    state.consume_fuel(bytes.div_ceil(BYTES_IN_STEP) as u64)
}

fn check(bytes: usize) -> Result<(), Error> {
    let cause = "one of its operations exceeds the limit of 512 KiB of data";
    if bytes > MAX_BYTES {
        Err(Error::new(ErrorKind::InvalidOperation, cause))
    } else {
        Ok(())
    }
}

/// The number of items of a list or a map.
pub fn count(value: &Value) -> usize {
    value.as_object().and(value.len()).unwrap_or(0)
}

/// The items of a list, or the keys of a map.
pub fn items(state: &State<'_, '_>, value: &Value) -> Result<Vec<Value>, Error> {
    let items: Vec<_> = value
        .try_iter()?
        .checked()
        .take(MAX_BYTES / ITEM + 1)
        .collect::<Result<_, _>>()?;
    pay(state, items.len() * ITEM).map(|()| items)
}

/// What some values come to when they are written out.
#[derive(Default)]
pub struct Weight {
    pub bytes: usize,
    /// The first missing value within them.
    pub missing: Option<Value>,
}

impl Weight {
    pub fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Result<Self, Error> {
        let mut weight = Self::default();
        values
            .into_iter()
            .try_for_each(|value| weight.add(value, 0))
            .map(|()| weight)
    }

    /// Depth counts as indentation does, which also bounds the recursion.
    fn add(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        self.bytes += ITEM + 4 * depth + value.as_str().map_or(0, str::len);
        check(self.bytes)?;
        match value.kind() {
            kind @ (ValueKind::Map | ValueKind::Seq | ValueKind::Iterable) => {
                for part in value.try_iter()? {
                    self.add(&part, depth + 1)?;
                    if kind == ValueKind::Map {
                        self.add(&value.get_item(&part)?, depth + 1)?;
                    }
                }
            }
            _ if self.missing.is_none() && is_missing(value) => self.missing = Some(value.clone()),
            _ => {}
        }
        Ok(())
    }
}

/// The cost of a filter, given the weights of its subject and of its other arguments.
pub fn of_filter(
    name: &str,
    subject: &Value,
    arguments: &[Value],
    (first, rest): (usize, usize),
) -> usize {
    let text = subject.as_str().unwrap_or_default();
    let repeated = match name {
        // These may compare or copy one large item once for each of the others.
        "sort" | "dictsort" | "groupby" | "unique" | "min" | "max" | "sum" => subject
            .len()
            .unwrap_or(0)
            .saturating_mul(first / 128 + rest / 4),
        "trim" => text.len().saturating_mul(rest) / 32,
        "format" => text.matches('%').count().saturating_mul(rest) / 4,
        "tojson" => {
            let indents = arguments.iter().map(|one| {
                one.get_attr("indent")
                    .ok()
                    .filter(|_| one.is_kwargs())
                    .unwrap_or(one.clone())
            });
            indents
                .filter_map(|indent| usize::try_from(indent).ok())
                .max()
                .unwrap_or(0)
                .saturating_mul(first)
                / 8
        }
        _ => count(subject).saturating_mul(rest) / 4,
    };
    repeated.saturating_add(first + rest)
}
