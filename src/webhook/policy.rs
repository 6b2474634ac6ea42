//! What the webhook is asked to do.

use super::caps::Caps;
use crate::config::Config;

pub struct Policy {
    pub config: Config,
    /// The config with only the rules that have `ownedPods`. `None` if no rule has it.
    pub config_for_owned_pods: Option<Config>,
    pub keptn: KeptnMode,
    /// Whether a rule has a Jinja template or a condition.
    uses_jinja: bool,
}

/// Whether the webhook creates a KeptnAppCreationRequest for a new Pod.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptnMode {
    On,
    Off,
}

impl Policy {
    pub fn new(config: Config, keptn: KeptnMode) -> Self {
        let uses_jinja = config
            .rules
            .iter()
            .any(|rule| rule.expand || rule.selection.when.is_some());
        Self {
            config_for_owned_pods: only_for_owned_pods(&config),
            config,
            keptn,
            uses_jinja,
        }
    }

    /// Lowers the cap on values if a rule uses Jinja, which may keep two more copies of each.
    pub fn adjust(&self, mut caps: Caps) -> Caps {
        if self.uses_jinja {
            caps.0.values /= 3;
        }
        caps
    }
}

fn only_for_owned_pods(config: &Config) -> Option<Config> {
    let mut config = config.clone();
    config.rules.retain(|rule| rule.owned_pods);
    if config.rules.is_empty() {
        return None;
    }
    Some(config)
}
