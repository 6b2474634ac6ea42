//! What kbld's annotation says about the images that it pinned.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Deserialize;

use super::keys;
use super::reference::Reference;
use crate::yaml::{self, Node, Problem};

pub fn is_key(key: &str) -> bool {
    key.starts_with(keys::KBLD_PREFIX) && key != keys::KBLD_MARKER
}

/// Whether this is the `null` that kbld writes when every image is already pinned.
pub fn is_empty_list(key: &str, value: Node<'_>) -> bool {
    key == keys::KBLD_IMAGES
        && (value.is_null() || value.text().is_some_and(|text| text.trim() == "null"))
}

/// One entry of kbld's annotation. The aliases are the spellings of kbld before 0.31.
#[derive(Deserialize)]
struct Image {
    #[serde(alias = "URL")]
    url: Option<String>,
    #[serde(alias = "metas", alias = "Metas")]
    origins: Option<Vec<Origin>>,
}

/// Either `{resolved: {url, tag}}` or, of old, `{Type: resolved, URL, Tag}`.
#[derive(Deserialize)]
struct Origin {
    #[serde(rename = "Type", alias = "type")]
    kind: Option<String>,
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

/// What kbld says about one pinned image.
#[derive(Default)]
pub struct Pin {
    /// What the manifests called it, the preferred one first.
    pub references: Vec<Reference>,
    pub commit: Option<String>,
    pub is_from_lock: bool,
}

/// By pinned image.
pub type Origins = HashMap<String, Pin>;

impl Image {
    fn origin(&self, kind: &str, nested: fn(&Origin) -> Option<&Origin>) -> Option<&Origin> {
        self.origins.iter().flatten().find_map(|origin| {
            nested(origin).or((origin.kind.as_deref() == Some(kind)).then_some(origin))
        })
    }

    fn commit(&self) -> Option<String> {
        // kbld writes `<no commits>` for a new repository.
        let sha = self
            .origin("git", |origin| origin.git.as_deref())?
            .sha
            .clone();
        sha.filter(|sha| !sha.is_empty() && sha.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    fn original(&self) -> Option<Reference> {
        let resolved = self
            .origin("resolved", |origin| origin.resolved.as_deref())
            .and_then(|origin| {
                let reference = Reference::of(origin.url.as_ref()?);
                let stated = origin
                    .tag
                    .clone()
                    .filter(|tag| !tag.is_empty() && !tag.contains(':'));
                Some(Reference {
                    tag: stated.or(reference.tag),
                    ..reference
                })
            });
        resolved.or_else(|| {
            let tag = self
                .origin("tagged", |origin| origin.tagged.as_deref())?
                .tags
                .as_ref()?
                .first()?;
            let pinned = Reference::of(self.url.as_ref()?);
            let repository = pinned.repository();
            Some(Reference::of(&if tag.contains([':', '/']) {
                tag.clone()
            } else {
                format!("{repository}:{tag}")
            }))
        })
    }
}

/// Of the references to one digest, the first says most about it, whatever order kbld listed them in.
fn preference(Reference { image, tag }: &Reference) -> impl Ord + use<> {
    let tag = tag.as_deref().unwrap_or_default();
    (
        Reverse((tag.contains(|c: char| c.is_ascii_digit()), tag.len())),
        tag.to_owned(),
        image.clone(),
    )
}

pub fn read_origins(annotation: Option<Node<'_>>) -> Result<Origins, Problem> {
    let Some(node) = annotation.filter(|&node| !is_empty_list(keys::KBLD_IMAGES, node)) else {
        return Ok(HashMap::new());
    };
    let text = node.utf8_text(keys::KBLD_IMAGES)?;
    let unreadable = |cause: String| {
        Problem::at(
            node.mark(),
            format!(
                "{} is not kbld's list of images: {cause}",
                keys::KBLD_IMAGES
            ),
        )
        .help("run kbld again, or remove it")
    };
    // serde_yaml knows nothing of the limits on nesting and aliases.
    yaml::split(text.as_bytes())
        .try_for_each(|chunk| chunk.parse().map(drop))
        .map_err(|problem| unreadable(problem.message))?;
    let images: Option<Vec<Image>> =
        serde_yaml::from_str(text).map_err(|error| unreadable(error.to_string()))?;

    let mut origins = Origins::new();
    for image in images.iter().flatten() {
        let Some(url) = &image.url else { continue };
        let pin = origins.entry(url.clone()).or_default();
        pin.references.extend(image.original());
        pin.commit = pin.commit.take().max(image.commit());
        pin.is_from_lock |= image
            .origin("preresolved", |origin| origin.preresolved.as_deref())
            .is_some();
    }
    for pin in origins.values_mut() {
        pin.references.sort_by_cached_key(preference);
        pin.references.dedup();
    }
    Ok(origins)
}
