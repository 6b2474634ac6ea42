//! The memory that bodies and responses share. Each size has a pool apart, so large ones cannot crowd out the rest.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::limits::{LARGE_POOL_BYTES, MEDIUM_BYTES, MEDIUM_POOL_BYTES, SMALL_BYTES};
use super::refusal::Refusal;

/// A permit is a byte.
#[derive(Clone)]
pub struct Budget {
    medium: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

/// Bytes that count against the budget until they are dropped.
#[derive(Default)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// `None` while they fit the room that each connection has.
    room: Option<OwnedSemaphorePermit>,
}

impl Buffer {
    pub fn room(&self) -> usize {
        self.room
            .as_ref()
            .map_or(SMALL_BYTES, OwnedSemaphorePermit::num_permits)
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Budget {
    pub fn new() -> Self {
        Self {
            medium: Semaphore::new(MEDIUM_POOL_BYTES).into(),
            large: Semaphore::new(LARGE_POOL_BYTES).into(),
        }
    }

    /// Waits until `buffer` has room for `size` bytes in all.
    pub async fn grow(&self, buffer: &mut Buffer, size: usize) -> Result<(), Refusal> {
        buffer.room = Some(
            self.pool(size)
                .acquire_many_owned(permits(size))
                .await
                .map_err(|_| Refusal::NoRoom)?,
        );
        buffer.bytes.reserve_exact(size - buffer.bytes.len());
        Ok(())
    }

    /// Puts `response` in the place of `body`. It cannot wait for more room, since it is in memory already.
    pub fn replace(&self, body: Buffer, mut response: Vec<u8>) -> Result<Buffer, Refusal> {
        response.shrink_to_fit();
        let size = response.len();
        let room = if size <= body.room() {
            body.room
        } else {
            Some(take(self.pool(size), size)?)
        };
        Ok(Buffer {
            bytes: response,
            room,
        })
    }

    /// Moves a medium `body` to the large pool. A costly review may wait long, and must leave others their room.
    pub fn count_as_large(&self, body: &mut Buffer) -> Result<(), Refusal> {
        if let Some(room) = body
            .room
            .as_mut()
            .filter(|room| Arc::ptr_eq(room.semaphore(), &self.medium))
        {
            *room = take(Arc::clone(&self.large), room.num_permits())?;
        }
        Ok(())
    }

    fn pool(&self, size: usize) -> Arc<Semaphore> {
        Arc::clone(if size <= MEDIUM_BYTES {
            &self.medium
        } else {
            &self.large
        })
    }
}

fn permits(size: usize) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}

fn take(pool: Arc<Semaphore>, size: usize) -> Result<OwnedSemaphorePermit, Refusal> {
    pool.try_acquire_many_owned(permits(size))
        .map_err(|_| Refusal::NoRoom)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken(budget: &Budget) -> (usize, usize) {
        (
            MEDIUM_POOL_BYTES - budget.medium.available_permits(),
            LARGE_POOL_BYTES - budget.large.available_permits(),
        )
    }

    async fn buffer(budget: &Budget, size: usize) -> Buffer {
        let mut buffer = Buffer::default();
        budget.grow(&mut buffer, size).await.unwrap();
        buffer
    }

    #[tokio::test]
    async fn a_costly_body_gives_back_its_medium_room_unless_the_large_pool_is_full() {
        let budget = Budget::new();
        let (mut body, others) = (
            buffer(&budget, MEDIUM_BYTES).await,
            buffer(&budget, LARGE_POOL_BYTES).await,
        );
        assert_eq!(budget.count_as_large(&mut body), Err(Refusal::NoRoom));
        drop(others);
        budget.count_as_large(&mut body).unwrap();
        assert_eq!(taken(&budget), (0, MEDIUM_BYTES));
    }

    #[tokio::test]
    async fn a_response_takes_the_place_of_its_body_or_room_of_its_own() {
        let (budget, body_size) = (Budget::new(), 2 * SMALL_BYTES);
        for (size, expected) in [
            (1, (body_size, 0)),
            (MEDIUM_BYTES + 1, (0, MEDIUM_BYTES + 1)),
        ] {
            let response = budget
                .replace(buffer(&budget, body_size).await, vec![0; size])
                .unwrap();
            assert_eq!((response.bytes.len(), taken(&budget)), (size, expected));
        }
        assert_eq!(
            budget
                .replace(Buffer::default(), vec![0; LARGE_POOL_BYTES + 1])
                .err(),
            Some(Refusal::NoRoom)
        );
    }
}
