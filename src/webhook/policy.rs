//! What the webhook is asked to do.

use super::caps::Caps;
use crate::config::Config;

pub struct Policy {
    pub config: Config,
    /// With only the rules that have `ownedPods`, if there are any.
    pub for_owned_pods: Option<Config>,
    /// New Pods may need a Keptn request.
    pub watches_pods: bool,
    has_templates: bool,
}

impl Policy {
    pub fn new(config: Config, watches_pods: bool) -> Self {
        let mut owned = config.clone();
        owned.rules.retain(|rule| rule.owned_pods);
        let has_templates = config
            .rules
            .iter()
            .any(|rule| rule.expand || rule.selection.when.is_some());
        Self {
            config,
            for_owned_pods: (!owned.rules.is_empty()).then_some(owned),
            watches_pods,
            has_templates,
        }
    }

    /// A template or a condition may keep two more copies of each value.
    pub fn adjust(&self, caps: Caps) -> Caps {
        Caps {
            values: if self.has_templates {
                caps.values / 3
            } else {
                caps.values
            },
            ..caps
        }
    }
}
