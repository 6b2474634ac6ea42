//! One running workload, and what is known about how it is deployed.

use std::cell::OnceCell;

use super::deployer::Deployer;
use super::provenance::{Additions, Provenance, TrackedField};
use super::record::Record;
use super::tool::{Apply, Handling, Tool};
use super::tools::{ADMISSION, KAPP_ASSOCIATION, UNKNOWN};
use crate::diagnostic::{Fault, Source};
use crate::k8s::update::{Transition, Update, UpdateEffect};
use crate::k8s::{Field, Kinds, PodMetadata, Resource, Workload, keys};
use crate::yaml::{Node, Problem};

pub struct RunningWorkload<'r> {
    /// No step changes it.
    pub workload: Workload<'r>,
    pub update: Update,
    pub apply: Apply,
    pub handling: Handling,
    deployer: Deployer<'r>,
    origin: ObjectOrigin<'r>,
    provenance: OnceCell<Result<Provenance, Problem>>,
    record: OnceCell<Result<Option<Record>, Problem>>,
}

/// Where a running object came from.
#[derive(Clone, Copy)]
pub enum ObjectOrigin<'r> {
    /// A file of objects that were read from a cluster.
    Cluster(&'r Source),
    /// A manifest of an earlier revision, which stands in for what runs.
    EarlierManifest(&'r Source),
    /// The `oldObject` of a review that the webhook got.
    #[cfg_attr(not(feature = "webhook"), expect(dead_code))]
    AdmissionReview,
}

/// What a running workload does when its pods' metadata changes.
pub struct Reaction {
    pub effect: UpdateEffect,
    /// How many pods the change reaches, if the manifests say.
    pub replicas: Option<u64>,
}

impl<'r> RunningWorkload<'r> {
    pub(super) fn open(
        running: &Resource<'r>,
        origin: ObjectOrigin<'r>,
        new: &Resource<'_>,
        kinds: &'r Kinds,
    ) -> Result<Self, Fault> {
        let deployer = match origin {
            ObjectOrigin::Cluster(_) => Deployer::of(running),
            ObjectOrigin::EarlierManifest(_) => Deployer::without_manager(&UNKNOWN),
            ObjectOrigin::AdmissionReview => Deployer::without_manager(&ADMISSION),
        };
        let workload =
            Workload::of(running, kinds).map_err(|problem| origin.fault(problem, running))?;
        let mut handling = deployer.tool.handling(new, running);
        // Between two revisions, the plan is of what the edit does, and not of what every deploy does.
        if handling == Handling::Recreated && origin.is_earlier_manifest() {
            handling = Handling::RecreatedIfChanged;
        }
        Ok(Self {
            workload,
            update: kinds.update(new.group(), new.kind),
            apply: deployer.tool.apply(new, running),
            handling,
            deployer,
            origin,
            provenance: OnceCell::new(),
            record: OnceCell::new(),
        })
    }

    pub fn tool(&self) -> &'static Tool {
        self.deployer.tool
    }

    /// Whether the update is already on its way to the API server, as it is in the webhook.
    pub fn is_being_updated(&self) -> bool {
        matches!(self.origin, ObjectOrigin::AdmissionReview)
    }

    /// The fault for a problem in the running object.
    pub fn fault(&self, problem: Problem) -> Fault {
        self.origin.fault(problem, &self.workload.resource)
    }

    /// The running object's `podstamp/declared`.
    pub fn record(&self) -> Result<Option<&Record>, Fault> {
        let read = || Record::of(&self.workload.resource);
        match self.record.get_or_init(read) {
            Ok(record) => Ok(record.as_ref()),
            Err(problem) => Err(self.fault(problem.clone())),
        }
    }

    pub fn provenance(&self) -> Result<&Provenance, Fault> {
        let read = || match self.origin {
            ObjectOrigin::Cluster(_) => Provenance::of(&self.workload.resource, self.deployer),
            ObjectOrigin::EarlierManifest(_) => Provenance::of_manifest(&self.workload.resource),
            // Reading it would take memory that the webhook's budget does not count.
            ObjectOrigin::AdmissionReview => Ok(Provenance::default()),
        };
        match self.provenance.get_or_init(read) {
            Ok(provenance) => Ok(provenance),
            Err(problem) => Err(self.fault(problem.clone())),
        }
    }

    /// Who set the annotations or labels of `running`, which is a part of the running object.
    pub fn tracked_map(
        &self,
        running: &PodMetadata<'_>,
        field: Field,
    ) -> Result<TrackedField<'_>, Fault> {
        let metadata = self.provenance()?.metadata_at(&running.location);
        Ok(metadata.child(running.location.key(field).unwrap_or_default()))
    }

    /// The running object's metadata at the place where the manifest has `new`.
    pub fn matching(&self, new: &PodMetadata<'_>) -> Option<&PodMetadata<'r>> {
        self.workload
            .own_and_templates()
            .find(|running| running.location.identity == new.location.identity)
    }

    pub fn reaction_to(&self, new: &Workload<'_>) -> Result<Reaction, Fault> {
        let provenance = self.provenance()?;
        let transition = Transition {
            before: self.workload.resource.node,
            after: &|path| self.value_after_deploy(new.resource.node, path, provenance),
        };
        Ok(Reaction {
            effect: self.update.effect(transition),
            replicas: transition.replicas_reached(),
        })
    }

    /// The manifest's value at `path`, or else the running one, unless the deploy removes that.
    fn value_after_deploy<'a>(
        &'a self,
        manifest: Node<'a>,
        path: &[&str],
        provenance: &Provenance,
    ) -> Option<Node<'a>> {
        if let Some(stated) = manifest.find(path) {
            return Some(stated);
        }
        let running = self.workload.resource.node.find(path)?;
        if provenance.at(path).is_removed(self.apply, Additions::Known) {
            return None;
        }
        Some(running)
    }

    /// Whether the tool sends a whole Pod or Job. That always fails, since the manifest lacks the
    /// fixed fields that the API server has added, such as a Job's selector.
    pub fn refuses_whole_object(&self, new: &Workload<'_>) -> bool {
        if self.apply != Apply::Whole || self.is_being_updated() {
            return false;
        }
        let running = &self.workload.resource;
        if running.is("batch", "Job") {
            return new.resource.node.find_text(&["spec", "manualSelector"]) != Some("true");
        }
        running.is("", "Pod")
    }

    /// Whether a tool that sends the whole object would do so for `podstamp/declared`.
    pub fn is_record_changed(&self, new: &Workload<'_>) -> bool {
        let running_record = self.workload.own.annotations.text(keys::DECLARED);
        let new_record = new.own.annotations.text(keys::DECLARED);
        self.apply == Apply::Whole && running_record != new_record
    }

    /// Whether kapp adds this label after podstamp has run.
    pub(super) fn is_kapps_label(&self, key: &str, new: &Workload<'_>) -> bool {
        if key.starts_with(keys::KAPP_PREFIX) {
            return true;
        }
        // With `kapp -a label:KEY=VALUE`, a label of any name takes the place of kapp's own.
        let labels = &self.workload.own.labels;
        let has_custom_app_label =
            self.tool().edits_pods && labels.has(KAPP_ASSOCIATION) && !labels.has(keys::KAPP_APP);
        has_custom_app_label && labels.has(key) && !new.own.labels.will_hold(key)
    }
}

impl ObjectOrigin<'_> {
    pub fn is_earlier_manifest(self) -> bool {
        matches!(self, Self::EarlierManifest(_))
    }

    fn fault(self, problem: Problem, running: &Resource<'_>) -> Fault {
        match self {
            Self::Cluster(source) | Self::EarlierManifest(source) => {
                Fault::Elsewhere(source.diagnose(problem).about(running.id()))
            }
            Self::AdmissionReview => Fault::Here(problem),
        }
    }
}
