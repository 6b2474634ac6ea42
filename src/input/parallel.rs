//! Spreads independent work over the cores.
//!
//! A work-stealing pool would not do. While it waited for one task it could start another that
//! needs a document which the same thread is still parsing, and wait for ever.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Starting a thread costs about as much as reading this many bytes of YAML.
const BYTES_PER_THREAD: usize = 64 << 10;

/// Small batches keep all threads busy until the end, though documents differ in size.
const BATCHES_PER_THREAD: usize = 32;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Maps `items`, which stand for `bytes` of input, and keeps their order.
///
/// The calling thread only waits, unless no other can be started. If it worked too, Linux might keep a new thread
/// queued behind it for milliseconds, which is most of a small run.
pub fn map<'i, T: Sync, R: Send>(
    items: &'i [T],
    bytes: usize,
    work: impl Fn(&'i T) -> R + Sync,
) -> Vec<R> {
    let wanted = items.len().min(bytes / BYTES_PER_THREAD);
    if wanted < 2 || IS_WORKER.get() {
        return items.iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = wanted.min(cores);
    if threads == 1 {
        return items.iter().map(work).collect();
    }
    let batches: Vec<_> = items
        .chunks(items.len().div_ceil(threads * BATCHES_PER_THREAD))
        .collect();
    let next_batch = AtomicUsize::new(0);
    let take_batches = || {
        IS_WORKER.set(true);
        let mut done = Vec::new();
        loop {
            let index = next_batch.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = batches.get(index) else {
                break;
            };
            let results: Vec<_> = batch.iter().map(&work).collect();
            done.push((index, results));
        }
        IS_WORKER.set(false);
        done
    };
    let mut done = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .spawn_scoped(scope, take_batches)
                .ok()
        };
        let workers: Vec<_> = (0..threads).map_while(spawn).collect();
        if workers.is_empty() {
            return take_batches();
        }
        let mut done = Vec::new();
        for worker in workers {
            match worker.join() {
                Ok(batches) => done.extend(batches),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().flat_map(|(_, results)| results).collect()
}
