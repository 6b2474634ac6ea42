//! The memory that bodies and responses share.
//!
//! Medium and large ones each have their own pool, so that large ones cannot crowd out the rest.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::limits::{LARGE_POOL_BYTES, MEDIUM_BYTES, MEDIUM_POOL_BYTES, SMALL_BYTES};
use super::refusal::Refusal;

/// Each permit of a semaphore stands for one byte.
#[derive(Clone)]
pub struct Budget {
    medium: Arc<Semaphore>,
    large: Arc<Semaphore>,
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
        let pool = Arc::clone(self.pool_for(size));
        let Ok(room) = pool.acquire_many_owned(permits(size)).await else {
            return Err(Refusal::NoRoom);
        };
        buffer.room = Some(room);
        buffer.bytes.reserve_exact(size - buffer.bytes.len());
        Ok(())
    }

    /// Gives the room of `body` to `response`. A larger response cannot wait for more room, since
    /// it is in memory already.
    pub fn replace(&self, body: Buffer, mut response: Vec<u8>) -> Result<Buffer, Refusal> {
        response.shrink_to_fit();
        let size = response.len();
        let room = if size <= body.room() {
            body.room
        } else {
            Some(take_now(self.pool_for(size), size)?)
        };
        Ok(Buffer {
            bytes: response,
            room,
        })
    }

    /// Moves a medium `body` to the large pool. A costly review may wait long for its thread, and
    /// must not keep quick ones out of the medium pool meanwhile.
    pub fn count_as_large(&self, body: &mut Buffer) -> Result<(), Refusal> {
        if let Some(room) = &mut body.room
            && Arc::ptr_eq(room.semaphore(), &self.medium)
        {
            *room = take_now(&self.large, room.num_permits())?;
        }
        Ok(())
    }

    fn pool_for(&self, size: usize) -> &Arc<Semaphore> {
        if size <= MEDIUM_BYTES {
            &self.medium
        } else {
            &self.large
        }
    }
}

fn take_now(pool: &Arc<Semaphore>, size: usize) -> Result<OwnedSemaphorePermit, Refusal> {
    Arc::clone(pool)
        .try_acquire_many_owned(permits(size))
        .map_err(|_| Refusal::NoRoom)
}

fn permits(size: usize) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}

/// Bytes that count against the budget until they are dropped.
#[derive(Default)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// `None` while the bytes fit into `SMALL_BYTES`, which each connection has for itself.
    room: Option<OwnedSemaphorePermit>,
}

impl Buffer {
    /// How many bytes it may hold without asking the budget again.
    pub fn room(&self) -> usize {
        match &self.room {
            Some(room) => room.num_permits(),
            None => SMALL_BYTES,
        }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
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
        let mut body = buffer(&budget, MEDIUM_BYTES).await;
        let others = buffer(&budget, LARGE_POOL_BYTES).await;
        assert_eq!(budget.count_as_large(&mut body), Err(Refusal::NoRoom));
        drop(others);
        budget.count_as_large(&mut body).unwrap();
        assert_eq!(taken(&budget), (0, MEDIUM_BYTES));
    }

    #[tokio::test]
    async fn a_response_takes_the_place_of_its_body_or_room_of_its_own() {
        let budget = Budget::new();
        let body_size = 2 * SMALL_BYTES;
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
