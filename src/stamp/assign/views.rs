//! What templates and conditions see of each pod.

use std::collections::{HashMap, HashSet};

use super::reach::{Side, reaches};
use crate::config::{AssignmentKind, Rule};
use crate::diagnostic::{Notice, Topic};
use crate::expand::{FactsRead, Name, TemplateScope};
use crate::k8s::{Container, ContainerRole, Field, Images, PodMetadata, keys};
use crate::stamp::built::{Built, Standpoint};
use crate::stamp::computed::PodView;
use crate::stamp::context::Context;
use crate::stamp::subject::Subject;
use crate::yaml::{Node, Problem};

/// Pod labels whose value is often the name of the main container.
pub const NAMING_LABELS: [&str; 3] = [
    "app.kubernetes.io/component",
    "app.kubernetes.io/name",
    "app",
];

pub struct Viewer<'r> {
    context: Context<'r>,
    scope: TemplateScope,
    /// The Namespaces of the input, if anything reads them.
    namespaces: HashMap<&'r str, Namesakes<'r>>,
}

/// The Namespaces of one name. A repository may have one for each environment.
#[derive(Default)]
struct Namesakes<'r> {
    by_input: HashMap<usize, Vec<Node<'r>>>,
    distinct: Vec<Node<'r>>,
}

fn find_namespaces(context: Context<'_>) -> HashMap<&str, Namesakes<'_>> {
    let (mut all, mut seen) = (HashMap::<_, Namesakes<'_>>::new(), HashSet::new());
    for found in context
        .release
        .resources_with_context(|group, kind| (group, kind) == ("", "Namespace"))
    {
        let (node, Some(name)) = (found.resource.node, found.resource.name()) else {
            continue;
        };
        let namesakes = all.entry(name).or_default();
        namesakes
            .by_input
            .entry(found.input)
            .or_default()
            .push(node);
        namesakes.distinct.extend(
            node.to_json()
                .map_or(true, |json| seen.insert(json))
                .then_some(node),
        );
    }
    all
}

impl<'r> Viewer<'r> {
    pub fn new(context: Context<'r>) -> Self {
        let reads_namespaces = context.config.rules.iter().any(|rule| {
            let mut uses = rule
                .assignments
                .iter()
                .map(|one| one.uses())
                .chain(rule.selection.when.iter().map(|when| when.uses()));
            uses.any(|uses| uses.has(Name::NamespaceObject))
        });
        let namespaces = if reads_namespaces {
            find_namespaces(context)
        } else {
            HashMap::new()
        };
        Self {
            context,
            scope: TemplateScope::of_run(&context.config.vars),
            namespaces,
        }
    }

    /// The Namespaces that may be the workload's: that of its build, else those of its file, else of the input, else of the cluster.
    fn namespace_objects<'a>(&'a self, name: &str, subject: &Subject<'a>) -> Vec<Node<'a>> {
        if let Standpoint::Build(Built {
            namespace_object: Some(node),
            ..
        }) = subject.standpoint
        {
            return vec![node];
        }
        match self.namespaces.get(name) {
            Some(Namesakes { by_input, distinct }) => by_input
                .get(&subject.input())
                .filter(|own| own.len() <= distinct.len())
                .unwrap_or(distinct)
                .clone(),
            None => self
                .context
                .running
                .and_then(|running| running.namespace(name))
                .into_iter()
                .collect(),
        }
    }

    /// One for each pod, and at least one. `counts` says which rules may name a pod's default container.
    pub fn views<'d>(
        &self,
        subject: &mut Subject<'d>,
        uses: FactsRead,
        counts: impl Fn(&Rule) -> bool,
    ) -> Result<Vec<PodView<'d>>, Problem> {
        let (workload, input) = (&subject.workload, subject.input());
        let namespace = self
            .context
            .config
            .namespace_of(workload.resource.namespace);
        let file = self
            .context
            .release
            .sources
            .get(input)
            .filter(|_| uses.has(Name::File))
            .and_then(|source| source.file());
        let scope = self
            .scope
            .clone()
            .with_workload(workload, namespace, file, uses);
        let namespaces = namespace
            .filter(|_| uses.has(Name::NamespaceObject))
            .map(|name| self.namespace_objects(name, subject));
        let namespaces = namespaces.unwrap_or_default();
        if workload.pods().is_empty() {
            return Ok(vec![PodView::new(
                scope.with_containers(&[]),
                &namespaces,
                Vec::new(),
                None,
            )]);
        }
        let reads_containers = uses.has(Name::Container) || uses.has(Name::Containers);
        let images = reads_containers
            .then(|| Images::of(&workload.resource))
            .transpose()?;
        let view = |(place, pod)| {
            let mut scope = if uses.has(Name::Pod) {
                scope.clone().with_pod(pod)
            } else {
                scope.clone()
            };
            let containers = images
                .as_ref()
                .and_then(|images| images.containers(pod))
                .unwrap_or_default();
            if uses.has(Name::Containers) {
                scope = scope.with_containers(&containers);
            }
            let named =
                || default_container(pod, subject.rules_of_pod(place).filter(|rule| counts(rule)));
            let (main, guess) = match uses.has(Name::Container) {
                true => main_container(
                    &containers,
                    pod,
                    named(),
                    workload.resource.name().unwrap_or_default(),
                ),
                false => (None, None),
            };
            PodView::new(scope.with_container(main), &namespaces, containers, guess)
        };
        let views: Vec<_> = workload.pods().iter().enumerate().map(view).collect();
        subject.notices.extend(
            views
                .iter()
                .filter(|_| uses.images)
                .flat_map(PodView::doubts),
        );
        Ok(views)
    }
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
    for rule in rules.filter(|rule| reaches(rule, Side::Pods, pod.site.is_own())) {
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
