//! Reads a request's body into memory that counts against the budget.

use std::fmt::Display;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes};
use tokio::time::{Instant, timeout_at};

use super::budget::{Budget, Buffer};
use super::limits::{BODY_TIME, MAX_BODY_BYTES, MEDIUM_BYTES};
use super::refusal::Refusal;

/// While a body waits for room it is not read, so TCP holds its client back.
pub async fn read(
    mut body: impl Body<Data = Bytes, Error: Display> + Unpin,
    budget: &Budget,
) -> Result<Buffer, Refusal> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(Refusal::LargeBody);
    }
    let content_length = body.size_hint().exact();
    let deadline = Instant::now() + BODY_TIME;
    let mut buffer = Buffer::default();
    let mut waited_for_room = Duration::ZERO;
    loop {
        let frame = match timeout_at(deadline, body.frame()).await {
            Ok(Some(Ok(frame))) => frame,
            Ok(Some(Err(error))) => return Err(Refusal::BrokenBody(error.to_string())),
            Ok(None) => return Ok(buffer),
            Err(_) => return Err(too_late(waited_for_room)),
        };
        let Some(bytes) = frame.data_ref() else {
            continue;
        };
        let received = buffer.bytes.len() + bytes.len();
        if received > buffer.room() {
            let size = room_to_ask_for(content_length, received)?;
            let asked_at = Instant::now();
            let Ok(grown) = timeout_at(deadline, budget.grow(&mut buffer, size)).await else {
                return Err(Refusal::NoRoom);
            };
            grown?;
            waited_for_room += asked_at.elapsed();
        }
        buffer.bytes.extend_from_slice(bytes);
    }
}

/// A body takes all that it may need from a pool at once. Otherwise half-read bodies could fill
/// the pool and wait for each other.
fn room_to_ask_for(content_length: Option<u64>, received: usize) -> Result<usize, Refusal> {
    match content_length {
        Some(length) => Ok(length as usize),
        None if received <= MEDIUM_BYTES => Ok(MEDIUM_BYTES),
        None if received <= MAX_BODY_BYTES => Ok(MAX_BODY_BYTES),
        None => Err(Refusal::LargeBody),
    }
}

/// If a body spent most of its time waiting for room, the server is to blame, and not the client.
fn too_late(waited_for_room: Duration) -> Refusal {
    if waited_for_room > BODY_TIME / 2 {
        Refusal::NoRoom
    } else {
        Refusal::SlowBody
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use http_body_util::Full;

    use super::*;
    use crate::webhook::limits::{LARGE_POOL_BYTES, SMALL_BYTES};

    async fn length_read(size: usize, budget: &Budget) -> Result<usize, Refusal> {
        read(Full::from(vec![b' '; size]), budget)
            .await
            .map(|buffer| buffer.as_ref().len())
    }

    #[tokio::test]
    async fn only_large_bodies_wait_for_large_ones() {
        let budget = Budget::new();
        let mut others = Buffer::default();
        budget.grow(&mut others, LARGE_POOL_BYTES).await.unwrap();
        for size in [0, SMALL_BYTES, SMALL_BYTES + 1, MEDIUM_BYTES] {
            assert_eq!(length_read(size, &budget).await, Ok(size));
        }
        let mut large = pin!(length_read(MAX_BODY_BYTES, &budget));
        assert!(
            tokio::time::timeout(Duration::ZERO, &mut large)
                .await
                .is_err()
        );
        drop(others);
        assert_eq!(large.await, Ok(MAX_BODY_BYTES));
    }
}
