//! One resource within one build, and what each step has done to it.

use std::sync::Arc;

use super::doubt::{Doubt, Match};
use super::editor::{Editor, EffectAt, FieldEffect};
use super::value::{BuiltValue, PathSegment, ValuePath};
use crate::input::{Address, InputId};
use crate::k8s::{ConfigKind, Field, group_of};

/// kustomize leaves out a resource that has this annotation.
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

#[derive(Clone)]
pub struct BuiltResource {
    pub origin: ResourceOrigin,
    /// The resource as its file has it.
    pub written: BuiltValue,
    /// The resource after the steps so far.
    pub body: BuiltValue,
    /// Each name and namespace that it has had, oldest first. There is at least one.
    pub(super) identities: Vec<NamespacedName>,
    pub history: Vec<Arc<AppliedStep>>,
    /// The steps that podstamp cannot read, which may have changed anything in it.
    pub opaque_steps: Vec<Doubt>,
    /// The generator that made it or changed its data.
    pub generator: Option<Doubt>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResourceOrigin {
    File(Address),
    /// A patch stands in for a base that is not in the repository.
    Patch(Address),
    Generator,
}

#[derive(Clone, PartialEq)]
pub(super) struct NamespacedName {
    pub name: BuiltValue,
    pub namespace: BuiltValue,
}

/// What one step did to one resource.
pub struct AppliedStep {
    pub by: InputId,
    /// Where the step is written, if it is a strategic merge patch with a file of its own.
    pub patch: Option<Address>,
    pub effects: Vec<EffectAt>,
}

impl NamespacedName {
    fn of(body: &BuiltValue) -> Self {
        let metadata = body.get("metadata").unwrap_or(&BuiltValue::Null);
        Self {
            name: metadata.get("name").cloned().unwrap_or_default(),
            namespace: metadata.get("namespace").cloned().unwrap_or_default(),
        }
    }
}

// What the resource is now.
impl BuiltResource {
    pub fn new(origin: ResourceOrigin, body: BuiltValue) -> Self {
        Self {
            origin,
            written: body.clone(),
            identities: vec![NamespacedName::of(&body)],
            body,
            history: Vec::new(),
            opaque_steps: Vec::new(),
            generator: None,
        }
    }

    /// A resource that is in no file.
    pub(super) fn generated(api_version: &str, kind: &str, metadata: BuiltValue) -> Self {
        let body = BuiltValue::from_iter([
            ("apiVersion", api_version.into()),
            ("kind", kind.into()),
            ("metadata", metadata),
        ]);
        Self::new(ResourceOrigin::Generator, body)
    }

    pub fn address(&self) -> Option<Address> {
        match self.origin {
            ResourceOrigin::File(address) | ResourceOrigin::Patch(address) => Some(address),
            ResourceOrigin::Generator => None,
        }
    }

    /// Whether it is only a patch, which stands in for a resource from outside the repository.
    pub fn is_partial(&self) -> bool {
        matches!(self.origin, ResourceOrigin::Patch(_))
    }

    pub fn api_version(&self) -> &str {
        self.body.text("apiVersion").unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        group_of(self.api_version())
    }

    pub fn kind(&self) -> &str {
        self.body.text("kind").unwrap_or_default()
    }

    pub fn store(&self) -> Option<ConfigKind> {
        ConfigKind::of(self.group(), self.kind())
    }

    /// Each name that it has had, oldest first.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.identities
            .iter()
            .map(|identity| identity.name.as_before().scalar().unwrap_or_default())
    }

    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.identities.last()?.namespace.as_before().scalar()
    }

    /// Why it may have any name or namespace by now.
    pub fn identity_doubt(&self) -> Option<Doubt> {
        if let Some(doubt) = self.opaque_steps.first() {
            return Some(*doubt);
        }
        let identity = self.identities.last()?;
        identity.name.doubt().or(identity.namespace.doubt())
    }

    /// The labels or the annotations of the resource itself.
    pub fn own_map(&self, field: Field) -> &BuiltValue {
        let metadata = self.body.get("metadata").unwrap_or(&BuiltValue::Null);
        if metadata.doubt().is_some() {
            return metadata;
        }
        metadata.get(field.key()).unwrap_or(&BuiltValue::Null)
    }

    pub(super) fn is_local_config(&self) -> bool {
        let annotation = self.own_map(Field::Annotations).get(LOCAL_CONFIG);
        annotation.is_some_and(|value| value.scalar() != Some("false"))
    }

    /// Where it has unknown values, and why.
    pub fn unknowns(&self) -> Vec<(ValuePath, Doubt)> {
        let mut unknowns = Vec::new();
        for path in self.body.find(&|_, value| value.doubt().is_some()) {
            if let Some(doubt) = self.body.at(&path).and_then(BuiltValue::doubt) {
                unknowns.push((path, doubt));
            }
        }
        unknowns
    }
}

