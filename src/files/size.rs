//! Sizes such as `512MiB`.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl Default for Size {
    fn default() -> Self {
        Self(1 << 30)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not a size such as 512MiB, 2GB or 65536");
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let unit = unit.trim().to_ascii_lowercase();
        let prefix = unit.strip_suffix('b').unwrap_or(&unit);
        let (prefix, base) = prefix
            .strip_suffix('i')
            .filter(|prefix| !prefix.is_empty())
            .map_or((prefix, 1000_f64), |prefix| (prefix, 1024.0));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix).ok_or_else(malformed)?;
        Ok(Self((number.parse::<f64>().map_err(|_| malformed())? * base.powi(power as i32)) as u64))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(bits, _)| self.0 > 0 && self.0.trailing_zeros() >= *bits)
        {
            Some((bits, unit)) => write!(out, "{}{unit}", self.0 >> bits),
            None => write!(out, "{}B", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_and_decimal_units() {
        for (text, bytes) in
            [("512MiB", 512 << 20), ("1.5gi", 3 << 29), ("2 MB", 2_000_000), ("10k", 10_000), ("77", 77), ("1B", 1)]
        {
            assert_eq!(text.parse(), Ok(Size(bytes)));
            assert_eq!(Size(bytes).to_string().parse(), Ok(Size(bytes)));
        }
        assert!(["", "MiB", "-1", "1x", "1iB"].iter().all(|text| text.parse::<Size>().is_err()));
    }
}
