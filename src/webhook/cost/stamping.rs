//! What stamping a resource may take, by its shape alone and whichever transforms act on it.
//!
//! Each pod template is taken to get a copy of all of the workload's keys, a few keys for each container, and a
//! fixed amount from the rules. A transform that writes no more than that needs no mention here.

use super::allowance::{Allowance, Excess};
use crate::config::{Config, split_patterns};
use crate::k8s::{Draft, Field, Resource, Site, containers, keys, validation};
use crate::stamp::markers::MAX_PATTERNS;
use crate::yaml::{Node, ScalarType};

/// An entry in the index of a map's keys.
const ENTRY_BYTES: u64 = 96;
/// A place that may lead to a pod template, and each step of the path to it.
const PLACE_BYTES: u64 = 256;
const STEP_BYTES: u64 = 80;
/// An open template, one changed key or one warning, at all its stages up to the response.
const CHANGE_BYTES: u64 = 1280;
/// What the rules may add to a template. Whoever writes them is trusted.
const RULE_BYTES: u64 = 128 << 10;
/// For each byte of an annotation that is parsed in its turn.
const PARSED_BYTES: u64 = 64;
/// What aliases may multiply YAML by.
const ALIAS_FACTOR: u64 = 100;
/// How often a text is copied on its way into the response.
const RESPONSE_COPIES: u64 = 10;

pub fn spend(resource: &Resource<'_>, config: &Config, left: &mut Allowance) -> Result<(), Excess> {
    let names = [resource.api_version, resource.kind, resource.name().unwrap_or_default()];
    left.spend(names.into_iter().map(response_bytes).sum())?;
    let Ok(own) = Site::own(resource.node) else { return Ok(()) };
    let own = Keys::open(&own, left)?;
    if own.pattern_bytes.saturating_mul(own.key_bytes) > left.steps {
        return Err(Excess::Matching);
    }
    for site in sites(resource, config, own.has_marker, left)? {
        let pod = Keys::open(&site, left)?;
        left.spend((1 + own.count) * change_bytes(&site) + own.text_bytes)?;
        // A container's values may come from any annotation.
        let derived =
            2 * own.longest_value.max(pod.longest_value) + RESPONSE_COPIES * (own.parsed_bytes + pod.parsed_bytes);
        for container in site.pod_spec().into_iter().flat_map(containers) {
            let texts = ["name", "image"].into_iter().filter_map(|key| container.find_text(&[key]));
            left.spend(2 * (change_bytes(&site) + texts.map(response_bytes).sum::<u64>()) + derived)?;
        }
        left.spend(if config.rules.is_empty() { 0 } else { RULE_BYTES })?;
    }
    Ok(())
}

/// The resource as it runs is only read, though its templates' keys may be put back.
pub fn spend_on_live(resource: &Resource<'_>, config: &Config, left: &mut Allowance) -> Result<(), Excess> {
    let mut sites = sites(resource, config, false, left)?.into_iter().chain(Site::own(resource.node));
    sites.try_for_each(|site| left.spend(change_bytes(&site)).and_then(|()| Keys::open(&site, left).map(drop)))
}

/// Each change names its place.
fn change_bytes(site: &Site<'_>) -> u64 {
    CHANGE_BYTES + response_bytes(&site.identity)
}

/// What `text` takes on its way into the response, where it may be escaped.
fn response_bytes(text: &str) -> u64 {
    let width = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'~' | b'/' => 2,
        b' '..=b'}' => 1,
        0x80.. => 3,
        _ => 7,
    };
    RESPONSE_COPIES * text.bytes().map(width).sum::<u64>()
}

/// The size of the annotations and labels at one site.
#[derive(Default)]
struct Keys {
    count: u64,
    key_bytes: u64,
    longest_value: u64,
    /// Of keys and values, on their way into the response.
    text_bytes: u64,
    /// The length of the values that podstamp parses, and of the patterns among them.
    parsed_bytes: u64,
    pattern_bytes: u64,
    has_marker: bool,
}

impl Keys {
    /// Pays for reading them, and for changing each where it is.
    fn open(site: &Site<'_>, left: &mut Allowance) -> Result<Self, Excess> {
        let mut size = Self::default();
        for field in Field::BOTH {
            let Ok(Some(map)) = Draft::node(site, field) else { continue };
            left.spend(change_bytes(site) * map.written_entries() as u64)?;
            for (key, value) in map.entries() {
                let text = value.text().unwrap_or_default();
                size.count += 1;
                size.longest_value = size.longest_value.max(text.len() as u64);
                size.key_bytes += key.len() as u64;
                let is_marker = key.starts_with(keys::OWN_PREFIX) || key == keys::KBLD_MARKER;
                // No pod can take such a text, and no message quotes it.
                let stays = (field, value.scalar_type()) == (Field::Annotations, Some(ScalarType::Text))
                    && text.len() > validation::MAX_ANNOTATION_BYTES
                    && !is_marker;
                size.text_bytes += response_bytes(key) + if stays { 0 } else { response_bytes(text) };
                if is_marker {
                    // A marker with more is refused before any is matched.
                    size.pattern_bytes +=
                        split_patterns(text).take(MAX_PATTERNS).map(|word| word.len() as u64).sum::<u64>();
                    size.parsed_bytes += text.len() as u64;
                    size.has_marker = true;
                } else if key == keys::KBLD_IMAGES {
                    let has_aliases = text.contains('&') && text.contains('*');
                    size.parsed_bytes += text.len() as u64 * if has_aliases { ALIAS_FACTOR } else { 1 };
                }
            }
        }
        left.spend(size.text_bytes + PARSED_BYTES * size.parsed_bytes).map(|()| size)
    }
}

/// The pod templates, once finding them is paid for. A fault is left to the decision, which words it.
fn sites<'d>(
    resource: &Resource<'d>,
    config: &'d Config,
    has_marker: bool,
    left: &mut Allowance,
) -> Result<Vec<Site<'d>>, Excess> {
    let paths = config.kinds.paths(resource.group(), resource.kind);
    let levels = match &paths {
        // One level below the templates' metadata are the keys of the selector.
        Some(paths) => paths.iter().map(|path| path.split(['.', '[']).count() + 1).max().unwrap_or_default(),
        None if has_marker => usize::MAX,
        None => return Ok(Vec::new()),
    };
    left.spend(ENTRY_BYTES * resource.node.written_entries() as u64)?;
    for (key, value) in resource.node.entries().into_iter().filter(|(key, _)| !matches!(*key, "metadata" | "status")) {
        spend_on_places(value, key, 0, levels - 1, left)?;
    }
    let found = paths.map_or_else(|| Site::search(resource.node), |paths| Site::along(resource.node, &paths));
    Ok(found.unwrap_or_default())
}

/// Pays for `node` and for what is up to `levels` below it, each of which may be held with its whole path.
fn spend_on_places(node: Node<'_>, name: &str, above: u64, levels: usize, left: &mut Allowance) -> Result<(), Excess> {
    let path_bytes = above + STEP_BYTES + 2 * name.len() as u64;
    left.spend(PLACE_BYTES + path_bytes)?;
    let Some(levels) = levels.checked_sub(1) else { return Ok(()) };
    left.spend(if node.is_map() { ENTRY_BYTES * node.written_entries() as u64 } else { 0 })?;
    // A path names an item by one of its own values.
    let items = node
        .items()
        .map(|item| (item.find_text(&["name"]).or(item.find_text(&["groupName"])).unwrap_or_default(), item));
    let mut children = node.entries().into_iter().chain(items);
    children.try_for_each(|(name, child)| spend_on_places(child, name, path_bytes, levels, left))
}
