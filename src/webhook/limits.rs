//! The server's bounds. Those on memory are shares of one total, which no number of cores changes.

use std::time::Duration;

use super::caps::Caps;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub const MAX_CONNECTIONS: usize = 1000;
/// Bounds the head of a request, and what a connection reads ahead.
pub const READ_BUFFER_BYTES: usize = 8 * KIB;
pub const WRITE_BUFFER_BYTES: usize = 8 * KIB;

/// Each connection has room of its own for a body or response of this size.
pub const SMALL_BYTES: usize = 8 * KIB;
pub const MEDIUM_BYTES: usize = 256 * KIB;
/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
pub const MAX_BODY_BYTES: usize = 8 * MIB;

/// For all medium bodies and responses.
pub const MEDIUM_POOL_BYTES: usize = 8 * MIB;
/// For all large ones, and for the bodies of costly reviews.
pub const LARGE_POOL_BYTES: usize = 16 * MIB;

pub const QUICK_THREADS: usize = 2;
/// What one review may have on a quick thread, and the memory that this takes.
pub const QUICK: Caps = Caps {
    values: 30_000,
    keys: 1_000,
    text: 128 << 10,
    matching: 1 << 20,
};
const QUICK_BYTES: usize = 4 * MIB;
/// The same for the one thread for costly reviews.
pub const COSTLY: Caps = Caps {
    values: 500_000,
    keys: 10_000,
    text: 2 << 20,
    matching: 1 << 30,
};
const COSTLY_BYTES: usize = 48 * MIB;

/// The API server's are 36 bytes long.
pub const MAX_UID_BYTES: usize = KIB;
/// Reviews that call the API at one time, each over a connection of its own.
pub const MAX_API_CALLERS: usize = 16;

/// For the handshake, and again for the head of the first request.
pub const OPENING_TIME: Duration = Duration::from_secs(5);
/// Longer than the API server's 90 seconds, so that it is never the one to find a connection closed.
pub const IDLE_TIME: Duration = Duration::from_secs(100);
/// For a body to find room and arrive.
pub const BODY_TIME: Duration = Duration::from_secs(10);
/// For a thread to come free.
pub const QUEUE_TIME: Duration = Duration::from_secs(10);
/// For all the API calls of one review.
pub const API_TIME: Duration = Duration::from_secs(2);
/// For the client to take more of a response, which holds its room until then.
pub const WRITE_TIME: Duration = Duration::from_secs(10);
pub const DRAIN_TIME: Duration = Duration::from_secs(10);

const TOTAL_BYTES: usize = 192 * MIB;
/// The program itself, its config and its stacks.
const IDLE_BYTES: usize = 10 * MIB;
/// What the allocator keeps of memory that was freed.
const SLACK_BYTES: usize = 8 * MIB;
/// The buffers of TLS and HTTP, and a small body.
const CONNECTION_BYTES: usize = 96 * KIB;

const _: () = assert!(
    IDLE_BYTES
        + SLACK_BYTES
        + MAX_CONNECTIONS * CONNECTION_BYTES
        + MEDIUM_POOL_BYTES
        + LARGE_POOL_BYTES
        + QUICK_THREADS * QUICK_BYTES
        + COSTLY_BYTES
        <= TOTAL_BYTES
);
