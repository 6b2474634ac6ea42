//! Finds the `podAnnotations` and `podLabels` in a Helm values file, at any depth.

use std::collections::HashSet;

use super::pod_value::PodValue;
use crate::diagnostic::{Diagnostic, Source, Topic};
use crate::k8s::Field;
use crate::yaml::{self, Chunk, Node, Problem};

pub fn read_values(
    source: &Source,
    messages: &mut Vec<Diagnostic>,
) -> Result<ValuesFile, Diagnostic> {
    let mut reader = ValuesReader::default();
    for chunk in yaml::split(&source.bytes) {
        reader
            .read_document(chunk)
            .map_err(|problem| source.diagnose(problem))?;
    }
    for problem in reader.warnings {
        messages.push(source.locate(Topic::NotAMap.warning(problem)));
    }
    Ok(reader.file)
}

#[derive(Default)]
pub struct ValuesFile {
    /// Every entry of a `podAnnotations` or `podLabels` map, in order.
    pub values: Vec<PodValue>,
    /// The whole path of each of `values`, such as `controller`, `podLabels`, `team`.
    value_paths: HashSet<Vec<String>>,
    /// The paths of the other keys whose value is null.
    null_paths: HashSet<Vec<String>>,
}

impl ValuesFile {
    /// Whether Helm drops an earlier file's value, since this file replaces it or sets a map above it to null.
    pub fn cancels(&self, earlier: &PodValue) -> bool {
        let path = whole_path(earlier);
        self.value_paths.contains(&path)
            || (1..path.len()).any(|length| self.null_paths.contains(&path[..length]))
    }
}

fn whole_path(value: &PodValue) -> Vec<String> {
    let mut path = value.path.clone();
    path.push(PodValue::map_name(value.field).to_owned());
    path.push(value.key.clone());
    path
}

#[derive(Default)]
struct ValuesReader {
    /// The keys that lead to the node at hand.
    path: Vec<String>,
    file: ValuesFile,
    warnings: Vec<Problem>,
}

impl ValuesReader {
    fn read_document(&mut self, chunk: Chunk<'_>) -> Result<(), Problem> {
        let document = chunk.parse()?;
        match document.root() {
            None => Ok(()),
            Some(root) if root.is_map() => self.search(root),
            Some(root) => Err(root.mistyped("a values file", "a map")),
        }
    }

    fn search(&mut self, node: Node<'_>) -> Result<(), Problem> {
        for (key, value) in node.entries() {
            if value.is_null() {
                let mut path = self.path.clone();
                path.push(key.to_owned());
                self.file.null_paths.insert(path);
            } else if let Some(field) = PodValue::field_named(key) {
                self.read_pod_map(field, value)?;
            } else {
                self.search_under(key.to_owned(), value)?;
            }
        }
        for (index, item) in node.items().enumerate() {
            // An item of a list has no key, so its `name` stands for it.
            let segment = match item.find_text(&["name"]) {
                Some(name) => name.to_owned(),
                None => format!("[{index}]"),
            };
            self.search_under(segment, item)?;
        }
        Ok(())
    }

    fn search_under(&mut self, segment: String, node: Node<'_>) -> Result<(), Problem> {
        self.path.push(segment);
        self.search(node)?;
        self.path.pop();
        Ok(())
    }

    fn read_pod_map(&mut self, field: Field, map: Node<'_>) -> Result<(), Problem> {
        let has_items = map.items().next().is_some();
        let has_text = map.text().is_some_and(|text| !text.trim().is_empty());
        if has_items || has_text {
            let message = format!(
                "{} is {}, not a map, so it is left to the chart",
                PodValue::map_name(field),
                map.describe()
            );
            self.warnings.push(Problem::at(map.mark(), message));
        }
        for (key, node) in map.entries() {
            let value = self.read_value(field, key, node)?;
            self.file.value_paths.insert(whole_path(&value));
            self.file.values.push(value);
        }
        Ok(())
    }

    fn read_value(&self, field: Field, key: &str, node: Node<'_>) -> Result<PodValue, Problem> {
        let text = node.utf8_text(key)?;
        let text = if node.is_null() { None } else { Some(text) };
        let mut value = PodValue::new(&self.path, field, key, text)
            .map_err(|cause| Problem::at(node.mark(), cause))?;
        value.mark = Some(node.mark());
        if let Ok(json) = node.to_json()
            && (json.is_number() || json.is_boolean())
        {
            value.typed = Some(json);
        }
        Ok(value)
    }
}
