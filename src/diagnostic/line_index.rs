//! Turns an offset into a line and a column.

use std::sync::OnceLock;

use super::message::Position;

/// Characters are counted in advance for blocks of this size, since JSON can be one long line.
const BLOCK_BYTES: usize = 512;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Its tables are made when a message first needs them. Each call must pass the same text.
#[derive(Default)]
pub struct LineIndex {
    line_starts: OnceLock<Vec<usize>>,
    characters_before_block: OnceLock<Vec<usize>>,
}

impl LineIndex {
    pub fn line(&self, text: &[u8], offset: usize) -> usize {
        self.line_starts(text)
            .partition_point(|&start| start <= offset)
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let line = self.line(text, offset);
        let line_start = self.line_starts(text)[line - 1];
        let before = &text[line_start..offset];
        let mut characters = if before.len() < BLOCK_BYTES {
            count_characters(before)
        } else {
            self.characters_before(text, offset) - self.characters_before(text, line_start)
        };
        if before.starts_with(BYTE_ORDER_MARK) {
            characters -= 1;
        }
        Position {
            line,
            column: characters + 1,
        }
    }

    fn line_starts(&self, text: &[u8]) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for line_feed in memchr::memchr_iter(b'\n', text) {
                starts.push(line_feed + 1);
            }
            starts
        })
    }

    fn characters_before(&self, text: &[u8], offset: usize) -> usize {
        let totals = self.characters_before_block.get_or_init(|| {
            let mut totals = vec![0];
            let mut total = 0;
            for block in text.chunks(BLOCK_BYTES) {
                total += count_characters(block);
                totals.push(total);
            }
            totals
        });
        let block = offset / BLOCK_BYTES;
        totals[block] + count_characters(&text[block * BLOCK_BYTES..offset])
    }
}

/// In UTF-8, each byte starts a character unless its top bits are `10`.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}
