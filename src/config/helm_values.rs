//! The `podAnnotations` and `podLabels` in Helm's values files and `--set` arguments.

use std::collections::HashSet;
use std::str::FromStr;

use crate::diagnostic::{Diagnostic, Source, Topic};
use crate::k8s::{Field, validation};
use crate::yaml::{self, Mark, Node, Problem};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Text(String),
    Remove,
    /// It holds `{{`, so only the chart knows the value.
    Templated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodValue {
    /// The segments before `podAnnotations` or `podLabels`.
    pub path: Vec<String>,
    pub field: Field,
    pub key: String,
    pub setting: Setting,
    /// What Helm reads, if a values file spells a number or a boolean.
    pub typed: Option<serde_json::Value>,
    /// Where a values file has it.
    pub mark: Option<Mark>,
}

fn field_named(segment: &str) -> Option<Field> {
    Field::BOTH
        .into_iter()
        .find(|&field| PodValue::map_name(field) == segment)
}

/// In these annotations, `{{` starts a template for Vault's agent.
fn is_vaults(field: Field, key: &str) -> bool {
    field == Field::Annotations && key.starts_with("vault.hashicorp.com/")
}

impl PodValue {
    /// Whether it is a value for Vault that a chart's `tpl` is meant to read first, as in ``{{`{{ end }}`}}``.
    pub fn is_for_helm_too(&self) -> bool {
        let signs = ["`", "\"{{", ".Values", ".Release", ".Chart", "include \""];
        matches!(&self.setting, Setting::Text(text) if text.contains("{{") && signs.iter().any(|sign| text.contains(sign)))
    }

    pub fn map_name(field: Field) -> &'static str {
        match field {
            Field::Annotations => "podAnnotations",
            Field::Labels => "podLabels",
        }
    }

    /// Whether a chart prints it as `rendered` though it is spelled otherwise, as `1.1` for `1.10`.
    pub fn is_respelled_as(&self, rendered: &str) -> bool {
        self.typed
            .as_ref()
            .is_some_and(|typed| match typed.as_f64() {
                Some(number) => rendered.parse() == Ok(number),
                None => rendered.parse().ok() == typed.as_bool(),
            })
    }

    fn new(
        path: &[String],
        field: Field,
        key: &str,
        value: Option<&str>,
        mark: Option<Mark>,
    ) -> Result<Self, String> {
        let setting = match value {
            _ if key.contains("{{")
                || value.is_some_and(|value| value.contains("{{") && !is_vaults(field, key)) =>
            {
                Setting::Templated
            }
            _ => {
                validation::check_unfilled_entry(field, key, value.unwrap_or_default())?;
                value.map_or(Setting::Remove, |value| Setting::Text(value.to_owned()))
            }
        };
        Ok(Self {
            path: path.to_vec(),
            field,
            key: key.to_owned(),
            setting,
            typed: None,
            mark,
        })
    }
}

/// One `--set` argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetValues(pub Vec<SetItem>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetItem {
    Value(PodValue),
    /// A whole map is null, which drops what came before in it.
    NullMap {
        path: Vec<String>,
        field: Field,
    },
}

/// Splits at each `separator` that no backslash escapes, and keeps the escapes.
fn split_unescaped(text: &str, separator: char, limit: usize) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    text.splitn(limit, move |character| {
        let splits = character == separator && !escaped;
        escaped = character == '\\' && !escaped;
        splits
    })
}

fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|first| {
            if first == '\\' {
                characters.next()
            } else {
                Some(first)
            }
        })
    })
    .collect()
}

