//! `KEY[=GLOB]`: a key that a rule's pods must have.

use glob::Pattern;

use super::patterns::glob;
use crate::k8s::{Field, validation};

#[derive(Clone, Debug)]
pub struct Requirement {
    pub field: Field,
    pub key: String,
    /// `None` accepts any value that is not empty.
    pub value: Option<Pattern>,
}

impl Requirement {
    pub fn parse(field: Field, text: &str) -> Result<Self, String> {
        let (key, value) = match text.split_once('=') {
            Some((key, value)) => (key, Some(value)),
            None => (text, None),
        };
        validation::check_key(field, key)?;
        if value == Some("") {
            return Err(format!(
                "nothing follows the `=`, and an empty value does not count; write just {key}"
            ));
        }
        if field == Field::Labels && value.is_some_and(|value| value.contains([',', '=', ' '])) {
            return Err("no label value can match that; give one KEY=GLOB at a time".to_owned());
        }
        Ok(Self {
            field,
            key: key.to_owned(),
            value: value.map(glob).transpose()?,
        })
    }

    /// What is wrong with a pod that has `value` for the key.
    pub fn complaint(&self, value: Option<&str>) -> Option<String> {
        let noun = self.field.singular();
        let key = &self.key;
        let Some(value) = value else {
            return Some(format!("the pods lack the required {noun} {key}"));
        };
        if value.is_empty() {
            return Some(format!("the required pod {noun} {key} is empty"));
        }
        match &self.value {
            Some(wanted) if !wanted.matches(value) => Some(format!(
                "the pod {noun} {key} is {value:?}, and must match {:?}",
                wanted.as_str()
            )),
            _ => None,
        }
    }
}
