//! Checks the syntax of a JSON value and finds its end, without building anything.

use crate::yaml::search;

/// The end of the JSON value at `at`, or `None` if none is there. As in Go, strings need not be UTF-8.
pub fn json_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let json = Json(bytes);
    // The bracket that closes the innermost collection, and those of the collections around it.
    let mut closer = None;
    let mut outer = Vec::new();
    loop {
        if closer == Some(b'}') {
            at = json.key(at)?;
        }
        at = match json.byte(at) {
            b'"' => json.string(at)?,
            opener @ (b'{' | b'[') => {
                let inner = if opener == b'{' { b'}' } else { b']' };
                at = json.token(at + 1);
                if json.byte(at) != inner {
                    outer.push(closer.replace(inner));
                    continue;
                }
                at + 1
            }
            _ => json.literal(at)?,
        };
        // After a value come the brackets that close around it, and then a comma or the end.
        loop {
            let Some(expected) = closer else {
                return Some(at);
            };
            at = json.token(at);
            match json.byte(at) {
                b',' => break,
                byte if byte == expected => {
                    closer = outer.pop()?;
                    at += 1;
                }
                _ => return None,
            }
        }
        at = json.token(at + 1);
    }
}

/// Each method that reads something returns where it ends, or `None` if it is not there.
#[derive(Clone, Copy)]
struct Json<'t>(&'t [u8]);

impl Json<'_> {
    /// Zero past the end, which no rule accepts.
    #[inline(always)]
    fn byte(self, at: usize) -> u8 {
        self.0.get(at).copied().unwrap_or(0)
    }

    /// Skips white space.
    #[inline(always)]
    fn token(self, mut at: usize) -> usize {
        loop {
            at = match self.byte(at) {
                b'!'.. => return at,
                b'\n' => search::skip_spaces(self.0, at + 1),
                b' ' | b'\t' | b'\r' => at + 1,
                _ => return at,
            };
        }
    }

    /// A key, its colon and the white space after that.
    #[inline(always)]
    fn key(self, start: usize) -> Option<usize> {
        let colon = self.token(self.string(start)?);
        if self.byte(colon) != b':' {
            return None;
        }
        Some(self.token(colon + 1))
    }

    #[inline(always)]
    fn string(self, start: usize) -> Option<usize> {
        if self.byte(start) != b'"' {
            return None;
        }
        let mut at = start + 1;
        loop {
            at = search::find(self.0, at, |window| {
                window.is(b'"') | window.is(b'\\') | window.is_control()
            });
            if self.byte(at) == b'"' {
                return Some(at + 1);
            }
            at = self.escape(at)?;
        }
    }

    fn escape(self, at: usize) -> Option<usize> {
        let (letter, rest) = self.0[at..].strip_prefix(b"\\")?.split_first()?;
        match letter {
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(at + 2),
            b'u' if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => Some(at + 6),
            _ => None,
        }
    }

    /// A number, a boolean or null.
    fn literal(self, mut at: usize) -> Option<usize> {
        match self.0[at..] {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => return Some(at + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => return Some(at + 5),
            [b'-', ..] => at += 1,
            _ => {}
        }
        at = if self.byte(at) == b'0' {
            at + 1
        } else {
            self.digits(at)?
        };
        if self.byte(at) == b'.' {
            at = self.digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            at += 1;
            if matches!(self.byte(at), b'+' | b'-') {
                at += 1;
            }
            at = self.digits(at)?;
        }
        Some(at)
    }

    /// One digit or more.
    fn digits(self, start: usize) -> Option<usize> {
        let count = self.0[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        (count > 0).then_some(start + count)
    }
}
