//! Bounds that keep time and memory linear in the size of a document.

use super::dialect::Dialect;

/// Levels of maps and lists, counted through aliases.
pub const MAX_DEPTH: usize = 255;

/// Offsets in a tree are 32 bits wide.
pub const MAX_DOCUMENT_BYTES: usize = u32::MAX as usize - 2;

/// Each repair of text that only kubectl accepts costs one more parse. All of them may parse this many bytes.
const REPAIR_BYTES: usize = 64 << 20;
const MIN_REPAIRS: usize = 4;

pub fn max_repairs(document_bytes: usize) -> usize {
    (REPAIR_BYTES / document_bytes.max(1)).max(MIN_REPAIRS)
}

/// What a node counts for in alias expansion: one, and one more for each 32 bytes of text.
pub fn weight(text_bytes: usize) -> u64 {
    1 + text_bytes as u64 / 32
}

/// How much aliases may add to a document whose own nodes weigh `own`.
pub fn max_expansion(own: u64) -> u64 {
    (10_000 + 100 * own).min(2_000_000 + own)
}

/// The longest key, in characters. YAML defines its limit. JSON has none, but the parser looks
/// only this far for a key's colon.
pub fn max_key_length(dialect: Dialect) -> usize {
    match dialect {
        Dialect::Yaml => 1024,
        Dialect::Json => 16 << 10,
    }
}
