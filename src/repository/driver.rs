//! Gives each file a role, works out the builds, and stamps each resource as its role and its builds require.

use std::path::Path;

use super::context::ContextFiles;
use super::files::{FileRole, RepositoryFiles};
use super::in_builds;
use super::index::RepositoryIndex;
use super::kustomize::{Kustomizations, NamedOverlays, WorkloadInBuild};
use super::lookups::FileLookups;
use super::placement::Placement;
use super::{account, beyond_paths, charts, keptn_requests, live_folders, plan_doubts, roles};
use crate::diagnostic::{Diagnostic, Error, Fault, Notice, Topic};
use crate::input::{Address, InputId, LiveFolders, RuleFiles};
use crate::k8s::Resource;
use crate::run::account::UnbuiltSource;
use crate::run::{self, Driver, Job, KeptnApps, LiveFiles, ResourceList, Run, SkippedInput};
use crate::stamp::{
    Form, Location, Markers, Opened, Skip, Stamped, Stamper, StepResults, Subject, Surroundings,
    encrypted, markers,
};
use crate::yaml::Problem;

const IDLE_PATCH: Skip = Skip::Other("it is a patch, and no build needs a change in it");
const UNRENDERED: Skip = Skip::Other("it cannot be stamped until Helm renders it");

/// `context` is the rest of the repository, which is only read.
pub fn run(
    mut job: Job<'_>,
    context: ContextFiles,
    rule_files: &mut dyn RuleFiles,
) -> Result<Run, Error> {
    let mut files = RepositoryFiles::new(job.sources, &context.sources);
    files.gaps = context.gaps;
    files.named_folders = context.named_folders;
    let named_overlays = if job.judges_what_is_deployed() {
        NamedOverlays::AreBuilds
    } else {
        NamedOverlays::MayBeParts
    };
    let real_path = |path: &Path| path.canonicalize().ok();
    let kustomizations = Kustomizations::of(&files, named_overlays, &real_path);
    files.set_roles(roles::classify(&files, &kustomizations, &job.config.kinds));

    let function = ResourceList::find(&files.targets);
    let config = job.take_config(function.as_ref())?;
    let mut messages = config.collector();
    messages.add(std::mem::take(&mut job.notes));
    messages.add(files.gaps.notes());

    let mut live_files = LiveFiles::read(&config, rule_files, LiveFolders::FilesWithRoles)?;
    if let Some(sources) = &mut live_files.others {
        messages.add(live_folders::keep_manifests(
            sources,
            &config,
            &job,
            &kustomizations,
        )?);
    }
    let live_documents = live_files.documents();
    let live_objects = live_documents.load(&config, &job)?;
    let forecaster = live_objects.forecaster(&job);
    let live = live_objects.with(forecaster.as_ref());

    let index = RepositoryIndex::new(
        &config,
        &files,
        &kustomizations,
        live,
        rule_files,
        &mut messages,
    );
    messages.add(rule_files.later_notes());
    let driver = match &index {
        Ok(index) => Ok(RepositoryDriver::new(index, &job)),
        Err(fault) => Err(fault.clone()),
    };
    job.run(&config, &files.targets, function.as_ref(), driver, messages)
}

struct RepositoryDriver<'r> {
    index: &'r RepositoryIndex<'r>,
    placement: Placement<'r>,
    is_plan: bool,
    lists_kept_keys: bool,
    /// A rule, or a marker that a kustomization brings, may concern any workload.
    needs_unmarked_workloads: bool,
    /// A patch answers to the markers of its base.
    needs_unmarked_patches: bool,
}

impl<'r> RepositoryDriver<'r> {
    fn new(index: &'r RepositoryIndex<'r>, job: &Job<'_>) -> Self {
        let kustomizations = index.kustomizations;
        let may_bring_marker =
            |input: InputId| markers::may_be_in(&index.files.sources[input].bytes);
        Self {
            index,
            placement: Placement::new(index),
            is_plan: job.is_plan,
            lists_kept_keys: job.lists_kept_keys(),
            needs_unmarked_workloads: index.stamper.needs_unmarked_workloads()
                || kustomizations.inputs_with_steps().any(may_bring_marker),
            needs_unmarked_patches: kustomizations.used_inputs().any(may_bring_marker),
        }
    }

