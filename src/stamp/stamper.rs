//! The core's entry point. It decides whether a resource is stamped, and takes it through the steps.

use std::collections::BTreeSet;

use super::check::inspection::Inspection;
use super::check::{inherited_keys, placeholders, pod_keys, requirements, selectors};
use super::markers::{self, Markers};
use super::rule_selector::RuleSelector;
use super::stamped::{Skip, Stamped};
use super::steps::{StepResults, Steps};
use super::subject::Subject;
use super::surroundings::{Form, Surroundings};
use super::{encrypted, hold, kept, preserve};
use crate::config::{self, Config, Reach};
use crate::diagnostic::{Diagnostic, Fault, Notice, Topic};
use crate::k8s::{Draft, Field, MetadataPath, Resource, Workload};
use crate::yaml::Problem;

/// The rules of one run. Workloads may pass through it in parallel.
pub struct Stamper<'r> {
    pub config: &'r Config,
    selector: RuleSelector<'r>,
    steps: Steps<'r>,
    /// An option such as `--live` concerns every workload, whatever the rules select.
    concerns_all: bool,
}

/// The first decision about a resource.
pub enum Opened<'d> {
    Skipped(Skip),
    Workload(Box<Subject<'d>>),
}

impl<'r> Stamper<'r> {
    pub fn new(config: &'r Config) -> Result<Self, Diagnostic> {
        config.check_vars()?;
        let mut options = config.rules.iter().flat_map(config::used_options);
        Ok(Self {
            config,
            selector: RuleSelector::new(config),
            steps: Steps::new(config),
            concerns_all: options.any(|option| option.reach == Reach::AllWorkloads),
        })
    }

    /// Applies the markers and the rules to `resource`.
    pub fn stamp<'d>(
        &'d self,
        resource: &Resource<'d>,
        surroundings: &Surroundings<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let mut notices = Vec::new();
        let result = match self.read_markers(resource, surroundings, &mut notices) {
            Ok(markers) => self.stamp_with_markers(resource, markers, notices, surroundings),
            Err(problem) => Err(problem.into()),
        };
        if !encrypted::rules_out(resource, &result) {
            return result;
        }

