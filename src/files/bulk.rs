//! Moves large inputs and outputs quickly. For them, the kernel's work outweighs the parser's.

use std::io::{self, Read};

use memmap2::{MmapMut, MmapOptions};

use super::blocking::Blocking;
use crate::diagnostic::Bytes;

/// Up to this size, none of the measures here pays.
pub const SMALL_BYTES: usize = 1 << 20;

/// Anonymous memory, of which the input fills the first `length` bytes.
struct Filled {
    memory: MmapMut,
    length: usize,
}

impl AsRef<[u8]> for Filled {
    fn as_ref(&self) -> &[u8] {
        &self.memory[..self.length]
    }
}

/// All of `file`, or `None` as soon as it proves longer than `limit`. `size` is 0 for a pipe.
pub fn read(mut file: &Blocking, size: u64, limit: u64) -> io::Result<Option<Bytes>> {
    if size > limit {
        return Ok(None);
    }
    let within_limit = |bytes: Bytes| Ok((bytes.len() as u64 <= limit).then_some(bytes));
    let room = limit.saturating_add(1);
    let mut start = Vec::new();
    if size < SMALL_BYTES as u64 {
        start.reserve_exact(size as usize);
        if file
            .take(room.min(SMALL_BYTES as u64))
            .read_to_end(&mut start)?
            < SMALL_BYTES
        {
            return within_limit(start.into());
        }
        widen_pipe(&file.0);
    }

    // Address space costs nothing until it is written, but a system may still ration it.
    let Some(mut memory) = usize::try_from(room).ok().and_then(|room| {
        MmapOptions::new()
            .len(room)
            .no_reserve_swap()
            .map_anon()
            .ok()
    }) else {
        file.take(room - start.len() as u64)
            .read_to_end(&mut start)?;
        return within_limit(start.into());
    };
    // Huge pages spare one fault for every 4 KiB.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    let mut length = start.len();
    memory[..length].copy_from_slice(&start);
    drop(start);
    loop {
        match file.read(&mut memory[length..])? {
            0 => return within_limit(Bytes(Box::new(Filled { memory, length }))),
            read => length += read,
        }
    }
}

/// Lets the two ends of a pipe take fewer turns. Anything that is not a pipe refuses, to no harm.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, SMALL_BYTES);
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_: &T) {}
