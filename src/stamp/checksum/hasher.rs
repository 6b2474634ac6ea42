//! Puts checksums together. docs/checksums.md describes the formats, and changing one restarts every user's pods.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use argon2::{Algorithm, Argon2, Block, Params, Version};
use sha2::{Digest as _, Sha256};

use super::digest::{Contents, Digest, add_with_length};
use crate::config::ChecksumMode;
use crate::input::Memo;
use crate::k8s::{ConfigKind, ConfigUsage};

const ARGON2_KIB: u32 = 19 << 10;
const ARGON2_PASSES: u32 = 2;
/// Argon2 wants a salt of at least 8 bytes, and a name may be shorter.
const SALT_PREFIX: &str = "podstamp/";
/// How many Secrets are hashed at one time, which bounds the memory.
const ARGON2_BUFFERS: usize = 4;
/// An object with more entries is hashed once for all the pods that read it whole.
const MANY_ENTRIES: usize = 32;

#[derive(Default)]
pub struct Hasher {
    /// The Argon2 hash of each Secret, by its name and its fingerprint.
    slow_digests: Memo<(String, Digest), Digest>,
    argon2_buffers: [Mutex<Vec<Block>>; ARGON2_BUFFERS],
    /// Counts the waits for a buffer, so that they are spread over all buffers.
    waits: AtomicUsize,
    /// The state of a checksum's hash after a large object.
    states_after: Memo<LargeObject, Sha256>,
}

/// A large object at one position of a checksum.
#[derive(Clone, PartialEq, Eq, Hash)]
struct LargeObject {
    /// The digest of all that the checksum has before the object.
    before: Digest,
    store: ConfigKind,
    name: String,
    contents: Digest,
}

/// One object as a pod uses it.
#[derive(Clone, Copy)]
pub struct UsedObject<'a> {
    pub store: ConfigKind,
    /// As the pod refers to it.
    pub name: &'a str,
    pub usage: &'a ConfigUsage<'a>,
    pub contents: &'a Contents<'a>,
}

impl Hasher {
    pub fn checksum(&self, mode: ChecksumMode, parts: &[UsedObject<'_>]) -> String {
        let mut hash = Sha256::new();
        for part in parts {
            match (mode, part.store) {
                (ChecksumMode::Plain, ConfigKind::Secret) => {
                    hash.update(self.slow_digest(mode, part))
                }
                (ChecksumMode::Plain, _) => hash.update(part.contents.whole()),
                (ChecksumMode::Precise, ConfigKind::Secret) if part.has_covered_entries() => {
                    part.add_kind_and_name(&mut hash);
                    hash.update(self.slow_digest(mode, part));
                }
                (ChecksumMode::Precise, _) => self.add_entries(&mut hash, part),
            }
        }
        let digest = hash.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Tells whether two objects are alike to a pod. It is quick to compute, so it would let a
    /// reader guess a Secret, and must never be shown.
    pub fn fingerprint(&self, mode: ChecksumMode, part: &UsedObject<'_>) -> Digest {
        match mode {
            ChecksumMode::Plain => *part.contents.whole(),
            ChecksumMode::Precise => {
                let mut hash = Sha256::new();
                self.add_entries(&mut hash, part);
                hash.finalize().into()
            }
        }
    }

    fn add_entries(&self, hash: &mut Sha256, part: &UsedObject<'_>) {
        if !part.usage.reads_all || part.contents.len() <= MANY_ENTRIES {
            part.add_entries(hash);
            return;
        }
        let object = LargeObject {
            before: hash.clone().finalize().into(),
            store: part.store,
            name: part.name.to_owned(),
            contents: *part.contents.whole(),
        };
        *hash = self.states_after.get(object, || {
            let mut state = hash.clone();
            part.add_entries(&mut state);
            state
        });
    }

    /// Hashes a Secret with Argon2, so that each guess at it costs as much as this call.
    fn slow_digest(&self, mode: ChecksumMode, secret: &UsedObject<'_>) -> Digest {
        let fingerprint = self.fingerprint(mode, secret);
        let key = (secret.name.to_owned(), fingerprint);
        let salt = || format!("{SALT_PREFIX}{}", secret.name);
        self.slow_digests
            .get(key, || self.argon2(&fingerprint, &salt()))
    }

    fn argon2(&self, input: &Digest, salt: &str) -> Digest {
        let mut buffer = self.lock_a_buffer();
        buffer.resize(ARGON2_KIB as usize, Block::default());
        let params =
            Params::new(ARGON2_KIB, ARGON2_PASSES, 1, None).expect("the parameters are valid");
        let mut output = Digest::default();
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into_with_memory(input, salt.as_bytes(), &mut output, &mut buffer[..])
            .expect("the salt and the memory are large enough");
        output
    }

    fn lock_a_buffer(&self) -> MutexGuard<'_, Vec<Block>> {
        for buffer in &self.argon2_buffers {
            if let Ok(free) = buffer.try_lock() {
                return free;
            }
        }
        let index = self.waits.fetch_add(1, Ordering::Relaxed) % ARGON2_BUFFERS;
        let busy = &self.argon2_buffers[index];
        busy.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl UsedObject<'_> {
    fn has_covered_entries(&self) -> bool {
        self.contents.covered_by(self.usage).next().is_some()
    }

    fn add_kind_and_name(&self, hash: &mut Sha256) {
        add_with_length(hash, self.store.kind().as_bytes());
        add_with_length(hash, self.name.as_bytes());
    }

    fn add_entries(&self, hash: &mut Sha256) {
        for (key, digest) in self.contents.covered_by(self.usage) {
            self.add_kind_and_name(hash);
            add_with_length(hash, key.as_bytes());
            hash.update(digest);
        }
    }
}