        let unedited =
            self.stamp_with_markers(resource, Markers::skipping(), Vec::new(), surroundings);
        Ok(Stamped::not_editable(
            Skip::Encrypted,
            encrypted::warning(resource),
            unedited,
        ))
    }

    /// The three stages. A driver that has to withhold keys calls them itself, and does that before the last.
    fn stamp_with_markers<'d>(
        &'d self,
        resource: &Resource<'d>,
        markers: Markers,
        mut notices: Vec<Notice>,
        surroundings: &Surroundings<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let mut subject = match self.open(resource, markers, surroundings, &mut notices)? {
            Opened::Skipped(skip) => return Ok(self.skipped(resource, skip, notices)),
            Opened::Workload(subject) => subject,
        };
        let results = self.ask_for_keys(&mut subject, surroundings)?;
        self.finish(*subject, results, notices, surroundings)
    }

    /// Also adds a notice for each marker that would go unseen.
    pub fn read_markers(
        &self,
        resource: &Resource<'_>,
        surroundings: &Surroundings<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<Markers, Problem> {
        if self.selector.skips(resource) {
            return Ok(Markers::skipping());
        }
        let is_workload = self.is_workload(resource);
        let is_fragment = surroundings.form == Form::Fragment;
        if is_workload {
            // Annotations that are not a map may hide a marker.
            Draft::node(&MetadataPath::own(resource.node)?, Field::Annotations)?;
        } else if !is_fragment && self.is_missed_for_lack_of_api_version(resource) {
            let message = "it has no apiVersion, so flags and rules skip it";
            notices.push(Topic::NoApiVersion.warning(Problem::at(resource.node.mark(), message)));
        }
        let markers = Markers::read(resource, notices)?;
        if is_workload && !is_fragment && !markers.skip {
            notices.extend(markers::astray(resource, &self.config.kinds));
        }
        Ok(markers)
    }

    /// Stage one: finds the pod templates, unless there is a reason to skip the resource.
    pub fn open<'d>(
        &'d self,
        resource: &Resource<'d>,
        markers: Markers,
        surroundings: &Surroundings<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<Opened<'d>, Problem> {
        let is_workload = self.is_workload(resource);
        let rules = if is_workload {
            self.selector.rules_for(resource)
        } else {
            Vec::new()
        };
        let reach = if is_workload && self.concerns_all {
            Some(Reach::AllWorkloads)
        } else {
            self.selector.reach(&rules)
        };
        let opt_out = self.opt_out(resource, &markers);
        // What an incomplete resource gains later may bring a marker, a rule or a pod template.
        let is_complete = surroundings.form.is_complete();

        let has_condition = rules.iter().any(|(_, rule)| rule.selection.when.is_some());
        let is_wanted = markers.is_marked() || reach.is_some() || has_condition;
        if is_complete && !is_wanted {
            let skip = if is_workload {
                Skip::NotSelected
            } else {
                Skip::NotAWorkload
            };
            return Ok(Opened::Skipped(opt_out.unwrap_or(skip)));
        }

        let has_requirement = rules.iter().any(|(_, rule)| !rule.requirements.is_empty());
        let workload = match (Workload::of(resource, &self.config.kinds), opt_out) {
            (Ok(workload), _) => workload,
            (Err(_), Some(Skip::Named)) => return Ok(Opened::Skipped(Skip::Named)),
            (Err(_), Some(skip)) if !has_requirement => return Ok(Opened::Skipped(skip)),
            (Err(problem), _) => return Err(problem),
        };

        let lacks_pods = workload.pods().is_empty() && surroundings.form != Form::Fragment;
        if lacks_pods {
            notices.extend(markers.without_template(resource));
        }
        let concerns_only_pods = matches!(reach, None | Some(Reach::SelectedPods));
        let has_nothing_to_stamp = lacks_pods && concerns_only_pods;
        if is_complete && has_nothing_to_stamp {
            return Ok(Opened::Skipped(opt_out.unwrap_or(Skip::NoTemplate)));
        }

        let mut subject = Subject::new(workload, markers);
        subject.skip = if has_nothing_to_stamp {
            opt_out.or(Some(Skip::NoTemplate))
        } else {
            opt_out
        };
        Ok(Opened::Workload(Box::new(subject)))
    }

    /// The result for a resource that `open` has skipped. If a requirement applies to it, the reason is that it has
    /// no pod template.
    pub fn skipped<'d>(
        &self,
        resource: &Resource<'_>,
        skip: Skip,
        notices: Vec<Notice>,
    ) -> Stamped<'d> {
        let mut stamped = Stamped::skipped(skip, notices);
        stamped.inspection = Inspection::NotRequired;
        if matches!(skip, Skip::NoTemplate | Skip::Marked) && self.is_workload(resource) {
            let rules = self.selector.rules_for(resource);
            if rules.iter().any(|(_, rule)| !rule.requirements.is_empty()) {
                stamped.inspection = Inspection::without_template(&self.config.kinds, resource);
            }
        }
        stamped
    }

    /// Stage two: the markers and the rules ask for their keys, in the drafts of `subject`.
    pub fn ask_for_keys<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
    ) -> Result<StepResults<'d>, Fault> {
        preserve::hide_carried(subject)?;
        self.steps
            .run_until_at_rest(subject, &self.selector, surroundings)
    }

    /// Stage three: brings in the running workload, checks the result, and lists the changes.
    /// `notices` are those from before stage two.
    pub fn finish<'d>(
        &'d self,
        mut subject: Subject<'d>,
        results: StepResults<'d>,
        mut notices: Vec<Notice>,
        surroundings: &Surroundings<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let config = self.config;
        let is_complete = surroundings.form.is_complete();

        let file = surroundings
            .location
            .and_then(|location| location.source.path.as_deref());
        let mut held_keys = BTreeSet::new();
        if surroundings.form != Form::Fragment && !subject.is_left_alone() {
            preserve::carry_over_and_record(config, &mut subject, surroundings.live.previous)?;
            held_keys = hold::hold(config, &mut subject, surroundings.live.running, file)?;
        }

        selectors::check(config, &mut subject, surroundings.pod_selectors);
        pod_keys::check(&config.kinds, &mut subject, surroundings.form)?;
        inherited_keys::check(&mut subject);
        placeholders::check(&mut subject, surroundings.form)?;
        self.selector.note_if_excepted(&mut subject);
        let mut stamped = Stamped::default();
        if is_complete {
            let result = requirements::check(config, &mut subject);
            stamped.inspection = result.inspection;
            stamped.unmet = result.unmet;
        }

        notices.append(&mut subject.notices);
        let workload = &subject.workload;
        stamped.changes = workload.changes()?;
        if surroundings.lists_kept_keys {
            stamped.kept_keys = kept::list(workload, &held_keys);
        }
        if is_complete && let Some(forecaster) = surroundings.live.forecaster {
            stamped.forecast =
                Some(forecaster.forecast(workload, file, held_keys, &mut notices)?);
        }
        if results.app.is_some() && workload.resource.is_encrypted {
            notices.push(encrypted::warning(&workload.resource));
        } else {
            stamped.app = results.app;
        }
        if stamped.changes.is_empty() {
            stamped.skip = self.reason_for_no_change(&subject, surroundings.form);
        }
        stamped.notices = notices;
        stamped.skipped_keys = subject.skipped_keys;
        stamped.drop_repeats();
        Ok(stamped)
    }

    /// Gives `subject` the rules that select it, and asks for no keys.
    pub fn select_rules<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
    ) -> Result<(), Fault> {
        self.steps
            .select_rules(subject, &self.selector, surroundings)
    }

    /// Lets a workload that the driver skips count as a match of the selections that name it.
    pub fn count_as_seen(&self, resource: &Resource<'_>) {
        // Looking for its rules records which selections match.
        self.selector.rules_for(resource);
    }

    /// How the user has left the resource out, if at all.
    pub fn opt_out(&self, resource: &Resource<'_>, markers: &Markers) -> Option<Skip> {
        if !markers.skip {
            None
        } else if self.selector.skips(resource) {
            Some(Skip::Named)
        } else {
            Some(Skip::Marked)
        }
    }

    /// `None` if the workload simply has its keys already.
    fn reason_for_no_change(&self, subject: &Subject<'_>, form: Form) -> Option<Skip> {
        // Only now is it known whether the conditions of its rules hold.
        let is_selected = !subject.rules.is_empty() || subject.markers.is_marked();
        if subject.skip.is_none() && form.is_complete() && !is_selected && !self.concerns_all {
            return Some(Skip::NotSelected);
        }
        subject.skip
    }

    fn is_workload(&self, resource: &Resource<'_>) -> bool {
        self.config
            .kinds
            .is_workload(resource.group(), resource.kind)
    }

    fn is_missed_for_lack_of_api_version(&self, resource: &Resource<'_>) -> bool {
        resource.api_version.is_empty()
            && self.has_acting_rule()
            && self
                .config
                .kinds
                .all()
                .any(|(_, kind)| kind == resource.kind)
    }

    /// Whether any flag or rule changes or checks the workloads that it selects.
    pub fn has_acting_rule(&self) -> bool {
        self.selector.any_acts
    }

    /// If not, a workload with no marker need not even be parsed.
    pub fn needs_unmarked_workloads(&self) -> bool {
        let mut rules = self.config.rules.iter();
        self.concerns_all
            || self.has_acting_rule()
            || rules.any(|rule| !rule.selection.is_everything())
    }

    pub fn has_seen_workload(&self) -> bool {
        self.selector.has_seen_workload()
    }

    /// The warnings on selections and patterns that matched nothing in the whole run.
    /// `input_types` has the API group and the kind of each document.
    pub fn unmatched_warnings<'t>(
        &self,
        input_types: impl Iterator<Item = (&'t str, &'t str)> + Clone,
    ) -> Vec<Notice> {
        let mut notices = self.selector.complaints(input_types);
        notices.extend(self.steps.unmatched_patterns());
        notices
    }
}