// How steps change it.
impl BuiltResource {
    /// Runs a step that surely applies.
    pub(super) fn edit(&mut self, by: InputId, step: impl FnOnce(&mut Editor<'_>)) {
        self.edit_matched(Match::Surely, by, None, step);
    }

    /// Runs a step. If it only perhaps applies, whatever it would change becomes unknown.
    pub(super) fn edit_matched(
        &mut self,
        matched: Match,
        by: InputId,
        patch: Option<Address>,
        step: impl FnOnce(&mut Editor<'_>),
    ) {
        let body_if_skipped = match matched {
            Match::Surely => None,
            Match::Perhaps | Match::No => Some(self.body.clone()),
        };
        let mut editor = Editor::new(&mut self.body);
        step(&mut editor);
        let mut effects = editor.into_effects();
        effects.shrink_to_fit();

        if let Some(body_if_skipped) = body_if_skipped {
            self.body = body_if_skipped.or(&self.body, Doubt::changed_by(by));
            for EffectAt { path, effect } in &mut effects {
                if let FieldEffect::Puts(value) = effect {
                    *value = self.body.at(path).cloned();
                }
            }
        }
        // A patch that changes nothing is still a file that can take a key.
        if !effects.is_empty() || patch.is_some() {
            let applied = AppliedStep { by, patch, effects };
            self.history.push(Arc::new(applied));
        }
        let identity = NamespacedName::of(&self.body);
        if self.identities.last() != Some(&identity) {
            self.identities.push(identity);
        }
    }

    /// Makes the texts that pass `test` unknown. No step has written them, so this is not part of the history.
    pub(super) fn doubt_texts(
        &mut self,
        doubt: Doubt,
        test: impl Fn(&[PathSegment], &str) -> bool,
    ) {
        let is_doubted = |path: &[PathSegment], value: &BuiltValue| match value {
            BuiltValue::Text(text) => test(path, text),
            _ => false,
        };
        for path in self.body.find(&is_doubted) {
            if let Some(text) = self.body.at_mut(&path) {
                *text = text.doubted(doubt);
            }
        }
    }
}

// What the steps have done to it.
impl BuiltResource {
    /// The input whose JSON patch or replacement gives it another namespace than the resources beside it.
    pub fn moved_alone_by(&self) -> Option<InputId> {
        let namespace = PathSegment::path(&["metadata", "namespace"]);
        let last_move = self.last_step_with(|at| at.path == namespace && at.is_put())?;
        // A kustomization's `namespace` moves every resource, and relies on no field.
        let names_the_field =
            |at: &EffectAt| at.path == namespace && matches!(at.effect, FieldEffect::Relies);
        if last_move.effects.iter().any(names_the_field) {
            Some(last_move.by)
        } else {
            None
        }
    }

    /// Whether there is a value at `path`, and a patch with a file of its own was the last to set it.
    pub fn is_set_by_patch(&self, path: &[PathSegment]) -> bool {
        if self.body.at(path).is_none() {
            return false;
        }
        let last_put = self.last_step_with(|at| at.is_put() && path.starts_with(&at.path));
        last_put.is_some_and(|step| step.patch.is_some())
    }

    /// One doubt for each step that has written to a path that passes `test`.
    pub fn changed_by(&self, test: impl Fn(&[PathSegment]) -> bool) -> impl Iterator<Item = Doubt> {
        let is_wanted = move |at: &EffectAt| at.is_write() && test(&at.path);
        self.history
            .iter()
            .filter(move |step| step.effects.iter().any(&is_wanted))
            .map(|step| Doubt::changed_by(step.by))
    }

    fn last_step_with(&self, test: impl Fn(&EffectAt) -> bool) -> Option<&Arc<AppliedStep>> {
        let mut steps = self.history.iter();
        steps.rfind(|step| step.effects.iter().any(&test))
    }
}
