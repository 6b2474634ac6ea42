//! Kubernetes' quantities, such as `0.5`, `500m` or `1Gi`.

const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// The amount in thousandths, rounded up as the API server does.
pub fn thousandths(quantity: &str) -> Option<u128> {
    let (number, suffix) = split_suffix(quantity);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut digits: u128 = [whole, fraction].concat().parse().ok()?;
    let mut power_of_ten = 3 - i32::from(i16::try_from(fraction.len()).ok()?);
    match Suffix::parse(suffix)? {
        Suffix::Binary { power_of_two } => digits = digits.checked_mul(1 << power_of_two)?,
        Suffix::Decimal { power } | Suffix::Exponent { power } => power_of_ten += power,
    }
    let scale = 10_u128.checked_pow(power_of_ten.unsigned_abs())?;
    if power_of_ten < 0 {
        Some(digits.div_ceil(scale))
    } else {
        digits.checked_mul(scale)
    }
}

/// The sort of suffix with which the API server stores a quantity. It keeps the manifest's where that is exact.
#[derive(Debug, PartialEq, Eq)]
pub enum Notation {
    Binary,
    Decimal,
    Exponent,
}

pub fn stored_notation(quantity: &str) -> Option<Notation> {
    let amount = thousandths(quantity)?;
    let is_whole = amount % 1000 == 0;
    let is_multiple_of = |unit: u128| amount % (unit * 1000) == 0;
    Some(match Suffix::parse(split_suffix(quantity).1)? {
        _ if amount == 0 => Notation::Decimal,
        Suffix::Binary { .. } if is_multiple_of(1024) => Notation::Binary,
        Suffix::Exponent { .. } if !is_whole || is_multiple_of(1000) => Notation::Exponent,
        _ => Notation::Decimal,
    })
}

fn split_suffix(quantity: &str) -> (&str, &str) {
    let quantity = quantity.trim().trim_start_matches('+');
    let first_letter = quantity.find(|c: char| c.is_ascii_alphabetic());
    quantity.split_at(first_letter.unwrap_or(quantity.len()))
}

enum Suffix {
    /// Such as `Mi`.
    Binary { power_of_two: usize },
    /// Such as `M`, or none.
    Decimal { power: i32 },
    /// Such as `e6`.
    Exponent { power: i32 },
}

impl Suffix {
    fn parse(suffix: &str) -> Option<Self> {
        if let Some(index) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
            let power_of_two = 10 * (index + 1);
            return Some(Self::Binary { power_of_two });
        }
        if let Some(index) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
            let power = 3 * index as i32 - 9;
            return Some(Self::Decimal { power });
        }
        let power: i16 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self::Exponent {
            power: power.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{stored_notation, thousandths};

    #[test]
    fn a_suffix_is_kept_only_where_it_is_exact() {
        for (first, second) in [
            ("1024Mi", "1Gi"),
            ("1.5Ki", "1536"),
            ("1e2", "100"),
            ("0Mi", "0"),
        ] {
            assert_eq!(stored_notation(first), stored_notation(second), "{first}");
        }
        for (first, second) in [("2Ki", "2048"), ("1e3", "1k"), ("5e-1", "500m")] {
            assert_ne!(stored_notation(first), stored_notation(second), "{first}");
        }
    }

    #[test]
    fn quantities_compare_by_value() {
        for (first, second) in [
            ("0.5", "500m"),
            (".5Gi", "512Mi"),
            ("1e3", "1k"),
            ("1E", "1000P"),
            ("100u", "1m"),
            ("1.", "+1"),
        ] {
            assert_eq!(
                thousandths(first),
                Some(thousandths(second).unwrap()),
                "{first}"
            );
        }
        assert_ne!(thousandths("1G"), thousandths("1Gi"));
        for text in ["", "Mi", "1mi", "1e999", "${CPU}"] {
            assert_eq!(thousandths(text), None, "{text}");
        }
    }
}
