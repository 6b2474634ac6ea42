//! Moves large inputs and outputs quickly. For them, the kernel's work outweighs the parser's.

use std::io::{self, Read};

use memmap2::{MmapMut, MmapOptions};

use super::blocking::Blocking;
use crate::diagnostic::Bytes;

/// Up to this size, huge pages and a wider pipe cost more than they save.
pub const SMALL_BYTES: usize = 1 << 20;

/// All of `file`, or `None` as soon as it proves longer than `limit`. `size` is 0 for a pipe.
pub fn read(file: &Blocking, size: u64, limit: u64) -> io::Result<Option<Bytes>> {
    if size > limit {
        return Ok(None);
    }
    // One byte more than the limit shows that the input is too long.
    let bytes = read_at_most(file, size, limit.saturating_add(1))?;
    if bytes.len() as u64 > limit {
        return Ok(None);
    }
    Ok(Some(bytes))
}

fn read_at_most(mut file: &Blocking, size: u64, most: u64) -> io::Result<Bytes> {
    let mut start = Vec::new();
    if size < SMALL_BYTES as u64 {
        start.reserve_exact(size as usize);
        let small = most.min(SMALL_BYTES as u64);
        file.take(small).read_to_end(&mut start)?;
        if start.len() < SMALL_BYTES {
            return Ok(start.into());
        }
        widen_pipe(&file.0);
    }

    let Some(mut memory) = reserve(most) else {
        let rest = most - start.len() as u64;
        file.take(rest).read_to_end(&mut start)?;
        return Ok(start.into());
    };
    let mut length = start.len();
    memory[..length].copy_from_slice(&start);
    drop(start);
    loop {
        match file.read(&mut memory[length..])? {
            0 => return Ok(Bytes(Box::new(FilledMemory { memory, length }))),
            count => length += count,
        }
    }
}

/// Address space costs nothing until it is written, but a system may still refuse it.
fn reserve(bytes: u64) -> Option<MmapMut> {
    let memory = MmapOptions::new()
        .len(usize::try_from(bytes).ok()?)
        .no_reserve_swap()
        .map_anon()
        .ok()?;
    // Huge pages spare one page fault for every 4 KiB.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Some(memory)
}

/// Anonymous memory, of which the input fills the first `length` bytes.
struct FilledMemory {
    memory: MmapMut,
    length: usize,
}

impl AsRef<[u8]> for FilledMemory {
    fn as_ref(&self) -> &[u8] {
        &self.memory[..self.length]
    }
}

/// Enlarges a pipe's buffer, so that its two ends wait for each other less often. On any other file it does nothing.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, SMALL_BYTES);
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_: &T) {}
