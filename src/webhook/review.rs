//! Decides one admission review. A resource is always admitted.

use base64::Engine;
use serde_json::{Value as Json, json};

use super::caps::{Caps, Excess};
use super::requests::{NewPod, Owner};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error, one_line};
use crate::k8s::{self, Resource};
use crate::kustomize::Kustomizations;
use crate::live::Running;
use crate::output::json_patch;
use crate::release::Release;
use crate::run::Stamper;
use crate::stamp::{Context, NoFiles};
use crate::yaml::{self, Dialect, Node};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";

#[derive(Default)]
pub struct Review {
    uid: String,
    patch: Vec<Json>,
    failed: bool,
    pub warnings: Vec<String>,
    /// A Pod whose app may need a request.
    pub new_pod: Option<NewPod>,
}

#[derive(Debug)]
pub enum Undecided {
    NotAReview(String),
    Over(Excess),
}

impl From<&str> for Undecided {
    fn from(cause: &str) -> Self {
        Self::NotAReview(cause.to_owned())
    }
}

impl Review {
    pub fn decide(body: &[u8], config: &Config, watches_pods: bool, caps: Caps) -> Result<Self, Undecided> {
        let caps = caps.after_parsing(body).map_err(Undecided::Over)?;
        let [chunk] = yaml::split(body).take(2).collect::<Vec<_>>()[..] else {
            return Err("the body is not one JSON object".into());
        };
        if chunk.dialect != Dialect::Json {
            return Err("the body is not JSON".into());
        }
        let document = chunk.parse().map_err(|problem| Undecided::NotAReview(problem.message))?;
        let is_review = |root: &Node<'_>| {
            root.find_text(&["apiVersion"]) == Some(API_VERSION) && root.find_text(&["kind"]) == Some(KIND)
        };
        let root = document.root().filter(is_review).ok_or("its apiVersion or kind is wrong")?;
        let request = root.find(&["request"]).ok_or("it has no request")?;
        let mut review =
            Self { uid: request.find_text(&["uid"]).ok_or("its request has no uid")?.to_owned(), ..Self::default() };

        let operation = request.find_text(&["operation"]).ok_or("its request has no operation")?;
        if !matches!(operation, "CREATE" | "UPDATE") || request.find_text(&["subResource"]).is_some() {
            return Ok(review);
        }
        let object = request.find(&["object"]).filter(|object| object.is_map()).ok_or("its request has no object")?;
        let Some(mut resource) = Resource::new(object, Vec::new(), None) else { return Ok(review) };
        resource.namespace = resource.namespace.or(request.find_text(&["namespace"]));

        let is_new = operation == "CREATE";
        match Owner::of(object) {
            // Its controller would see a change that it did not ask for, and make another.
            Some(owner) => {
                let is_real = is_new && request.find_text(&["dryRun"]) != Some("true");
                review.new_pod = (watches_pods && is_real && resource.is("", "Pod"))
                    .then(|| NewPod::new(&resource, owner))
                    .flatten();
            }
            None => {
                let old = request
                    .find(&["oldObject"])
                    .filter(|_| !is_new)
                    .and_then(|old| Resource::new(old, Vec::new(), None));
                for object in old.iter().chain([&resource]) {
                    caps.check_object(object, config).map_err(Undecided::Over)?;
                }
                review.stamp(&resource, old.map(|old| Resource { namespace: resource.namespace, ..old }), config)
            }
        }
        Ok(review)
    }

    /// The answer to a review that is not decided.
    pub fn undecided(uid: String, cause: &str) -> Self {
        Self { uid, warnings: vec![format!("podstamp: left unchanged: {cause}")], ..Self::default() }
    }

    fn stamp(&mut self, resource: &Resource<'_>, old: Option<Resource<'_>>, config: &Config) {
        let running = old.map(|old| Running::before_update(config, old));
        let attempt = || -> Result<_, Error> {
            let (release, kustomizations, running) = (&Release::new(&[]), &Kustomizations::default(), running.as_ref());
            let context = Context { config, release, kustomizations, previous: None, running, is_plan: false };
            let mut collector = config.collector();
            let stamper = Stamper::start(context, None, &mut NoFiles, &mut collector)?;
            let stamped = stamper.stamp(resource, 0).map_err(|fault| fault.into_diagnostic(Diagnostic::from))?;
            collector.add(stamped.notices);
            let mut messages: Vec<_> = collector.judge()?.iter().filter(|one| !one.is_note()).cloned().collect();
            // A resource is always admitted, so a requirement can only warn.
            messages.extend(stamped.unmet.into_iter().map(|unmet| Diagnostic::from(unmet.problem)));
            let patch = json_patch::operations(resource.node, &k8s::to_edits(&stamped.changes));
            Ok((patch.map_err(Diagnostic::from)?, messages))
        };
        let messages;
        (self.patch, messages) = attempt().unwrap_or_else(|Error(causes)| {
            self.failed = true;
            (Vec::new(), causes)
        });
        let unchanged = if self.failed { "left unchanged: " } else { "" };
        self.warnings.extend(messages.iter().map(|message| format!("podstamp: {unchanged}{}", message.summary())));
    }

    pub fn outcome(&self) -> &'static str {
        match self {
            Self { failed: true, .. } => "invalid",
            Self { patch, .. } if patch.is_empty() => "unchanged",
            _ => "patched",
        }
    }

    pub fn response(&self) -> Json {
        let mut response = json!({"uid": self.uid, "allowed": true});
        if !self.patch.is_empty() {
            response["patchType"] = json!("JSONPatch");
            response["patch"] = json!(base64::engine::general_purpose::STANDARD.encode(json!(self.patch).to_string()));
        }
        if !self.warnings.is_empty() {
            // The API server drops a warning that holds a control character.
            response["warnings"] = self.warnings.iter().map(|warning| one_line(warning)).collect();
        }
        json!({"apiVersion": API_VERSION, "kind": KIND, "response": response})
    }
}

#[cfg(test)]
mod tests;
