//! The values that a template sees. They are data, and are never evaluated.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::value::{Enumerator, Object, Value};

use super::missing::missing_fact;
use super::references::{CONTAINER_FIELDS, FactsRead, NAMES, Name};
use super::view::view;
use crate::k8s::{Container, Draft, Field, PodMetadata, Workload};
use crate::yaml::Node;

/// `--var`, and a config's `vars`.
pub type Vars = BTreeMap<String, Variable>;
pub type Variable = Value;

/// An empty variable counts as missing.
pub fn is_set(vars: &Vars, name: &str) -> bool {
    vars.get(name)
        .is_some_and(|value| value.as_str() != Some(""))
}

/// The value of each `Name`. It holds only what the templates use.
#[derive(Clone, Debug, Default)]
pub struct TemplateScope([Option<Value>; NAMES.len()]);

fn as_written(draft: &Draft<'_>) -> Value {
    let entries = draft
        .written()
        .iter()
        .filter(|(key, _)| !draft.is_hidden(key));
    Value::from_pairs(entries.filter_map(|(&key, value)| Some((key, value.text()?))))
}

/// A map that keeps its order.
#[derive(Debug)]
struct Fields(IndexMap<Arc<str>, Value>);

fn fields_of(container: &Container<'_>) -> Value {
    let image = container.image.as_ref();
    let reference = image.map(|image| &image.reference);
    let values = [
        container.name,
        reference.map(|reference| &*reference.image),
        reference.map(|reference| reference.repository()),
        reference.and_then(|reference| reference.tag.as_deref()),
        image.and_then(|image| image.digest.as_deref()),
        image.and_then(|image| image.commit.as_deref()),
    ];
    let known = CONTAINER_FIELDS
        .into_iter()
        .zip(values)
        .filter_map(|(field, value)| Some((field.into(), value?.into())));
    Value::from_object(Fields(known.collect()))
}

impl TemplateScope {
    pub fn of_run(vars: &Vars) -> Self {
        let given = vars.iter().filter(|(name, _)| is_set(vars, name));
        Self::default().with(
            Name::Vars,
            Some(Value::from_pairs(
                given.map(|(name, value)| (name.as_str(), value.clone())),
            )),
        )
    }

    fn with(mut self, name: Name, value: Option<impl Into<Value>>) -> Self {
        self.0[name as usize] = value.map(Into::into);
        self
    }

    pub fn with_workload(
        self,
        workload: &Workload<'_>,
        namespace: Option<&str>,
        file: Option<String>,
        uses: FactsRead,
    ) -> Self {
        let Workload { resource, own, .. } = workload;
        self.with(
            Name::Workload,
            uses.has(Name::Workload).then(|| resource.name()).flatten(),
        )
        .with(Name::Namespace, namespace)
        .with(Name::File, file)
        .with(
            Name::Object,
            uses.has(Name::Object).then(|| view(resource.node)),
        )
        .with(Name::Kind, Some(resource.kind))
        .with(
            Name::Labels,
            uses.has(Name::Labels).then(|| as_written(&own.labels)),
        )
        .with(
            Name::Annotations,
            uses.has(Name::Annotations)
                .then(|| as_written(&own.annotations)),
        )
    }

    pub fn with_namespace_object(self, namespace: Node<'_>) -> Self {
        self.with(Name::NamespaceObject, Some(view(namespace)))
    }

    /// Where an operator builds the pods itself, `pod` has only their metadata.
    pub fn with_pod(self, PodMetadata { site, .. }: &PodMetadata<'_>) -> Self {
        let whole = site
            .pod_spec()
            .and_then(|_| site.trail().get(site.path.len() - 1).copied())
            .map(view);
        let maps = Field::BOTH
            .into_iter()
            .filter_map(|field| Some((field.key(), view(Draft::node(site, field).ok()??))));
        self.with(
            Name::Pod,
            whole.or_else(|| Some(Value::from_pairs([("metadata", Value::from_pairs(maps))]))),
        )
    }

    pub fn with_containers(self, containers: &[Container<'_>]) -> Self {
        let named = containers
            .iter()
            .filter_map(|one| Some((one.name?.into(), fields_of(one))));
        self.with(
            Name::Containers,
            Some(Value::from_object(Fields(named.collect()))),
        )
    }

    pub fn with_container(self, container: Option<&Container<'_>>) -> Self {
        self.with(Name::Container, container.map(fields_of))
    }
}

impl Object for TemplateScope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        Name::spelled(key)
            .and_then(|name| self.0[name as usize].clone())
            .or_else(|| Some(missing_fact(key)))
    }
}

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
