//! Changes a resource for a step, and records what the step did.

use std::sync::Arc;

use super::value::{BuiltValue, PathSegment, ValuePath};
use crate::k8s::Selector;

/// One step at work on one resource.
pub struct Editor<'b> {
    pub body: &'b mut BuiltValue,
    effects: Vec<EffectAt>,
}

pub struct EffectAt {
    pub path: ValuePath,
    pub effect: FieldEffect,
}

/// What a step did with one field.
pub enum FieldEffect {
    /// It replaced the field's value. `None` removes the field.
    Puts(Option<BuiltValue>),
    /// It changed the items of a list.
    Alters,
    /// It names the field, and may fail if the field goes.
    Relies,
    /// It uses the field's value.
    Reads,
    /// The field has labels or annotations, and the step applies only if they meet this selector.
    Selects(Arc<Selector>),
}

impl<'b> Editor<'b> {
    pub fn new(body: &'b mut BuiltValue) -> Self {
        Self {
            body,
            effects: Vec::new(),
        }
    }

    pub fn into_effects(self) -> Vec<EffectAt> {
        self.effects
    }

    pub fn record(&mut self, path: &[PathSegment], effect: FieldEffect) {
        let path = path.to_vec();
        self.effects.push(EffectAt { path, effect });
    }

    /// Does nothing if a scalar or an unknown value is in the way.
    pub fn put(&mut self, path: &[PathSegment], value: BuiltValue) {
        if let Some(place) = self.body.at_mut(path) {
            *place = value.clone();
            self.record(path, FieldEffect::Puts(Some(value)));
        }
    }

    /// Replaces the value at `path` by what `change` makes of it, if that differs.
    pub fn update(&mut self, path: &[PathSegment], change: impl FnOnce(&BuiltValue) -> BuiltValue) {
        let old = self.body.at(path).unwrap_or(&BuiltValue::Null);
        let new = change(old);
        if new != *old {
            self.put(path, new);
        }
    }

    pub fn remove(&mut self, path: &[PathSegment]) {
        let Some((last, parent)) = path.split_last() else {
            return;
        };
        // `at_mut` would create the parents of a field that is not there.
        if self.body.at(path).is_some() {
            match (self.body.at_mut(parent), last) {
                (Some(BuiltValue::Map(map)), PathSegment::Name(name)) => {
                    Arc::make_mut(map).shift_remove(name);
                }
                (Some(BuiltValue::List(items)), PathSegment::Index(index)) => {
                    Arc::make_mut(items).remove(*index);
                    self.record(parent, FieldEffect::Alters);
                    return;
                }
                _ => {}
            }
        }
        self.record(path, FieldEffect::Puts(None));
    }
}

impl EffectAt {
    pub fn is_put(&self) -> bool {
        matches!(self.effect, FieldEffect::Puts(_))
    }

    pub fn is_write(&self) -> bool {
        matches!(self.effect, FieldEffect::Puts(_) | FieldEffect::Alters)
    }
}
