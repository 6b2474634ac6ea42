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
use super::deciders::{Admission, Deciders, ReviewResponse};
use super::limits::API_TIME;
use super::metrics::{self, KeptnOutcome, Metrics};
use super::new_pod::NewPod;
use super::policy::{KeptnMode, Policy};
use super::refusal::Refusal;
use super::request_creator::RequestCreator;
use crate::config::Config;

type Reply = Response<Full<Bytes>>;

pub struct Routes {
    budget: Budget,
    deciders: Deciders,
    /// `None` without `--keptn`.
    request_creator: Option<RequestCreator>,
    metrics: Metrics,
}

impl Routes {
    pub fn new(config: Config, request_creator: Option<RequestCreator>) -> io::Result<Self> {
        let keptn = match request_creator {
            Some(_) => KeptnMode::On,
            None => KeptnMode::Off,
        };
        let policy = Policy::new(config, keptn);
        let budget = Budget::new();
        Ok(Self {
            deciders: Deciders::start(policy, budget.clone())?,
            budget,
            request_creator,
            metrics: Metrics::new(),
        })
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Reply {
        match (request.uri().path(), request.method()) {
            ("/mutate", &Method::POST) => self.mutate(request).await,
            ("/healthz", &Method::GET | &Method::HEAD) => text_reply(StatusCode::OK, "ok"),
            ("/metrics", &Method::GET | &Method::HEAD) => {
                reply(StatusCode::OK, metrics::CONTENT_TYPE, self.metrics.render())
            }
            ("/mutate", _) => wrong_method("POST"),
            ("/healthz" | "/metrics", _) => wrong_method("GET, HEAD"),
            _ => text_reply(
                StatusCode::NOT_FOUND,
                "the routes are /mutate, /healthz and /metrics",
            ),
        }
    }

    async fn mutate(&self, request: Request<Incoming>) -> Reply {
        let started = Instant::now();
        match self.answer_review(request).await {
            Ok(answer) => {
                self.metrics.count_review(answer.outcome, started.elapsed());
                let body = Bytes::from_owner(answer.json);
                reply(StatusCode::OK, "application/json", body)
            }
            Err(refusal) => {
                self.metrics
                    .count_review(refusal.outcome(), started.elapsed());
                text_reply(refusal.status(), &refusal.to_string())
            }
        }
    }

    async fn answer_review(&self, request: Request<Incoming>) -> Result<ReviewResponse, Refusal> {
        let api_time = api_time(request.uri().query());
        let body = body::read(request.into_body(), &self.budget).await?;
        match self.deciders.decide(body).await? {
            Admission::Ready(answer) => Ok(answer),
            Admission::AfterKeptnRequest {
                pod,
                mut review,
                mut patch,
            } => {
                if let Err(error) = self.create_keptn_request(&pod, api_time).await {
                    self.metrics.count_keptn_request(KeptnOutcome::Failed);
                    let warning = format!("podstamp: no Keptn request was made: {error}");
                    review.warnings.push(warning);
                }
                review.patch = std::mem::take(&mut patch.bytes);
                ReviewResponse::new(&review, patch, &self.budget)
            }
        }
    }

    async fn create_keptn_request(&self, pod: &NewPod, api_time: Duration) -> anyhow::Result<()> {
        let Some(creator) = &self.request_creator else {
            return Ok(());
        };
        let Ok(created) = timeout(api_time, creator.create_for(pod)).await else {
            anyhow::bail!("the API server did not answer within {api_time:?}");
        };
        if let Some(outcome) = created? {
            self.metrics.count_keptn_request(outcome);
        }
        Ok(())
    }
}

/// The time for a review's own calls to the API. It is at most half of what the API server says
/// that it will wait, as in `?timeout=5s`.
fn api_time(query: Option<&str>) -> Duration {
    let mut parameters = query.unwrap_or_default().split('&');
    match parameters.find_map(parse_timeout) {
        Some(patience) => API_TIME.min(patience / 2),
        None => API_TIME,
    }
}

fn parse_timeout(parameter: &str) -> Option<Duration> {
    let seconds = parameter.strip_prefix("timeout=")?.strip_suffix('s')?;
    Some(Duration::from_secs(seconds.parse().ok()?))
}

fn wrong_method(allowed: &'static str) -> Reply {
    let mut response = text_reply(StatusCode::METHOD_NOT_ALLOWED, &format!("use {allowed}"));
    response
        .headers_mut()
        .insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

fn text_reply(status: StatusCode, message: &str) -> Reply {
    reply(status, "text/plain; charset=utf-8", format!("{message}\n"))
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
