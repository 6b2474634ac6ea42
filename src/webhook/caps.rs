//! Fixed caps on the shape of a review, which bound its memory and time.
//!
//! The size of a body says little. Two bytes of JSON can be a value, and each key may be copied to each pod template.
//! `benches/heavy_loads` measures the peaks at these caps.

use crate::config::{Config, split_patterns};
use crate::k8s::{Draft, Field, MetadataPath, Resource, containers, keys, validation};
use crate::stamp::markers::MAX_PATTERNS;
use crate::yaml::{Node, Problem};

/// The most that a review may have, or what one has.
#[derive(Clone, Copy, Default)]
pub struct Caps {
    /// Values to parse.
    pub values: u64,
    /// Keys times pod templates.
    pub keys: u64,
    /// The bytes of those keys and their values.
    pub text: u64,
    /// The bytes of the markers' patterns times the bytes of the keys.
    pub matching: u64,
}

/// The cap that a review exceeds, in words.
#[derive(Debug, PartialEq, Eq)]
pub struct Excess(pub &'static str);

/// What the rules are taken to add to one pod template. Whoever writes them is trusted.
const KEYS_OF_RULES: u64 = 32;

impl Caps {
    fn check(&self, found: &Self) -> Result<(), Excess> {
        let caps = [
            (
                found.values,
                self.values,
                "it has more values than the webhook's limit",
            ),
            (
                found.keys,
                self.keys,
                "it has more keys and pod templates than the webhook's limit",
            ),
            (
                found.text,
                self.text,
                "its keys, copied to each pod template, have more text than the webhook's limit",
            ),
            (
                found.matching,
                self.matching,
                "its patterns and keys would take the webhook too long to match",
            ),
        ];
        caps.into_iter()
            .find(|(found, cap, _)| found > cap)
            .map_or(Ok(()), |(.., cause)| Err(Excess(cause)))
    }

    /// Checks `body`, which is JSON, before it is parsed. Returns the caps that are left for its objects.
    pub fn after_parsing(self, body: &[u8]) -> Result<Self, Excess> {
        let values = count_values(body);
        self.check(&Self {
            values,
            ..Self::default()
        })
        .map(|()| Self {
            values: self.values - values,
            ..self
        })
    }

    /// Checks an object that has to be edited and parsed again beside the body.
    pub fn check_copy(&self, json: &[u8]) -> Result<(), Excess> {
        self.check(&Self {
            values: 2 * count_values(json),
            text: json.len() as u64,
            ..Self::default()
        })
    }

    /// Checks an object before it is opened, by its shape alone and whichever steps will act on it.
    pub fn check_object(&self, resource: &Resource<'_>, config: &Config) -> Result<(), Excess> {
        let Ok(own) = MetadataPath::own(resource.node) else {
            return Ok(());
        };
        let own = Metadata::at(&own);
        let names = [
            resource.api_version,
            resource.kind,
            resource.name().unwrap_or_default(),
        ]
        .concat();
        let mut found = Self {
            text: own.size.text + names.len() as u64,
            ..own.size
        };
        found.matching = own.pattern_bytes * own.key_bytes;
        let mut add = |site: MetadataPath<'_>| {
            let (pod, mut keys) = (Metadata::at(&site), 1 + own.size.keys);
            for container in site.pod_spec().into_iter().flat_map(containers) {
                keys += 2;
                let texts = ["name", "image"]
                    .into_iter()
                    .filter_map(|key| container.get(key));
                found.text +=
                    texts.map(spelled_length).sum::<u64>() + own.images_bytes + pod.images_bytes;
            }
            keys += pod.size.keys
                + if config.rules.is_empty() {
                    0
                } else {
                    KEYS_OF_RULES
                };
            found.keys += keys;
            found.values += pod.size.values + site.path.len() as u64;
            // Each change names its place.
            found.text += own.size.text + pod.size.text + keys * site.identity.len() as u64;
            found.matching += own.pattern_bytes * pod.key_bytes;
            self.check(&found)
                .map_err(|Excess(cause)| Problem::new(cause))
        };
        // Only a marker has an unknown kind searched. Any other fault is left to the decision, which words it.
        if own.has_marker || config.kinds.is_workload(resource.group(), resource.kind) {
            let _ = config.kinds.each_site(resource, &mut add);
        }
        if let Some((_, paths)) = config.kinds.mirrors(resource) {
            // A mirror with no keys takes none, so the rules add nothing to it.
            let _ = MetadataPath::each_along(resource.node, paths, &mut |site| {
                let size = Metadata::at(&site).size;
                found.keys += 1 + size.keys;
                found.text += (1 + size.keys) * site.identity.len() as u64
                    + size.text
                    + size.keys.min(1) * own.size.text;
                self.check(&found)
                    .map_err(|Excess(cause)| Problem::new(cause))
            });
        }
        self.check(&found)
    }
}

