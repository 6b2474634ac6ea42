//! The server's bounds on memory and time.
//!
//! The bounds on memory add up to less than `TOTAL_BYTES`, however many cores there are.

use std::time::Duration;

use super::caps::Caps;
use super::review_size::ReviewSize;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub const MAX_CONNECTIONS: usize = 1000;
/// Bounds the head of a request, and what a connection reads ahead.
pub const READ_BUFFER_BYTES: usize = 8 * KIB;
pub const WRITE_BUFFER_BYTES: usize = 8 * KIB;

/// Each connection has room of its own for a body or response of this size.
pub const SMALL_BYTES: usize = 8 * KIB;
/// A larger body is never tried on a quick thread, and takes its room from the large pool.
pub const MEDIUM_BYTES: usize = 256 * KIB;
/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
pub const MAX_BODY_BYTES: usize = 8 * MIB;

/// The memory for all medium bodies and responses together.
pub const MEDIUM_POOL_BYTES: usize = 8 * MIB;
/// The memory for all large bodies and responses, and for the bodies of costly reviews.
pub const LARGE_POOL_BYTES: usize = 16 * MIB;

pub const QUICK_THREADS: usize = 2;
/// The largest review that a quick thread decides.
pub const QUICK: Caps = Caps(ReviewSize {
    values: 30_000,
    keys: 1_000,
    text: 128 << 10,
    matching: 1 << 20,
});
/// The memory that a review at the `QUICK` caps takes.
const QUICK_BYTES: usize = 4 * MIB;
/// The largest review that the single thread for costly reviews decides.
pub const COSTLY: Caps = Caps(ReviewSize {
    values: 500_000,
    keys: 10_000,
    text: 2 << 20,
    matching: 1 << 30,
});
/// The memory that a review at the `COSTLY` caps takes.
const COSTLY_BYTES: usize = 48 * MIB;

/// The API server's uids are 36 bytes long.
pub const MAX_UID_BYTES: usize = KIB;
/// How many reviews may call the API at one time, each over a connection of its own.
pub const MAX_API_CALLERS: usize = 16;

/// The time for the handshake, and again for the head of the first request.
pub const OPENING_TIME: Duration = Duration::from_secs(5);
/// The API server drops an idle connection after 90 seconds. This is longer, so that it never
/// sends a review over a connection that the webhook has just closed.
pub const IDLE_TIME: Duration = Duration::from_secs(100);
/// The time for a body to find room and arrive.
pub const BODY_TIME: Duration = Duration::from_secs(10);
/// The time for a thread to come free.
pub const QUEUE_TIME: Duration = Duration::from_secs(10);
/// The time for all the API calls of one review.
pub const API_TIME: Duration = Duration::from_secs(2);
/// The time for the client to take more of a response, which holds its room until then.
pub const WRITE_TIME: Duration = Duration::from_secs(10);
/// The time for open connections to finish after the signal to stop.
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
