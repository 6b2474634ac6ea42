//! The entries of a ConfigMap or a Secret, and their digests.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};
use std::sync::OnceLock;

use sha2::{Digest as _, Sha256};

use crate::k8s::{Resource, Store, Use};
use crate::yaml::{self, Mark, Node, Problem};

pub type Digest = [u8; 32];

/// The entries of one object. Errors name the key, and never the value.
#[derive(Default)]
pub struct Contents<'d> {
    /// A key that starts with `/` is a path within a stand-in's `spec`. No key of a Secret can.
    entries: BTreeMap<Cow<'d, str>, Cow<'d, [u8]>>,
    /// A template may read any of the entries.
    is_templated: bool,
    /// The first value that should be base64 and is not.
    pub not_base64: Option<(String, Mark)>,
    whole: OnceLock<Digest>,
    of_each_value: OnceLock<BTreeMap<String, Digest>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    Base64,
    Text,
}

impl<'d> Contents<'d> {
    pub fn of(store: Store, resource: &Resource<'d>) -> Result<Self, Problem> {
        // A later field overrides an earlier one.
        let (maps, described): (&[(&[&str], _)], &[&[&str]]) = match store {
            Store::ConfigMap => (
                &[(&["binaryData"], Coding::Base64), (&["data"], Coding::Text)],
                &[],
            ),
            Store::Secret => (
                &[(&["data"], Coding::Base64), (&["stringData"], Coding::Text)],
                &[],
            ),
            Store::SealedSecret => (
                &[(&["spec", "encryptedData"], Coding::Text)],
                &[&["spec", "template"], &["spec", "data"]],
            ),
            Store::ExternalSecret => (&[], &[&["spec"]]),
        };
        let is_templated =
            store.is_stand_in() && resource.node.find(&["spec", "template", "data"]).is_some();
        let mut contents = Self {
            is_templated,
            ..Self::default()
        };
        for &(path, coding) in maps {
            resource
                .node
                .find(path)
                .map_or(Ok(()), |map| contents.add_map(&path.join("."), map, coding))?;
        }
        for path in described {
            let pointer: String = path[1..].iter().flat_map(|key| ["/", key]).collect();
            resource
                .node
                .find(path)
                .into_iter()
                .for_each(|node| contents.add_scalars(pointer.clone(), node));
        }
        Ok(contents)
    }

    fn add_map(&mut self, field: &str, map: Node<'d>, coding: Coding) -> Result<(), Problem> {
        if !map.is_map() {
            return Err(map.mistyped(field, "a map"));
        }
        for (key, value) in map.entries() {
            let text = value
                .text()
                .ok_or_else(|| value.mistyped(&format!("{field}.{key}"), "text"))?;
            let decoded = (coding == Coding::Base64).then(|| yaml::decode_base64(text));
            if decoded == Some(None) {
                self.not_base64
                    .get_or_insert_with(|| (format!("{field}.{key}"), value.mark()));
            }
            self.entries.insert(
                key.into(),
                decoded.flatten().map_or(text.as_bytes().into(), Cow::Owned),
            );
        }
        Ok(())
    }

    /// Adds each scalar below `node` under its JSON Pointer, so that order and style do not count.
    fn add_scalars(&mut self, pointer: String, node: Node<'d>) {
        for (key, value) in node.entries() {
            self.add_scalars(
                format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")),
                value,
            );
        }
        for (index, item) in node.items().enumerate() {
            self.add_scalars(format!("{pointer}/{index}"), item);
        }
        if let Some(text) = node.text().filter(|_| !node.is_null()) {
            self.entries.insert(pointer.into(), text.as_bytes().into());
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn whole(&self) -> &Digest {
        let parts = || {
            self.entries
                .iter()
                .flat_map(|(key, value)| [key.as_bytes(), value])
        };
        self.whole
            .get_or_init(|| parts().fold(Sha256::new(), with_length).finalize().into())
    }

    /// The keys that `usage` covers, each with the digest of its value.
    pub fn covered_by(&self, usage: &Use<'_>) -> impl Iterator<Item = (&str, &Digest)> {
        let digest_each = || {
            self.entries
                .iter()
                .map(|(key, value)| (key.to_string(), Sha256::digest(value).into()))
                .collect()
        };
        let all = self.of_each_value.get_or_init(digest_each);
        let is_all = usage.reads_all || self.is_templated;
        let paths = all.range::<str, _>((Included("/"), Excluded("0")));
        let named = usage.keys.iter().filter_map(|&key| all.get_key_value(key));
        let some: BTreeMap<_, _> = paths.chain(named).filter(|_| !is_all).collect();
        is_all
            .then_some(all)
            .into_iter()
            .flatten()
            .chain(some)
            .map(|(key, digest)| (&**key, digest))
    }
}

pub fn with_length(hash: Sha256, part: &[u8]) -> Sha256 {
    hash.chain_update((part.len() as u64).to_be_bytes())
        .chain_update(part)
}
