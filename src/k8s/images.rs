//! A pod's containers, and their images as they were before kbld pinned them.

use super::kbld::{Origins, Pin, read_origins};
use super::keys;
use super::pod_metadata::PodMetadata;
use super::reference::Reference;
use super::resource::Resource;
use crate::diagnostic::{Notice, Topic};
use crate::yaml::{Node, Problem};

/// What Knative calls a sole container that has no name.
const KNATIVE_CONTAINER: &str = "user-container";

pub struct Container<'d> {
    pub node: Node<'d>,
    pub name: Option<&'d str>,
    pub role: ContainerRole,
    pub image: Option<Image>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContainerRole {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Regular,
}

pub struct Image {
    /// Before kbld.
    pub reference: Reference,
    /// Of the image that runs.
    pub digest: Option<String>,
    pub commit: Option<String>,
    /// Why its tag is missing or was a choice.
    pub doubt: Option<Notice>,
}

/// Reads the images of one workload.
pub struct Images {
    origins: Origins,
    is_knative: bool,
}

impl Images {
    pub fn of(resource: &Resource<'_>) -> Result<Self, Problem> {
        let origins = read_origins(resource.annotation(keys::KBLD_IMAGES))?;
        Ok(Self {
            origins,
            is_knative: resource.group() == "serving.knative.dev",
        })
    }

    /// Init containers first. `None` if the resource does not list its pods' containers.
    pub fn containers<'d>(&self, pod: &PodMetadata<'d>) -> Option<Vec<Container<'d>>> {
        let spec = pod.site.pod_spec()?;
        // After a move, the pod has the annotation. A stale copy there is no reason to fail.
        let moved = pod
            .annotations
            .written()
            .get(keys::KBLD_IMAGES)
            .filter(|_| !pod.site.is_own());
        let moved = read_origins(moved.copied()).unwrap_or_default();
        let is_sole = spec.find_items(&["containers"]).count() == 1;

        let inits = spec.find_items(&["initContainers"]).map(|node| {
            match node.find_text(&["restartPolicy"]) {
                Some("Always") => (node, ContainerRole::Sidecar),
                _ => (node, ContainerRole::Init),
            }
        });
        let all = inits.chain(
            spec.find_items(&["containers"])
                .map(|node| (node, ContainerRole::Regular)),
        );
        let container = |(node, role): (Node<'d>, ContainerRole)| {
            let implied = (self.is_knative && is_sole && role == ContainerRole::Regular)
                .then_some(KNATIVE_CONTAINER);
            let name = node.find_text(&["name"]).or(implied);
            let image = node.find_text(&["image"]).map(|image| {
                let earlier = || earlier_stamps(pod, name?);
                describe(
                    image,
                    self.origins.get(image).or_else(|| moved.get(image)),
                    earlier,
                    node,
                )
            });
            Container {
                node,
                name,
                role,
                image,
            }
        };
        Some(all.map(container).collect())
    }
}

/// What a pass before kbld wrote about a container.
fn earlier_stamps(pod: &PodMetadata<'_>, container: &str) -> Option<Reference> {
    let stamp = |prefix| {
        pod.annotations
            .written()
            .get(&*format!("{prefix}{container}"))?
            .text()
    };
    let image = stamp(keys::IMAGE_PREFIX).filter(|image| !image.is_empty())?;
    Some(Reference {
        image: image.to_owned(),
        tag: stamp(keys::TAG_PREFIX).map(str::to_owned),
    })
}

fn describe(
    image: &str,
    pin: Option<&Pin>,
    earlier: impl Fn() -> Option<Reference>,
    container: Node<'_>,
) -> Image {
    let own = Reference::of(image);
    let digest = own.digest().map(str::to_owned);
    let Some(pin) = pin else {
        // A later pass may drop the tag from `name:tag@digest`. The digest shows that the stamp is still true.
        let is_pinned = own.tag.is_none() && digest.is_some();
        let stamp = is_pinned
            .then(earlier)
            .flatten()
            .filter(|stamp| stamp.digest() == own.digest());
        let reference = match stamp {
            Some(stamp) if stamp.tag.is_some() && stamp.repository() == own.repository() => stamp,
            Some(stamp) => Reference {
                tag: stamp.tag,
                ..own
            },
            None => own,
        };
        return Image {
            reference,
            digest,
            commit: None,
            doubt: None,
        };
    };

    let mut reference = pin.references.first().cloned().unwrap_or(own);
    if reference.tag.is_none() {
        // A stamp with another digest is plainly about an earlier image.
        let is_current = |stamp: &Reference| {
            stamp
                .digest()
                .is_none_or(|stamped| Some(stamped) == digest.as_deref())
        };
        reference = earlier().filter(is_current).unwrap_or(reference);
    }
    let doubt = if pin.references.len() > 1 {
        let all: Vec<_> = pin
            .references
            .iter()
            .map(|reference| &*reference.image)
            .collect();
        let message = format!(
            "kbld resolved {} to one digest, so {} stands for all",
            all.join(" and "),
            all[0]
        );
        Some(Topic::SeveralTags.note(Problem::at(container.mark(), message)))
    } else if pin.is_from_lock && reference.tag.is_none() {
        let message = "this image comes from a kbld lock file that records no tag";
        let help =
            "make the lock file with kbld's --imgpkg-lock-output, or run podstamp before kbld";
        Some(Topic::NoTag.note(Problem::at(container.mark(), message).help(help)))
    } else {
        None
    };
    Image {
        reference,
        digest,
        commit: pin.commit.clone(),
        doubt,
    }
}
