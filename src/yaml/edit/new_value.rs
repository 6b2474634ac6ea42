//! Data that an edit writes.

use serde_json::Value as Json;

use crate::yaml::tree::node::Node;

#[derive(Clone)]
pub enum NewValue<'d> {
    Text(String),
    /// A number, a boolean or null, as it is to be spelled.
    Literal(String),
    /// Whatever the node means, in its own spelling where that fits.
    Copy(Node<'d>),
    Map(Vec<(String, NewValue<'d>)>),
    List(Vec<NewValue<'d>>),
}

impl NewValue<'_> {
    pub(super) fn is_list(&self) -> bool {
        match self {
            Self::List(_) => true,
            Self::Copy(node) => node.is_list(),
            _ => false,
        }
    }

    #[cfg(feature = "webhook")]
    pub fn to_json(&self) -> Result<Json, crate::yaml::problem::Problem> {
        use crate::yaml::problem::Problem;
        match self {
            Self::Text(text) => Ok(text.as_str().into()),
            Self::Literal(literal) => {
                serde_json::from_str(literal).map_err(|error| Problem::new(error.to_string()))
            }
            Self::Copy(node) => node.to_json(),
            Self::Map(entries) => {
                let mut object = serde_json::Map::new();
                for (key, value) in entries {
                    object.insert(key.clone(), value.to_json()?);
                }
                Ok(Json::Object(object))
            }
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }
}

impl From<Json> for NewValue<'_> {
    fn from(json: Json) -> Self {
        match json {
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(object) => {
                let entries = object.into_iter().map(|(key, value)| (key, value.into()));
                Self::Map(entries.collect())
            }
            literal => Self::Literal(literal.to_string()),
        }
    }
}
