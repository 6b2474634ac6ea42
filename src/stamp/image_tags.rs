//! Writes each container's image and tag as they were before kbld pinned them.

use super::markers::IMAGE_TAGS;
use super::subject::{SkippedKey, Subject};
use crate::config::Rule;
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Facts, Images, Requester, keys};
use crate::yaml::Problem;

pub fn by_marker(subject: &mut Subject<'_>) -> Result<(), Fault> {
    if subject.markers.image_tags == Some(true) {
        stamp(subject, Requester::Marker(IMAGE_TAGS))
    } else {
        Ok(())
    }
}

pub fn by_rule<'d>(subject: &mut Subject<'d>, rule: &'d Rule) -> Result<(), Fault> {
    let is_asked = rule.image_tags && subject.markers.image_tags.is_none();
    if is_asked {
        stamp(subject, rule.source.origin("imageTags", None))
    } else {
        Ok(())
    }
}

fn stamp<'d>(
    Subject {
        workload,
        notices,
        skipped_keys,
        ..
    }: &mut Subject<'d>,
    by: Requester<'d>,
) -> Result<(), Fault> {
    if workload.pods().is_empty() {
        return Ok(());
    }
    let cause = Cause::Derived(Facts {
        images: true,
        ..Facts::default()
    });
    let images = Images::of(&workload.resource)?;
    for pod in workload.chosen_pods_mut() {
        let Some(containers) = images.containers(pod) else {
            skipped_keys.push(SkippedKey::new(
                "image.podstamp/*",
                "the resource does not list its pods' containers",
            ));
            continue;
        };
        let stale: Vec<_> = pod
            .annotations
            .keys()
            .filter(|key| keys::is_image_key(key))
            .map(str::to_owned)
            .collect();
        stale
            .iter()
            .for_each(|key| pod.annotations.put(key, None, cause, by));

        for container in containers {
            let Some(image) = container.image else {
                continue;
            };
            let Some(name) = container.name else {
                let message = "this container has no name, so its image is not recorded";
                notices.push(
                    Topic::UnnamedContainer.warning(Problem::at(container.node.mark(), message)),
                );
                continue;
            };
            notices.extend(image.doubt);
            let reference = image.reference;
            pod.annotations.put_text(
                &format!("{}{name}", keys::IMAGE_PREFIX),
                Some(&reference.image),
                cause,
                by,
            );
            if let Some(tag) = reference.tag {
                pod.annotations.put_text(
                    &format!("{}{name}", keys::TAG_PREFIX),
                    Some(&tag),
                    cause,
                    by,
                );
            }
        }
    }
    Ok(())
}
