//! The standard streams as files that wait, even if another process has made them non-blocking.

use std::fs::File;
use std::io::{self, IoSlice, Read, Write};

pub struct Blocking(pub File);

impl Blocking {
    #[cfg(unix)]
    pub fn of(stream: impl std::os::fd::AsFd) -> io::Result<Self> {
        stream
            .as_fd()
            .try_clone_to_owned()
            .map(|handle| Self(handle.into()))
    }

    #[cfg(windows)]
    pub fn of(stream: impl std::os::windows::io::AsHandle) -> io::Result<Self> {
        stream
            .as_handle()
            .try_clone_to_owned()
            .map(|handle| Self(handle.into()))
    }

    fn retry(
        &self,
        is_read: bool,
        mut attempt: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match attempt(&self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.wait(is_read),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }

    /// If waiting fails, the next attempt reports why.
    #[cfg(unix)]
    fn wait(&self, is_read: bool) {
        use rustix::event::{PollFd, PollFlags, poll};
        let _ = poll(
            &mut [PollFd::new(
                &self.0,
                if is_read {
                    PollFlags::IN
                } else {
                    PollFlags::OUT
                },
            )],
            None,
        );
    }

    #[cfg(not(unix))]
    fn wait(&self, _: bool) {
        std::thread::yield_now();
    }
}

impl Read for &Blocking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(true, |mut file| file.read(buffer))
    }
}

impl Write for Blocking {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(false, |mut file| file.write(bytes))
    }

    fn write_vectored(&mut self, slices: &[IoSlice<'_>]) -> io::Result<usize> {
        self.retry(false, |mut file| file.write_vectored(slices))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
