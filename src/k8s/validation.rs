//! The API server's rules for names, keys and label values.

use super::field::Field;

/// The most bytes of keys and values in one annotation map.
pub const MAX_ANNOTATION_BYTES: usize = 256 << 10;

const MAX_NAME_LENGTH: usize = 63;
const NAME_RULE: &str =
    "at most 63 letters, digits, `.`, `_` or `-`, with a letter or digit at both ends";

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
    let Err(cause) = check_entry(field, key, value) else {
        return Ok(());
    };
    match fill_placeholders(value) {
        Some(filled) if check_entry(field, key, &filled).is_ok() => Ok(()),
        _ => Err(cause),
    }
}

/// `v-x` for `v-${VAR}`. `None` if a placeholder is not closed.
fn fill_placeholders(value: &str) -> Option<String> {
    let mut parts = value.split("${");
    let mut filled = parts.next()?.to_owned();
    for part in parts {
        let (_variable, after) = part.split_once('}')?;
        filled.push('x');
        filled.push_str(after);
    }
    Some(filled)
}

pub fn check_key(field: Field, key: &str) -> Result<(), String> {
    let invalid = |rule: &str| format!("{key:?} is not a valid {} key: {rule}", field.singular());
    let name = match key.split_once('/') {
        None => key,
        Some((prefix, name)) if is_key_prefix(field, prefix) => name,
        Some(_) => {
            let rule = "the part before `/` must be a DNS name such as example.com";
            return Err(invalid(rule));
        }
    };
    if !is_name(name) {
        return Err(invalid(&format!("its name must be {NAME_RULE}")));
    }
    Ok(())
}

fn is_key_prefix(field: Field, prefix: &str) -> bool {
    match field {
        Field::Annotations => is_subdomain(&prefix.to_ascii_lowercase()),
        Field::Labels => is_subdomain(prefix),
    }
}

/// `holder_name` is the path of the map that holds the annotations, for the message.
pub fn check_annotation_size<'e>(
    holder_name: &str,
    entries: impl Iterator<Item = (&'e str, &'e str)>,
) -> Result<(), String> {
    let size: usize = entries.map(|(key, value)| key.len() + value.len()).sum();
    if size > MAX_ANNOTATION_BYTES {
        return Err(format!(
            "the annotations in {holder_name} would take {size} bytes, which exceeds Kubernetes' limit of 256 KiB"
        ));
    }
    Ok(())
}

/// Makes a valid label value of any text: `1.2-build` of `1.2+build`.
pub fn to_label_value(text: &str) -> String {
    let replaced = text
        .chars()
        .map(|c| if is_name_character(c) { c } else { '-' });
    let shortened: String = replaced.take(MAX_NAME_LENGTH).collect();
    let trimmed = shortened.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    trimmed.to_owned()
}

/// Whether `text` is a DNS subdomain, as the name of most resources must be.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

fn is_dns_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    is_alphanumeric_at_both_ends(text) && text.bytes().all(is_allowed)
}

fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH
        && is_alphanumeric_at_both_ends(text)
        && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}

fn is_alphanumeric_at_both_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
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
