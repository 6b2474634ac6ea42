//! Stamps a build, and finds the values that podstamp cannot be sure of.

use std::collections::BTreeSet;

use super::needed_value::KeyLocation;
use super::stamped_build::StampedBuild;
use crate::k8s::{Cause, keys};
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    self, BuiltValue, Doubt, DoubtCause, PathSegment, Rendering, WorkloadInBuild,
};

pub fn stamp_with_doubts<'r>(
    workload: &WorkloadInBuild,
    index: &RepositoryIndex<'r>,
) -> StampedBuild<'r> {
    let body = &workload.resource().body;
    let mut stamped = match StampedBuild::of_body(workload, body, Rendering::AsBefore, index) {
        Ok(stamped) => stamped,
        Err(fault) => return StampedBuild::failed(workload, fault),
    };
    let unknowns = Unknowns::of(workload);
    if !unknowns.is_empty() {
        doubt_what_varies_with_unknowns(&mut stamped, &unknowns, index);
        doubt_what_rests_on_unknowns(&mut stamped, &unknowns);
    }
    doubt_what_is_false_of_the_base(&mut stamped, index);
    stamped
}

/// What the model of kustomize could not work out about one workload.
struct Unknowns<'a> {
    values: Vec<(Vec<PathSegment>, Doubt)>,
    /// Each may have changed anything.
    opaque_steps: &'a [Doubt],
    /// Only a patch is known, since the base is outside the repository.
    missing_base: Option<Doubt>,
}

impl<'a> Unknowns<'a> {
    fn of(workload: &'a WorkloadInBuild) -> Self {
        let resource = workload.resource();
        Self {
            values: resource.unknowns(),
            opaque_steps: &resource.opaque_steps,
            missing_base: workload.doubt_if_partial(resource),
        }
    }

    fn is_empty(&self) -> bool {
        self.values.is_empty() && self.opaque_steps.is_empty() && self.missing_base.is_none()
    }

    fn at(&self, is_wanted: impl Fn(&[PathSegment]) -> bool) -> BTreeSet<Doubt> {
        self.values
            .iter()
            .filter(|(path, _)| is_wanted(path))
            .map(|(_, doubt)| *doubt)
            .collect()
    }

    /// The likeliest reasons why the value of `key` is not certain.
    fn likely_causes(&self, key: &str) -> BTreeSet<Doubt> {
        if keys::is_image_key(key) {
            let of_images = self.at(may_hold_image);
            if !of_images.is_empty() {
                return of_images;
            }
        }
        let mut all = self.at(|_| true);
        all.extend(self.opaque_steps);
        all.extend(self.missing_base);
        // A renamed reference seldom matters, so it is named only if nothing else can be.
        if all.iter().any(|doubt| doubt.cause != DoubtCause::Renamed) {
            all.retain(|doubt| doubt.cause != DoubtCause::Renamed);
        }
        all
    }
}

/// Stamps the build again, with other values for all that is unknown. A key that comes out otherwise is in doubt.
fn doubt_what_varies_with_unknowns<'r>(
    stamped: &mut StampedBuild<'r>,
    unknowns: &Unknowns<'_>,
    index: &RepositoryIndex<'r>,
) {
    let mut body = stamped.workload.resource().body.clone();
    for (path, doubt) in &unknowns.values {
        // Flux fills in a copy of a placeholder as it does the original, so copying one is safe.
        if doubt.cause == DoubtCause::Placeholder
            && is_metadata(path)
            && let Some(value) = body.at_mut(path)
        {
            *value = value.as_before().clone();
        }
    }
    let varied = StampedBuild::of_body(&stamped.workload, &body, Rendering::Otherwise, index);
    let Ok(varied) = varied else {
        for (location, needed) in &mut stamped.needs {
            needed.doubts.extend(unknowns.likely_causes(&location.key));
        }
        return;
    };

    let locations = stamped.needs.keys().chain(varied.needs.keys());
    let locations: BTreeSet<_> = locations.cloned().collect();
    for location in locations {
        if !comes_out_otherwise(stamped, &varied, &location) {
            continue;
        }
        let causes = unknowns.likely_causes(&location.key);
        // If only the varied build needs the key, the real one may need it too.
        let needed = stamped
            .needs
            .entry(location)
            .or_insert_with_key(|location| varied.needs[location].clone());
        needed.doubts.extend(causes);
    }
}

fn comes_out_otherwise(
    stamped: &StampedBuild<'_>,
    varied: &StampedBuild<'_>,
    location: &KeyLocation,
) -> bool {
    match (stamped.needs.get(location), varied.needs.get(location)) {
        // Even a harmless renaming changes the varied checksum, so `doubt_what_rests_on_unknowns` judges checksums.
        (Some(_), Some(_)) if location.key == keys::CONFIG_CHECKSUM => false,
        (Some(first), Some(second)) => first.text != second.text,
        (Some(needed), None) | (None, Some(needed)) => {
            let built = stamped.built_value(location);
            needed.text.as_deref() != built.and_then(|value| value.as_before().scalar())
        }
        (None, None) => false,
    }
}

