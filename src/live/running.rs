//! Pairs a workload with the object of the same name that runs in the cluster.

use std::sync::OnceLock;

use super::fields::split_version;
use super::managers::Deployer;
use super::running_workload::RunningWorkload;
use super::tools::{KAPP_KEEPS_ORIGINAL, KAPP_VERSIONED, Tool};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fault, Source};
use crate::k8s::Resource;
use crate::stream::{Emptiness, Index, InputDocument, Release};
use crate::yaml::{Node, Problem};

pub struct RunningObjects<'r> {
    config: &'r Config,
    /// Each with its file. An object that the webhook got has none.
    all: Vec<(Resource<'r>, Option<&'r Source>)>,
    /// Places in `all`.
    by_name: Index<'r, usize>,
    /// kapp's `NAME-ver-N` by `NAME`, each with `N` and its place.
    versions: Index<'r, (u64, usize)>,
    tool: OnceLock<Option<&'static Tool>>,
}

/// The API server may answer in a newer group than the manifest's.
fn group_of<'d>(resource: &Resource<'d>) -> &'d str {
    match (resource.group(), resource.kind) {
        ("extensions", _) => "apps",
        ("", "DeploymentConfig") => "apps.openshift.io",
        (group, _) => group,
    }
}

fn is_kept(config: &Config, group: &str, kind: &str) -> bool {
    (group, kind) == ("", "Namespace") || config.kinds.is_workload(group, kind)
}

/// Objects that run together would be lost, and their workloads taken for new.
fn require_one_object(entry: &InputDocument<'_>, config: &Config) -> Result<(), Diagnostic> {
    let matters = entry
        .plain_type()
        .is_none_or(|(group, kind)| is_kept(config, group, kind));
    let Some(Ok(document)) = matters.then(|| entry.document()) else {
        return Ok(());
    };
    let repeated = document
        .root()
        .and_then(Node::repeated_key)
        .filter(|(key, _)| *key == "apiVersion");
    let Some(mark) = repeated.map(|(_, mark)| mark).or(document.ignored_text()) else {
        return Ok(());
    };
    let problem = Problem::at(mark, "another object starts here, within the same document");
    Err(entry
        .source
        .diagnose(problem.help("put a `---` line between the outputs of two commands")))
}

impl<'r> RunningObjects<'r> {
    fn empty(config: &'r Config) -> Self {
        let (all, by_name, versions, tool) = Default::default();
        Self {
            config,
            all,
            by_name,
            versions,
            tool,
        }
    }

    /// Of two objects with one name, the later counts.
    pub fn in_releases(
        config: &'r Config,
        releases: &[&'r Release<'r>],
    ) -> Result<Self, Diagnostic> {
        let mut running = Self::empty(config);
        let is_status = |group: &str, kind: &str| (group, kind) == ("", "Status");
        let is_wanted =
            |group: &str, kind: &str| is_status(group, kind) || is_kept(config, group, kind);
        for release in releases {
            release.require_manifests(Emptiness::Allowed)?;
            release
                .entries()
                .iter()
                .try_for_each(|entry| require_one_object(entry, config))?;
            for found in release.resources(is_wanted)? {
                let node = found.resource.node;
                if is_status(found.resource.group(), found.resource.kind) {
                    let said = node
                        .find_text(&["message"])
                        .or(node.find_text(&["reason"]))
                        .unwrap_or("no reason");
                    let message = format!(
                        "this is an error from the API server, not the running objects: {said}"
                    );
                    let problem = Problem::at(node.mark(), message);
                    return Err(found
                        .source
                        .diagnose(problem.help("for a first release, give an empty file")));
                }
                running.add(found.resource, Some(found.source));
            }
        }
        Ok(running)
    }

    /// `old` is what an admission review's object is about to replace.
    #[cfg(feature = "webhook")]
    pub fn before_update(config: &'r Config, old: Resource<'r>) -> Self {
        let mut running = Self::empty(config);
        running.add(old, None);
        running
    }

    fn add(&mut self, resource: Resource<'r>, source: Option<&'r Source>) {
        let Some(name) = resource.name() else { return };
        let (group, namespace, at) = (
            group_of(&resource),
            self.config.namespace_of(resource.namespace),
            self.all.len(),
        );
        self.by_name
            .insert((group, resource.kind, name), namespace, at);
        if let Some((base, version)) =
            split_version(name).filter(|_| resource.annotation(KAPP_VERSIONED).is_some())
        {
            self.versions
                .insert((group, resource.kind, base), namespace, (version, at));
        }
        self.all.push((resource, source));
    }

    /// The Namespace of that name.
    pub fn namespace(&self, name: &str) -> Option<Node<'r>> {
        let at = self
            .by_name
            .named("", "Namespace", name)?
            .values()
            .flatten()
            .max()?;
        Some(self.all[*at].0.node)
    }

    /// The tool that deploys the running workloads, if all that show one agree.
    pub(super) fn tool(&self) -> Option<&'static Tool> {
        *self.tool.get_or_init(|| {
            let workloads = self
                .all
                .iter()
                .filter(|(resource, _)| !resource.is("", "Namespace"));
            let mut tools = workloads
                .map(|(resource, _)| Deployer::of(resource).tool)
                .filter(|tool| tool.name.is_some());
            tools
                .next()
                .filter(|first| tools.all(|tool| tool.name == first.name))
        })
    }

    /// What `pick` takes of the entries of `index` that have the name and the namespace of `resource`.
    fn find<T>(
        &self,
        index: &Index<'r, T>,
        resource: &Resource<'_>,
        pick: fn(&[T]) -> Option<usize>,
    ) -> Result<Option<usize>, Problem> {
        let named = |name| index.named(group_of(resource), resource.kind, name);
        let Some(namesakes) = resource.name().and_then(named) else {
            return Ok(None);
        };
        let found = match self.config.namespace_of(resource.namespace) {
            Some(namespace) => namesakes
                .get(&Some(namespace))
                .or_else(|| namesakes.get(&None)),
            None if namesakes.len() == 1 => namesakes.values().next(),
            None => {
                let namespaces: Vec<_> = namesakes
                    .keys()
                    .map(|namespace| namespace.unwrap_or("(none)"))
                    .collect();
                let message = format!(
                    "the previous release holds it in several namespaces: {}",
                    namespaces.join(", ")
                );
                return Err(
                    Problem::at(resource.node.mark(), message).help("say which with --namespace")
                );
            }
        };
        Ok(found.and_then(|found| pick(found)))
    }

    pub fn counterpart(&self, new: &Resource<'_>) -> Result<Option<RunningWorkload<'r>>, Fault> {
        let mut found = None;
        if new.annotation(KAPP_VERSIONED).is_some() && new.annotation(KAPP_KEEPS_ORIGINAL).is_none()
        {
            found = self.find(&self.versions, new, |versions| {
                versions.iter().max().map(|(_, at)| *at)
            })?;
        }
        if found.is_none() {
            found = self.find(&self.by_name, new, |all| all.last().copied())?;
        }
        let open = |(running, source): &(Resource<'r>, _)| {
            RunningWorkload::open(running, *source, new, &self.config.kinds)
        };
        found.map(|at| open(&self.all[at])).transpose()
    }
}
