//! Writes each container's image and tag as they were before kbld pinned them.

use super::markers::IMAGE_TAGS;
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::Rule;
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Container, Draft, Facts, Images, Requester, keys};
use crate::yaml::Problem;

pub fn by_marker(subject: &mut Subject<'_>) -> Result<(), Fault> {
    if subject.markers.image_tags == Some(true) {
        stamp(subject, Requester::Marker(IMAGE_TAGS))?;
    }
    Ok(())
}

pub fn by_rule<'d>(subject: &mut Subject<'d>, rule: &'d Rule) -> Result<(), Fault> {
    // A marker overrides the rule, whether it says yes or no.
    if rule.image_tags && subject.markers.image_tags.is_none() {
        stamp(subject, rule.source.origin("imageTags", None))?;
    }
    Ok(())
}

fn stamp<'d>(subject: &mut Subject<'d>, by: Requester<'d>) -> Result<(), Fault> {
    if subject.workload.pods().is_empty() {
        return Ok(());
    }
    let images = Images::of(&subject.workload.resource)?;
    for pod in subject.workload.chosen_pods_mut() {
        match images.containers(pod) {
            Some(containers) => {
                replace_image_keys(&mut pod.annotations, containers, by, &mut subject.notices);
            }
            None => {
                let reason = "the resource does not list its pods' containers";
                let skipped = SkippedKey::new("image.podstamp/*", reason);
                subject.skipped_keys.push(skipped);
            }
        }
    }
    Ok(())
}

fn replace_image_keys<'d>(
    annotations: &mut Draft<'d>,
    containers: Vec<Container<'d>>,
    by: Requester<'d>,
    notices: &mut Vec<Notice>,
) {
    let cause = Cause::Derived(Facts {
        images: true,
        ..Facts::default()
    });
    // The keys of a container that is gone must go too.
    let old_keys = annotations.keys().filter(|key| keys::is_image_key(key));
    let old_keys: Vec<_> = old_keys.map(str::to_owned).collect();
    for key in old_keys {
        annotations.put(&key, None, cause, by);
    }

    for container in containers {
        let Some(image) = container.image else {
            continue;
        };
        let Some(name) = container.name else {
            let message = "this container has no name, so its image is not recorded";
            let problem = Problem::at(container.node.mark(), message);
            notices.push(Topic::UnnamedContainer.warning(problem));
            continue;
        };
        if let Some(doubt) = image.doubt {
            notices.push(doubt);
        }
        let image_key = format!("{}{name}", keys::IMAGE_PREFIX);
        annotations.put_text(&image_key, Some(&image.reference.image), cause, by);
        if let Some(tag) = &image.reference.tag {
            let tag_key = format!("{}{name}", keys::TAG_PREFIX);
            annotations.put_text(&tag_key, Some(tag), cause, by);
        }
    }
}
