//! The steps that leave a key as it is, or remove a stale one, where a stamp would do harm.

pub mod encrypted;
pub mod hold;
