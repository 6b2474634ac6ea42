//! One resource within one build, and what each step has done to it.

use std::sync::Arc;

use super::value::{Blame, BuiltValue, PathSegment, Why};
use crate::k8s::{Field, Selector, Store, group_of};
use crate::stream::Address;

/// Where a member comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResourceOrigin {
    File(Address),
    /// A patch stands in for a base that is not in the repository.
    Patch(Address),
    Generator,
}

/// What one step did to a member.
pub struct AppliedStep {
    /// The input that has the step.
    pub by: usize,
    /// The strategic merge patch, if it has a file of its own.
    pub patch: Option<Address>,
    pub effects: Vec<(Vec<PathSegment>, FieldEffect)>,
}

pub enum FieldEffect {
    /// It replaced what is at the path. `None` removes that.
    Puts(Option<BuiltValue>),
    /// It changed a list.
    Alters,
    /// It names the path, and may fail if that goes.
    Relies,
    /// It uses the value at the path.
    Reads,
    /// Whether it applies depends on the keys of the map at the path.
    Selects(Arc<Selector>),
}

#[derive(Clone)]
pub struct BuiltResource {
    pub origin: ResourceOrigin,
    /// As its file has it.
    pub written: BuiltValue,
    pub body: BuiltValue,
    /// Each name and namespace that it has had, oldest first.
    pub(super) ids: Vec<[BuiltValue; 2]>,
    pub history: Vec<Arc<AppliedStep>>,
    /// These may have changed anything in it.
    pub opaque_steps: Vec<Blame>,
    /// The generator that made it or changed its data.
    pub generator: Option<Blame>,
}

/// A step at work on a member.
pub struct Editor<'m> {
    pub body: &'m mut BuiltValue,
    pub by: usize,
    effects: Vec<(Vec<PathSegment>, FieldEffect)>,
}

impl<'m> Editor<'m> {
    /// For a value that is no member.
    pub fn apart(body: &'m mut BuiltValue) -> Self {
        Self {
            body,
            by: 0,
            effects: Vec::new(),
        }
    }

    pub fn blame(&self) -> Blame {
        Blame {
            why: Why::Changes,
            by: self.by,
        }
    }

    pub fn note(&mut self, path: &[PathSegment], effect: FieldEffect) {
        self.effects.push((path.to_vec(), effect));
    }

    pub fn put(&mut self, path: &[PathSegment], value: BuiltValue) {
        if let Some(place) = self.body.at_mut(path) {
            *place = value.clone();
            self.note(path, FieldEffect::Puts(Some(value)));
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
        let is_there = self.body.at(path).is_some();
        match (is_there.then(|| self.body.at_mut(parent)).flatten(), last) {
            (Some(BuiltValue::Map(map)), PathSegment::Name(name)) => {
                drop(Arc::make_mut(map).shift_remove(name))
            }
            (Some(BuiltValue::List(items)), PathSegment::Index(index)) => {
                Arc::make_mut(items).remove(*index);
                return self.note(parent, FieldEffect::Alters);
            }
            _ => {}
        }
        self.note(path, FieldEffect::Puts(None));
    }
}

fn id_of(body: &BuiltValue) -> [BuiltValue; 2] {
    ["name", "namespace"].map(|key| {
        body.get("metadata")
            .and_then(|metadata| metadata.get(key))
            .cloned()
            .unwrap_or_default()
    })
}

impl BuiltResource {
    pub fn new(origin: ResourceOrigin, body: BuiltValue) -> Self {
        let (history, opaque_steps, generator) = Default::default();
        Self {
            origin,
            written: body.clone(),
            ids: vec![id_of(&body)],
            body,
            history,
            opaque_steps,
            generator,
        }
    }

    pub fn address(&self) -> Option<Address> {
        if let ResourceOrigin::File(address) | ResourceOrigin::Patch(address) = self.origin {
            Some(address)
        } else {
            None
        }
    }

    pub fn api_version(&self) -> &str {
        self.body.text("apiVersion").unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.body.text("kind").unwrap_or_default()
    }

    pub fn store(&self) -> Option<Store> {
        Store::of(group_of(self.api_version()), self.kind())
    }

