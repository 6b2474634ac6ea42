//! One workload of one build, once the files are edited. Requirements and forecasts look at this.

use std::collections::BTreeSet;

use super::needed_value::KeyLocation;
use super::planner::KeyPlanner;
use super::rendered::{Rendered, RuleInDoubt};
use crate::k8s::{Cause, Requester, Workload};
use crate::repository::kustomize::{Rendering, WorkloadInBuild};

pub struct EditedWorkload<'a> {
    /// The built workload before the edits.
    pub rendered: Rendered<'a>,
    /// The text of each key after the edits. `None` if it is absent.
    keys: Vec<(KeyLocation, Option<String>)>,
}

impl<'a> EditedWorkload<'a> {
    pub(super) fn new(
        planner: &KeyPlanner<'_>,
        workload: &'a WorkloadInBuild,
        locations: &BTreeSet<&KeyLocation>,
    ) -> Self {
        let mut keys = Vec::new();
        for &location in locations {
            if let Some(after) = planner.key_after_edit(workload, location) {
                keys.push((location.clone(), after.text().map(str::to_owned)));
            }
        }
        let body = &workload.resource().body;
        let rendered = Rendered::new(workload, body, Rendering::AsBefore, RuleInDoubt::Applies);
        Self { rendered, keys }
    }

    /// Makes the edits to `workload`, which was opened from `rendered`.
    pub fn apply(&self, workload: &mut Workload<'_>) {
        let by = Requester::Flag("inPlace");
        for metadata in workload.all_metadata_mut() {
            for (location, text) in &self.keys {
                if location.map.metadata_path == metadata.location.identity {
                    let draft = metadata.draft_mut(location.map.field);
                    draft.put_text(&location.key, text.as_deref(), Cause::Stated, by);
                }
            }
        }
    }
}
