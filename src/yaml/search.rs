//! Searches sixteen bytes at a time. For the short runs within a line, this beats a call to `memchr`.

use wide::{bytemuck, i8x16};

pub const WIDTH: usize = 16;

/// Consecutive bytes. Each test marks the bytes that pass it, and results combine with `|` and `&`.
#[derive(Clone, Copy)]
pub struct Window(i8x16);

impl Window {
    #[inline(always)]
    pub fn new(bytes: &[u8; WIDTH]) -> Self {
        Self(bytemuck::cast(*bytes))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> i8x16 {
        self.0.simd_eq(i8x16::splat(byte.cast_signed()))
    }

    /// Anything but printable ASCII: tabs, line breaks, control characters and longer characters.
    #[inline(always)]
    pub fn is_special(self) -> i8x16 {
        // Adding one makes DEL negative too, as the bytes above it already are.
        (self.0 + i8x16::splat(1)).simd_lt(i8x16::splat(0x21))
    }

    /// Below U+0020.
    #[inline(always)]
    pub fn is_control(self) -> i8x16 {
        Self(self.0 & i8x16::splat(!0x1f)).is(0)
    }
}

/// The first offset from `at` on whose byte passes `test`. Zero must pass, so that the search ends with `bytes`.
#[inline(always)]
pub fn find(bytes: &[u8], mut at: usize, test: impl Fn(Window) -> i8x16) -> usize {
    while let Some(window) = bytes.get(at..at + WIDTH).and_then(<[u8]>::first_chunk) {
        let found = test(Window::new(window)).to_bitmask();
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
    let found = test(Window::new(&padded(bytes, at))).to_bitmask();
    at + found.trailing_zeros() as usize
}

/// The last bytes from `at` on, fewer than `N`, and zeros after them.
#[cold]
pub fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let rest = bytes.get(at..).unwrap_or_default();
    let mut window = [0; N];
    window[..rest.len()].copy_from_slice(rest);
    window
}

#[inline(always)]
pub fn skip_spaces(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |window| !window.is(b' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_classified_at_every_offset() {
        for byte in 0..=u8::MAX {
            for at in 0..40 {
                let mut bytes = [b' '; 40];
                bytes[at] = byte;
                let expected = |came_from_walk| if came_from_walk { at } else { bytes.len() };
                let is_special = !(b' '..=b'~').contains(&byte);
                assert_eq!(find(&bytes, 0, Window::is_special), expected(is_special));
                assert_eq!(find(&bytes, 0, Window::is_control), expected(byte < b' '));
                assert_eq!(skip_spaces(&bytes, 0), expected(byte != b' '));
            }
        }
    }
}
