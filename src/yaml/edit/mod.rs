//! From edits to splices, which are checked before anything may use them.

mod check;
pub mod edits;
pub mod emit;
pub mod new_value;
pub mod pieces;
mod sorted_map;
mod splice;

use self::check::Checked;
use self::edits::Edits;
use self::pieces::Splice;
use self::splice::SpliceMode;
use super::lines::is_break;
use super::problem::Problem;
use super::tree::node::Tree;
use super::tree::text::DocumentText;

pub fn checked_splices(tree: &Tree<'_>, edits: &Edits<'_>) -> Result<Vec<Splice>, Problem> {
    let Some(root) = tree.root() else {
        return Err(Problem::at(tree.text.mark(0), "the document is empty"));
    };
    for mode in [SpliceMode::Normal, SpliceMode::Cautious] {
        let mut splices = splice::splices(root, edits, mode);
        let Some(checked) = check::check(root, edits, &splices) else {
            continue;
        };
        remove_padding(&tree.text, &mut splices, &checked);
        let offset = tree.text.range.start;
        for splice in &mut splices {
            splice.range = splice.range.start + offset..splice.range.end + offset;
        }
        return Ok(splices);
    }
    let message = "the result check failed: the edited text would not mean what was intended";
    let help = "this is a bug in podstamp; writing the maps to edit in plain block style avoids it";
    Err(Problem::at(root.mark(), message).help(help))
}

/// Rewrites the splices that reach the line break which was added to an unterminated last line,
/// so that they apply to the input, and leave its last line unterminated where that is safe.
fn remove_padding(text: &DocumentText<'_>, splices: &mut Vec<Splice>, checked: &Checked) {
    let bytes = text.bytes();
    let padding = text.padding().as_bytes();
    let input_end = text.range.len();
    let last_end = splices.last().map_or(0, |last| last.range.end);
    if last_end <= input_end {
        return;
    }

    // `tail` is the edited text from `start` on. It grows until it shows what precedes its line break.
    let mut start = bytes.len();
    let mut tail = Vec::new();
    while start > input_end || start > 0 && tail.len() <= padding.len() {
        if let Some(splice) = splices.pop_if(|splice| splice.range.end == start) {
            start = splice.range.start;
            tail = [splice.text, tail].concat();
        } else {
            start -= 1;
            tail.insert(0, bytes[start]);
        }
    }
    if let Some(unpadded) = tail.strip_suffix(padding) {
        // Other readers would drop the line break from a block scalar that the edit left last.
        let ends_in_empty_line = unpadded.last().copied().is_some_and(is_break);
        let is_new = last_end == bytes.len();
        let needs_break = is_new && (checked.ends_in_block_scalar || ends_in_empty_line);
        if !needs_break {
            tail.truncate(unpadded.len());
        }
    }
    splices.push(Splice {
        range: start..input_end,
        text: tail,
    });
}
