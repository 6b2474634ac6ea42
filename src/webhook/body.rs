//! Reads a request's body into the budget.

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
    let length = body.size_hint().exact().map(|length| length as usize);
    let deadline = Instant::now() + BODY_TIME;
    let mut buffer = Buffer::default();
    let mut waited = Duration::ZERO;
    while let Some(frame) = timeout_at(deadline, body.frame())
        .await
        .map_err(|_| too_late(waited))?
    {
        let frame = frame.map_err(|error| Refusal::BrokenBody(error.to_string()))?;
        let Some(bytes) = frame.data_ref() else {
            continue;
        };
        let filled = buffer.bytes.len() + bytes.len();
        if filled > buffer.room() {
            // It takes all that it may need of a pool at once, or half-read bodies would wait for each other.
            let size = length.or([MEDIUM_BYTES, MAX_BODY_BYTES]
                .into_iter()
                .find(|&size| filled <= size));
            let growing = budget.grow(&mut buffer, size.ok_or(Refusal::LargeBody)?);
            let asked = Instant::now();
            timeout_at(deadline, growing)
                .await
                .map_err(|_| Refusal::NoRoom)??;
            waited += asked.elapsed();
        }
        buffer.bytes.extend_from_slice(bytes);
    }
    Ok(buffer)
}

/// A body that spent most of its time waiting for room is late because the server is busy, not because of its client.
fn too_late(waited: Duration) -> Refusal {
    if waited > BODY_TIME / 2 {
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
