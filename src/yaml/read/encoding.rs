//! UTF-16 input, which is edited as UTF-8.

use crate::yaml::problem::Problem;

pub const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding and, for UTF-16, the text as UTF-8 without its byte order mark.
    pub fn decode(bytes: &[u8]) -> Result<(Self, Option<Vec<u8>>), Problem> {
        match bytes {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err(unreadable(
                "the input is UTF-32, which kubectl does not read",
            )),
            [0xff, 0xfe, rest @ ..] => {
                Ok((Self::Utf16Le, Some(to_utf8(rest, u16::from_le_bytes)?)))
            }
            [0xfe, 0xff, rest @ ..] => {
                Ok((Self::Utf16Be, Some(to_utf8(rest, u16::from_be_bytes)?)))
            }
            [0, ..] | [_, 0, ..] => Err(unreadable(
                "the input is binary, or UTF-16 without a byte order mark",
            )),
            _ => Ok((Self::Utf8, None)),
        }
    }

    /// The reverse of `decode`.
    pub fn encode(self, utf8: Vec<u8>) -> Vec<u8> {
        let unit = match self {
            Self::Utf8 => return utf8,
            Self::Utf16Le => u16::to_le_bytes,
            Self::Utf16Be => u16::to_be_bytes,
        };
        let text = String::from_utf8_lossy(&utf8);
        "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(unit)
            .collect()
    }
}

fn to_utf8(utf16: &[u8], to_unit: fn([u8; 2]) -> u16) -> Result<Vec<u8>, Problem> {
    let (pairs, odd_byte) = utf16.as_chunks();
    let units = pairs.iter().copied().map(to_unit);
    let text: Result<String, _> = char::decode_utf16(units).collect();
    match text {
        Ok(text) if odd_byte.is_empty() => Ok(text.into_bytes()),
        _ => Err(unreadable(
            "the input starts as UTF-16 but is not valid UTF-16",
        )),
    }
}

fn unreadable(cause: &str) -> Problem {
    Problem::new(cause).help("save the file as UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_survives_a_round_trip() {
        for encoding in [Encoding::Utf16Le, Encoding::Utf16Be] {
            let text = "a: Zoë 🚀\r\n".as_bytes().to_vec();
            assert_eq!(
                Encoding::decode(&encoding.encode(text.clone())),
                Ok((encoding, Some(text)))
            );
        }
    }

    #[test]
    fn damaged_utf16_is_refused_rather_than_patched_up() {
        assert!(Encoding::decode(&[0xff, 0xfe, b'a']).is_err());
        assert!(Encoding::decode(&[0xff, 0xfe, 0x00, 0xd8]).is_err());
        assert!(Encoding::decode(b"a\0:\0").is_err());
    }
}
