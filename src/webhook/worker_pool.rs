//! A fixed set of threads, and the queue for them.
//!
//! For each thread, the allocator keeps the most memory that the thread ever used. So long work
//! always goes to the same few threads, and not to the server's own blocking pool, whose threads
//! come and go.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::limits::QUEUE_TIME;
use super::refusal::Refusal;

/// As much as a main thread has, since matching recurses once for each `*` of a pattern.
const STACK_BYTES: usize = 8 << 20;

pub struct WorkerPool {
    /// Only the runtime's blocking threads are used. It is `None` only while the pool is dropped.
    runtime: Option<Runtime>,
    /// One permit for each thread. Work waits for a permit, and not in the runtime's queue, so
    /// that it is dropped if its client leaves.
    free_threads: Arc<Semaphore>,
}

impl WorkerPool {
    pub fn start(name: &str, threads: usize) -> io::Result<Self> {
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(threads)
            .thread_keep_alive(Duration::MAX)
            .thread_stack_size(STACK_BYTES)
            .thread_name(name)
            .build()?;
        Ok(Self {
            runtime: Some(runtime),
            free_threads: Semaphore::new(threads).into(),
        })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let waiting = Arc::clone(&self.free_threads).acquire_owned();
        let Ok(permit) = timeout(QUEUE_TIME, waiting).await else {
            return Err(Refusal::NoThread);
        };
        let runtime = self.runtime.as_ref().ok_or(Refusal::NoThread)?;
        let running = runtime.spawn_blocking(|| {
            let _held_until_done = permit;
            work()
        });
        running.await.map_err(|_| Refusal::Panic)
    }
}

impl Drop for WorkerPool {
    /// Work whose client has left must not delay the exit.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_costs_only_its_own_review() {
        let pool = WorkerPool::start("test", 1).unwrap();
        assert_eq!(
            pool.run(|| -> u8 { panic!("on purpose") }).await,
            Err(Refusal::Panic)
        );
        assert_eq!(pool.run(|| 1).await, Ok(1));
    }

    #[tokio::test]
    async fn work_keeps_its_thread_after_its_client_leaves_and_waiting_work_is_dropped() {
        let pool = WorkerPool::start("test", 1).unwrap();
        let (finish, finished) = mpsc::channel::<()>();
        assert!(
            timeout(Duration::ZERO, pool.run(move || finished.recv()))
                .await
                .is_err()
        );

        let body = Arc::new(());
        let held = Arc::clone(&body);
        assert!(
            timeout(Duration::ZERO, pool.run(move || drop(held)))
                .await
                .is_err()
        );
        assert_eq!(Arc::strong_count(&body), 1);

        finish.send(()).unwrap();
        assert_eq!(pool.run(|| 1).await, Ok(1));
    }
}
