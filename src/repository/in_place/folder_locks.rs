//! Makes runs that replace files in the same folders take turns.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::interrupt::Deferral;

/// A run holds its locks only while it renames. A longer holder may be our own caller, as in `flock . podstamp`.
const PATIENCE: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// Locks as many of `folders` as it can, until the result is dropped. Their fixed order rules out a deadlock.
/// Going on without a lock is safe enough, since each file is checked again as it is replaced.
pub fn acquire(folders: &BTreeSet<&Path>, deferral: &Deferral) -> Vec<File> {
    let deadline = Instant::now() + PATIENCE;
    let mut locks = Vec::new();
    for folder in folders {
        let Ok(lock) = File::open(folder) else {
            continue;
        };
        // One file descriptor must stay free, to read each original again.
        if lock.try_clone().is_err() {
            break;
        }
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
            && Instant::now() < deadline
            && !deferral.is_interrupted()
        {
            std::thread::sleep(RETRY_AFTER);
        }
        locks.push(lock);
    }
    locks
}
