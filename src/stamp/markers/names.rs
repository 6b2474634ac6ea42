//! The keys of the markers, and a quick search for them in text that is not parsed yet.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::k8s::keys;
use crate::yaml;

pub const COPY: &str = "podstamp/copy";
pub const MOVE: &str = "podstamp/move";
pub const COPY_LABELS: &str = "podstamp/copy-labels";
pub const SKIP: &str = "podstamp/skip";
pub const IMAGE_TAGS: &str = "podstamp/image-tags";
pub const CHECKSUMS: &str = "podstamp/checksums";
pub const CHECKSUM_SOURCES: &str = "podstamp/checksum-sources";
pub const ALL: [&str; 8] = [
    COPY,
    MOVE,
    COPY_LABELS,
    SKIP,
    IMAGE_TAGS,
    CHECKSUMS,
    CHECKSUM_SOURCES,
    keys::KBLD_MARKER,
];

/// A misspelling of kbld's marker is noticed only if it holds one of these. The marker itself does too.
pub const PARTS_OF_KBLD_MARKER: [&str; 4] = ["add-pod", "pod-annot", "k14s.io/ad", "k14s.io/Ad"];

/// `false` only if no spelling of a marker, or of any other `podstamp/` key, can be in `document`.
pub fn may_be_in(document: &[u8]) -> bool {
    static WORDS: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| ["podstamp", "add-pod-annotations"].map(Finder::new));
    yaml::may_spell(document, &*WORDS)
}

/// Like `may_be_in`, but a misspelling of kbld's marker counts too.
pub fn may_be_in_workload(document: &[u8]) -> bool {
    static WORDS: LazyLock<Vec<Finder<'_>>> = LazyLock::new(|| {
        let words = ["podstamp"].into_iter().chain(PARTS_OF_KBLD_MARKER);
        words.map(Finder::new).collect()
    });
    yaml::may_spell(document, &WORDS)
}