    /// The core's three stages, with the keys that would be false in a build or in a rendered chart withheld.
    fn stamp_with_markers<'d>(
        &'d self,
        resource: &Resource<'d>,
        markers: Markers,
        mut notices: Vec<Notice>,
        location: Location<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let stamper = &self.index.stamper;
        let address = location.address;
        let is_patch = self.holds_fragments(address.input);
        let mut builds = Vec::new();
        if markers.is_marked()
            || self.needs_unmarked(address.input, resource.group(), resource.kind)
        {
            builds = self.placement.workloads_at(address);
        }
        if is_patch && builds.is_empty() {
            if self
                .index
                .config
                .kinds
                .is_workload(resource.group(), resource.kind)
            {
                stamper.count_as_seen(resource);
            }
            let skip = stamper.opt_out(resource, &markers).unwrap_or(IDLE_PATCH);
            return Ok(Stamped::skipped(skip, notices));
        }

        let lookups = FileLookups {
            index: self.index,
            input: address.input,
        };
        let mut surroundings = self.surroundings(location);
        surroundings.pod_selectors = Some(&lookups);
        if builds.is_empty() {
            surroundings.config_objects = Some(&lookups);
        } else if !is_patch {
            surroundings.form = Form::Incomplete;
            // Each build has its own namespace, and is paired with what runs there.
            let running = &mut surroundings.live.running;
            if running.is_some_and(|running| running.is_ambiguous(resource)) {
                *running = None;
            }
        }

        let mut subject = match stamper.open(resource, markers, &surroundings, &mut notices)? {
            Opened::Skipped(skip) => return Ok(stamper.skipped(resource, skip, notices)),
            Opened::Workload(subject) => *subject,
        };
        let results = if builds.is_empty() {
            stamper.ask_for_keys(&mut subject, &surroundings)?
        } else {
            self.ask_for_what_builds_need(&mut subject, address, &surroundings)?
        };
        charts::guard(
            self.index.files,
            address.input,
            &mut subject,
            &results.checksums,
        );
        let mut stamped = stamper.finish(subject, results, notices, &surroundings)?;
        if !builds.is_empty() {
            self.judge_in_builds(&builds, address, &mut stamped)?;
        }
        Ok(stamped)
    }

    fn ask_for_what_builds_need<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        address: Address,
        surroundings: &Surroundings<'_>,
    ) -> Result<StepResults<'d>, Fault> {
        // A patch is no workload, so it asks for nothing by itself.
        let mut fault = None;
        if surroundings.form != Form::Fragment {
            fault = self.index.stamper.ask_for_keys(subject, surroundings).err();
        }
        let app = self.placement.place_keys(subject, address, fault)?;
        Ok(StepResults {
            checksums: Vec::new(),
            app,
        })
    }

    /// Requirements and forecasts are about what is deployed, and that is the builds.
    fn judge_in_builds(
        &self,
        builds: &[WorkloadInBuild],
        address: Address,
        stamped: &mut Stamped<'_>,
    ) -> Result<(), Fault> {
        let verdict = in_builds::judge(self.index, &self.placement, builds, address)?;
        stamped.inspection = verdict.inspection;
        if self.lists_kept_keys {
            let kept = &mut stamped.kept_keys;
            self.placement
                .add_keys_kept_in_builds(builds, address, kept);
        }
        stamped.unmet.extend(verdict.unmet);
        stamped.notices.extend(verdict.notices);
        stamped.forecast = verdict.forecast;
        stamped.drop_repeats();
        Ok(())
    }

    fn surroundings<'a>(&'a self, location: Location<'a>) -> Surroundings<'a> {
        let mut surroundings = self.index.surroundings(location);
        surroundings.lists_kept_keys = self.lists_kept_keys;
        if self.holds_fragments(location.address.input) {
            surroundings.form = Form::Fragment;
        }
        surroundings
    }

    /// The notes on a run that had nothing to work on.
    fn notes_on_absence(&self, skipped_inputs: &[SkippedInput]) -> Option<Notice> {
        let stamper = &self.index.stamper;
        if !stamper.has_acting_rule() || stamper.has_seen_workload() {
            return None;
        }
        let has_walked = self
            .index
            .files
            .targets
            .sources
            .iter()
            .any(|source| source.came_from_walk);
        if !has_walked && skipped_inputs.is_empty() {
            return None;
        }
        let problem = Problem::new("the input holds no workload, so there is nothing to stamp");
        let help = "`podstamp kinds` lists the kinds that it knows, and a config can add others";
        Some(Topic::NoWorkload.note(problem.help(help)))
    }
}

