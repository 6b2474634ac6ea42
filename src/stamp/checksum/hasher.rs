//! Puts checksums together. docs/checksums.md describes the formats, and changing one restarts every user's pods.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use argon2::{Algorithm, Argon2, Block, Params, Version};
use sha2::{Digest as _, Sha256};

use super::digest::{Contents, Digest, with_length};
use crate::config::ChecksumMode;
use crate::k8s::{Store, Use};
use crate::stream::Memo;

const SECRET_KIB: u32 = 19 << 10;
const SECRET_PASSES: u32 = 2;
/// Argon2 wants a salt of at least 8 bytes, and a name may be shorter.
const SALT_PREFIX: &str = "podstamp/";
/// How many Secrets are hashed at one time, which bounds the memory.
const LANES: usize = 4;
/// An object with more entries is hashed once for all the pods that read it whole.
const MANY_ENTRIES: usize = 32;

/// One object as a pod uses it.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub store: Store,
    /// As the pod refers to it.
    pub name: &'a str,
    pub usage: &'a Use<'a>,
    pub contents: &'a Contents<'a>,
}

#[derive(Default)]
pub struct Hasher {
    secrets: Memo<(String, Digest), Digest>,
    lanes: [Mutex<Vec<Block>>; LANES],
    turn: AtomicUsize,
    /// The state after an object, by the digest of all that came before, and the object's kind, name and digest.
    resumed: Memo<(Digest, Store, String, Digest), Sha256>,
}

impl Part<'_> {
    fn add_entries(&self, mut hash: Sha256) -> Sha256 {
        for (key, digest) in self.contents.covered_by(self.usage) {
            hash = [self.store.kind(), self.name, key]
                .map(str::as_bytes)
                .into_iter()
                .fold(hash, with_length);
            hash.update(digest);
        }
        hash
    }
}

impl Hasher {
    /// Tells whether two objects are alike to a pod. It is quick, and so must never be shown.
    pub fn fingerprint(&self, mode: ChecksumMode, part: &Part<'_>) -> Digest {
        match mode {
            ChecksumMode::Plain => *part.contents.whole(),
            ChecksumMode::Precise => self.add_entries(Sha256::new(), part).finalize().into(),
        }
    }

    pub fn checksum(&self, mode: ChecksumMode, parts: &[Part<'_>]) -> String {
        let add = |hash: Sha256, part: &Part<'_>| {
            let slowed = || self.slowed(part.name, self.fingerprint(mode, part));
            match (mode, part.store) {
                (ChecksumMode::Plain, Store::Secret) => hash.chain_update(slowed()),
                (ChecksumMode::Plain, _) => hash.chain_update(part.contents.whole()),
                (ChecksumMode::Precise, Store::Secret)
                    if part.contents.covered_by(part.usage).next().is_some() =>
                {
                    [part.store.kind(), part.name]
                        .map(str::as_bytes)
                        .into_iter()
                        .fold(hash, with_length)
                        .chain_update(slowed())
                }
                (ChecksumMode::Precise, _) => self.add_entries(hash, part),
            }
        };
        parts
            .iter()
            .fold(Sha256::new(), add)
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    fn add_entries(&self, hash: Sha256, part: &Part<'_>) -> Sha256 {
        if !part.usage.reads_all || part.contents.len() <= MANY_ENTRIES {
            return part.add_entries(hash);
        }
        let key = (
            hash.clone().finalize().into(),
            part.store,
            part.name.to_owned(),
            *part.contents.whole(),
        );
        self.resumed.get(key, || part.add_entries(hash))
    }

    /// Makes each guess at a Secret cost as much as this call.
    fn slowed(&self, name: &str, digest: Digest) -> Digest {
        self.secrets.get((name.to_owned(), digest), || {
            let free = self.lanes.iter().find_map(|lane| lane.try_lock().ok());
            let mut memory = free.unwrap_or_else(|| {
                let lane = &self.lanes[self.turn.fetch_add(1, Ordering::Relaxed) % LANES];
                lane.lock().unwrap_or_else(PoisonError::into_inner)
            });
            memory.resize(SECRET_KIB as usize, Block::default());
            let (mut slowed, salt) = (Digest::default(), format!("{SALT_PREFIX}{name}"));
            let params =
                Params::new(SECRET_KIB, SECRET_PASSES, 1, None).expect("the parameters are valid");
            Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
                .hash_password_into_with_memory(
                    &digest,
                    salt.as_bytes(),
                    &mut slowed,
                    &mut memory[..],
                )
                .expect("the salt and the memory are large enough");
            slowed
        })
    }
}
