//! Decides reviews off the async thread, and keeps costly ones out of the way of the rest.

use std::io;
use std::sync::Arc;

use super::budget::{Budget, Buffer};
use super::envelope;
use super::limits::{COSTLY, MEDIUM_BYTES, QUICK, QUICK_THREADS};
use super::metrics::ReviewOutcome;
use super::new_pod::NewPod;
use super::policy::Policy;
use super::refusal::Refusal;
use super::review::{Review, Undecided};
use super::worker_pool::WorkerPool;

/// Tries a review on a quick thread first. One that exceeds the caps there goes to the single
/// thread for costly reviews.
pub struct Deciders {
    decider: Arc<Decider>,
    quick: WorkerPool,
    costly: WorkerPool,
}

impl Deciders {
    pub fn start(policy: Policy, budget: Budget) -> io::Result<Self> {
        Ok(Self {
            decider: Arc::new(Decider { policy, budget }),
            quick: WorkerPool::start("quick-reviews", QUICK_THREADS)?,
            costly: WorkerPool::start("costly-reviews", 1)?,
        })
    }

    pub async fn decide(&self, mut body: Buffer) -> Result<Admission, Refusal> {
        if body.bytes.len() <= MEDIUM_BYTES {
            let decider = Arc::clone(&self.decider);
            let attempt = self.quick.run(move || decider.decide_if_quick(body));
            match attempt.await?? {
                Attempt::Decided(admission) => return Ok(admission),
                Attempt::NotQuick(returned) => body = returned,
            }
        }
        self.decider.budget.count_as_large(&mut body)?;
        let decider = Arc::clone(&self.decider);
        let admission = self.costly.run(move || decider.decide_or_warn(body));
        admission.await?
    }
}

/// A decided review.
pub enum Admission {
    Ready(ReviewResponse),
    /// A Keptn request for `pod` comes first, since its failure adds a warning to the answer.
    AfterKeptnRequest {
        pod: Box<NewPod>,
        review: Box<Review>,
        /// It is taken out of `review`, so that it counts against the budget while it waits.
        patch: Buffer,
    },
}

/// The response to a review, ready to be sent.
pub struct ReviewResponse {
    pub outcome: ReviewOutcome,
    pub json: Buffer,
}

impl ReviewResponse {
    /// The answer takes over the room that `body` has in the budget.
    pub fn new(review: &Review, body: Buffer, budget: &Budget) -> Result<Self, Refusal> {
        let json = review.response().to_string().into_bytes();
        Ok(Self {
            outcome: review.outcome,
            json: budget.replace(body, json)?,
        })
    }
}

enum Attempt {
    Decided(Admission),
    /// Hands the body back.
    NotQuick(Buffer),
}

/// What the threads share.
struct Decider {
    policy: Policy,
    budget: Budget,
}

impl Decider {
    fn decide_if_quick(&self, body: Buffer) -> Result<Attempt, Refusal> {
        envelope::check(&body.bytes)?;
        match Review::decide(&body.bytes, &self.policy, QUICK) {
            Ok(review) => Ok(Attempt::Decided(self.admit(review, body)?)),
            Err(Undecided::NotAReview(cause)) => Err(Refusal::NotAReview(cause)),
            Err(Undecided::OverCap(_)) => Ok(Attempt::NotQuick(body)),
        }
    }

    /// A review that exceeds even the costly caps is admitted unchanged, with a warning.
    fn decide_or_warn(&self, body: Buffer) -> Result<Admission, Refusal> {
        let uid = envelope::check(&body.bytes)?;
        match Review::decide(&body.bytes, &self.policy, COSTLY) {
            Ok(review) => self.admit(review, body),
            Err(Undecided::NotAReview(cause)) => Err(Refusal::NotAReview(cause)),
            Err(Undecided::OverCap(excess)) => {
                let Some(uid) = uid else {
                    return Err(Refusal::NotAReview("its request has no uid".to_owned()));
                };
                self.admit(Review::too_costly(uid, &excess), body)
            }
        }
    }

    /// The response is written on the deciding thread too, since that is long work and takes
    /// several times the patch's size.
    fn admit(&self, mut review: Review, body: Buffer) -> Result<Admission, Refusal> {
        let Some(pod) = review.new_pod.take() else {
            let answer = ReviewResponse::new(&review, body, &self.budget)?;
            return Ok(Admission::Ready(answer));
        };
        let patch = std::mem::take(&mut review.patch);
        Ok(Admission::AfterKeptnRequest {
            pod: Box::new(pod),
            review: Box::new(review),
            patch: self.budget.replace(body, patch)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;
    use std::time::Duration;

    use serde_json::json;

    use super::*;
    use crate::config::Config;
    use crate::webhook::policy::KeptnMode;

    async fn outcome(deciders: &Deciders, keys: usize) -> ReviewOutcome {
        let keys = (0..keys).map(|number| (format!("example.com/key-{number}"), "v"));
        let annotations =
            serde_json::Value::from_iter(keys.chain([("podstamp/copy".to_owned(), "*")]));
        let object = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"annotations": annotations},
            "spec": {"template": {}},
        });
        let request = json!({"uid": "1", "operation": "CREATE", "object": object});
        let review = json!({
            "apiVersion": "admission.k8s.io/v1",
            "kind": "AdmissionReview",
            "request": request,
        });
        let body = deciders
            .decider
            .budget
            .replace(Buffer::default(), review.to_string().into_bytes())
            .unwrap();
        let Ok(Admission::Ready(answer)) = deciders.decide(body).await else {
            panic!("there is no answer")
        };
        answer.outcome
    }

    #[tokio::test]
    async fn only_costly_reviews_wait_for_a_costly_one() {
        let policy = Policy::new(Config::default(), KeptnMode::Off);
        let deciders = Deciders::start(policy, Budget::new()).unwrap();
        let (finish, finished) = mpsc::channel::<()>();
        // The work keeps the thread after this has stopped waiting for it.
        assert!(
            tokio::time::timeout(Duration::ZERO, deciders.costly.run(move || finished.recv()))
                .await
                .is_err()
        );

        let mut costly = pin!(outcome(&deciders, 3000));
        tokio::select! {
            biased;
            outcome = &mut costly => panic!("it was {outcome:?} with no thread free"),
            outcome = outcome(&deciders, 3) => assert_eq!(outcome, ReviewOutcome::Patched),
        }
        finish.send(()).unwrap();
        assert_eq!(costly.await, ReviewOutcome::Patched);
    }
}