fn count_values(body: &[u8]) -> u64 {
    let (mut values, mut unusual, mut in_text, mut is_escaped) = (1, 0, false, false);
    for at in 0..body.len() {
        match body[at..] {
            _ if is_escaped => {
                is_escaped = false;
                unusual += u64::from(matches!(body[at..], [b'u', b'd' | b'D', ..]));
            }
            [b'\\', ..] => is_escaped = true,
            [b'"', ..] => in_text = !in_text,
            [b',' | b':' | b'[' | b'{', ..] if !in_text => values += 1,
            [b'\r' | 0x7f, ..] | [0xc2, 0x80..=0x9f, ..] | [0xef, 0xbb | 0xbf, 0xbe | 0xbf, ..] => {
                unusual += 1
            }
            _ => {}
        }
    }
    unusual += body
        .utf8_chunks()
        .map(|chunk| chunk.invalid().len() as u64)
        .sum::<u64>();
    // To read characters that YAML forbids, the parser notes each one and copies the body.
    values
        + if unusual == 0 {
            0
        } else {
            12 * unusual + body.len() as u64 / 8
        }
}

/// With its escapes, as the response would have it too.
fn spelled_length(node: Node<'_>) -> u64 {
    (node.end_mark().offset() - node.mark().offset()) as u64
}

/// The size of the annotations and labels at one site.
#[derive(Default)]
struct Metadata {
    size: Caps,
    key_bytes: u64,
    pattern_bytes: u64,
    /// Of kbld's list, from which each container's keys may come.
    images_bytes: u64,
    has_marker: bool,
}

impl Metadata {
    fn at(site: &MetadataPath<'_>) -> Self {
        let mut found = Self::default();
        for field in Field::BOTH {
            let Ok(Some(map)) = Draft::node(site, field) else {
                continue;
            };
            found.size.text += spelled_length(map);
            for (key, value) in map.written_pairs() {
                let text = value.text().unwrap_or_default();
                found.size.keys += 1;
                found.key_bytes += key.len() as u64;
                // podstamp parses the next two kinds of value in their turn, at up to two values for a byte.
                if keys::never_travels(key) {
                    found.size.values += 2 * text.len() as u64;
                    found.pattern_bytes += split_patterns(text)
                        .take(MAX_PATTERNS)
                        .map(str::len)
                        .sum::<usize>() as u64;
                    found.has_marker = true;
                } else if key == keys::KBLD_IMAGES {
                    let by_aliases = if text.contains('&') && text.contains('*') {
                        100
                    } else {
                        1
                    };
                    found.size.values += 2 * by_aliases * text.len() as u64;
                    found.images_bytes += spelled_length(value);
                } else if field == Field::Annotations
                    && text.len() > validation::MAX_ANNOTATION_BYTES
                {
                    // No pod can take such a text, so it is never copied.
                    found.size.text -= spelled_length(value);
                }
            }
        }
        found
    }
}
