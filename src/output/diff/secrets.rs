//! Finds what a diff must not show of one document.

use std::ops::Range;

use crate::diagnostic::secrecy::{may_be_secret, states};
use crate::k8s::{self, FoundResource, Resource};
use crate::yaml::{self, Chunk, Document, Node};

/// The keys under which a Secret has its values.
const DATA_KEYS: [&str; 2] = ["data", "stringData"];
/// A string that has none of these words cannot hold anything that `Search` looks for.
const TELLING_WORDS: [&str; 5] = ["env", "Secret", "data", "stringData", "vars"];
/// How many strings within strings are parsed, such as JSON in an annotation in a ConfigMap.
const MOST_NESTED_STRINGS: usize = 3;

/// Ranges of the text that the document is part of. They may overlap.
#[derive(Default)]
pub struct Secrets {
    /// These are never printed: a Secret, the values of `env` and of a config's `vars`, and the
    /// comments among them.
    pub masked: Vec<Range<usize>>,
    /// These only lie around something secret. They are left out unless their line changes.
    pub suspect: Vec<Range<usize>>,
    /// The document itself is a Secret, or cannot be told from one.
    pub is_whole_document: bool,
}

/// Which comments count as secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretComments {
    /// Those in a Secret or under `env`.
    AmongSecrets,
    All,
}

pub fn find(chunk: Chunk<'_>, comments: SecretComments) -> Secrets {
    let mut search = Search::default();
    let Ok(document) = chunk.parse() else {
        search.secrets.masked.push(chunk.range());
        search.secrets.is_whole_document = true;
        return search.secrets;
    };
    search.document(&document, chunk);
    if comments == SecretComments::All
        && let Some(root) = document.root()
    {
        search.secrets.masked.extend(root.comments());
    }
    if let Some(start) = document.ignored_text() {
        search
            .secrets
            .masked
            .push(start.offset()..chunk.range().end);
    }
    search.secrets
}

#[derive(Default)]
struct Search {
    secrets: Secrets,
    /// How many strings lie around the document. It is 0 for a document of the input.
    depth: usize,
}

impl Search {
    fn document(&mut self, document: &Document<'_>, chunk: Chunk<'_>) {
        let Some(root) = document.root() else {
            return;
        };
        for found in k8s::find_resources(root) {
            match found {
                FoundResource::Resource(resource) if self.holds_secret(&resource) => {
                    self.add_secret(resource.node);
                    self.secrets.is_whole_document |= resource.path.is_empty();
                }
                FoundResource::Kindless(_) if may_be_secret(chunk.bytes) => {
                    self.secrets.suspect.push(chunk.range());
                }
                _ => {}
            }
        }
        // A Secret may lack its kind, as a patch does.
        for object in root.find_items(&["items"]).chain([root]) {
            if self.depth == 0 && object.get("kind").is_none() && object.get("data").is_some() {
                self.add_secret(object);
            }
        }
        self.node(root);
    }

    fn holds_secret(&self, resource: &Resource<'_>) -> bool {
        // If a `---` is missing after a Secret, its keys join the next resource, whose kind wins.
        let has_data = resource.kind != "ConfigMap" && resource.node.get("data").is_some();
        is_secret_kind(resource.kind) || self.depth == 0 && has_data
    }

    /// Looks at any depth, and also under keys that a later duplicate hides.
    fn node(&mut self, node: Node<'_>) {
        if let Some(text) = node.text() {
            if self.string_holds_secret(text) {
                self.mask(node);
            }
            return;
        }
        let pairs = node.written_pairs();
        if is_secret_with_data(&pairs) {
            self.add_secret(node);
        }
        for &(key, value) in &pairs {
            match key {
                "env" => self.add_env(value),
                "vars" if has_pair(&pairs, "apiVersion", "podstamp/v1") => self.mask_block(value),
                "value" if is_json_patch_of_secret(&pairs) => self.mask_block(value),
                _ => {}
            }
            self.node(value);
        }
        for item in node.items() {
            self.node(item);
        }
    }

