//! The steps that judge a result, and change nothing.

pub mod inherited_keys;
pub mod inspection;
pub mod placeholders;
pub mod pod_keys;
pub mod requirements;
pub mod selectors;
