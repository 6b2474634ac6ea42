//! What kbld's annotation says about the images that it pinned.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Deserialize;

use super::keys;
use super::reference::ImageReference;
use crate::yaml::{self, Node, Problem};

/// What kbld says about each pinned image, such as `app@sha256:ab12`.
pub type Pins = HashMap<String, Pin>;

#[derive(Default)]
pub struct Pin {
    /// What the manifests called the image. The reference that says most comes first.
    pub references: Vec<ImageReference>,
    pub commit: Option<String>,
    pub is_from_lock: bool,
}

/// Whether kbld writes this annotation. The marker is the user's.
pub fn is_key(key: &str) -> bool {
    key.starts_with(keys::KBLD_PREFIX) && key != keys::KBLD_MARKER
}

/// Whether this is the `null` that kbld writes when every image is already pinned.
pub fn is_empty_list(key: &str, value: Node<'_>) -> bool {
    if key != keys::KBLD_IMAGES {
        return false;
    }
    value.is_null() || value.text().is_some_and(|text| text.trim() == "null")
}

/// Reads the value of `kbld.k14s.io/images`.
pub fn read_pins(annotation: Option<Node<'_>>) -> Result<Pins, Problem> {
    let mut pins = Pins::new();
    let Some(annotation) = annotation else {
        return Ok(pins);
    };
    for image in parse_images(annotation)? {
        let Some(url) = &image.url else {
            continue;
        };
        let pin = pins.entry(url.clone()).or_default();
        if let Some(original) = image.resolved_from().or_else(|| image.tagged_as()) {
            pin.references.push(original);
        }
        // The greatest is taken, so that the order of kbld's entries does not count.
        pin.commit = pin.commit.take().max(image.commit());
        pin.is_from_lock |= image.origin(OriginType::Preresolved).is_some();
    }
    for pin in pins.values_mut() {
        pin.references.sort_by_cached_key(preference);
        pin.references.dedup();
    }
    Ok(pins)
}

fn parse_images(annotation: Node<'_>) -> Result<Vec<Image>, Problem> {
    const KEY: &str = keys::KBLD_IMAGES;
    if is_empty_list(KEY, annotation) {
        return Ok(Vec::new());
    }
    let text = annotation.utf8_text(KEY)?;
    let unreadable = |cause: String| {
        let message = format!("{KEY} is not kbld's list of images: {cause}");
        Problem::at(annotation.mark(), message).help("run kbld again, or remove it")
    };
    // serde_yaml has no limits on nesting and aliases, so podstamp's own reader goes first.
    for chunk in yaml::split(text.as_bytes()) {
        if let Err(problem) = chunk.parse() {
            return Err(unreadable(problem.message));
        }
    }
    match serde_yaml::from_str::<Option<Vec<Image>>>(text) {
        Ok(images) => Ok(images.unwrap_or_default()),
        Err(error) => Err(unreadable(error.to_string())),
    }
}

/// Sorts `1.2.3` before `1.2`, and both before `latest`.
fn preference(reference: &ImageReference) -> impl Ord + use<> {
    let tag = reference.tag.clone().unwrap_or_default();
    let has_digit = tag.contains(|c: char| c.is_ascii_digit());
    let precision = Reverse((has_digit, tag.len()));
    (precision, tag, reference.image.clone())
}

/// One entry of kbld's annotation. The aliases are the spellings of kbld before 0.31.
#[derive(Deserialize)]
struct Image {
    #[serde(alias = "URL")]
    url: Option<String>,
    #[serde(alias = "metas", alias = "Metas")]
    origins: Option<Vec<Origin>>,
}

/// Either `{resolved: {url, tag}}` or, before kbld 0.31, `{Type: resolved, URL, Tag}`.
#[derive(Deserialize)]
struct Origin {
    #[serde(rename = "Type", alias = "type")]
    type_name: Option<String>,
    resolved: Option<Box<Origin>>,
    tagged: Option<Box<Origin>>,
    preresolved: Option<Box<Origin>>,
    git: Option<Box<Origin>>,
    #[serde(alias = "SHA")]
    sha: Option<String>,
    #[serde(alias = "URL")]
    url: Option<String>,
    #[serde(alias = "Tag")]
    tag: Option<String>,
    #[serde(alias = "Tags")]
    tags: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
enum OriginType {
    /// kbld looked the digest up in a registry.
    Resolved,
    /// kbld pushed the image with these tags.
    Tagged,
    /// The digest comes from a lock file.
    Preresolved,
    /// kbld built the image from this commit.
    Git,
}

impl Image {
    /// The first origin of this type, in either spelling.
    fn origin(&self, wanted: OriginType) -> Option<&Origin> {
        for origin in self.origins.as_ref()? {
            let (type_name, nested) = match wanted {
                OriginType::Resolved => ("resolved", &origin.resolved),
                OriginType::Tagged => ("tagged", &origin.tagged),
                OriginType::Preresolved => ("preresolved", &origin.preresolved),
                OriginType::Git => ("git", &origin.git),
            };
            if let Some(nested) = nested {
                return Some(nested);
            }
            if origin.type_name.as_deref() == Some(type_name) {
                return Some(origin);
            }
        }
        None
    }

    fn commit(&self) -> Option<String> {
        let sha = self.origin(OriginType::Git)?.sha.as_ref()?;
        // kbld writes `<no commits>` for a new repository.
        if sha.is_empty() || !sha.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        Some(sha.clone())
    }

    fn resolved_from(&self) -> Option<ImageReference> {
        let origin = self.origin(OriginType::Resolved)?;
        let mut reference = ImageReference::of(origin.url.as_ref()?);
        if let Some(tag) = &origin.tag
            && !tag.is_empty()
            && !tag.contains(':')
        {
            reference.tag = Some(tag.clone());
        }
        Some(reference)
    }

    fn tagged_as(&self) -> Option<ImageReference> {
        let tag = self.origin(OriginType::Tagged)?.tags.as_ref()?.first()?;
        let pinned = ImageReference::of(self.url.as_ref()?);
        let is_whole_reference = tag.contains([':', '/']);
        if is_whole_reference {
            return Some(ImageReference::of(tag));
        }
        Some(ImageReference::of(&format!(
            "{}:{tag}",
            pinned.repository()
        )))
    }
}
