//! Checks that a body is JSON, and finds its uid, without building a tree.

use serde::Deserialize;

use super::limits::MAX_UID_BYTES;
use super::refusal::Refusal;

/// Returns the uid of the request, if it has one.
///
/// YAML is refused here, since the parser would follow its aliases, which the caps do not count.
pub fn check(body: &[u8]) -> Result<Option<String>, Refusal> {
    let envelope: Envelope = serde_json::from_slice(body).map_err(not_a_review)?;
    let uid = envelope.request.and_then(|request| request.uid);
    if uid.as_ref().is_some_and(|uid| uid.len() > MAX_UID_BYTES) {
        let cause = format!("its uid exceeds the limit of {MAX_UID_BYTES} bytes");
        return Err(Refusal::NotAReview(cause));
    }
    Ok(uid)
}

#[derive(Deserialize)]
struct Envelope {
    request: Option<Request>,
}

#[derive(Deserialize)]
struct Request {
    uid: Option<String>,
}

/// The error's own message is not used, since it would quote a string of any length.
fn not_a_review(error: serde_json::Error) -> Refusal {
    let cause = if error.is_data() {
        "the body, its request or its uid has the wrong type"
    } else if error.is_eof() {
        "the body is not one JSON object"
    } else {
        "the body is not JSON"
    };
    let line = error.line();
    let column = error.column();
    Refusal::NotAReview(format!("{cause} (line {line}, column {column})"))
}
