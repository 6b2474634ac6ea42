//! Copies a node of a parsed document into a value.

use memchr::memmem;

use super::BuiltValue;
use crate::input::InputId;
use crate::repository::kustomize::doubt::{Doubt, DoubtCause};
use crate::yaml::{Node, ScalarType};

const IMAGE_POLICY: &[u8] = b"$imagepolicy";

/// A text with comments such as `# {"$imagepolicy": "apps:web"}`. Flux rewrites the scalar before each.
#[derive(Clone, Copy)]
pub struct ImagePolicies<'t> {
    text: &'t [u8],
    by: InputId,
}

impl<'t> ImagePolicies<'t> {
    /// `None` if `text` mentions no image policy.
    pub fn find(text: &'t [u8], by: InputId) -> Option<Self> {
        memmem::find(text, IMAGE_POLICY)?;
        Some(Self { text, by })
    }

    fn covers(self, scalar: Node<'_>) -> bool {
        let after = &self.text[scalar.end_mark().offset()..];
        let line_end = memchr::memchr(b'\n', after).unwrap_or(after.len());
        let rest_of_line = after[..line_end].trim_ascii_start();
        rest_of_line.starts_with(b"#") && memmem::find(rest_of_line, IMAGE_POLICY).is_some()
    }
}

impl BuiltValue {
    /// `policies` are those of the text that `node` was parsed from.
    pub fn from_node(node: Node<'_>, policies: Option<ImagePolicies<'_>>) -> Self {
        let convert = |child| Self::from_node(child, policies);
        if node.is_list() {
            return Self::list(node.items().map(convert));
        }
        let Some(scalar_type) = node.scalar_type() else {
            let pairs = node.written_pairs().into_iter();
            return pairs.map(|(key, value)| (key, convert(value))).collect();
        };

        let text = node.text().unwrap_or_default();
        let scalar = match scalar_type {
            ScalarType::Null => Self::Null,
            ScalarType::Text => Self::Text(text.into()),
            _ => Self::Literal(text.into()),
        };
        match policies {
            Some(policies) if policies.covers(node) => {
                scalar.doubted(Doubt::new(DoubtCause::ImagePolicy, policies.by))
            }
            _ => scalar,
        }
    }
}
