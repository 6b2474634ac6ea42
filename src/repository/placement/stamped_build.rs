//! What `kustomize build | podstamp` would do to one workload.

use std::collections::{BTreeMap, HashMap};

use super::config_in_build::ConfigInBuild;
use super::needed_value::{KeyLocation, MapLocation, NeededValue, SelectorFit};
use super::rendered::{Rendered, RuleInDoubt};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fault, Notice};
use crate::input::InputId;
use crate::k8s::{Cause, Draft, Facts, Field, MetadataPath, PodMetadata, Selector, keys};
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    BuiltValue, Doubt, DoubtCause, PathSegment, Rendering, WorkloadInBuild,
};
use crate::repository::lookups::FileLookups;
use crate::stamp::app::KeptnApp;
use crate::stamp::{ChecksumBasis, ConfigLookup, SkippedKey};
use crate::yaml::PathStep;

pub struct StampedBuild<'r> {
    pub workload: WorkloadInBuild,
    /// Each key that stamping sets or removes.
    pub needs: BTreeMap<KeyLocation, NeededValue<'r>>,
    /// The path of each map of annotations or labels in the built workload.
    pub map_paths: HashMap<MapLocation, Vec<PathSegment>>,
    /// They have no place, since the build is in no file.
    pub notices: Vec<Notice>,
    pub skipped_keys: Vec<SkippedKey>,
    pub app: Option<KeptnApp>,
    /// Why stamping the build would fail.
    pub failure: Option<String>,
}

impl<'r> StampedBuild<'r> {
    /// Runs `body` through the core. It is the body of `workload`, or a variant of it.
    pub fn of_body(
        workload: &WorkloadInBuild,
        body: &BuiltValue,
        rendering: Rendering,
        index: &RepositoryIndex<'r>,
    ) -> Result<Self, Fault> {
        let in_doubt = match rendering {
            Rendering::AsBefore => RuleInDoubt::DoesNotApply,
            Rendering::Otherwise => RuleInDoubt::Applies,
        };
        let rendered = Rendered::new(workload, body, rendering, in_doubt);
        let document = rendered.parse()?;
        let mut subject = rendered.open(&document, index.config)?;

        let in_files = FileLookups {
            index,
            input: rendered.base().input,
        };
        let in_build = ConfigInBuild {
            workload,
            files: &in_files,
        };
        let is_just_a_file = workload.build.is_just_a_file;
        let lookup: &dyn ConfigLookup = if is_just_a_file { &in_files } else { &in_build };
        let mut surroundings = rendered.surroundings(index, &document);
        surroundings.config_objects = Some(lookup);
        let results = index.stamper.ask_for_keys(&mut subject, &surroundings)?;

        let mut stamped = Self {
            notices: subject.notices,
            skipped_keys: subject.skipped_keys,
            app: results.app,
            ..Self::empty(workload)
        };
        for metadata in subject.workload.all_metadata() {
            for field in Field::BOTH {
                stamped.add_map(metadata, field, index.config);
            }
        }
        let sources = subject.markers.checksum_sources.as_ref();
        let sources = sources.map(|(sources, _)| sources);
        for checksum in &results.checksums {
            let needed = stamped.checksum_mut(checksum, index.config);
            for &by in &checksum.unreadable {
                let cause = DoubtCause::Changes;
                needed.doubts.insert(Doubt { cause, by });
            }
            if !is_just_a_file {
                needed.doubts.extend(in_build.doubts(checksum));
                stamped.notices.extend(in_build.notes(checksum, sources));
            }
        }
        for notice in &mut stamped.notices {
            notice.problem.mark = None;
        }
        Ok(stamped)
    }

    pub fn failed(workload: &WorkloadInBuild, fault: Fault) -> Self {
        Self {
            failure: Some(fault.into_diagnostic(Diagnostic::from).summary()),
            ..Self::empty(workload)
        }
    }

    /// The input that is the build's kustomization, or that names its folder.
    pub fn input(&self) -> InputId {
        self.workload.build.input
    }

