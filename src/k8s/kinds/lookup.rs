//! Finds a kind in the table. This runs for every document, so it does not scan all rows.

use super::row::Row;
use super::table::TABLE;

/// A set of rows: bit `n` stands for `TABLE[n]`.
type RowSet = u128;

const MAX_KIND_LENGTH: usize = 40;

/// For each length, the rows that have a kind of that length. The compiler works it out, and
/// refuses a table with more rows or longer kinds than fit.
static ROWS_BY_KIND_LENGTH: [RowSet; MAX_KIND_LENGTH + 1] = index_by_kind_length();

pub fn find_row(group: &str, kind: &str) -> Option<&'static Row> {
    let mut candidates = *ROWS_BY_KIND_LENGTH.get(kind.len())?;
    while candidates != 0 {
        let row_index = candidates.trailing_zeros();
        let row = &TABLE[row_index as usize];
        if row.kinds.contains(&kind) && row.groups.contains(&group) {
            return Some(row);
        }
        candidates &= !(1 << row_index);
    }
    None
}

const fn index_by_kind_length() -> [RowSet; MAX_KIND_LENGTH + 1] {
    let mut index = [0; MAX_KIND_LENGTH + 1];
    let mut row_index = 0;
    while row_index < TABLE.len() {
        let mut kinds = TABLE[row_index].kinds;
        while let [kind, rest @ ..] = kinds {
            index[kind.len()] |= 1 << row_index;
            kinds = rest;
        }
        row_index += 1;
    }
    index
}
