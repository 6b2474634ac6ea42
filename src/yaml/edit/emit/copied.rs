//! What both styles need in order to write a copy of a node.

use std::borrow::Cow;

use crate::yaml::edit::new_value::NewValue;
use crate::yaml::quoting::is_printable_text;
use crate::yaml::scalar::ScalarType;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::{Spelling, Style, Tag};

/// Turns the copy of a map or list into a map or list of copies, and that of a number, a boolean
/// or null into a literal. A `Copy` that remains is text.
pub fn unfold<'v, 'd>(value: &'v NewValue<'d>) -> Cow<'v, NewValue<'d>> {
    let &NewValue::Copy(node) = value else {
        return Cow::Borrowed(value);
    };
    let unfolded = match node.scalar_type() {
        Some(ScalarType::Text) => return Cow::Borrowed(value),
        Some(ScalarType::Null) => NewValue::Literal("null".to_owned()),
        Some(ScalarType::Bool | ScalarType::Number) => {
            NewValue::Literal(node.text().unwrap_or_default().to_owned())
        }
        None if node.is_list() => NewValue::List(node.items().map(NewValue::Copy).collect()),
        None => {
            let entries = node.entries().into_iter();
            let copies = entries.map(|(key, value)| (key.to_owned(), NewValue::Copy(value)));
            NewValue::Map(copies.collect())
        }
    };
    Cow::Owned(unfolded)
}

/// How a scalar is written in its document.
pub struct SourceText<'d> {
    pub style: Style,
    /// `"!!str "` or nothing.
    pub tag: &'static str,
    pub text: &'d str,
}

impl<'d> SourceText<'d> {
    /// `None` unless that text would mean the same in another place.
    pub fn of(node: Node<'d>) -> Option<Self> {
        let scalar = node.scalar()?;
        let tag = match scalar.tag {
            None => "",
            Some(Tag::Core(ScalarType::Text)) => "!!str ",
            Some(_) => return None,
        };
        let text = node.resolved().spelling();
        if scalar.spelling != Spelling::Reusable
            || text.is_empty()
            || !is_printable_text(text, b"\n\r\t")
        {
            return None;
        }
        Some(Self {
            style: scalar.style,
            tag,
            text,
        })
    }
}
