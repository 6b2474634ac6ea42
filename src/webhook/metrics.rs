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
    requests: ByOutcome,
    seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let (reviews, requests) = (ByOutcome::default(), ByOutcome::default());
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
            requests.clone(),
        );
        Self {
            registry,
            reviews,
            requests,
            seconds,
        }
    }

    pub fn count_review(&self, outcome: &'static str, took: Duration) {
        self.reviews.get_or_create(&[("outcome", outcome)]).inc();
        self.seconds.observe(took.as_secs_f64());
    }

    pub fn count_request(&self, outcome: &'static str) {
        self.requests.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
