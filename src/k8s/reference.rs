//! An image reference, `registry:port/name:tag@digest`.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub image: String,
    /// kbld may know one that `image` does not spell.
    pub tag: Option<String>,
}

fn is_tag(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// The repository and the tag.
fn split(image: &str) -> (&str, Option<&str>) {
    let named = image.split_once('@').map_or(image, |(named, _)| named);
    match named.rsplit_once(':') {
        // A bare image ID reads like a name and a tag.
        Some((repository, tag)) if is_tag(tag) && repository != "sha256" => (repository, Some(tag)),
        _ => (named, None),
    }
}

impl Reference {
    pub fn of(image: &str) -> Self {
        Self {
            image: image.to_owned(),
            tag: split(image).1.map(str::to_owned),
        }
    }

    pub fn repository(&self) -> &str {
        split(&self.image).0
    }

    pub fn digest(&self) -> Option<&str> {
        self.image.split_once('@').map(|(_, digest)| digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_port_nor_a_digest_is_a_tag() {
        for (image, tag) in [
            ("app", None),
            ("app:1.10", Some("1.10")),
            ("host:5000/app", None),
            ("host:5000/app:7@sha256:ab", Some("7")),
            ("app@sha256:ab", None),
            ("sha256:ab", None),
            ("app:${TAG:-latest}", None),
        ] {
            assert_eq!(split(image).1, tag, "{image}");
        }
    }
}
