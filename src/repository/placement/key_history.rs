//! How one build comes by the value of one key.

use std::collections::HashMap;
use std::sync::Arc;

use super::stamped_build::text_of;
use crate::input::{Address, InputId};
use crate::k8s::Selector;
use crate::repository::kustomize::{BuiltResource, BuiltValue, EffectAt, FieldEffect, PathSegment};

pub struct KeyHistory {
    /// The base, and then each layer, and each other step that sets or removes the key.
    pub steps: Vec<KeyStep>,
    /// The step that has to hold the needed value. As a rule, it is the last one that sets or removes the key.
    pub holder: StepIndex,
    /// The last step of each layer. A build may apply a patch twice.
    layers: HashMap<Address, StepIndex>,
    /// The first input that names the key, as a JSON patch's `replace` does, and so fails without it.
    named_by: Option<InputId>,
    /// The first input that uses the value, as a replacement's source does.
    read_by: Option<InputId>,
    selectors: Vec<PatchSelector>,
}

/// A position in `KeyHistory::steps`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepIndex(usize);

pub struct KeyStep {
    /// `None` for a step that cannot be edited, such as `commonAnnotations` or a JSON patch.
    pub layer: Option<Address>,
    pub input: InputId,
    pub effect: KeyEffect,
    /// It gives the whole map, so no earlier value shows through.
    pub replaces_map: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum KeyEffect {
    LeavesAlone,
    Sets(BuiltValue),
    Removes,
}

/// The selector by which a patch picks its targets.
struct PatchSelector {
    selector: Arc<Selector>,
    input: InputId,
}

impl KeyHistory {
    /// Follows the key at `path`. Returns `None` for a resource that a generator made.
    pub fn of(resource: &BuiltResource, path: &[PathSegment]) -> Option<Self> {
        let base = resource.address()?;
        let mut history = Self {
            steps: Vec::new(),
            holder: StepIndex::BASE,
            layers: HashMap::new(),
            named_by: None,
            read_by: None,
            selectors: Vec::new(),
        };
        history.push(KeyStep {
            layer: Some(base),
            input: base.input,
            effect: KeyEffect::giving(resource.written.at(path)),
            replaces_map: true,
        });
        for applied in &resource.history {
            let mut step = KeyStep {
                layer: applied.patch,
                input: applied.patch.map_or(applied.by, |patch| patch.input),
                effect: KeyEffect::LeavesAlone,
                replaces_map: false,
            };
            for EffectAt {
                path: changed_path,
                effect,
            } in &applied.effects
            {
                if let Some(rest) = path.strip_prefix(&changed_path[..]) {
                    history.record(effect, rest, applied.by, &mut step);
                }
            }
            history.push(step);
        }
        Some(history)
    }

    /// `layer` must be a layer of this build.
    pub fn index_of(&self, layer: Address) -> StepIndex {
        self.layers[&layer]
    }

    pub fn step(&self, index: StepIndex) -> &KeyStep {
        &self.steps[index.0]
    }

    /// The steps after the base that set or remove the key.
    pub fn overrides(&self) -> impl Iterator<Item = &KeyStep> {
        self.steps[1..]
            .iter()
            .filter(|step| step.effect != KeyEffect::LeavesAlone)
    }

    /// The steps that set the key, and whose value shows or would show if the later layers lost the key.
    pub fn stacked_setters(&self) -> Vec<&KeyStep> {
        let hides_earlier_steps = |step: &KeyStep| {
            step.replaces_map || step.layer.is_none() || step.effect == KeyEffect::Removes
        };
        let first = self.steps.iter().rposition(hides_earlier_steps);
        self.steps[first.unwrap_or_default()..]
            .iter()
            .filter(|step| step.effect.text().is_some())
            .collect()
    }

    /// The input whose step would fail, or do something else, if `key` changed from `old` to `new`.
    pub fn disturbed_by_change(
        &self,
        key: &str,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Option<InputId> {
        if old.is_some() && self.named_by.is_some() {
            return self.named_by;
        }
        if self.read_by.is_some() {
            return self.read_by;
        }
        let flipped = self
            .selectors
            .iter()
            .find(|patch| patch.accepts(key, old) != patch.accepts(key, new))?;
        Some(flipped.input)
    }

    /// `rest` leads from the path of `effect` down to the key. `by` is the input that has the step.
    fn record(
        &mut self,
        effect: &FieldEffect,
        rest: &[PathSegment],
        by: InputId,
        step: &mut KeyStep,
    ) {
        match effect {
            FieldEffect::Puts(value) => {
                step.effect = KeyEffect::giving(value.as_ref().and_then(|value| value.at(rest)));
                step.replaces_map |= !rest.is_empty();
            }
            FieldEffect::Relies => {
                if rest.is_empty() {
                    self.named_by.get_or_insert(by);
                }
            }
            FieldEffect::Reads => {
                self.read_by.get_or_insert(by);
            }
            FieldEffect::Selects(selector) => self.selectors.push(PatchSelector {
                selector: selector.clone(),
                input: by,
            }),
            FieldEffect::Alters => {}
        }
    }

    fn push(&mut self, step: KeyStep) {
        let index = StepIndex(self.steps.len());
        let has_effect = step.effect != KeyEffect::LeavesAlone;
        if has_effect {
            self.holder = index;
        }
        if let Some(layer) = step.layer {
            self.layers.insert(layer, index);
        }
        if has_effect || step.layer.is_some() {
            self.steps.push(step);
        }
    }
}

impl StepIndex {
    pub const BASE: Self = Self(0);
}

impl KeyEffect {
    fn giving(value: Option<&BuiltValue>) -> Self {
        match value {
            Some(value) => Self::Sets(value.clone()),
            None => Self::Removes,
        }
    }

    /// The text that it sets, if it sets one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Sets(value) => Some(text_of(value)),
            Self::LeavesAlone | Self::Removes => None,
        }
    }
}

impl PatchSelector {
    /// Whether the selector's terms on `key` hold for `value`.
    fn accepts(&self, key: &str, value: Option<&str>) -> bool {
        let mut failing_keys = self.selector.failing_keys(|_| value);
        failing_keys.all(|failing| failing != key)
    }
}
