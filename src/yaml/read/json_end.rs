//! Checks the syntax of a JSON value and finds its end, without building anything.

use crate::yaml::search;

/// The end of the JSON value at `at`, or `None` if none is there. As in Go, strings need not be UTF-8.
pub fn json_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let json = Json(bytes);
    // The bracket that closes the innermost collection, and those of the collections around it.
    let (mut closer, mut outer) = (None, Vec::new());
    loop {
        if closer == Some(b'}') {
            at = json.token(json.string(at)?);
            at = (json.byte(at) == b':').then(|| json.token(at + 1))?;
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
        loop {
            let Some(expected) = closer else {
                return Some(at);
            };
            at = json.token(at);
            match json.byte(at) {
                b',' => break,
                byte if byte == expected => (closer, at) = (outer.pop()?, at + 1),
                _ => return None,
            }
        }
        at = json.token(at + 1);
    }
}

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

    #[inline(always)]
    fn string(self, start: usize) -> Option<usize> {
        let mut at = (self.byte(start) == b'"').then_some(start + 1)?;
        loop {
            at = search::find(self.0, at, |window| {
                window.is(b'"') | window.is(b'\\') | window.is_control()
            });
            if self.byte(at) == b'"' {
                return Some(at + 1);
            }
            at += match self.0[at..] {
                [
                    b'\\',
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                    ..,
                ] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    6
                }
                _ => return None,
            };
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
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')))?;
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
