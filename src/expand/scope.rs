//! The values that a template sees. They are data, and are never evaluated.

use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::value::{Enumerator, Object, Value};

use super::facts_read::FactsRead;
use super::missing::missing_fact;
use super::names::{CONTAINER_FIELDS, NAMES, Name, POD_SPEC};
use super::namespaces::NamespaceCandidates;
use super::unrendered::UnrenderedWatch;
use super::variables::{SetVars, Vars};
use super::view::view;
use crate::k8s::{Container, Draft, Field, MetadataPath, PodMetadata, Workload};
use crate::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct TemplateScope {
    /// The value of each `Name`. It holds only what the templates use, and any other name is missing.
    values: [Option<Value>; NAMES.len()],
    has_pod_spec: bool,
    /// Each of them becomes `namespaceObject` in turn.
    namespaces: Option<Arc<NamespaceCandidates>>,
    unrendered: Option<UnrenderedWatch>,
}

impl TemplateScope {
    pub fn of_run(vars: &Vars) -> Self {
        let mut scope = Self::default();
        scope.set(Name::Vars, Value::from_object(SetVars::of(vars)));
        scope
    }

    pub fn with_workload(
        mut self,
        workload: &Workload<'_>,
        namespace: Option<&str>,
        file: Option<String>,
        uses: FactsRead,
    ) -> Self {
        let resource = &workload.resource;
        self.set(Name::Kind, resource.kind);
        if uses.has(Name::Workload)
            && let Some(name) = resource.name()
        {
            self.set(Name::Workload, name);
        }
        if let Some(namespace) = namespace {
            self.set(Name::Namespace, namespace);
        }
        if let Some(file) = file {
            self.set(Name::File, file);
        }
        if uses.has(Name::Object) {
            self.set(Name::Object, view(resource.node));
        }
        if uses.has(Name::Labels) {
            self.set(Name::Labels, as_written(&workload.own.labels));
        }
        if uses.has(Name::Annotations) {
            self.set(Name::Annotations, as_written(&workload.own.annotations));
        }
        self
    }

    pub fn with_namespaces(mut self, candidates: Arc<NamespaceCandidates>) -> Self {
        self.namespaces = Some(candidates);
        self
    }

    pub(super) fn namespaces(&self) -> Option<&NamespaceCandidates> {
        self.namespaces.as_deref()
    }

    pub(super) fn with_namespace_object(mut self, namespace: &Value) -> Self {
        self.set(Name::NamespaceObject, namespace.clone());
        self
    }

    pub fn with_pod(mut self, pod: &PodMetadata<'_>, uses: FactsRead) -> Self {
        let template = pod_template(&pod.location);
        self.has_pod_spec = template.is_some();
        if uses.has(Name::Pod) {
            let value = match template {
                Some(template) => view(template),
                None => pod_without_spec(&pod.location),
            };
            self.set(Name::Pod, value);
        }
        self
    }

    pub(super) fn has_pod_spec(&self) -> bool {
        self.has_pod_spec
    }

    pub fn with_containers(mut self, containers: &[Container<'_>]) -> Self {
        let mut by_name = IndexMap::new();
        for container in containers {
            if let Some(name) = container.name {
                by_name.insert(Arc::from(name), fields_of(container));
            }
        }
        self.set(Name::Containers, Value::from_object(Fields(by_name)));
        self
    }

    pub fn with_container(mut self, container: Option<&Container<'_>>) -> Self {
        self.values[Name::Container as usize] = container.map(fields_of);
        self
    }

    /// For a workload in a chart's template.
    pub fn watching_for_unrendered_text(mut self) -> Self {
        self.unrendered = Some(UnrenderedWatch::default());
        self
    }

    /// Whether this scope, or a clone of it, has handed out text with `{{` since the last call.
    pub fn take_unrendered_read(&self) -> bool {
        self.unrendered.as_ref().is_some_and(UnrenderedWatch::take)
    }

    fn get(&self, name: Name) -> Option<Value> {
        let value = self.values[name as usize].clone();
        let Some(watch) = &self.unrendered else {
            return value;
        };
        // These two do not come from the manifest.
        if matches!(name, Name::Vars | Name::File) {
            return value;
        }
        if name == Name::NamespaceObject
            && let Some(namespace) = &self.values[Name::Namespace as usize]
        {
            watch.count_as_read(namespace);
        }
        Some(watch.hand_out(value?))
    }

    fn set(&mut self, name: Name, value: impl Into<Value>) {
        self.values[name as usize] = Some(value.into());
    }
}

impl Object for TemplateScope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        if key == POD_SPEC && self.has_pod_spec {
            return Some(Value::from(true));
        }
        let value = Name::spelled(key).and_then(|name| self.get(name));
        Some(value.unwrap_or_else(|| missing_fact(key)))
    }
}

/// The labels or annotations that the input has, without this run's changes.
fn as_written(draft: &Draft<'_>) -> Value {
    let mut entries = Vec::new();
    for (&key, value) in draft.written() {
        if !draft.is_hidden(key)
            && let Some(text) = value.text()
        {
            entries.push((key, text));
        }
    }
    Value::from_pairs(entries)
}

/// The map that holds a pod's `metadata` and `spec`, if the kind has one.
fn pod_template<'d>(metadata: &MetadataPath<'d>) -> Option<Node<'d>> {
    metadata.pod_spec()?;
    metadata.trail().get(metadata.path.len() - 1).copied()
}

/// Where an operator builds the pods itself, as for a Prometheus, `pod` has only their metadata.
fn pod_without_spec(metadata: &MetadataPath<'_>) -> Value {
    let mut maps = Vec::new();
    for field in Field::BOTH {
        if let Ok(Some(map)) = Draft::node(metadata, field) {
            maps.push((field.key(), view(map)));
        }
    }
    Value::from_pairs([("metadata", Value::from_pairs(maps))])
}

fn fields_of(container: &Container<'_>) -> Value {
    let image = container.image.as_ref();
    let reference = image.map(|image| &image.reference);
    // These are in the order of `CONTAINER_FIELDS`.
    let values = [
        container.name,
        reference.map(|reference| &*reference.image),
        reference.map(|reference| reference.repository()),
        reference.and_then(|reference| reference.tag.as_deref()),
        image.and_then(|image| image.digest.as_deref()),
        image.and_then(|image| image.commit.as_deref()),
    ];
    let mut fields = IndexMap::new();
    for (field, value) in CONTAINER_FIELDS.into_iter().zip(values) {
        if let Some(value) = value {
            fields.insert(Arc::from(field), Value::from(value));
        }
    }
    Value::from_object(Fields(fields))
}

/// A map that keeps its order. MiniJinja's own would sort the keys.
#[derive(Debug)]
struct Fields(IndexMap<Arc<str>, Value>);

impl Object for Fields {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0.get(key.as_str()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.keys().cloned().map(Value::from).collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.0.len())
    }
}
