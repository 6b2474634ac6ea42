//! The entries of a ConfigMap or a Secret, and their digests.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};
use std::sync::OnceLock;

use sha2::{Digest as _, Sha256};

use crate::k8s::{ConfigKind, ConfigUsage, Resource};
use crate::yaml::{self, Mark, Node, Problem};

pub type Digest = [u8; 32];

/// The entries of one object. Errors name the key, and never the value.
#[derive(Default)]
pub struct Contents<'d> {
    /// A SealedSecret or an ExternalSecret also has an entry for each setting that shapes its Secret.
    /// Such a key is a path like `/template/type`, and no key of a Secret can start with `/`.
    entries: BTreeMap<Cow<'d, str>, Cow<'d, [u8]>>,
    /// The Secret's data comes from a template, which may read any of the entries.
    is_templated: bool,
    /// The path and the place of the first value that should be base64 and is not.
    pub not_base64: Option<(String, Mark)>,
    whole_digest: OnceLock<Digest>,
    value_digests: OnceLock<BTreeMap<String, Digest>>,
}

#[derive(Clone, Copy)]
enum Coding {
    Base64,
    Text,
}

impl<'d> Contents<'d> {
    pub fn of(store: ConfigKind, resource: &Resource<'d>) -> Result<Self, Problem> {
        let object = resource.node;
        let mut contents = Self::default();
        // Of two maps with the same key, the later wins.
        match store {
            ConfigKind::ConfigMap => {
                contents.add_map(object, &["binaryData"], Coding::Base64)?;
                contents.add_map(object, &["data"], Coding::Text)?;
            }
            ConfigKind::Secret => {
                contents.add_map(object, &["data"], Coding::Base64)?;
                contents.add_map(object, &["stringData"], Coding::Text)?;
            }
            ConfigKind::SealedSecret => {
                contents.add_map(object, &["spec", "encryptedData"], Coding::Text)?;
                for key in ["template", "data"] {
                    if let Some(settings) = object.find(&["spec", key]) {
                        contents.add_settings(format!("/{key}"), settings);
                    }
                }
            }
            ConfigKind::ExternalSecret => {
                if let Some(spec) = object.find(&["spec"]) {
                    contents.add_settings(String::new(), spec);
                }
            }
        }
        contents.is_templated =
            store.is_stand_in() && object.find(&["spec", "template", "data"]).is_some();
        Ok(contents)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The digest of all keys and values.
    pub fn whole(&self) -> &Digest {
        self.whole_digest.get_or_init(|| {
            let mut hash = Sha256::new();
            for (key, value) in &self.entries {
                add_with_length(&mut hash, key.as_bytes());
                add_with_length(&mut hash, value);
            }
            hash.finalize().into()
        })
    }

    /// The keys that a pod with this `usage` depends on, sorted, each with the digest of its value.
    pub fn covered_by(
        &self,
        usage: &ConfigUsage<'_>,
    ) -> Box<dyn Iterator<Item = (&String, &Digest)> + '_> {
        let digests = self.value_digests();
        if usage.reads_all || self.is_templated {
            return Box::new(digests.iter());
        }
        // The keys that start with `/` are settings, and shape every value. `0` follows `/` in ASCII.
        let settings = digests.range::<str, _>((Included("/"), Excluded("0")));
        let named = usage.keys.iter();
        let named = named.filter_map(|&key| digests.get_key_value(key));
        let covered: BTreeMap<_, _> = settings.chain(named).collect();
        Box::new(covered.into_iter())
    }

    fn value_digests(&self) -> &BTreeMap<String, Digest> {
        self.value_digests.get_or_init(|| {
            let mut digests = BTreeMap::new();
            for (key, value) in &self.entries {
                digests.insert(key.to_string(), Sha256::digest(value).into());
            }
            digests
        })
    }

    fn add_map(&mut self, object: Node<'d>, path: &[&str], coding: Coding) -> Result<(), Problem> {
        let Some(map) = object.find(path) else {
            return Ok(());
        };
        let map_name = path.join(".");
        if !map.is_map() {
            return Err(map.mistyped(&map_name, "a map"));
        }
        for (key, value) in map.entries() {
            let Some(text) = value.text() else {
                return Err(value.mistyped(&format!("{map_name}.{key}"), "text"));
            };
            let mut bytes = Cow::Borrowed(text.as_bytes());
            if let Coding::Base64 = coding {
                if let Some(decoded) = yaml::decode_base64(text) {
                    bytes = Cow::Owned(decoded);
                } else if self.not_base64.is_none() {
                    self.not_base64 = Some((format!("{map_name}.{key}"), value.mark()));
                }
            }
            self.entries.insert(key.into(), bytes);
        }
        Ok(())
    }

    /// Adds each scalar below `node` under its JSON Pointer, so that order and style do not count.
    fn add_settings(&mut self, pointer: String, node: Node<'d>) {
        for (key, value) in node.entries() {
            let escaped_key = key.replace('~', "~0").replace('/', "~1");
            self.add_settings(format!("{pointer}/{escaped_key}"), value);
        }
        for (index, item) in node.items().enumerate() {
            self.add_settings(format!("{pointer}/{index}"), item);
        }
        if !node.is_null()
            && let Some(text) = node.text()
        {
            self.entries.insert(pointer.into(), text.as_bytes().into());
        }
    }
}

/// The length keeps `ab`, `c` apart from `a`, `bc`.
pub fn add_with_length(hash: &mut Sha256, bytes: &[u8]) {
    hash.update((bytes.len() as u64).to_be_bytes());
    hash.update(bytes);
}
