//! What templates and conditions see of each pod.

use std::sync::Arc;

use super::reach::{Side, reaches};
use crate::config::{AssignmentKind, Config, Rule};
use crate::diagnostic::{Notice, Topic};
use crate::expand::{FactsRead, Name, NamespaceCandidates, TemplateScope};
use crate::k8s::{Container, ContainerRole, Field, Images, PodMetadata, keys};
use crate::stamp::computed::PodView;
use crate::stamp::subject::Subject;
use crate::stamp::surroundings::Surroundings;
use crate::yaml::Problem;

/// Pod labels whose value is often the name of the main container.
pub const NAMING_LABELS: [&str; 3] = [
    "app.kubernetes.io/component",
    "app.kubernetes.io/name",
    "app",
];

pub struct Viewer<'r> {
    config: &'r Config,
    scope: TemplateScope,
}

impl<'r> Viewer<'r> {
    pub fn new(config: &'r Config) -> Self {
        Self {
            config,
            scope: TemplateScope::of_run(&config.vars),
        }
    }

    /// One for each pod, and at least one. `counts` says which rules may name a pod's default container.
    pub fn views<'d>(
        &self,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
        uses: FactsRead,
        counts: impl Fn(&Rule) -> bool,
    ) -> Result<Vec<PodView<'d>>, Problem> {
        let workload = &subject.workload;
        let namespace = self.config.namespace_of(workload.resource.namespace);
        let file = match surroundings.location {
            Some(location) if uses.has(Name::File) => location.source.file(),
            _ => None,
        };
        let mut scope = self
            .scope
            .clone()
            .with_workload(workload, namespace, file, uses);
        if surroundings.is_unrendered {
            scope = scope.watching_for_unrendered_text();
        }
        if uses.has(Name::NamespaceObject)
            && let Some(name) = namespace
            && let Some(candidates) = namespace_objects(name, surroundings)
        {
            scope = scope.with_namespaces(candidates);
        }
        if workload.pods().is_empty() {
            let scope = scope.with_containers(&[]);
            return Ok(vec![PodView::new(scope, Vec::new(), None)]);
        }

        let mut images = None;
        if uses.has(Name::Container) || uses.has(Name::Containers) {
            images = Some(Images::of(&workload.resource)?);
        }
        let mut views = Vec::new();
        for (index, pod) in workload.pods().iter().enumerate() {
            let mut scope = scope.clone().with_pod(pod, uses);
            let containers = images.as_ref().and_then(|images| images.containers(pod));
            let containers = containers.unwrap_or_default();
            if uses.has(Name::Containers) {
                scope = scope.with_containers(&containers);
            }
            let (main, guess) = if uses.has(Name::Container) {
                let rules = subject.rules_of_pod(index).filter(|rule| counts(rule));
                let workload_name = workload.resource.name().unwrap_or_default();
                main_container(
                    &containers,
                    pod,
                    default_container(pod, rules),
                    workload_name,
                )
            } else {
                (None, None)
            };
            let scope = scope.with_container(main);
            views.push(PodView::new(scope, containers, guess));
        }
        if uses.images {
            subject
                .notices
                .extend(views.iter().flat_map(PodView::doubts));
        }
        Ok(views)
    }
}

/// The Namespaces that may be the workload's: the one that is certain, else those of the input, else the cluster's.
fn namespace_objects(
    name: &str,
    surroundings: &Surroundings<'_>,
) -> Option<Arc<NamespaceCandidates>> {
    if let Some(node) = surroundings.own_namespace {
        return Some(NamespaceCandidates::of(&[node]));
    }
    if let (Some(index), Some(location)) = (surroundings.namespaces, surroundings.location)
        && let Some(candidates) = index.find(name, location.address.input)
    {
        return Some(candidates);
    }
    let node = surroundings.live.running?.namespace(name)?;
    Some(NamespaceCandidates::of(&[node]))
}

/// With a note if it is only a guess.
fn main_container<'c, 'd>(
    containers: &'c [Container<'d>],
    pod: &PodMetadata<'_>,
    default: Option<&str>,
    workload: &str,
) -> (Option<&'c Container<'d>>, Option<Notice>) {
    let regular = || {
        containers
            .iter()
            .filter(|container| container.role == ContainerRole::Regular)
    };
    let is_named_like_its_pod = |name: &str| {
        NAMING_LABELS
            .iter()
            .any(|label| pod.labels.text(label) == Some(name))
            || workload
                .strip_suffix(name)
                .is_some_and(|start| start.is_empty() || start.ends_with('-'))
    };
    let main = containers
        .iter()
        .find(|container| default.is_some() && container.name == default);
    let main = main
        .or_else(|| regular().find(|container| container.name.is_some_and(is_named_like_its_pod)));
    let guess = regular()
        .next()
        .filter(|_| main.is_none() && regular().count() > 1)
        .map(|first| {
            let name = first.name.unwrap_or("the first");
            let message = format!(
                "nothing says which of its containers is the main one, so `container` is {name}"
            );
            let help = format!(
                "name one in the pod annotation {}, or use containers.NAME",
                keys::DEFAULT_CONTAINER
            );
            Topic::MainContainer.note(Problem::at(first.node.mark(), message).help(help))
        });
    (main.or(regular().next()), guess)
}

/// The name that the pod will have as its default container, even if a rule has yet to set it.
fn default_container<'a, 'd: 'a>(
    pod: &'a PodMetadata<'_>,
    rules: impl Iterator<Item = &'d Rule>,
) -> Option<&'a str> {
    let mut name = pod.annotations.text(keys::DEFAULT_CONTAINER);
    for rule in rules.filter(|rule| reaches(rule, Side::Pods, pod.location.is_own())) {
        for assignment in rule
            .assignments
            .iter()
            .filter(|assignment| assignment.field == Field::Annotations)
        {
            match &assignment.operation {
                AssignmentKind::Put { key, value } if key.source == keys::DEFAULT_CONTAINER => {
                    match value {
                        Some(_) if rule.if_absent && name.is_some() => {}
                        Some(value) => name = value.as_literal().or(name),
                        None => name = None,
                    }
                }
                _ => {}
            }
        }
    }
    name
}