impl FromStr for SetValues {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        split_unescaped(text, ',', usize::MAX)
            .filter(|pair| !pair.is_empty())
            .map(set_value)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

fn set_value(pair: &str) -> Result<SetItem, String> {
    let [name, value] = split_unescaped(pair, '=', 2).collect::<Vec<_>>()[..] else {
        return Err(format!(
            "{pair:?} has no value; write a comma within a value as `\\,`"
        ));
    };
    let segments: Vec<_> = split_unescaped(name, '.', usize::MAX)
        .map(unescape)
        .collect();
    let Some((at, field)) = segments
        .iter()
        .enumerate()
        .find_map(|(at, segment)| Some((at, field_named(segment)?)))
    else {
        return Err(format!(
            "{name} is not under podAnnotations or podLabels; give other values to Helm"
        ));
    };
    let key = match &segments[at + 1..] {
        [key] => key,
        [] if value.eq_ignore_ascii_case("null") => {
            return Ok(SetItem::NullMap {
                path: segments[..at].to_vec(),
                field,
            });
        }
        [] => return Err(format!("{name} names no key; write {name}.KEY=VALUE")),
        parts => {
            return Err(format!(
                "the dots in a key need a backslash each: {}",
                parts.join("\\.")
            ));
        }
    };
    if value.starts_with('{') && !value.starts_with("{{") {
        return Err(format!(
            "to Helm, the value of {name} is a list; write a leading brace as `\\{{`"
        ));
    }
    let value = unescape(value);
    let value = (!value.eq_ignore_ascii_case("null")).then_some(&*value);
    PodValue::new(&segments[..at], field, key, value, None).map(SetItem::Value)
}

#[derive(Default)]
pub struct ValuesFile {
    /// Every entry of a `podAnnotations` or `podLabels` map, in order.
    pub values: Vec<PodValue>,
    /// The paths of its null values.
    nulls: HashSet<Vec<String>>,
    /// The path, field and key of each of `values`.
    replaced: HashSet<(Vec<String>, Field, String)>,
}

impl ValuesFile {
    /// Whether Helm drops an earlier file's value, since this one replaces it or sets a map above it to null.
    pub fn cancels(&self, earlier: &PodValue) -> bool {
        let path = [
            &earlier.path[..],
            &[PodValue::map_name(earlier.field).to_owned()],
        ]
        .concat();
        self.replaced
            .contains(&(earlier.path.clone(), earlier.field, earlier.key.clone()))
            || (1..=path.len()).any(|length| self.nulls.contains(&path[..length]))
    }
}

pub fn read_values(
    source: &Source,
    messages: &mut Vec<Diagnostic>,
) -> Result<ValuesFile, Diagnostic> {
    let mut reader = Reader::default();
    for chunk in yaml::split(&source.bytes) {
        let read = chunk.parse().and_then(|document| match document.root() {
            Some(root) if !root.is_map() => Err(root.mistyped("a values file", "a map")),
            root => root.map_or(Ok(()), |root| reader.search(root)),
        });
        read.map_err(|problem| source.diagnose(problem))?;
    }
    messages.extend(
        reader
            .warnings
            .into_iter()
            .map(|problem| source.locate(Topic::NotAMap.warning(problem))),
    );
    Ok(reader.file)
}

#[derive(Default)]
struct Reader {
    path: Vec<String>,
    file: ValuesFile,
    warnings: Vec<Problem>,
}

impl Reader {
    fn search(&mut self, node: Node<'_>) -> Result<(), Problem> {
        for (key, value) in node.entries() {
            match field_named(key) {
                _ if value.is_null() => drop(
                    self.file
                        .nulls
                        .insert([&self.path[..], &[key.to_owned()]].concat()),
                ),
                Some(field) => self.read_map(key, field, value)?,
                None => self.search_within(key.to_owned(), value)?,
            }
        }
        // An item has no key, so its `name` stands for it.
        node.items().enumerate().try_for_each(|(index, item)| {
            self.search_within(
                item.find_text(&["name"])
                    .map_or_else(|| format!("[{index}]"), str::to_owned),
                item,
            )
        })
    }

    fn search_within(&mut self, segment: String, node: Node<'_>) -> Result<(), Problem> {
        self.path.push(segment);
        self.search(node)?;
        self.path.pop();
        Ok(())
    }

    fn read_map(&mut self, name: &str, field: Field, map: Node<'_>) -> Result<(), Problem> {
        if map.items().next().is_some() || map.text().is_some_and(|text| !text.trim().is_empty()) {
            let message = format!(
                "{name} is {}, not a map, so it is left to the chart",
                map.describe()
            );
            self.warnings.push(Problem::at(map.mark(), message));
        }
        for (key, value) in map.entries() {
            let text = value.utf8_text(key)?;
            let typed = value
                .to_json()
                .ok()
                .filter(|typed| typed.is_number() || typed.is_boolean());
            let value = PodValue::new(
                &self.path,
                field,
                key,
                (!value.is_null()).then_some(text),
                Some(value.mark()),
            )
            .map_err(|cause| Problem::at(value.mark(), cause))?;
            self.file
                .replaced
                .insert((self.path.clone(), field, key.to_owned()));
            self.file.values.push(PodValue { typed, ..value });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_follows_helms_escapes() {
        let SetValues(values) = r"a.b.podAnnotations.x\.io/y=1\,2=3\\,podLabels.z=NULL,"
            .parse()
            .unwrap();
        let found: Vec<_> = values
            .iter()
            .filter_map(|item| {
                if let SetItem::Value(value) = item {
                    Some(value)
                } else {
                    None
                }
            })
            .map(|value| {
                (
                    value.path.join("."),
                    value.field,
                    value.key.as_str(),
                    value.setting.clone(),
                )
            })
            .collect();
        assert_eq!(
            found,
            [
                (
                    "a.b".into(),
                    Field::Annotations,
                    "x.io/y",
                    Setting::Text(r"1,2=3\".into())
                ),
                (String::new(), Field::Labels, "z", Setting::Remove)
            ]
        );
    }

    #[test]
    fn set_explains_each_slip() {
        for (text, hint) in [
            ("podAnnotations.x.io/y=1", r"x\.io/y"),
            ("podAnnotations.a=1,2", r"\,"),
            ("podAnnotations=a", "names no key"),
            ("podAnnotations.a={b}", "a list"),
            ("podLabels.a=b c", "b c"),
        ] {
            assert!(
                text.parse::<SetValues>().unwrap_err().contains(hint),
                "{text}"
            );
        }
    }
}
