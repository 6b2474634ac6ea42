//! The webhook's driver: stamps the object of one review, with surroundings that know only the old object.

use serde_json::Value as Json;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error, Notice, Topic};
use crate::k8s::{self, Change, Field, Requester, Resource};
use crate::live::RunningObjects;
use crate::output::json_patch;
use crate::stamp::{LiveObjects, Skip, Stamper, Surroundings};
use crate::yaml::{self, Document, Problem};

pub struct Stamps {
    pub patch: Vec<Json>,
    pub warnings: Vec<Diagnostic>,
    is_left_alone: bool,
}

fn patch_of(resource: &Resource<'_>, changes: &[Change<'_>]) -> Result<Vec<Json>, Diagnostic> {
    Ok(json_patch::operations(
        resource.node,
        &k8s::to_edits(changes),
    )?)
}

/// `old` is what `resource` is about to replace.
pub fn stamp(
    resource: &Resource<'_>,
    old: Option<Resource<'_>>,
    config: &Config,
) -> Result<Stamps, Error> {
    stamp_and_restrain(resource, old, config, |_, _| {})
}

/// Stamps a new Pod that has a controller, if a rule of `config` changes it. Markers alone do not.
pub fn stamp_owned_pod(pod: &Resource<'_>, config: &Config) -> Result<Stamps, Error> {
    stamp_and_restrain(pod, None, config, |changes, notices| {
        if changes
            .iter()
            .all(|change| matches!(change.by, Requester::Marker(_)))
        {
            changes.clear();
        }
        // A controller that no longer finds its Pod by these makes another, without end.
        for Change { key, .. } in changes.extract_if(.., |change| {
            change.place.field == Field::Labels && change.old.is_some()
        }) {
            let message = format!(
                "the label {key} keeps its value, since the Pod's controller may select by it"
            );
            notices.push(Topic::Held.warning(Problem::new(message)));
        }
    })
}

fn stamp_and_restrain(
    resource: &Resource<'_>,
    old: Option<Resource<'_>>,
    config: &Config,
    restrain: fn(&mut Vec<Change<'_>>, &mut Vec<Notice>),
) -> Result<Stamps, Error> {
    let running = old.map(|old| RunningObjects::before_update(config, old));
    // A review holds one object, so nothing is known of ConfigMaps, Namespaces or selectors.
    let live = LiveObjects {
        running: running.as_ref(),
        ..LiveObjects::default()
    };
    let surroundings = Surroundings {
        live,
        ..Surroundings::default()
    };
    let stamper = Stamper::new(config)?;
    let stamped = stamper.stamp(resource, &surroundings);
    let mut stamped = stamped.map_err(|fault| fault.into_diagnostic(Diagnostic::from))?;
    let mut collector = config.collector();
    restrain(&mut stamped.changes, &mut stamped.notices);
    collector.add(stamped.notices);
    let mut warnings: Vec<_> = collector
        .judge()?
        .iter()
        .filter(|one| !one.is_note())
        .cloned()
        .collect();
    // A resource is always admitted, so a requirement can only warn.
    warnings.extend(
        stamped
            .unmet
            .into_iter()
            .map(|unmet| Diagnostic::from(unmet.problem)),
    );
    let is_left_alone = matches!(stamped.skip, Some(Skip::Marked | Skip::Named));
    Ok(Stamps {
        patch: patch_of(resource, &stamped.changes)?,
        warnings,
        is_left_alone,
    })
}

/// Makes `removals` first, so that a rule can still set such a key. `text` is the JSON of `resource`.
pub fn stamp_after(
    removals: &[Change<'_>],
    text: &[u8],
    resource: &Resource<'_>,
    old: Option<Resource<'_>>,
    config: &Config,
) -> Result<Stamps, Error> {
    let splices = parse(text)?
        .edit(&k8s::to_edits(removals))
        .map_err(Diagnostic::from)?;
    let edited = yaml::pieces(text, &splices).concat();
    let document = parse(&edited)?;
    let mut stamps = stamp(
        &Resource {
            node: document.root().unwrap_or(resource.node),
            ..resource.clone()
        },
        old,
        config,
    )?;
    if !stamps.is_left_alone {
        stamps.patch.splice(..0, patch_of(resource, removals)?);
    }
    Ok(stamps)
}

fn parse(json: &[u8]) -> Result<Document<'_>, Diagnostic> {
    Ok(yaml::first_document(json)
        .ok_or_else(|| Problem::new("the object is empty"))?
        .parse()?)
}
