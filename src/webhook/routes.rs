//! `POST /mutate`, `GET /healthz` and `GET /metrics`.

use std::io;
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use tokio::time::timeout;

use super::body;
use super::budget::Budget;
use super::deciders::{Admission, Answer, Deciders};
use super::limits::API_TIME;
use super::metrics::{self, Metrics};
use super::refusal::Refusal;
use super::requests::RequestCreator;
use crate::config::Config;

type Reply = Response<Full<Bytes>>;

pub struct Routes {
    budget: Budget,
    deciders: Deciders,
    requester: Option<RequestCreator>,
    metrics: Metrics,
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn text(status: StatusCode, message: &str) -> Reply {
    reply(status, "text/plain; charset=utf-8", format!("{message}\n"))
}

fn wrong_method(allowed: &'static str) -> Reply {
    let mut response = text(StatusCode::METHOD_NOT_ALLOWED, &format!("use {allowed}"));
    response
        .headers_mut()
        .insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

/// At most half of the time that the API server says it will wait, as in `?timeout=5s`.
fn api_time(query: Option<&str>) -> Duration {
    let seconds = |pair: &str| {
        pair.strip_prefix("timeout=")?
            .strip_suffix('s')?
            .parse()
            .ok()
    };
    query
        .and_then(|query| query.split('&').find_map(seconds))
        .map_or(API_TIME, |seconds| {
            API_TIME.min(Duration::from_secs(seconds) / 2)
        })
}

impl Routes {
    pub fn new(config: Config, requester: Option<RequestCreator>) -> io::Result<Self> {
        let budget = Budget::new();
        let deciders = Deciders::start(config, requester.is_some(), budget.clone())?;
        Ok(Self {
            budget,
            deciders,
            requester,
            metrics: Metrics::new(),
        })
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Reply {
        match (request.uri().path(), request.method()) {
            ("/mutate", &Method::POST) => {
                let started = Instant::now();
                let (outcome, reply) = match self.mutate(request).await {
                    Ok(Answer { outcome, json }) => (
                        outcome,
                        reply(StatusCode::OK, "application/json", Bytes::from_owner(json)),
                    ),
                    Err(refusal) => (
                        refusal.outcome(),
                        text(refusal.status(), &refusal.to_string()),
                    ),
                };
                self.metrics.count_review(outcome, started.elapsed());
                reply
            }
            ("/healthz", &Method::GET | &Method::HEAD) => text(StatusCode::OK, "ok"),
            ("/metrics", &Method::GET | &Method::HEAD) => {
                reply(StatusCode::OK, metrics::CONTENT_TYPE, self.metrics.render())
            }
            ("/mutate", _) => wrong_method("POST"),
            ("/healthz" | "/metrics", _) => wrong_method("GET, HEAD"),
            _ => text(
                StatusCode::NOT_FOUND,
                "the routes are /mutate, /healthz and /metrics",
            ),
        }
    }

    async fn mutate(&self, request: Request<Incoming>) -> Result<Answer, Refusal> {
        let api_time = api_time(request.uri().query());
        let body = body::read(request.into_body(), &self.budget).await?;
        let (mut review, mut patch) = match self.deciders.decide(body).await? {
            Admission::Ready(answer) => return Ok(answer),
            Admission::AfterRequest(review, patch) => (review, patch),
        };
        if let Some((requester, pod)) = self.requester.as_ref().zip(review.new_pod.take()) {
            let requested = timeout(api_time, requester.request_app(&pod)).await;
            match requested.unwrap_or_else(|_| {
                Err(anyhow::anyhow!(
                    "the API server did not answer within {api_time:?}"
                ))
            }) {
                Ok(outcome) => outcome
                    .into_iter()
                    .for_each(|outcome| self.metrics.count_request(outcome)),
                Err(error) => {
                    self.metrics.count_request("failed");
                    review
                        .warnings
                        .push(format!("podstamp: no Keptn request was made: {error}"));
                }
            }
        }
        review.patch = std::mem::take(&mut patch.bytes);
        Answer::new(&review, patch, &self.budget)
    }
}
