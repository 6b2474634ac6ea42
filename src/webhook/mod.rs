//! The same rules as a mutating admission webhook.

mod body;
mod budget;
mod caps;
mod certificate;
mod deciders;
mod envelope;
mod lane;
mod leftovers;
mod limits;
mod metrics;
mod policy;
mod refusal;
mod requests;
mod review;
mod routes;
mod server;
mod stamping;
mod start;

pub use start::{Options, serve};
