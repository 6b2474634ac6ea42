//! The API server's rules for names, keys and label values.

use super::field::Field;

/// The most bytes of keys and values in one annotation map.
pub const MAX_ANNOTATION_BYTES: usize = 256 << 10;

const MAX_NAME_LENGTH: usize = 63;
const NAME_RULE: &str =
    "at most 63 letters, digits, `.`, `_` or `-`, with a letter or digit at both ends";

fn is_alphanumeric_at_both_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}

fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH
        && is_alphanumeric_at_both_ends(text)
        && text.chars().all(is_name_character)
}

pub fn to_label_value(text: &str) -> String {
    let cut: String = text
        .chars()
        .map(|c| if is_name_character(c) { c } else { '-' })
        .take(MAX_NAME_LENGTH)
        .collect();
    cut.trim_matches(|c: char| !c.is_ascii_alphanumeric())
        .to_owned()
}

/// Whether `text` is a DNS subdomain, as the name of most resources must be.
pub fn is_subdomain(text: &str) -> bool {
    let is_label = |label: &str| {
        is_alphanumeric_at_both_ends(label)
            && label
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

pub fn check_key(field: Field, key: &str) -> Result<(), String> {
    let invalid = |rule: &str| {
        Err(format!(
            "{key:?} is not a valid {} key: {rule}",
            field.singular()
        ))
    };
    let (prefix, name) = key
        .split_once('/')
        .map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_prefix = |prefix: &str| match field {
        Field::Annotations => is_subdomain(&prefix.to_ascii_lowercase()),
        Field::Labels => is_subdomain(prefix),
    };
    if !prefix.is_none_or(is_prefix) {
        return invalid("the part before `/` must be a DNS name such as example.com");
    }
    if !is_name(name) {
        return invalid(&format!("its name must be {NAME_RULE}"));
    }
    Ok(())
}

pub fn check_entry(field: Field, key: &str, value: &str) -> Result<(), String> {
    check_key(field, key)?;
    if field == Field::Labels && !value.is_empty() && !is_name(value) {
        return Err(format!(
            "{value:?} is not a valid value for the label {key}: it must be {NAME_RULE}"
        ));
    }
    Ok(())
}

/// Like `check_entry`, but the value may hold `${VAR}` placeholders.
pub fn check_unfilled_entry(field: Field, key: &str, value: &str) -> Result<(), String> {
    let mut parts = value.split("${");
    let first = parts.next().map(str::to_owned);
    let filled = parts.fold(first, |filled, part| {
        Some(format!("{}x{}", filled?, part.split_once('}')?.1))
    });
    check_entry(field, key, value)
        .or_else(|cause| check_entry(field, key, &filled.ok_or(&cause)?).map_err(|_| cause))
}

/// `place` names the holder of the annotations.
pub fn check_annotation_size<'e>(
    place: &str,
    entries: impl Iterator<Item = (&'e str, &'e str)>,
) -> Result<(), String> {
    match entries
        .map(|(key, value)| key.len() + value.len())
        .sum::<usize>()
    {
        ..=MAX_ANNOTATION_BYTES => Ok(()),
        size => Err(format!(
            "the annotations in {place} would take {size} bytes, which exceeds Kubernetes' limit of 256 KiB"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_follow_the_api_server() {
        for key in ["a", "A.b_c-1", "example.com/x", &"n".repeat(63)] {
            assert_eq!(check_key(Field::Labels, key), Ok(()));
        }
        for key in [
            "",
            "a b",
            "-a",
            "a/",
            "/a",
            "a/b/c",
            "a..b/c",
            "a_b/c",
            "é",
            &"n".repeat(64),
        ] {
            assert!(check_key(Field::Annotations, key).is_err(), "{key}");
        }
    }

    #[test]
    fn only_annotations_take_an_upper_case_prefix() {
        assert!(check_key(Field::Annotations, "Example.com/x").is_ok());
        assert!(check_key(Field::Labels, "Example.com/x").is_err());
    }

    #[test]
    fn a_label_value_is_replaced_then_cut_then_trimmed() {
        assert_eq!(to_label_value("1.2.3+build/é7"), "1.2.3-build--7");
        assert_eq!(
            to_label_value(&format!("_{}/b", "a".repeat(61))),
            "a".repeat(61)
        );
        assert_eq!(to_label_value("+++"), "");
    }

    #[test]
    fn only_labels_restrict_values() {
        assert!(check_entry(Field::Labels, "a", "").is_ok());
        assert!(check_entry(Field::Labels, "a", "b c").is_err());
        assert!(check_entry(Field::Annotations, "a", "b c").is_ok());
    }
}
