//! From edits to splices, which are checked before anything may use them.

mod check;
pub mod edits;
pub mod emit;
pub mod pieces;
mod sorted_map;
mod splice;

use self::edits::Edits;
use self::pieces::Splice;
use self::splice::SpliceMode;
use super::lines::is_break;
use super::problem::Problem;
use super::tree::node::Tree;
use super::tree::text::Text;

pub fn checked_splices(tree: &Tree<'_>, edits: &Edits<'_>) -> Result<Vec<Splice>, Problem> {
    let root = tree
        .root()
        .ok_or_else(|| Problem::at(tree.text.mark(0), "the document is empty"))?;
    for mode in [SpliceMode::Normal, SpliceMode::Cautious] {
        let mut splices = splice::splices(root, edits, mode);
        if let Some(checked) = check::check(root, edits, &splices) {
            remove_padding(&tree.text, &mut splices, checked.ends_in_block_scalar);
            let offset = tree.text.range.start;
            for splice in &mut splices {
                splice.range = splice.range.start + offset..splice.range.end + offset;
            }
            return Ok(splices);
        }
    }
    Err(Problem::at(
        root.mark(),
        "the result check failed: the edited text would not mean what was intended",
    )
    .help("this is a bug in podstamp; writing the maps to edit in plain block style avoids it"))
}

/// Rewrites the splices that reach the line break which was added to an unterminated last line,
/// so that they apply to the input, and leave its last line unterminated where that is safe.
fn remove_padding(text: &Text<'_>, splices: &mut Vec<Splice>, ends_in_block_scalar: bool) {
    let (bytes, padding, end) = (text.bytes(), text.padding().as_bytes(), text.range.len());
    let Some(last) = splices.last().filter(|last| last.range.end > end) else {
        return;
    };
    let tail_is_new = last.range.end == bytes.len();

    // The edited text from `start` on, which is long enough to show what precedes its line break.
    let (mut start, mut tail) = (bytes.len(), Vec::new());
    while start > end || start > 0 && tail.len() <= padding.len() {
        let (from, text) = match splices.pop_if(|splice| splice.range.end == start) {
            Some(splice) => (splice.range.start, splice.text),
            None => (start - 1, vec![bytes[start - 1]]),
        };
        tail.splice(..0, text);
        start = from;
    }
    // Other readers would drop the line break from a block scalar that the edit left last.
    if let Some(unpadded) = tail.strip_suffix(padding)
        && !(tail_is_new
            && (ends_in_block_scalar || unpadded.last().copied().is_some_and(is_break)))
    {
        tail.truncate(unpadded.len());
    }
    splices.push(Splice {
        range: start..end,
        text: tail,
    });
}
