//! Decides reviews off the async thread, and keeps costly ones out of the way of the rest.

use std::io;
use std::sync::Arc;

use super::budget::{Budget, Buffer};
use super::caps::Excess;
use super::envelope;
use super::limits::{COSTLY, MEDIUM_BYTES, QUICK, QUICK_THREADS};
use super::policy::Policy;
use super::refusal::Refusal;
use super::review::{Review, Undecided};
use super::worker_pool::WorkerPool;
use crate::config::Config;

pub struct Answer {
    pub outcome: &'static str,
    pub json: Buffer,
}

impl Answer {
    pub fn new(review: &Review, body: Buffer, budget: &Budget) -> Result<Self, Refusal> {
        Ok(Self {
            outcome: review.outcome(),
            json: budget.replace(body, review.response().to_string().into_bytes())?,
        })
    }
}

pub enum Admission {
    Ready(Answer),
    /// The answer waits for the API calls, which may add a warning. Its patch waits within the budget.
    AfterRequest(Box<Review>, Buffer),
}

enum Attempt {
    Decided(Admission),
    NotQuick(Buffer),
}

struct Decider {
    policy: Policy,
    budget: Budget,
}

impl Decider {
    fn decide_if_quick(&self, body: Buffer) -> Result<Attempt, Refusal> {
        envelope::uid(body.as_ref())?;
        match Review::decide(body.as_ref(), &self.policy, QUICK) {
            Ok(review) => self.answer(review, body).map(Attempt::Decided),
            Err(Undecided::NotAReview(cause)) => Err(Refusal::NotAReview(cause)),
            Err(Undecided::Over(_)) => Ok(Attempt::NotQuick(body)),
        }
    }

    fn decide_or_warn(&self, body: Buffer) -> Result<Admission, Refusal> {
        let uid = envelope::uid(body.as_ref())?;
        let cause = match Review::decide(body.as_ref(), &self.policy, COSTLY) {
            Ok(review) => return self.answer(review, body),
            Err(Undecided::NotAReview(cause)) => return Err(Refusal::NotAReview(cause)),
            Err(Undecided::Over(Excess(cause))) => cause,
        };
        let uid = uid.ok_or_else(|| Refusal::NotAReview("its request has no uid".to_owned()))?;
        let answer = Answer::new(&Review::undecided(uid, cause), body, &self.budget)?;
        Ok(Admission::Ready(Answer {
            outcome: "costly",
            ..answer
        }))
    }

    /// The patch is written here too, since that is long work and takes several times the patch's size.
    fn answer(&self, mut review: Review, body: Buffer) -> Result<Admission, Refusal> {
        Ok(match review.new_pod {
            Some(_) => {
                let patch = self
                    .budget
                    .replace(body, std::mem::take(&mut review.patch))?;
                Admission::AfterRequest(Box::new(review), patch)
            }
            None => Admission::Ready(Answer::new(&review, body, &self.budget)?),
        })
    }
}

pub struct Deciders {
    decider: Arc<Decider>,
    quick: WorkerPool,
    costly: WorkerPool,
}

impl Deciders {
    pub fn start(config: Config, watches_pods: bool, budget: Budget) -> io::Result<Self> {
        Ok(Self {
            decider: Arc::new(Decider {
                policy: Policy::new(config, watches_pods),
                budget,
            }),
            quick: WorkerPool::start("quick-reviews", QUICK_THREADS)?,
            costly: WorkerPool::start("costly-reviews", 1)?,
        })
    }

    pub async fn decide(&self, mut body: Buffer) -> Result<Admission, Refusal> {
        if body.as_ref().len() <= MEDIUM_BYTES {
            let decider = Arc::clone(&self.decider);
            match self
                .quick
                .run(move || decider.decide_if_quick(body))
                .await??
            {
                Attempt::Decided(decision) => return Ok(decision),
                Attempt::NotQuick(returned) => body = returned,
            }
        }
        self.decider.budget.count_as_large(&mut body)?;
        let decider = Arc::clone(&self.decider);
        self.costly
            .run(move || decider.decide_or_warn(body))
            .await?
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    async fn outcome(deciders: &Deciders, keys: usize) -> &'static str {
        let keys = (0..keys).map(|number| (format!("example.com/key-{number}"), "v"));
        let annotations =
            serde_json::Value::from_iter(keys.chain([("podstamp/copy".to_owned(), "*")]));
        let (metadata, spec) = (json!({"annotations": annotations}), json!({"template": {}}));
        let object = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec});
        let request = json!({"uid": "1", "operation": "CREATE", "object": object});
        let text =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
        let body = deciders
            .decider
            .budget
            .replace(Buffer::default(), text.into_bytes())
            .unwrap();
        let Ok(Admission::Ready(answer)) = deciders.decide(body).await else {
            panic!("there is no answer")
        };
        answer.outcome
    }

    #[tokio::test]
    async fn only_costly_reviews_wait_for_a_costly_one() {
        let deciders = Deciders::start(Config::default(), false, Budget::new()).unwrap();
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
            outcome = &mut costly => panic!("it was {outcome} with no thread free"),
            outcome = outcome(&deciders, 3) => assert_eq!(outcome, "patched"),
        }
        finish.send(()).unwrap();
        assert_eq!(costly.await, "patched");
    }
}
