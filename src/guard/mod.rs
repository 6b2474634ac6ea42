//! The steps that leave a key as it is, or remove a stale one, where a stamp would do harm.

pub mod charts;
mod derived;
pub mod encrypted;
pub mod hold;
pub mod overlays;
