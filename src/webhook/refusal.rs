//! Why a request to `/mutate` gets no review in answer.

use std::fmt;

use hyper::StatusCode;

use super::limits::{BODY_TIME, MAX_BODY_BYTES, QUEUE_TIME};
use super::metrics::ReviewOutcome;

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    NotAReview(String),
    BrokenBody(String),
    SlowBody,
    LargeBody,
    NoRoom,
    NoThread,
    Panic,
}

impl Refusal {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::NotAReview(_) | Self::BrokenBody(_) => StatusCode::BAD_REQUEST,
            Self::SlowBody => StatusCode::REQUEST_TIMEOUT,
            Self::LargeBody => StatusCode::PAYLOAD_TOO_LARGE,
            Self::NoRoom | Self::NoThread => StatusCode::SERVICE_UNAVAILABLE,
            Self::Panic => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub fn outcome(&self) -> ReviewOutcome {
        match self {
            Self::NotAReview(_) | Self::BrokenBody(_) | Self::SlowBody | Self::LargeBody => {
                ReviewOutcome::Malformed
            }
            Self::NoRoom | Self::NoThread => ReviewOutcome::Busy,
            Self::Panic => ReviewOutcome::Failed,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAReview(cause) => {
                write!(f, "not an admission.k8s.io/v1 AdmissionReview: {cause}")
            }
            Self::BrokenBody(cause) => write!(f, "cannot read the body: {cause}"),
            Self::SlowBody => write!(f, "the body took longer than the limit of {BODY_TIME:?}"),
            Self::LargeBody => write!(
                f,
                "the body exceeds the limit of {} MiB",
                MAX_BODY_BYTES >> 20
            ),
            Self::NoRoom => write!(
                f,
                "the server is busy: other reviews fill its memory budget"
            ),
            Self::NoThread => write!(
                f,
                "the server is busy: no thread came free within {QUEUE_TIME:?}"
            ),
            Self::Panic => write!(
                f,
                "the review met a bug in podstamp; the server's log has the details"
            ),
        }
    }
}
