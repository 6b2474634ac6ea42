//! Label selectors, from `-l` or from a workload's `selector`.

use std::str::FromStr;

use super::field::Field;
use super::validation;
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector {
    requirements: Vec<(String, Test)>,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
}

impl Test {
    fn passes(&self, label: Option<&str>) -> bool {
        let is_among = |values: &[String]| values.iter().any(|value| Some(value.as_str()) == label);
        let number = || label.and_then(|label| label.parse::<i64>().ok());
        match self {
            Self::In(values) => is_among(values),
            Self::NotIn(values) => !is_among(values),
            Self::Exists => label.is_some(),
            Self::Absent => label.is_none(),
            Self::Above(bound) => number().is_some_and(|number| number > *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

impl Selector {
    /// Reads `matchLabels` and `matchExpressions`, or the plain map that older kinds have.
    pub fn from_node(selector: Node<'_>) -> Self {
        let text = |node: Node<'_>| node.text().map(str::to_owned);
        let labels = selector
            .find(&["matchLabels"])
            .unwrap_or(selector)
            .entries()
            .into_iter();
        let labels = labels.filter(|(key, _)| !matches!(*key, "matchLabels" | "matchExpressions"));
        let equalities =
            labels.filter_map(|(key, value)| Some((key.to_owned(), Test::In(vec![text(value)?]))));
        let expressions = selector
            .find_items(&["matchExpressions"])
            .filter_map(|expression| {
                let values = expression
                    .find_items(&["values"])
                    .filter_map(text)
                    .collect();
                let test = match expression.find_text(&["operator"])? {
                    "In" => Test::In(values),
                    "NotIn" => Test::NotIn(values),
                    "Exists" => Test::Exists,
                    "DoesNotExist" => Test::Absent,
                    _ => return None,
                };
                Some((expression.find_text(&["key"])?.to_owned(), test))
            });
        Self {
            requirements: equalities.chain(expressions).collect(),
            text: String::new(),
        }
    }

    pub fn matches<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.failing_keys(label).next().is_none()
    }

    /// The keys of the requirements that the labels do not meet.
    pub fn failing_keys<'l>(
        &self,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> impl Iterator<Item = &str> {
        self.requirements
            .iter()
            .filter(move |(key, test)| !test.passes(label(key)))
            .map(|(key, _)| key.as_str())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.requirements.iter().map(|(key, _)| key.as_str())
    }

    /// The labels that every match has, each with the values that it may have.
    pub fn required_values(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.requirements
            .iter()
            .filter_map(|(key, test)| match test {
                Test::In(values) => Some((key.as_str(), values.as_slice())),
                _ => None,
            })
    }

    /// A label that every match has, with its value.
    pub fn required_label(&self) -> Option<(&str, &str)> {
        self.required_values()
            .find(|(_, values)| values.len() == 1)
            .map(|(key, values)| (key, values[0].as_str()))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut in_set = false;
        let parts = text.split(|character| {
            in_set = character == '(' || in_set && character != ')';
            character == ',' && !in_set
        });
        let requirements = parts
            .filter(|_| !text.trim().is_empty())
            .map(|part| requirement(part.trim()));
        Ok(Self {
            requirements: requirements.collect::<Result<_, _>>()?,
            text: text.to_owned(),
        })
    }
}

fn requirement(text: &str) -> Result<(String, Test), String> {
    let malformed = || {
        format!(
            "{text:?} is not a label requirement such as `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` or `!a`"
        )
    };
    if let Some(key) = text.strip_prefix('!').map(str::trim) {
        return validation::check_key(Field::Labels, key).map(|()| (key.to_owned(), Test::Absent));
    }
    let (key, rest) = text.split_at(
        text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c))
            .unwrap_or(text.len()),
    );
    validation::check_key(Field::Labels, key)?;
    let value = |value: &str| {
        validation::check_entry(Field::Labels, key, value.trim()).map(|()| value.trim().to_owned())
    };
    let set = |set: &str| {
        let inner = set
            .trim()
            .strip_prefix('(')
            .and_then(|set| set.strip_suffix(')'));
        inner
            .ok_or_else(malformed)?
            .split(',')
            .map(value)
            .collect::<Result<_, _>>()
    };
    let bound = |bound: &str| {
        bound
            .trim()
            .parse()
            .map_err(|_| format!("{text:?} compares with something that is not a whole number"))
    };

    let rest = rest.trim_start();
    let operator = ["==", "=", "!=", "in", "notin", ">", "<"]
        .into_iter()
        .find(|operator| rest.starts_with(operator));
    let operand = &rest[operator.map_or(0, str::len)..];
    let test = match operator {
        Some("==" | "=") => Test::In(vec![value(operand)?]),
        Some("!=") => Test::NotIn(vec![value(operand)?]),
        Some("in") => Test::In(set(operand)?),
        Some("notin") => Test::NotIn(set(operand)?),
        Some(">") => Test::Above(bound(operand)?),
        Some("<") => Test::Below(bound(operand)?),
        _ if rest.is_empty() => Test::Exists,
        _ => return Err(malformed()),
    };
    Ok((key.to_owned(), test))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(selector: &str) -> bool {
        let labels = [("tier", "web"), ("size", "3"), ("empty", "")];
        selector.parse::<Selector>().unwrap().matches(|key| {
            labels
                .iter()
                .find(|label| label.0 == key)
                .map(|label| label.1)
        })
    }

    #[test]
    fn every_operator() {
        for selector in [
            "",
            "tier",
            "!x",
            "tier = web",
            "tier==web,size>2",
            "size<4",
            "x!=y",
            "tier in (db, web),x notin(a)",
            "empty=",
        ] {
            assert!(matches(selector), "{selector}");
        }
        for selector in [
            "x",
            "!tier",
            "tier!=web",
            "tier notin (web,db)",
            "tier=web,size>3",
            "tier>1",
            "x in (a)",
            "x=",
        ] {
            assert!(!matches(selector), "{selector}");
        }
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for selector in [
            "a b", "a in b", "a in (b", "a=b=c", "a=b,", "=b", "!a=b", "a>x", "a=b c",
        ] {
            assert!(selector.parse::<Selector>().is_err(), "{selector}");
        }
    }
}
