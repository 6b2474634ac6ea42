//! Text in columns.

const GAP: &str = "  ";
const ELLIPSIS: &str = "...";

/// The last column is not padded.
pub fn render<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let widths = column_widths(rows);
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, &width) in row.as_ref().iter().zip(&widths) {
            line += &format!("{cell:width$}{GAP}");
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// Shortens the widest cells until the columns, each with its gap, fit in `room`. Returns the width that they take.
pub fn narrow(rows: &mut [Vec<String>], room: usize) -> usize {
    let widths = column_widths(rows);
    let total_width = |cell_limit: usize| -> usize {
        widths
            .iter()
            .map(|&width| width.min(cell_limit) + GAP.len())
            .sum()
    };
    let mut cell_limit = room;
    while cell_limit > 0 && total_width(cell_limit) > room {
        cell_limit -= 1;
    }
    for cell in rows.iter_mut().flatten() {
        *cell = shortened(cell, cell_limit);
    }
    total_width(cell_limit)
}

/// Cuts out the middle, since names and paths differ most at their ends.
pub fn shortened(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.to_owned();
    }
    let kept = width.saturating_sub(ELLIPSIS.len());
    let head_length = kept / 3;
    let tail_length = kept - head_length;
    let head: String = text.chars().take(head_length).collect();
    let tail: String = text.chars().skip(length - tail_length).collect();
    format!("{head}{ELLIPSIS}{tail}")
}

fn column_widths<Row: AsRef<[String]>>(rows: &[Row]) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        let cells = row.as_ref();
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.chars().count().max(*width);
        }
    }
    widths
}
