//! The same rules as a mutating admission webhook.

mod body;
mod budget;
mod caps;
mod certificate;
mod deciders;
mod envelope;
mod limits;
mod metrics;
mod orphaned_keys;
mod policy;
mod refusal;
mod requests;
mod review;
mod routes;
mod server;
mod stamping;
mod start;
mod worker_pool;

pub use start::{Options, serve};