    /// A string may hold a manifest. kubectl and kapp keep a copy of each object in an annotation.
    fn string_holds_secret(&self, text: &str) -> bool {
        if !text.contains(':') || !TELLING_WORDS.iter().any(|word| text.contains(word)) {
            return false;
        }
        yaml::split(text.as_bytes()).any(|chunk| {
            if self.depth < MOST_NESTED_STRINGS
                && let Ok(document) = chunk.parse()
                && document.root().is_some_and(is_collection)
                && document.ignored_text().is_none()
            {
                let mut search = Search {
                    depth: self.depth + 1,
                    ..Search::default()
                };
                search.document(&document, chunk);
                return !search.secrets.masked.is_empty();
            }
            looks_secret(chunk.bytes)
        })
    }

    fn add_secret(&mut self, secret: Node<'_>) {
        if secret.find_text(&["kind"]).is_some_and(is_secret_kind) {
            self.mask_block(secret);
            return;
        }
        // It may be a workload as well, whose changes have to be shown.
        add_with_descendants(secret, &mut self.secrets.suspect);
        self.secrets.masked.extend(secret.comments());
        for (key, value) in secret.written_pairs() {
            if DATA_KEYS.contains(&key) {
                self.mask(value);
            }
        }
    }

    fn add_env(&mut self, env: Node<'_>) {
        if let Some(text) = env.text()
            && !env.is_null()
        {
            // A label such as `env: prod` is no variable.
            if text.contains('=') {
                self.mask_block(env);
            }
            return;
        }
        self.secrets.masked.extend(env.comments());
        for variable in env.items() {
            // Within a string, a list such as `"env": ["prod"]` holds tags.
            let is_tag = self.depth > 0 && variable.text().is_some_and(|text| !text.contains('='));
            if !is_tag {
                self.add_variable(variable);
            }
        }
        // Some custom resources write `env` as a map.
        for (_, variable) in env.written_pairs() {
            self.add_variable(variable);
        }
    }

    /// A variable is `{name: A, value: b}`. Custom resources also have `A=b`, `{A: b}` and `b`.
    fn add_variable(&mut self, variable: Node<'_>) {
        if !variable.is_map() {
            self.mask(variable);
            return;
        }
        let is_alias = variable.written_range().start != variable.mark().offset();
        if is_alias {
            self.secrets.masked.extend(variable.comments());
        }
        for (key, value) in variable.written_pairs() {
            if key == "value" || key != "name" && !is_collection(value) {
                self.mask(value);
            }
        }
    }

    /// Masks `node`, and the comments in it and next to it.
    fn mask_block(&mut self, node: Node<'_>) {
        self.mask(node);
        self.secrets.masked.extend(node.comments());
    }

    fn mask(&mut self, node: Node<'_>) {
        add_with_descendants(node, &mut self.secrets.masked);
    }
}

fn is_secret_kind(kind: &str) -> bool {
    kind.eq_ignore_ascii_case("Secret")
}

/// A reference to a Secret has its kind too, but no data.
fn is_secret_with_data(pairs: &[(&str, Node<'_>)]) -> bool {
    let has_key = |wanted| pairs.iter().any(|(key, _)| *key == wanted);
    has_key("stringData") || has_key("data") && has_pair(pairs, "kind", "Secret")
}

/// An operation such as `{op: replace, path: /spec/containers/0/env/0/value, value: b}`.
fn is_json_patch_of_secret(pairs: &[(&str, Node<'_>)]) -> bool {
    let Some((_, path)) = pairs.iter().find(|(key, _)| *key == "path") else {
        return false;
    };
    let mut steps = path.text().unwrap_or_default().split('/');
    pairs.iter().any(|(key, _)| *key == "op")
        && steps.any(|step| step == "env" || DATA_KEYS.contains(&step))
}

/// For text that has no tree, such as JSON that is cut short or has placeholders in it.
fn looks_secret(text: &[u8]) -> bool {
    let has_values = states(text, "value", "") || text.contains(&b'=');
    states(text, "kind", "Secret") || states(text, "env", "") && has_values
}

fn has_pair(pairs: &[(&str, Node<'_>)], key: &str, text: &str) -> bool {
    pairs
        .iter()
        .any(|(name, value)| *name == key && value.text() == Some(text))
}

fn is_collection(node: Node<'_>) -> bool {
    node.is_map() || node.is_list()
}

/// The range of `node` is not enough, since an alias within it may lead anywhere.
fn add_with_descendants(node: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    ranges.push(node.written_range());
    for item in node.items() {
        add_with_descendants(item, ranges);
    }
    for (_, value) in node.written_pairs() {
        add_with_descendants(value, ranges);
    }
}
