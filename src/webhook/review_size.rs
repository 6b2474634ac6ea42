//! Estimates the work that a review will take, before that work is done.
//!
//! The length of a body says little. Two bytes of JSON can be a value, and each key of a workload
//! may be copied to each of its pod templates.

use crate::config::{Config, split_patterns};
use crate::k8s::{Draft, Field, MetadataPath, Resource, containers, keys, validation};
use crate::stamp::markers::MAX_PATTERNS;
use crate::yaml::Node;

/// How many keys the rules are assumed to add to one pod template. Their author is trusted.
const KEYS_OF_RULES: u64 = 32;
/// How many keys `--image-tags` and `--kbld` may add for one container.
const KEYS_OF_CONTAINER: u64 = 2;
/// The most values that one byte of YAML within a string can become.
const VALUES_PER_BYTE: u64 = 2;
/// How many times larger aliases can make kbld's list of images.
const GROWTH_BY_ALIASES: u64 = 100;
/// A character that YAML forbids takes as much memory to parse as this many values.
const VALUES_PER_FORBIDDEN_CHARACTER: u64 = 12;

#[derive(Clone, Copy, Default)]
pub struct ReviewSize {
    /// The values to parse.
    pub values: u64,
    /// The keys, each counted for every pod template that may get it.
    pub keys: u64,
    /// The bytes of those keys and their values.
    pub text: u64,
    /// The bytes of the markers' patterns, times the bytes of the keys.
    pub matching: u64,
}

/// The size of one object, which grows as its pod templates are found.
pub struct ObjectSize {
    pub total: ReviewSize,
    /// The object's own metadata, which may be copied to each pod template.
    own: MetadataSize,
}

impl ObjectSize {
    /// `None` if the object's own metadata is malformed.
    pub fn without_pods(resource: &Resource<'_>) -> Option<Self> {
        let own = MetadataSize::at(&MetadataPath::own(resource.node).ok()?);
        let name = resource.name().unwrap_or_default();
        let identity_bytes = resource.api_version.len() + resource.kind.len() + name.len();
        let total = ReviewSize {
            values: own.values,
            keys: own.keys,
            text: own.text + identity_bytes as u64,
            matching: own.pattern_bytes * own.key_bytes,
        };
        Some(Self { total, own })
    }

    /// A marker makes podstamp search an object of an unknown kind for pod templates.
    pub fn has_marker(&self) -> bool {
        self.own.has_marker
    }

    pub fn add_pod(&mut self, path: &MetadataPath<'_>, config: &Config) {
        let pod = MetadataSize::at(path);
        // The pod template itself counts as a key, so that many empty ones are not free.
        let mut keys = 1 + self.own.keys + pod.keys;
        if !config.rules.is_empty() {
            keys += KEYS_OF_RULES;
        }
        if let Some(pod_spec) = path.pod_spec() {
            for container in containers(pod_spec) {
                keys += KEYS_OF_CONTAINER;
                self.total.text += container.get("name").map_or(0, written_length);
                self.total.text += container.get("image").map_or(0, written_length);
                self.total.text += self.own.kbld_images_bytes + pod.kbld_images_bytes;
            }
        }
        self.total.keys += keys;
        self.total.values += pod.values + path.path.len() as u64;
        self.total.text += self.own.text + pod.text;
        // The change to each key holds the path of its map as text.
        self.total.text += keys * path.identity.len() as u64;
        self.total.matching += self.own.pattern_bytes * pod.key_bytes;
    }

    /// A mirror gets only new values for the keys that it has, so the rules add no keys to it.
    pub fn add_mirror(&mut self, path: &MetadataPath<'_>) {
        let mirror = MetadataSize::at(path);
        let keys = 1 + mirror.keys;
        self.total.keys += keys;
        self.total.text += mirror.text + keys * path.identity.len() as u64;
        if mirror.keys > 0 {
            self.total.text += self.own.text;
        }
    }
}

/// The size of the annotations and labels of one `metadata`.
#[derive(Default)]
struct MetadataSize {
    keys: u64,
    key_bytes: u64,
    /// The bytes of both maps.
    text: u64,
    /// The values within markers and kbld's list of images. These are strings that podstamp parses.
    values: u64,
    pattern_bytes: u64,
    /// The bytes of kbld's list of images, from which each container's keys may come.
    kbld_images_bytes: u64,
    has_marker: bool,
}

impl MetadataSize {
    fn at(path: &MetadataPath<'_>) -> Self {
        let mut size = Self::default();
        for field in Field::BOTH {
            let Ok(Some(map)) = Draft::node(path, field) else {
                continue;
            };
            size.text += written_length(map);
            for (key, value) in map.written_pairs() {
                size.add_entry(field, key, value);
            }
        }
        size
    }

    fn add_entry(&mut self, field: Field, key: &str, value: Node<'_>) {
        let text = value.text().unwrap_or_default();
        self.keys += 1;
        self.key_bytes += key.len() as u64;
        if keys::never_travels(key) {
            self.has_marker = true;
            self.values += VALUES_PER_BYTE * text.len() as u64;
            for pattern in split_patterns(text).take(MAX_PATTERNS) {
                self.pattern_bytes += pattern.len() as u64;
            }
        } else if key == keys::KBLD_IMAGES {
            let mut values = VALUES_PER_BYTE * text.len() as u64;
            if text.contains('&') && text.contains('*') {
                values *= GROWTH_BY_ALIASES;
            }
            self.values += values;
            self.kbld_images_bytes += written_length(value);
        } else if field == Field::Annotations && text.len() > validation::MAX_ANNOTATION_BYTES {
            // No pod can take such a text, so it is never copied.
            self.text -= written_length(value);
        }
    }
}

/// The length of a node with its escapes, as the response would have it too.
fn written_length(node: Node<'_>) -> u64 {
    (node.end_mark().offset() - node.mark().offset()) as u64
}

/// An upper bound on the values in `json`. Other memory that parsing takes is counted as values too.
pub fn count_values(json: &[u8]) -> u64 {
    let mut values = 1;
    let mut forbidden_characters = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for at in 0..json.len() {
        let rest = &json[at..];
        if is_escaped {
            is_escaped = false;
            // Half of a surrogate pair, such as `\ud83d`.
            if matches!(rest, [b'u', b'd' | b'D', ..]) {
                forbidden_characters += 1;
            }
            continue;
        }
        match rest[0] {
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b',' | b':' | b'[' | b'{' if !is_in_string => values += 1,
            _ if starts_with_forbidden_character(rest) => forbidden_characters += 1,
            _ => {}
        }
    }
    for chunk in json.utf8_chunks() {
        forbidden_characters += chunk.invalid().len() as u64;
    }
    if forbidden_characters > 0 {
        // To read characters that YAML forbids, the parser notes each one and copies the body.
        values += VALUES_PER_FORBIDDEN_CHARACTER * forbidden_characters;
        values += json.len() as u64 / 8;
    }
    values
}

/// Looks for CR, DEL, the controls U+0080 to U+009F, a byte order mark, U+FFFE and U+FFFF.
fn starts_with_forbidden_character(utf8: &[u8]) -> bool {
    matches!(
        utf8,
        [b'\r' | 0x7f, ..] | [0xc2, 0x80..=0x9f, ..] | [0xef, 0xbb | 0xbf, 0xbe | 0xbf, ..]
    )
}
