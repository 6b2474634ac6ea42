//! Decides one admission review. A resource is always admitted.

use base64::Engine;
use serde_json::{Value as Json, json};

use super::caps::{Caps, Excess};
use super::orphaned_keys;
use super::policy::Policy;
use super::requests::{NewPod, Owner};
use super::stamping::{Stamps, stamp, stamp_after, stamp_owned_pod};
use crate::diagnostic::{Error, one_line};
use crate::k8s::Resource;
use crate::yaml::{self, Dialect, Node};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";
/// The API server passes on only a few kB of warnings.
const MOST_WARNINGS: usize = 16;
const WARNING_LENGTH: usize = 512;

#[derive(Default)]
pub struct Review {
    uid: String,
    /// A JSON Patch, or nothing.
    pub patch: Vec<u8>,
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

impl From<Excess> for Undecided {
    fn from(excess: Excess) -> Self {
        Self::Over(excess)
    }
}

impl From<&str> for Undecided {
    fn from(cause: &str) -> Self {
        Self::NotAReview(cause.to_owned())
    }
}

impl Review {
    pub fn decide(body: &[u8], policy: &Policy, caps: Caps) -> Result<Self, Undecided> {
        let caps = policy.adjust(caps).after_parsing(body)?;
        let [chunk] = yaml::split(body).take(2).collect::<Vec<_>>()[..] else {
            return Err("the body is not one JSON object".into());
        };
        if chunk.dialect != Dialect::Json {
            return Err("the body is not JSON".into());
        }
        let document = chunk
            .parse()
            .map_err(|problem| Undecided::NotAReview(problem.message))?;
        let is_review = |root: &Node<'_>| {
            root.find_text(&["apiVersion"]) == Some(API_VERSION)
                && root.find_text(&["kind"]) == Some(KIND)
        };
        let root = document
            .root()
            .filter(is_review)
            .ok_or("its apiVersion or kind is wrong")?;
        let request = root.find(&["request"]).ok_or("it has no request")?;
        let mut review = Self {
            uid: request
                .find_text(&["uid"])
                .ok_or("its request has no uid")?
                .to_owned(),
            ..Self::default()
        };

        let operation = request
            .find_text(&["operation"])
            .ok_or("its request has no operation")?;
        if !matches!(operation, "CREATE" | "UPDATE")
            || request.find_text(&["subResource"]).is_some()
        {
            return Ok(review);
        }
        let object = request
            .find(&["object"])
            .filter(|object| object.is_map())
            .ok_or("its request has no object")?;
        let Some(mut resource) = Resource::new(object, Vec::new(), None) else {
            return Ok(review);
        };
        resource.namespace = resource.namespace.or(request.find_text(&["namespace"]));

        let (is_new, config) = (operation == "CREATE", &policy.config);
        // A controller would see a change that it did not ask for, and make another. It leaves a new Pod's keys alone.
        if let Some(owner) = Owner::of(object) {
            if is_new && resource.is("", "Pod") {
                let is_watched =
                    policy.watches_pods && request.find_text(&["dryRun"]) != Some("true");
                review.new_pod = is_watched.then(|| NewPod::new(&resource, owner)).flatten();
                if let Some(config) = &policy.for_owned_pods {
                    caps.check_object(&resource, config)?;
                    review.conclude(stamp_owned_pod(&resource, config));
                }
            }
            return Ok(review);
        }
        let old = request
            .find(&["oldObject"])
            .filter(|_| !is_new)
            .and_then(|old| Resource::new(old, Vec::new(), None));
        let old = old.map(|old| Resource {
            namespace: resource.namespace,
            ..old
        });
        for object in old.iter().chain([&resource]) {
            caps.check_object(object, config)?;
        }
        let manager = request.find_text(&["options", "fieldManager"]);
        review.conclude(
            match old
                .as_ref()
                .and_then(|old| orphaned_keys::removals(&resource, old, manager, config))
            {
                None => stamp(&resource, old, config),
                Some(removals) => {
                    let text = &body[resource.extent()];
                    caps.check_copy(text)?;
                    stamp_after(&removals, text, &resource, old, config)
                }
            },
        );
        Ok(review)
    }

    /// The answer to a review that is not decided.
    pub fn undecided(uid: String, cause: &str) -> Self {
        Self {
            uid,
            warnings: vec![format!("podstamp: left unchanged: {cause}")],
            ..Self::default()
        }
    }

    fn conclude(&mut self, stamped: Result<Stamps, Error>) {
        self.failed = stamped.is_err();
        let (patch, messages, outcome) = match stamped {
            Ok(stamps) => (stamps.patch, stamps.warnings, ""),
            Err(Error(causes)) => (Vec::new(), causes, "left unchanged: "),
        };
        if !patch.is_empty() {
            self.patch = Json::Array(patch).to_string().into_bytes();
        }
        let warnings = messages
            .iter()
            .take(MOST_WARNINGS)
            .map(|one| format!("podstamp: {outcome}{}", one.summary()));
        self.warnings.extend(
            warnings.map(|warning| warning.chars().take(WARNING_LENGTH).collect::<String>()),
        );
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
            response["patch"] =
                json!(base64::engine::general_purpose::STANDARD.encode(&self.patch));
        }
        if !self.warnings.is_empty() {
            // The API server drops a warning that holds a control character.
            response["warnings"] = self
                .warnings
                .iter()
                .map(|warning| one_line(warning))
                .collect();
        }
        json!({"apiVersion": API_VERSION, "kind": KIND, "response": response})
    }
}

#[cfg(test)]
mod tests;