    pub fn app_name(&self) -> Option<&str> {
        Some(&self.app.as_ref()?.name)
    }

    /// `None` if the built workload has no such pod template.
    pub fn path_of(&self, location: &KeyLocation) -> Option<Vec<PathSegment>> {
        let mut path = self.map_paths.get(&location.map)?.clone();
        path.push(location.key.as_str().into());
        Some(path)
    }

    /// The value that the build has before any edit.
    pub fn built_value(&self, location: &KeyLocation) -> Option<&BuiltValue> {
        self.workload.resource().body.at(&self.path_of(location)?)
    }

    /// The text that the build has once it is stamped.
    pub fn stamped_text(&self, location: &KeyLocation) -> Option<&str> {
        match self.needs.get(location) {
            Some(needed) => needed.text.as_deref(),
            None => self.built_value(location).map(text_of),
        }
    }

    fn empty(workload: &WorkloadInBuild) -> Self {
        Self {
            workload: workload.clone(),
            needs: BTreeMap::new(),
            map_paths: HashMap::new(),
            notices: Vec::new(),
            skipped_keys: Vec::new(),
            app: None,
            failure: None,
        }
    }

    /// Records where a map is, and what the steps have asked for in it.
    fn add_map(&mut self, metadata: &PodMetadata<'_>, field: Field, config: &'r Config) {
        let map = MapLocation::new(&metadata.location.identity, field);
        let draft = metadata.draft(field);
        let selector = match metadata.location.selector() {
            Some(node) if field == Field::Labels => Selector::from_node(node),
            _ => Selector::default(),
        };
        for (key, request) in draft.requests() {
            let by = config.own_origin(request.by);
            let needed = NeededValue {
                covered: request.covered.clone(),
                selector: selector_fit(&selector, draft, key),
                is_stated: draft.is_stated(key),
                ..NeededValue::new(draft.text(key), request.cause, by)
            };
            self.needs.insert(map.key(key), needed);
        }
        self.map_paths
            .insert(map, path_of_map(&metadata.location, field));
    }

    /// The entry of a checksum. If the core had nothing to cover, the entry keeps the old checksum.
    fn checksum_mut(
        &mut self,
        checksum: &ChecksumBasis<'_>,
        config: &'r Config,
    ) -> &mut NeededValue<'r> {
        let map = MapLocation::new(&checksum.metadata_path, Field::Annotations);
        let location = map.key(keys::CONFIG_CHECKSUM);
        let old_text = self.built_value(&location).and_then(BuiltValue::scalar);
        let cause = Cause::Derived(Facts {
            config: true,
            ..Facts::default()
        });
        let unchanged = NeededValue {
            is_only_lacking: old_text.is_none() && checksum.covered.is_empty(),
            ..NeededValue::new(old_text, cause, config.own_origin(checksum.by))
        };
        self.needs.entry(location).or_insert(unchanged)
    }
}

/// The text of a label or an annotation. An unknown value gives what it was before.
pub fn text_of(value: &BuiltValue) -> &str {
    value.as_before().scalar().unwrap_or_default()
}

fn selector_fit(selector: &Selector, labels: &Draft<'_>, key: &str) -> SelectorFit {
    if selector.keys().all(|selected| selected != key) {
        return SelectorFit::NotSelected;
    }
    let mut failing_keys = selector.failing_keys(|key| labels.text(key));
    if failing_keys.any(|failing| failing == key) {
        SelectorFit::Breaks
    } else {
        SelectorFit::Meets
    }
}

fn path_of_map(metadata: &MetadataPath<'_>, field: Field) -> Vec<PathSegment> {
    let mut path = Vec::new();
    for step in metadata.path.iter() {
        path.push(match *step {
            PathStep::Key(name) | PathStep::LeadingKey(name) => name.into(),
            PathStep::Index(index) => PathSegment::Index(index),
        });
    }
    path.push(metadata.key(field).unwrap_or(field.key()).into());
    path
}