/// Some unknowns cannot be varied, such as what a plugin does. A key is in doubt if its facts are among them.
fn doubt_what_rests_on_unknowns(stamped: &mut StampedBuild<'_>, unknowns: &Unknowns<'_>) {
    let mut of_references = unknowns.at(kustomize::may_name_config);
    of_references.retain(|doubt| doubt.cause != DoubtCause::Renamed);

    for needed in stamped.needs.values_mut() {
        for &step in unknowns.opaque_steps {
            if needed.is_stamp() || step.cause == DoubtCause::TooLarge {
                needed.doubts.insert(step);
            }
        }
        let Cause::Derived(facts) = needed.cause else {
            continue;
        };
        if facts.config {
            needed.doubts.extend(&of_references);
        }
        if let Some(missing_base) = unknowns.missing_base {
            // A patch shows only some images and keys, and a default in it would hide the base's value.
            if facts.images || facts.metadata || !needed.is_stated {
                needed.doubts.insert(missing_base);
            }
            needed.is_only_lacking = true;
        }
    }
}

/// A stamp that rests on the spec must also be true of the file that holds it. So a base that says `app:1`
/// does not get the tag `2`, even if its only overlay sets that.
fn doubt_what_is_false_of_the_base<'r>(
    stamped: &mut StampedBuild<'r>,
    index: &RepositoryIndex<'r>,
) {
    let resource = stamped.workload.resource();
    let has_stamp_of_spec = stamped.needs.values().any(|needed| needed.rests_on_spec());
    if !has_stamp_of_spec || resource.body.get("spec") == resource.written.get("spec") {
        return;
    }
    let base = base_with_built_metadata(stamped);
    let of_base = StampedBuild::of_body(&stamped.workload, &base, Rendering::AsBefore, index);
    let needs_of_base = of_base.map(|base| base.needs).unwrap_or_default();

    let mut false_stamps = Vec::new();
    for (location, needed) in &stamped.needs {
        if !needed.rests_on_spec() || needed.is_removal() || !needed.doubts.is_empty() {
            continue;
        }
        // A key that a patch holds is only seen by the builds that use the patch.
        let path = stamped.path_of(location);
        if path.is_some_and(|path| resource.is_set_by_patch(&path)) {
            continue;
        }
        let text_of_base = needs_of_base
            .get(location)
            .and_then(|base| base.text.as_ref());
        if needed.text.as_ref() != text_of_base {
            let mut doubted = needed.clone();
            doubted.doubts = changes_to_spec(&stamped.workload, &location.key);
            doubted.is_only_lacking = text_of_base.is_none() && keys::is_image_key(&location.key);
            false_stamps.push((location.clone(), doubted));
        }
    }
    stamped.needs.extend(false_stamps);
}

/// The spec as the base has it, with the build's metadata, so that the same rules and markers apply.
fn base_with_built_metadata(stamped: &StampedBuild<'_>) -> BuiltValue {
    let resource = stamped.workload.resource();
    let mut base = resource.written.clone();
    for map_path in stamped.map_paths.values() {
        let holder = &map_path[..map_path.len() - 1];
        // In some kinds the maps lie among other fields of the spec. Those stay as the base has them.
        if let Some((last, parent)) = holder.split_last()
            && last.name() == "metadata"
            && resource.written.at(parent).is_some()
            && let Some(built) = resource.body.at(holder)
            && let Some(metadata) = base.at_mut(holder)
        {
            *metadata = built.clone();
        }
    }
    base
}

/// The steps that may have changed what the stamp at `key` rests on, or else the build as a whole.
fn changes_to_spec(workload: &WorkloadInBuild, key: &str) -> BTreeSet<Doubt> {
    let matters = |path: &[PathSegment]| {
        !is_metadata(path) && (!keys::is_image_key(key) || may_hold_image(path))
    };
    let mut changes: BTreeSet<_> = workload.resource().changed_by(matters).collect();
    if changes.is_empty() {
        changes.insert(Doubt {
            cause: DoubtCause::Changes,
            by: workload.build.input,
        });
    }
    changes
}

/// Whether `path` is in the resource's own metadata, or is a label or an annotation, or a map of those.
fn is_metadata(path: &[PathSegment]) -> bool {
    let is_map = |key: &PathSegment| ["labels", "annotations", "matchLabels"].contains(&key.name());
    path.first().is_some_and(|key| key.name() == "metadata")
        || path.iter().rev().take(2).any(is_map)
}

fn may_hold_image(path: &[PathSegment]) -> bool {
    // An item of a list has the empty name.
    const HOLDERS: [&str; 6] = [
        "",
        "image",
        "containers",
        "initContainers",
        "spec",
        "template",
    ];
    path.last()
        .is_none_or(|last| HOLDERS.contains(&last.name()))
}
