//! Label selectors, from `-l` or from a workload's `selector`.

use std::str::FromStr;

use super::field::Field;
use super::validation;
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector {
    requirements: Vec<LabelRequirement>,
    /// As the user gave it to `-l`. It is empty for a selector from a manifest.
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LabelRequirement {
    key: String,
    test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    DoesNotExist,
    GreaterThan(i64),
    LessThan(i64),
}

impl Selector {
    /// Reads `matchLabels` and `matchExpressions`, or the plain map that older kinds have.
    pub fn from_node(selector: Node<'_>) -> Self {
        let mut requirements = Vec::new();
        let labels = selector.find(&["matchLabels"]).unwrap_or(selector);
        for (key, value) in labels.entries() {
            if !matches!(key, "matchLabels" | "matchExpressions")
                && let Some(value) = value.text()
            {
                let test = Test::In(vec![value.to_owned()]);
                requirements.push(LabelRequirement::new(key, test));
            }
        }
        let expressions = selector.find_items(&["matchExpressions"]);
        requirements.extend(expressions.filter_map(LabelRequirement::from_expression));
        Self {
            requirements,
            text: String::new(),
        }
    }

    /// `label` gives the value of a label by its key.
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
            .filter(move |requirement| !requirement.test.passes(label(&requirement.key)))
            .map(|requirement| requirement.key.as_str())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.requirements
            .iter()
            .map(|requirement| requirement.key.as_str())
    }

    /// The labels that every match has, each with the values that it may have.
    pub fn required_values(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.requirements
            .iter()
            .filter_map(|requirement| match &requirement.test {
                Test::In(values) => Some((requirement.key.as_str(), values.as_slice())),
                _ => None,
            })
    }

    /// A label that every match has, with its value.
    pub fn required_label(&self) -> Option<(&str, &str)> {
        for (key, values) in self.required_values() {
            if let [value] = values {
                return Some((key, value));
            }
        }
        None
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut requirements = Vec::new();
        if !text.trim().is_empty() {
            for part in split_outside_parentheses(text) {
                requirements.push(LabelRequirement::parse(part.trim())?);
            }
        }
        Ok(Self {
            requirements,
            text: text.to_owned(),
        })
    }
}

/// `a in (b,c)` and `d` for `a in (b,c),d`.
fn split_outside_parentheses(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_set = false;
    text.split(move |character| {
        match character {
            '(' => is_in_set = true,
            ')' => is_in_set = false,
            _ => {}
        }
        character == ',' && !is_in_set
    })
}

impl LabelRequirement {
    fn new(key: &str, test: Test) -> Self {
        Self {
            key: key.to_owned(),
            test,
        }
    }

    /// Reads an item of `matchExpressions`. `None` if it is malformed.
    fn from_expression(expression: Node<'_>) -> Option<Self> {
        let values = expression.find_items(&["values"]).filter_map(Node::text);
        let values = values.map(str::to_owned).collect();
        let test = match expression.find_text(&["operator"])? {
            "In" => Test::In(values),
            "NotIn" => Test::NotIn(values),
            "Exists" => Test::Exists,
            "DoesNotExist" => Test::DoesNotExist,
            _ => return None,
        };
        Some(Self::new(expression.find_text(&["key"])?, test))
    }

    /// Reads one requirement as `kubectl -l` spells it.
    fn parse(text: &str) -> Result<Self, String> {
        if let Some(key) = text.strip_prefix('!') {
            let key = key.trim();
            validation::check_key(Field::Labels, key)?;
            return Ok(Self::new(key, Test::DoesNotExist));
        }
        let key_end = text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c));
        let (key, rest) = text.split_at(key_end.unwrap_or(text.len()));
        validation::check_key(Field::Labels, key)?;

        let rest = rest.trim_start();
        let test = if rest.is_empty() {
            Test::Exists
        } else if let Some(value) = rest.strip_prefix("==").or(rest.strip_prefix('=')) {
            Test::In(vec![parse_value(key, value)?])
        } else if let Some(value) = rest.strip_prefix("!=") {
            Test::NotIn(vec![parse_value(key, value)?])
        } else if let Some(set) = rest.strip_prefix("in") {
            Test::In(parse_set(text, key, set)?)
        } else if let Some(set) = rest.strip_prefix("notin") {
            Test::NotIn(parse_set(text, key, set)?)
        } else if let Some(bound) = rest.strip_prefix('>') {
            Test::GreaterThan(parse_bound(text, bound)?)
        } else if let Some(bound) = rest.strip_prefix('<') {
            Test::LessThan(parse_bound(text, bound)?)
        } else {
            return Err(malformed(text));
        };
        Ok(Self::new(key, test))
    }
}

fn parse_value(key: &str, value: &str) -> Result<String, String> {
    let value = value.trim();
    validation::check_entry(Field::Labels, key, value)?;
    Ok(value.to_owned())
}

fn parse_set(requirement: &str, key: &str, set: &str) -> Result<Vec<String>, String> {
    let opened = set.trim().strip_prefix('(');
    let Some(values) = opened.and_then(|rest| rest.strip_suffix(')')) else {
        return Err(malformed(requirement));
    };
    let values = values.split(',');
    values.map(|value| parse_value(key, value)).collect()
}

fn parse_bound(requirement: &str, bound: &str) -> Result<i64, String> {
    bound
        .trim()
        .parse()
        .map_err(|_| format!("{requirement:?} compares with something that is not a whole number"))
}

fn malformed(requirement: &str) -> String {
    format!(
        "{requirement:?} is not a label requirement such as `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` or `!a`"
    )
}

impl Test {
    /// `label` is the value of the label, if there is one.
    fn passes(&self, label: Option<&str>) -> bool {
        let is_among = |values: &[String]| values.iter().any(|value| Some(value.as_str()) == label);
        let number = || label?.parse::<i64>().ok();
        match self {
            Self::In(values) => is_among(values),
            Self::NotIn(values) => !is_among(values),
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::GreaterThan(bound) => number().is_some_and(|number| number > *bound),
            Self::LessThan(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(selector: &str) -> bool {
        let labels = [("tier", "web"), ("size", "3"), ("empty", "")];
        let labels = std::collections::HashMap::from(labels);
        let selector: Selector = selector.parse().unwrap();
        selector.matches(|key| labels.get(key).copied())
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
