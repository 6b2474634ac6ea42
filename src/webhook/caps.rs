//! Fixed caps on the size of a review, which bound its memory and time.
//!
//! `benches/heavy_loads` measures the peaks at these caps.

use super::review_size::{ObjectSize, ReviewSize, count_values};
use crate::config::Config;
use crate::k8s::{MetadataPath, Resource};
use crate::yaml::Problem;

/// The largest size that a review may have, in each of its measures.
#[derive(Clone, Copy)]
pub struct Caps(pub ReviewSize);

/// The cap that a review exceeds, in words.
#[derive(Debug, PartialEq, Eq)]
pub struct Excess(pub &'static str);

impl Caps {
    /// Checks `body`, which is JSON, before it is parsed. Returns the caps that are left for its
    /// objects.
    pub fn check_body(mut self, body: &[u8]) -> Result<Self, Excess> {
        let values = count_values(body);
        self.check(&ReviewSize {
            values,
            ..ReviewSize::default()
        })?;
        self.0.values -= values;
        Ok(self)
    }

    /// Checks an object that has to be edited and parsed again, while the body is still in memory.
    pub fn check_copy(&self, json: &[u8]) -> Result<(), Excess> {
        self.check(&ReviewSize {
            values: 2 * count_values(json),
            text: json.len() as u64,
            ..ReviewSize::default()
        })
    }

    /// Checks an object before it is stamped. Only its shape counts, and not which steps will act
    /// on it.
    pub fn check_object(&self, resource: &Resource<'_>, config: &Config) -> Result<(), Excess> {
        let Some(mut size) = ObjectSize::without_pods(resource) else {
            return Ok(());
        };
        // A walk ends at the first excess, which the last check reports. If it ends because the
        // object is malformed, stamping meets the same fault and describes it.
        let is_workload = config.kinds.is_workload(resource.group(), resource.kind);
        if is_workload || size.has_marker() {
            let _ = config.kinds.each_pod_metadata_path(resource, &mut |pod| {
                size.add_pod(&pod, config);
                self.stop_walk_if_exceeded(&size.total)
            });
        }
        if let Some((_, paths)) = config.kinds.mirrors(resource) {
            let _ = MetadataPath::each_along(resource.node, paths, &mut |mirror| {
                size.add_mirror(&mirror);
                self.stop_walk_if_exceeded(&size.total)
            });
        }
        self.check(&size.total)
    }

    fn stop_walk_if_exceeded(&self, size: &ReviewSize) -> Result<(), Problem> {
        self.check(size).map_err(|excess| Problem::new(excess.0))
    }

    fn check(&self, size: &ReviewSize) -> Result<(), Excess> {
        let Self(most) = self;
        let cause = if size.values > most.values {
            "it has more values than the webhook's limit"
        } else if size.keys > most.keys {
            "it has more keys and pod templates than the webhook's limit"
        } else if size.text > most.text {
            "its keys, copied to each pod template, have more text than the webhook's limit"
        } else if size.matching > most.matching {
            "its patterns and keys would take the webhook too long to match"
        } else {
            return Ok(());
        };
        Err(Excess(cause))
    }
}
