//! The result check: parses the edited text and compares it with the old meaning plus the edits.

mod abridge;
mod compare;

use super::edits::Edits;
use super::pieces::Splice;
use crate::yaml::dialect::Dialect;
use crate::yaml::read::{self, json_end::json_end, split::Chunk};
use crate::yaml::tree::node::Node;

/// What the check learnt about an edited text that passed.
pub struct Checked {
    pub ends_in_block_scalar: bool,
}

/// `None` unless `splices` make the document of `root` mean what `edits` ask for.
pub fn check<'d>(root: Node<'d>, edits: &Edits<'d>, splices: &[Splice]) -> Option<Checked> {
    let abridged = abridge::abridge(root, edits, splices);
    let dialect = root.tree.text.dialect;
    // The readers take any flow YAML, and kubectl's reader of JSON does not.
    if dialect == Dialect::Json && json_end(&abridged.text, 0) != Some(abridged.text.len()) {
        return None;
    }
    let result = read::tree(Chunk::whole(&abridged.text, dialect)).ok()?;
    let new_root = result.root()?;
    if result.nodes.ignored_from.is_some() != root.tree.nodes.ignored_from.is_some() {
        return None;
    }
    if !compare::is_edited(new_root, root, edits, &abridged.omissions) {
        return None;
    }
    let last = result.node(new_root.subtree().end - 1);
    Some(Checked {
        ends_in_block_scalar: last.is_block_scalar(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::edit::edits::{Edit, PathStep};
    use crate::yaml::edit::new_value::NewValue;

    const TEXT: &str = "top:\n  map:\n    a: b\n  large:\n    text: |\n      a value long enough to be left out of the check\nlast: c\n";

    /// Checks `TEXT` with `text` inserted before `anchor`, against setting `top.map.new` to `x`.
    fn passes(anchor: &str, text: &str) -> bool {
        let document = read::tree(Chunk::whole(TEXT.as_bytes(), Dialect::Yaml)).unwrap();
        let mut edits = Edits::default();
        edits
            .at(&[PathStep::Key("top"), PathStep::Key("map")])
            .insert("new", Edit::Set(NewValue::Text("x".into())));
        let insert = |anchor: &str, text: &str| {
            let at = TEXT.find(anchor).unwrap();
            Splice {
                range: at..at,
                text: text.into(),
            }
        };
        let mut splices = vec![insert(anchor, text)];
        if anchor != "  large" {
            splices.insert(0, insert("  large", "    new: x\n"));
        }
        check(document.root().unwrap(), &edits, &splices).is_some()
    }

    #[test]
    fn the_intended_edit_passes() {
        assert!(passes("  large", "    new: x\n"));
        assert!(passes("last", "# a comment\n"));
    }

    #[test]
    fn a_wrong_edit_fails() {
        for text in [
            "",
            "    new: y\n",
            "  new: x\n",
            "    new: x\n    other: x\n",
            "    new: 'x\n",
            "    new: x\n  ",
            "    new: x\n    a: c\n",
        ] {
            assert!(!passes("  large", text), "{text:?}");
        }
    }

    #[test]
    fn json_must_stay_json() {
        let document = read::tree(Chunk::whole(br#"{"a":1}"#, Dialect::Json)).unwrap();
        let mut edits = Edits::default();
        edits.insert("b", Edit::Set(NewValue::Text("c".into())));
        let passes = |text: &str| {
            check(
                document.root().unwrap(),
                &edits,
                &[Splice {
                    range: 6..6,
                    text: text.into(),
                }],
            )
            .is_some()
        };
        assert_eq!(
            [r#","b":"c""#, ", b: c", r#","b":"c","#].map(passes),
            [true, false, false]
        );
    }

    #[test]
    fn text_that_runs_into_a_large_value_fails() {
        assert!(!passes(
            "last",
            "      # no comment, but one more line of the value\n"
        ));
    }
}
