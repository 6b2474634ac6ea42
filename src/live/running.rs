//! Pairs a workload with the object of the same name that runs in the cluster.

use super::counterpart::Counterpart;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fault, Source};
use crate::k8s::Resource;
use crate::release::{Emptiness, Entry, Index, Release};
use crate::yaml::{Node, Problem};

pub struct Running<'r> {
    config: &'r Config,
    objects: Index<'r, (Resource<'r>, Option<&'r Source>)>,
    /// The update is already on its way to the API server, so no deploy tool can create the object again.
    pub is_being_updated: bool,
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
fn require_one_object(entry: &Entry<'_>, config: &Config) -> Result<(), Diagnostic> {
    let matters = entry.plain_type().is_none_or(|(group, kind)| is_kept(config, group, kind));
    let Some(Ok(document)) = matters.then(|| entry.document()) else { return Ok(()) };
    let repeated = document.root().and_then(Node::repeated_key).filter(|(key, _)| *key == "apiVersion");
    let Some(mark) = repeated.map(|(_, mark)| mark).or(document.ignored_text()) else { return Ok(()) };
    let problem = Problem::at(mark, "another object starts here, within the same document");
    Err(entry.source.diagnose(problem.help("put a `---` line between the outputs of two commands")))
}

impl<'r> Running<'r> {
    /// Of two objects with one name, the later counts.
    pub fn in_releases(config: &'r Config, releases: &[&'r Release<'r>]) -> Result<Self, Diagnostic> {
        let mut running = Self { config, objects: Index::default(), is_being_updated: false };
        let is_status = |group: &str, kind: &str| (group, kind) == ("", "Status");
        let is_wanted = |group: &str, kind: &str| is_status(group, kind) || is_kept(config, group, kind);
        for release in releases {
            release.require_manifests(Emptiness::Allowed)?;
            release.entries().iter().try_for_each(|entry| require_one_object(entry, config))?;
            for found in release.resources(is_wanted)? {
                let node = found.resource.node;
                if is_status(found.resource.group(), found.resource.kind) {
                    let said = node.find_text(&["message"]).or(node.find_text(&["reason"])).unwrap_or("no reason");
                    let message = format!("this is an error from the API server, not the running objects: {said}");
                    let problem = Problem::at(node.mark(), message);
                    return Err(found.source.diagnose(problem.help("for a first release, give an empty file")));
                }
                running.add(found.resource, Some(found.source));
            }
        }
        Ok(running)
    }

    /// `old` is what an admission review's object is about to replace.
    #[cfg(feature = "webhook")]
    pub fn before_update(config: &'r Config, old: Resource<'r>) -> Self {
        let mut running = Self { config, objects: Index::default(), is_being_updated: true };
        running.add(old, None);
        running
    }

    fn add(&mut self, resource: Resource<'r>, source: Option<&'r Source>) {
        if let Some(name) = resource.name() {
            let namespace = self.config.namespace_of(resource.namespace);
            self.objects.insert((group_of(&resource), resource.kind, name), namespace, (resource, source));
        }
    }

    /// The Namespace of that name.
    pub fn namespace(&self, name: &str) -> Option<Node<'r>> {
        let (resource, _) = self.objects.named("", "Namespace", name)?.values().flatten().next_back()?;
        Some(resource.node)
    }

    pub fn counterpart(&self, resource: &Resource<'_>) -> Result<Option<Counterpart<'r>>, Fault> {
        let named = |name| self.objects.named(group_of(resource), resource.kind, name);
        let Some(namesakes) = resource.name().and_then(named) else { return Ok(None) };
        let found = match self.config.namespace_of(resource.namespace) {
            Some(namespace) => namesakes.get(&Some(namespace)).or_else(|| namesakes.get(&None)),
            None if namesakes.len() == 1 => namesakes.values().next(),
            None => {
                let namespaces: Vec<_> = namesakes.keys().map(|namespace| namespace.unwrap_or("(none)")).collect();
                let message = format!("the previous release holds it in several namespaces: {}", namespaces.join(", "));
                return Err(Problem::at(resource.node.mark(), message).help("say which with --namespace").into());
            }
        };
        let open = |(resource, source): &(Resource<'r>, _)| Counterpart::open(resource, *source, &self.config.kinds);
        found.and_then(|found| found.last()).map(open).transpose()
    }
}
