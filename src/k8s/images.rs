//! A pod's containers, and their images as they were before kbld pinned them.

use super::kbld::{Pin, Pins, read_pins};
use super::keys;
use super::pod_metadata::PodMetadata;
use super::reference::ImageReference;
use super::resource::Resource;
use crate::diagnostic::{Notice, Topic};
use crate::yaml::{Node, Problem};

/// What Knative calls a sole container that has no name.
const KNATIVE_CONTAINER: &str = "user-container";

/// Reads the images of one workload.
pub struct Images {
    /// From kbld's annotation on the workload.
    pins: Pins,
    is_knative: bool,
}

pub struct Container<'d> {
    pub node: Node<'d>,
    pub name: Option<&'d str>,
    pub role: ContainerRole,
    pub image: Option<ContainerImage>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContainerRole {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Regular,
}

pub struct ContainerImage {
    /// The image as it was before kbld pinned it.
    pub reference: ImageReference,
    /// The digest of the image that runs.
    pub digest: Option<String>,
    /// The git commit that kbld built it from.
    pub commit: Option<String>,
    /// A note that says why the tag is missing, or was chosen among several.
    pub doubt: Option<Notice>,
}

impl Images {
    pub fn of(resource: &Resource<'_>) -> Result<Self, Problem> {
        Ok(Self {
            pins: read_pins(resource.annotation(keys::KBLD_IMAGES))?,
            is_knative: resource.group() == "serving.knative.dev",
        })
    }

    /// Init containers come first. `None` if the resource does not list its pods' containers.
    pub fn containers<'d>(&self, pod: &PodMetadata<'d>) -> Option<Vec<Container<'d>>> {
        let spec = pod.location.pod_spec()?;
        let moved_pins = pins_on_template(pod);
        let container = |node: Node<'d>, role, default_name| {
            let name = node.find_text(&["name"]).or(default_name);
            let image = node.find_text(&["image"]).map(|image| {
                let earlier_stamp = || earlier_stamp(pod, name?);
                match self.pins.get(image).or_else(|| moved_pins.get(image)) {
                    Some(pin) => image_pinned_by_kbld(image, pin, earlier_stamp, node),
                    None => image_without_pin(image, earlier_stamp),
                }
            });
            Container {
                node,
                name,
                role,
                image,
            }
        };

        let mut containers = Vec::new();
        for node in spec.find_items(&["initContainers"]) {
            let role = match node.find_text(&["restartPolicy"]) {
                Some("Always") => ContainerRole::Sidecar,
                _ => ContainerRole::Init,
            };
            containers.push(container(node, role, None));
        }
        let default_name = if self.is_knative && spec.find_items(&["containers"]).count() == 1 {
            Some(KNATIVE_CONTAINER)
        } else {
            None
        };
        for node in spec.find_items(&["containers"]) {
            containers.push(container(node, ContainerRole::Regular, default_name));
        }
        Some(containers)
    }
}

/// After a move, the pod template has kbld's annotation. A stale copy there is no reason to fail.
fn pins_on_template(pod: &PodMetadata<'_>) -> Pins {
    if pod.location.is_own() {
        return Pins::new();
    }
    let annotation = pod.annotations.written().get(keys::KBLD_IMAGES);
    read_pins(annotation.copied()).unwrap_or_default()
}

/// The image and tag that `--image-tags` wrote for a container in an earlier run, before kbld.
fn earlier_stamp(pod: &PodMetadata<'_>, container: &str) -> Option<ImageReference> {
    let text_at = |prefix| {
        let key = format!("{prefix}{container}");
        pod.annotations.written().get(key.as_str())?.text()
    };
    let image = text_at(keys::IMAGE_PREFIX)?;
    if image.is_empty() {
        return None;
    }
    Some(ImageReference {
        image: image.to_owned(),
        tag: text_at(keys::TAG_PREFIX).map(str::to_owned),
    })
}

fn image_without_pin(
    image: &str,
    earlier_stamp: impl Fn() -> Option<ImageReference>,
) -> ContainerImage {
    let mut reference = ImageReference::of(image);
    let digest = reference.digest().map(str::to_owned);
    // A tool may have dropped the tag from `name:tag@digest`. The digest shows that the stamp is still true.
    if reference.tag.is_none()
        && digest.is_some()
        && let Some(stamp) = earlier_stamp()
        && stamp.digest() == reference.digest()
    {
        if stamp.tag.is_some() && stamp.repository() == reference.repository() {
            reference = stamp;
        } else {
            reference.tag = stamp.tag;
        }
    }
    ContainerImage {
        reference,
        digest,
        commit: None,
        doubt: None,
    }
}

fn image_pinned_by_kbld(
    image: &str,
    pin: &Pin,
    earlier_stamp: impl Fn() -> Option<ImageReference>,
    container: Node<'_>,
) -> ContainerImage {
    let pinned = ImageReference::of(image);
    let digest = pinned.digest().map(str::to_owned);
    let mut reference = pin.references.first().cloned().unwrap_or(pinned);
    // A stamp with another digest is about an earlier image.
    if reference.tag.is_none()
        && let Some(stamp) = earlier_stamp()
        && (stamp.digest().is_none() || stamp.digest() == digest.as_deref())
    {
        reference = stamp;
    }
    ContainerImage {
        doubt: doubt_about_tag(pin, &reference, container),
        reference,
        digest,
        commit: pin.commit.clone(),
    }
}

fn doubt_about_tag(pin: &Pin, chosen: &ImageReference, container: Node<'_>) -> Option<Notice> {
    if pin.references.len() > 1 {
        let references = pin.references.iter();
        let images: Vec<_> = references.map(|reference| &*reference.image).collect();
        let message = format!(
            "kbld resolved {} to one digest, so {} stands for all",
            images.join(" and "),
            images[0]
        );
        return Some(Topic::SeveralTags.note(Problem::at(container.mark(), message)));
    }
    if pin.is_from_lock && chosen.tag.is_none() {
        let message = "this image comes from a kbld lock file that records no tag";
        let help =
            "make the lock file with kbld's --imgpkg-lock-output, or run podstamp before kbld";
        return Some(Topic::NoTag.note(Problem::at(container.mark(), message).help(help)));
    }
    None
}
