//! An image reference, `registry:port/name:tag@digest`.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageReference {
    pub image: String,
    /// The tag in `image`, or one that kbld recorded apart from it.
    pub tag: Option<String>,
}

impl ImageReference {
    pub fn of(image: &str) -> Self {
        let (_, tag) = repository_and_tag(image);
        Self {
            image: image.to_owned(),
            tag: tag.map(str::to_owned),
        }
    }

    pub fn repository(&self) -> &str {
        let (repository, _) = repository_and_tag(&self.image);
        repository
    }

    pub fn digest(&self) -> Option<&str> {
        let (_, digest) = self.image.split_once('@')?;
        Some(digest)
    }
}

fn repository_and_tag(image: &str) -> (&str, Option<&str>) {
    let without_digest = match image.split_once('@') {
        Some((before, _)) => before,
        None => image,
    };
    match without_digest.rsplit_once(':') {
        // A bare image ID, `sha256:ab12`, reads like a name and a tag.
        Some((repository, tag)) if is_tag(tag) && repository != "sha256" => (repository, Some(tag)),
        _ => (without_digest, None),
    }
}

fn is_tag(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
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
            assert_eq!(ImageReference::of(image).tag.as_deref(), tag, "{image}");
        }
    }
}
