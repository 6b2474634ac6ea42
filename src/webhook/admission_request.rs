//! Reads the `request` of an AdmissionReview.

use crate::k8s::Resource;
use crate::yaml::{self, Dialect, Document, Node};

pub const API_VERSION: &str = "admission.k8s.io/v1";
pub const KIND: &str = "AdmissionReview";

/// Why a body is no AdmissionReview, in words.
pub struct NotAReview(pub String);

impl NotAReview {
    fn because(cause: &str) -> Self {
        Self(cause.to_owned())
    }
}

pub fn parse(body: &[u8]) -> Result<Document<'_>, NotAReview> {
    let mut chunks = yaml::split(body);
    let (Some(chunk), None) = (chunks.next(), chunks.next()) else {
        return Err(NotAReview::because("the body is not one JSON object"));
    };
    if chunk.dialect != Dialect::Json {
        return Err(NotAReview::because("the body is not JSON"));
    }
    chunk.parse().map_err(|problem| NotAReview(problem.message))
}

pub struct AdmissionRequest<'d> {
    pub uid: &'d str,
    operation: &'d str,
    node: Node<'d>,
}

impl<'d> AdmissionRequest<'d> {
    pub fn of(review: &'d Document<'_>) -> Result<Self, NotAReview> {
        let Some(root) = review.root().filter(|&root| is_review(root)) else {
            return Err(NotAReview::because("its apiVersion or kind is wrong"));
        };
        let Some(node) = root.find(&["request"]) else {
            return Err(NotAReview::because("it has no request"));
        };
        let Some(uid) = node.find_text(&["uid"]) else {
            return Err(NotAReview::because("its request has no uid"));
        };
        let Some(operation) = node.find_text(&["operation"]) else {
            return Err(NotAReview::because("its request has no operation"));
        };
        Ok(Self {
            uid,
            operation,
            node,
        })
    }

    /// The resource that is created or updated. `None` for any other request, such as one to
    /// delete a resource or to change its `status`.
    pub fn object(&self) -> Result<Option<Resource<'d>>, NotAReview> {
        let is_write = matches!(self.operation, "CREATE" | "UPDATE");
        if !is_write || self.node.find_text(&["subResource"]).is_some() {
            return Ok(None);
        }
        let Some(object) = self.node.find(&["object"]).filter(|object| object.is_map()) else {
            return Err(NotAReview::because("its request has no object"));
        };
        let Some(mut resource) = Resource::new(object, Vec::new(), None) else {
            return Ok(None);
        };
        if resource.namespace.is_none() {
            resource.namespace = self.node.find_text(&["namespace"]);
        }
        Ok(Some(resource))
    }

    /// The resource that `object` is about to replace.
    pub fn old_object(&self, object: &Resource<'d>) -> Option<Resource<'d>> {
        if self.is_create() {
            return None;
        }
        let node = self.node.find(&["oldObject"])?;
        let mut old = Resource::new(node, Vec::new(), None)?;
        old.namespace = object.namespace;
        Some(old)
    }

    pub fn is_create(&self) -> bool {
        self.operation == "CREATE"
    }

    pub fn is_dry_run(&self) -> bool {
        self.node.find_text(&["dryRun"]) == Some("true")
    }

    pub fn field_manager(&self) -> Option<&'d str> {
        self.node.find_text(&["options", "fieldManager"])
    }
}

fn is_review(root: Node<'_>) -> bool {
    root.find_text(&["apiVersion"]) == Some(API_VERSION) && root.find_text(&["kind"]) == Some(KIND)
}