    /// Oldest first.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.ids
            .iter()
            .map(|[name, _]| name.as_before().scalar().unwrap_or_default())
    }

    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.ids.last()?[1].as_before().scalar()
    }

    /// What may have given it any name or namespace.
    pub fn lost_by(&self) -> Option<Blame> {
        self.opaque_steps
            .first()
            .copied()
            .or_else(|| self.ids.last()?.iter().find_map(BuiltValue::blame))
    }

    pub fn own_map(&self, field: Field) -> &BuiltValue {
        self.body
            .at(&PathSegment::path(&["metadata", field.key()]))
            .unwrap_or(&BuiltValue::Null)
    }

    /// Lets a step change it. If the step may not apply at all, whatever it would change becomes unknown.
    pub fn edit(
        &mut self,
        by: usize,
        patch: Option<Address>,
        is_sure: bool,
        step: impl FnOnce(&mut Editor<'_>),
    ) {
        let before = (!is_sure).then(|| self.body.clone());
        let mut editor = Editor {
            body: &mut self.body,
            by,
            effects: Vec::new(),
        };
        step(&mut editor);
        let (blame, mut effects) = (editor.blame(), editor.effects);
        if let Some(before) = before {
            self.body = before.or(&self.body, blame);
            for (path, effect) in effects
                .iter_mut()
                .filter(|(_, effect)| matches!(effect, FieldEffect::Puts(_)))
            {
                *effect = FieldEffect::Puts(self.body.at(path).cloned());
            }
        }
        if !effects.is_empty() || patch.is_some() {
            self.history
                .push(Arc::new(AppliedStep { by, patch, effects }));
        }
        let id = id_of(&self.body);
        if self.ids.last() != Some(&id) {
            self.ids.push(id);
        }
    }

    /// Makes the texts that pass `test` unknown. No step has written them, so this is not part of its history.
    pub fn doubt_texts(&mut self, blame: Blame, test: impl Fn(&[PathSegment], &str) -> bool) {
        for path in self
            .body
            .find(&|path, value| matches!(value, BuiltValue::Text(text) if test(path, text)))
        {
            self.body
                .at_mut(&path)
                .into_iter()
                .for_each(|text| *text = text.doubted(blame));
        }
    }

    /// Where it has unknown values.
    pub fn unknowns(&self) -> Vec<(Vec<PathSegment>, Blame)> {
        let paths = self
            .body
            .find(&|_, value| value.blame().is_some())
            .into_iter();
        paths
            .filter_map(|path| self.body.at(&path)?.blame().map(|blame| (path, blame)))
            .collect()
    }

    /// The input whose JSON patch or replacement gives it another namespace than the resources beside it.
    pub fn moved_alone_by(&self) -> Option<usize> {
        let namespace = PathSegment::path(&["metadata", "namespace"]);
        let last = self.history.iter().rfind(|change| {
            change
                .effects
                .iter()
                .any(|(path, it)| *path == namespace && matches!(it, FieldEffect::Puts(_)))
        })?;
        last.effects
            .iter()
            .any(|(path, effect)| *path == namespace && matches!(effect, FieldEffect::Relies))
            .then_some(last.by)
    }

    /// Whether a patch with a file of its own has the last word on the value at `path`.
    pub fn is_set_by_patch(&self, path: &[PathSegment]) -> bool {
        let sets = |change: &&Arc<AppliedStep>| {
            change
                .effects
                .iter()
                .any(|(at, effect)| matches!(effect, FieldEffect::Puts(_)) && path.starts_with(at))
        };
        self.body.at(path).is_some()
            && self
                .history
                .iter()
                .rfind(sets)
                .is_some_and(|change| change.patch.is_some())
    }

    /// The inputs whose steps have written to a path that passes `test`.
    pub fn changed_by(&self, test: impl Fn(&[PathSegment]) -> bool) -> impl Iterator<Item = Blame> {
        let writes = move |(path, effect): &(Vec<PathSegment>, FieldEffect)| {
            matches!(effect, FieldEffect::Puts(_) | FieldEffect::Alters) && test(path)
        };
        let changes = self
            .history
            .iter()
            .filter(move |change| change.effects.iter().any(&writes));
        changes.map(|change| Blame {
            why: Why::Changes,
            by: change.by,
        })
    }
}
