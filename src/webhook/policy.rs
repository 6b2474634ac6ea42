//! What the webhook is asked to do.

use crate::config::Config;

pub struct Policy {
    pub config: Config,
    /// With only the rules that have `ownedPods`, if there are any.
    pub for_owned_pods: Option<Config>,
    /// New Pods may need a Keptn request.
    pub watches_pods: bool,
}

impl Policy {
    pub fn new(config: Config, watches_pods: bool) -> Self {
        let mut owned = config.clone();
        owned.rules.retain(|rule| rule.owned_pods);
        Self { config, for_owned_pods: (!owned.rules.is_empty()).then_some(owned), watches_pods }
    }
}
