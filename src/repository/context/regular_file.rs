//! Reads a file that the user did not name. It may be huge, or a FIFO or a device that never ends.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::gaps::{Absence, MOST_BYTES_OF_ONE_FILE};

pub fn size(path: &Path) -> Result<u64, Absence> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Absence::Unreadable("it is not a regular file".to_owned()));
    }
    if metadata.len() > MOST_BYTES_OF_ONE_FILE {
        return Err(Absence::TooLarge);
    }
    Ok(metadata.len())
}

pub fn read(path: &Path) -> Result<Vec<u8>, Absence> {
    let size = size(path)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // The files of /proc state a size of 0, and reading some of them waits for ever.
    if size > 0 {
        File::open(path)?
            .take(MOST_BYTES_OF_ONE_FILE)
            .read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
