//! Checks that a body is JSON, and finds its uid, without building a tree.

use serde::Deserialize;

use super::limits::MAX_UID_BYTES;
use super::refusal::Refusal;

#[derive(Deserialize)]
struct Envelope {
    request: Option<Request>,
}

#[derive(Deserialize)]
struct Request {
    uid: Option<String>,
}

/// Fails on YAML too. The parser would read its aliases, which the caps do not count.
pub fn uid(body: &[u8]) -> Result<Option<String>, Refusal> {
    let envelope: Envelope = serde_json::from_slice(body).map_err(|error| {
        // serde's own words would quote a string of any length.
        let cause = if error.is_data() {
            "the body, its request or its uid has the wrong type"
        } else if error.is_eof() {
            "the body is not one JSON object"
        } else {
            "the body is not JSON"
        };
        Refusal::NotAReview(format!(
            "{cause} (line {}, column {})",
            error.line(),
            error.column()
        ))
    })?;
    match envelope.request.and_then(|request| request.uid) {
        Some(uid) if uid.len() > MAX_UID_BYTES => Err(Refusal::NotAReview(format!(
            "its uid exceeds the limit of {MAX_UID_BYTES} bytes"
        ))),
        uid => Ok(uid),
    }
}