impl Driver for RepositoryDriver<'_> {
    fn stamp<'d>(
        &'d self,
        resource: &Resource<'d>,
        location: Location<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let mut notices = Vec::new();
        let markers =
            self.index
                .stamper
                .read_markers(resource, &self.surroundings(location), &mut notices);
        let result = match markers {
            Ok(markers) => self.stamp_with_markers(resource, markers, notices, location),
            Err(problem) => Err(problem.into()),
        };

        let (skip, notice) = match result {
            _ if encrypted::rules_out(resource, &result) => {
                (Skip::Encrypted, encrypted::warning(resource))
            }
            Err(Fault::Here(problem))
                if charts::is_unrendered(self.index.files, resource, location) =>
            {
                (UNRENDERED, charts::note_on_fault(problem))
            }
            _ => return result,
        };

        let unedited = self.stamp_with_markers(resource, Markers::skipping(), Vec::new(), location);
        Ok(Stamped::not_editable(skip, notice, unedited))
    }

    fn stamper(&self) -> &Stamper<'_> {
        &self.index.stamper
    }

    fn needs_unmarked(&self, input: InputId, group: &str, kind: &str) -> bool {
        self.needs_unmarked_workloads && self.index.config.kinds.is_workload(group, kind)
            || self.needs_unmarked_patches && self.holds_fragments(input)
    }

    fn keeps_tree(&self, group: &str, kind: &str) -> bool {
        run::is_looked_up(group, kind) || !self.index.kustomizations.is_empty()
    }

    fn holds_fragments(&self, input: InputId) -> bool {
        self.index.files.role(input) == FileRole::Patch
    }

    fn unbuilt_source(&self, address: Address) -> Option<UnbuiltSource> {
        self.index.kustomizations.unbuilt_source(address)
    }

    fn finish(&self, apps: KeptnApps, run: &mut Run) -> Result<(), Diagnostic> {
        let RepositoryIndex {
            files,
            kustomizations,
            config_objects,
            ..
        } = self.index;
        run.messages.add(config_objects.notes_on_encoding());
        if self.is_plan && config_objects.were_sought_in_vain() && kustomizations.is_empty() {
            let problem = Problem::new(
                "the input holds no ConfigMap or Secret, so the plan shows no checksum",
            );
            let help = "include them, as in `kubectl get deploy,sts,ds,cm,secret`";
            run.messages.add([Topic::NoConfig.note(problem.help(help))]);
        }
        if self.is_plan && self.index.live.running.is_some() {
            let kinds = &self.index.config.kinds;
            for unbuilt in plan_doubts::unbuilt_workloads(files, self.placement.builds(), kinds) {
                run.messages.add([unbuilt.note(files)]);
            }
        }
        keptn_requests::add_missing(self.index, &self.placement, apps, run)?;

        let has_acting_rule = self.index.stamper.has_acting_rule();
        if has_acting_rule || self.is_plan {
            beyond_paths::judge(self.index, &self.placement, self.is_plan, run)?;
        }
        if has_acting_rule {
            account::record_references(self.index, &mut run.account);
            account::record_context_resources(self.index, &mut run.account);
            account::record_files(self.index, &mut run.account);
            account::record_empty_submodules(files, &mut run.account)?;
            if self.index.config.has_requirement {
                account::record_changed_kinds(self.index, &self.placement, &mut run.account);
                account::record_unmatched_patches(self.index, &self.placement, &mut run.account);
            }
        } else {
            account::record_marked_templates(self.index, &mut run.account);
            run.messages.add(charts::notes_on_skipped_templates(files));
        }

        for input in files.target_ids() {
            let role = files.role(input);
            if !role.is_stamped() {
                run.skipped_inputs.push(SkippedInput {
                    input,
                    reason: role.reason(),
                });
            }
        }
        if let Some(running) = self.index.live.running {
            run.gone = running.unpaired_earlier_workloads();
        }
        run.messages.add(self.notes_on_absence(&run.skipped_inputs));
        Ok(())
    }
}
