//! An edited input, as slices of the input and of the splices.

use std::ops::Range;

/// Replaces a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

/// `input` with sorted, disjoint `splices` applied. No piece is empty.
pub fn pieces<'a>(input: &'a [u8], splices: &'a [Splice]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::with_capacity(2 * splices.len() + 1);
    let mut at = 0;
    for splice in splices {
        pieces.push(&input[at..splice.range.start]);
        pieces.push(&splice.text);
        at = splice.range.end;
    }
    pieces.push(&input[at..]);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
