//! From bytes to trees. The fast reader tries each document first, and the general one takes
//! whatever it declines. They build the same tree.

pub mod agreement;
pub mod encoding;
mod fast;
mod general;
pub mod json_end;
pub mod outline;
#[cfg(test)]
mod samples;
pub mod spelling;
pub mod split;
#[cfg(test)]
mod tests;

use self::split::Chunk;
use super::limits;
use super::problem::Problem;
use super::tree::node::Tree;

pub fn tree(chunk: Chunk<'_>) -> Result<Tree<'_>, Problem> {
    if chunk.bytes.len() > limits::MAX_DOCUMENT_BYTES {
        let message = "one document exceeds the size limit of 4 GiB";
        return Err(Problem::at(chunk.mark(), message));
    }
    if chunk.follows_stray_bom {
        let message =
            "a byte order mark follows the `---`, and kubectl reads it as part of the first key";
        return Err(Problem::at(chunk.mark(), message)
            .help("remove the mark (U+FEFF), or the `---` before it"));
    }
    let Some(tree) = fast::read(chunk) else {
        return general::read(chunk);
    };
    // This puts every text that any test reads through both readers, those of the result check included.
    if cfg!(debug_assertions) {
        agreement::matching_general_tree(chunk, &tree);
    }
    Ok(tree)
}
