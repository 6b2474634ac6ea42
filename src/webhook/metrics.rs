//! What `/metrics` shows.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type ByOutcome = Family<[(&'static str, &'static str); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    reviews: ByOutcome,
    keptn_requests: ByOutcome,
    seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let reviews = ByOutcome::default();
        let keptn_requests = ByOutcome::default();
        let seconds = Histogram::new(exponential_buckets(0.000_25, 2.0, 15));
        let mut registry = Registry::with_prefix("podstamp");
        registry.register("reviews", "Admission reviews, by outcome", reviews.clone());
        registry.register(
            "review_duration_seconds",
            "The time taken to answer a review",
            seconds.clone(),
        );
        registry.register(
            "keptn_requests",
            "Attempts to create a KeptnAppCreationRequest, by outcome",
            keptn_requests.clone(),
        );
        Self {
            registry,
            reviews,
            keptn_requests,
            seconds,
        }
    }

    pub fn count_review(&self, outcome: ReviewOutcome, took: Duration) {
        let labels = [("outcome", outcome.label())];
        self.reviews.get_or_create(&labels).inc();
        self.seconds.observe(took.as_secs_f64());
    }

    pub fn count_keptn_request(&self, outcome: KeptnOutcome) {
        let labels = [("outcome", outcome.label())];
        self.keptn_requests.get_or_create(&labels).inc();
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

/// How a request to `/mutate` ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewOutcome {
    Patched,
    Unchanged,
    /// The object has a fault, such as a bad marker, and is admitted as it is.
    Invalid,
    /// The review exceeds a cap, and the object is admitted as it is.
    Costly,
    /// The body is no review.
    Malformed,
    /// The server had no memory or no thread for it.
    Busy,
    /// Deciding it panicked.
    Failed,
}

impl ReviewOutcome {
    fn label(self) -> &'static str {
        match self {
            Self::Patched => "patched",
            Self::Unchanged => "unchanged",
            Self::Invalid => "invalid",
            Self::Costly => "costly",
            Self::Malformed => "malformed",
            Self::Busy => "busy",
            Self::Failed => "failed",
        }
    }
}

/// How an attempt to create a KeptnAppCreationRequest ended.
#[derive(Clone, Copy)]
pub enum KeptnOutcome {
    Created,
    Existed,
    Failed,
}

impl KeptnOutcome {
    fn label(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Existed => "existed",
            Self::Failed => "failed",
        }
    }
}
