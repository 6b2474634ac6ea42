//! Searches sixteen bytes at a time. For the short runs within a line, this beats a call to `memchr`.

use wide::{bytemuck, i8x16};

pub const WIDTH: usize = 16;

/// Consecutive bytes. Each test sets the lanes that pass it, and results combine with `|` and `&`.
#[derive(Clone, Copy)]
pub struct Window(i8x16);

impl Window {
    #[inline(always)]
    pub fn new(bytes: &[u8; WIDTH]) -> Self {
        Self(bytemuck::cast(*bytes))
    }

    /// The bytes from `at` on. Past the end of `bytes` they are zero.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        match bytes.get(at..).and_then(<[u8]>::first_chunk) {
            Some(window) => Self::new(window),
            None => Self::new(&padded(bytes, at)),
        }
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

#[cold]
fn padded(bytes: &[u8], at: usize) -> [u8; WIDTH] {
    let (mut window, rest) = ([0; WIDTH], bytes.get(at..).unwrap_or_default());
    window[..rest.len()].copy_from_slice(rest);
    window
}

/// The first offset from `at` on whose byte passes `test`. Zero must pass, so that the search ends with `bytes`.
#[inline(always)]
pub fn find(bytes: &[u8], mut at: usize, test: impl Fn(Window) -> i8x16) -> usize {
    loop {
        let found = test(Window::at(bytes, at)).to_bitmask();
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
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
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut bytes = [b' '; 40];
            bytes[at] = byte;
            let expected = |is_found| if is_found { at } else { bytes.len() };
            assert_eq!(
                find(&bytes, 0, Window::is_special),
                expected(!(b' '..=b'~').contains(&byte))
            );
            assert_eq!(find(&bytes, 0, Window::is_control), expected(byte < b' '));
            assert_eq!(skip_spaces(&bytes, 0), expected(byte != b' '));
        }
    }
}
