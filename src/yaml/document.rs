//! A parsed document, which can be read and edited.

use super::edit::{self, edits::Edits, pieces::Splice};
use super::problem::{Mark, Problem};
use super::read::{self, split::Chunk};
use super::tree::node::{Node, Tree};

pub struct Document<'t>(Tree<'t>);

impl<'t> Chunk<'t> {
    pub fn parse(self) -> Result<Document<'t>, Problem> {
        read::tree(self).map(Document)
    }
}

impl Document<'_> {
    /// `None` for a document that is empty, only comments, or `null`.
    pub fn root(&self) -> Option<Node<'_>> {
        self.0.root()
    }

    /// The comment lines above the first token.
    pub fn leading_comments(&self) -> impl Iterator<Item = &str> {
        let header = &self.0.text.readable[..self.0.text.lines().next_token(0)];
        header
            .lines()
            .filter_map(|line| line.trim().strip_prefix('#'))
    }

    /// Where text starts that kubectl silently drops: after `...`, or a second value with no `---`.
    pub fn ignored_text(&self) -> Option<Mark> {
        let at = self.0.nodes.ignored_from?;
        Some(self.0.text.mark(at))
    }

    /// The sorted, disjoint splices that make `edits`, at offsets in the whole input. The result has
    /// been parsed again and found to mean the old meaning plus the edits.
    pub fn edit(&self, edits: &Edits<'_>) -> Result<Vec<Splice>, Problem> {
        edit::checked_splices(&self.0, edits)
    }
}
