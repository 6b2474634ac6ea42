//! Text in columns.

const GAP: &str = "  ";

fn widths<Row: AsRef<[String]>>(rows: &[Row]) -> Vec<usize> {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.as_ref().get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    (0..).map_while(width).collect()
}

/// The last column is not padded.
pub fn render<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let widths = widths(rows);
    let line = |row: &Row| {
        let cells = row
            .as_ref()
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:width$}"));
        format!("{}\n", cells.collect::<Vec<_>>().join(GAP).trim_end())
    };
    rows.iter().map(line).collect()
}

/// Shortens the widest cells until the columns, each with its gap, fit in `room`. Also returns what they take.
pub fn narrowed(mut rows: Vec<Vec<String>>, room: usize) -> (Vec<Vec<String>>, usize) {
    let widths = widths(&rows);
    let taken = |most: usize| {
        widths
            .iter()
            .map(|&width| width.min(most) + GAP.len())
            .sum()
    };
    let most = (0..=room)
        .rev()
        .find(|&most| taken(most) <= room)
        .unwrap_or_default();
    rows.iter_mut()
        .flatten()
        .for_each(|cell| *cell = shortened(cell, most));
    (rows, taken(most))
}

/// Cuts out the middle, since names and paths differ most at their ends.
pub fn shortened(text: &str, width: usize) -> String {
    let (length, kept) = (text.chars().count(), width.saturating_sub("...".len()));
    if length <= width {
        return text.to_owned();
    }
    let end = text.chars().skip(length - (kept - kept / 3));
    text.chars()
        .take(kept / 3)
        .chain("...".chars())
        .chain(end)
        .collect()
}
