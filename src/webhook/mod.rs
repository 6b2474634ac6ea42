//! The same rules as a mutating admission webhook.
//!
//! A review passes through `server`, `routes`, `body` and `deciders` to `review`, which decides it.

mod admission_request;
mod body;
mod budget;
mod caps;
mod certificate;
mod deciders;
mod envelope;
mod limits;
mod metrics;
mod new_pod;
mod orphaned_keys;
mod policy;
mod refusal;
mod request_creator;
mod review;
mod review_size;
mod routes;
mod server;
mod stamping;
mod start;
mod worker_pool;

pub use start::{Options, serve};
