//! The standard streams as files that wait, even if another process has made them non-blocking.

use std::fs::File;
use std::io::{self, IoSlice, Read, Write};

pub struct Blocking(pub File);

#[derive(Clone, Copy)]
enum Direction {
    Read,
    Write,
}

impl Blocking {
    #[cfg(unix)]
    pub fn of(stream: impl std::os::fd::AsFd) -> io::Result<Self> {
        let descriptor = stream.as_fd().try_clone_to_owned()?;
        Ok(Self(descriptor.into()))
    }

    #[cfg(windows)]
    pub fn of(stream: impl std::os::windows::io::AsHandle) -> io::Result<Self> {
        let handle = stream.as_handle().try_clone_to_owned()?;
        Ok(Self(handle.into()))
    }

    fn retry(
        &self,
        direction: Direction,
        mut attempt: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match attempt(&self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.wait(direction),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }

    /// If waiting fails, the next attempt reports why.
    #[cfg(unix)]
    fn wait(&self, direction: Direction) {
        use rustix::event::{PollFd, PollFlags, poll};
        let event = match direction {
            Direction::Read => PollFlags::IN,
            Direction::Write => PollFlags::OUT,
        };
        let _ = poll(&mut [PollFd::new(&self.0, event)], None);
    }

    #[cfg(not(unix))]
    fn wait(&self, _: Direction) {
        std::thread::yield_now();
    }
}

impl Read for &Blocking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(Direction::Read, |mut file| file.read(buffer))
    }
}

impl Write for Blocking {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(Direction::Write, |mut file| file.write(bytes))
    }

    fn write_vectored(&mut self, slices: &[IoSlice<'_>]) -> io::Result<usize> {
        self.retry(Direction::Write, |mut file| file.write_vectored(slices))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
