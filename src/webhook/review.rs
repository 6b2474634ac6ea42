//! Decides one admission review. A resource is always admitted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};

use super::admission_request::{self, API_VERSION, AdmissionRequest, KIND, NotAReview};
use super::caps::{Caps, Excess};
use super::metrics::ReviewOutcome;
use super::new_pod::{NewPod, Owner};
use super::orphaned_keys;
use super::policy::{KeptnMode, Policy};
use super::stamping::{Stamps, stamp, stamp_after, stamp_owned_pod};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error, one_line};
use crate::k8s::Resource;

/// The API server passes on only a few kB of warnings.
const MAX_WARNINGS: usize = 16;
const MAX_WARNING_CHARACTERS: usize = 512;

/// What the webhook answers to one request.
pub struct Review {
    uid: String,
    pub outcome: ReviewOutcome,
    /// The text of a JSON Patch. It is empty if nothing changes.
    pub patch: Vec<u8>,
    pub warnings: Vec<String>,
    /// A Pod whose app may need a Keptn request.
    pub new_pod: Option<NewPod>,
}

impl Review {
    pub fn decide(body: &[u8], policy: &Policy, caps: Caps) -> Result<Self, Undecided> {
        let caps = policy.adjust(caps).check_body(body)?;
        let document = admission_request::parse(body)?;
        let request = AdmissionRequest::of(&document)?;
        let mut review = Self::unchanged(request.uid.to_owned());
        let Some(object) = request.object()? else {
            return Ok(review);
        };
        let Some(owner) = Owner::of(object.node) else {
            review.stamp_object(&object, &request, body, &policy.config, caps)?;
            return Ok(review);
        };

        // A controller would see a change to its object that it did not ask for, and make another
        // object. Only the keys of a new Pod are safe to change.
        if request.is_create() && object.is("", "Pod") {
            if policy.keptn == KeptnMode::On && !request.is_dry_run() {
                review.new_pod = NewPod::new(&object, owner);
            }
            if let Some(config) = &policy.config_for_owned_pods {
                caps.check_object(&object, config)?;
                review.record(stamp_owned_pod(&object, config));
            }
        }
        Ok(review)
    }

    /// The answer to a review that exceeds a cap.
    pub fn too_costly(uid: String, Excess(cause): &Excess) -> Self {
        Self {
            outcome: ReviewOutcome::Costly,
            warnings: vec![format!("podstamp: left unchanged: {cause}")],
            ..Self::unchanged(uid)
        }
    }

    fn unchanged(uid: String) -> Self {
        Self {
            uid,
            outcome: ReviewOutcome::Unchanged,
            patch: Vec::new(),
            warnings: Vec::new(),
            new_pod: None,
        }
    }

    /// Stamps an `object` that has no controller. `body` is the text of the whole review.
    fn stamp_object(
        &mut self,
        object: &Resource<'_>,
        request: &AdmissionRequest<'_>,
        body: &[u8],
        config: &Config,
        caps: Caps,
    ) -> Result<(), Excess> {
        let old = request.old_object(object);
        if let Some(old) = &old {
            caps.check_object(old, config)?;
        }
        caps.check_object(object, config)?;

        let removals = match &old {
            Some(old) => orphaned_keys::removals(object, old, request.field_manager(), config),
            None => None,
        };
        let stamped = match removals {
            Some(removals) => {
                let text = &body[object.extent()];
                caps.check_copy(text)?;
                stamp_after(&removals, text, object, old, config)
            }
            None => stamp(object, old, config),
        };
        self.record(stamped);
        Ok(())
    }

    fn record(&mut self, stamped: Result<Stamps, Error>) {
        match stamped {
            Ok(stamps) => {
                self.warn("podstamp: ", &stamps.warnings);
                if !stamps.patch.is_empty() {
                    self.outcome = ReviewOutcome::Patched;
                    self.patch = Json::Array(stamps.patch).to_string().into_bytes();
                }
            }
            Err(Error(causes)) => {
                self.outcome = ReviewOutcome::Invalid;
                self.warn("podstamp: left unchanged: ", &causes);
            }
        }
    }

    fn warn(&mut self, prefix: &str, messages: &[Diagnostic]) {
        for message in messages.iter().take(MAX_WARNINGS) {
            let warning = format!("{prefix}{}", message.summary());
            let shortened = warning.chars().take(MAX_WARNING_CHARACTERS).collect();
            self.warnings.push(shortened);
        }
    }

    /// The AdmissionReview to send back.
    pub fn response(&self) -> Json {
        let mut response = json!({"uid": self.uid, "allowed": true});
        if !self.patch.is_empty() {
            response["patchType"] = json!("JSONPatch");
            response["patch"] = json!(BASE64.encode(&self.patch));
        }
        if !self.warnings.is_empty() {
            // The API server drops a warning that holds a control character.
            let warnings = self.warnings.iter().map(|warning| one_line(warning));
            response["warnings"] = warnings.collect();
        }
        json!({"apiVersion": API_VERSION, "kind": KIND, "response": response})
    }
}

/// Why `Review::decide` came to no decision.
#[derive(Debug)]
pub enum Undecided {
    NotAReview(String),
    OverCap(Excess),
}

impl From<NotAReview> for Undecided {
    fn from(NotAReview(cause): NotAReview) -> Self {
        Self::NotAReview(cause)
    }
}

impl From<Excess> for Undecided {
    fn from(excess: Excess) -> Self {
        Self::OverCap(excess)
    }
}

#[cfg(test)]
mod tests;
