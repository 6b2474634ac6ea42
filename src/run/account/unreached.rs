//! Something that makes pods which podstamp cannot see, and what to do about it.

use serde::Serialize;

use super::Standing;
use crate::diagnostic::{Diagnostic, ResourceId, Source, Topic, one_line};
use crate::k8s::Resource;
use crate::yaml::{Mark, Problem};

/// An entry of the report's `unreached`.
#[derive(Serialize)]
pub struct Unreached {
    pub sort: UnreachedSort,
    pub input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What a gate says about it.
    #[serde(skip)]
    pub failure: Diagnostic,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnreachedSort {
    HelmRelease,
    /// An Argo CD Application or ApplicationSet with a chart.
    Application,
    /// Any other resource that deploys manifests from elsewhere.
    Deployer,
    /// An entry of a kustomization's `helmCharts`.
    KustomizeChart,
    RemoteBase,
    /// Any other entry of a kustomization that cannot be followed, such as a missing file or a plugin.
    Reference,
    /// A workload of a named kustomization that is out of date, in a file that this run may not edit.
    OutsidePaths,
    LinkedFolder,
    /// A git submodule that is not checked out.
    Submodule,
    /// A Helm chart among the files.
    Chart,
    YttTemplate,
    /// A file that some other tool has yet to render.
    Template,
    /// Of a kind whose operator makes pods, with no place for their metadata that podstamp knows.
    Operator,
    NoTemplate,
    UnknownKind,
    MisspeltKind,
    /// A workload whose pods could not be held against a requirement.
    Unchecked,
}

/// A file, a resource in it, or an entry of a kustomization.
#[derive(Clone, Copy)]
pub struct AccountItem<'a> {
    pub source: &'a Source,
    pub mark: Option<Mark>,
    pub resource: Option<&'a Resource<'a>>,
}

pub struct UnreachedCause {
    pub sort: UnreachedSort,
    /// Completes "cannot check its pods, since ...".
    pub because: String,
    pub remedy: Remedy,
    /// For the report, such as the name of a chart or the address of a base.
    pub detail: Option<String>,
    /// The path or the entry that `--exclude` has to name, if that is not the item's own file.
    pub path_to_exclude: Option<String>,
}

pub enum Remedy {
    /// A change to the files, after which the pods are checked.
    Mend(String),
    /// Another command that checks the pods. The gate at hand still has to be told to accept the item.
    CheckWith(&'static str),
}

impl<'a> AccountItem<'a> {
    pub fn file(source: &'a Source) -> Self {
        Self {
            source,
            mark: None,
            resource: None,
        }
    }

    pub fn resource(source: &'a Source, resource: &'a Resource<'a>) -> Self {
        Self {
            source,
            mark: Some(resource.node.mark()),
            resource: Some(resource),
        }
    }
}

impl Remedy {
    pub const CHECK_RUNNING_PODS: Self = Self::CheckWith("kubectl get pods -A -o yaml | podstamp");
    pub const CHECK_THE_CHART: Self = Self::CheckWith("helm template | podstamp");
    pub const CHECK_THE_BUILD: Self = Self::CheckWith("kustomize build | podstamp");
}

impl UnreachedCause {
    pub fn new(sort: UnreachedSort, because: impl Into<String>, remedy: Remedy) -> Self {
        Self {
            sort,
            because: because.into(),
            remedy,
            detail: None,
            path_to_exclude: None,
        }
    }

    pub fn with_detail(self, detail: Option<impl Into<String>>) -> Self {
        Self {
            detail: detail.map(Into::into),
            ..self
        }
    }
}

impl From<UnreachedCause> for Standing {
    fn from(cause: UnreachedCause) -> Self {
        Self::Unreached(Box::new(cause))
    }
}

impl Unreached {
    pub(super) fn new(item: AccountItem<'_>, cause: UnreachedCause) -> Self {
        let resource = item.resource.map(Resource::id);
        let exemption = exemption(item, cause.path_to_exclude.as_deref());
        let help = match &cause.remedy {
            Remedy::Mend(change) => format!("{change}, or exempt it with {exemption}"),
            Remedy::CheckWith(command) => {
                format!("check them with `{command}`, and exempt it here with {exemption}")
            }
        };
        let message = format!("cannot check its pods, since {}", cause.because);
        let mut problem = Problem::new(one_line(&message)).help(one_line(&help));
        problem.mark = item.mark;
        let mut failure = item.source.diagnose(problem).about(resource.clone());
        failure.0.topic = Some(Topic::Unreached);
        Self {
            sort: cause.sort,
            input: item.source.name.clone(),
            line: item.mark.map(|mark| item.source.line(mark.offset())),
            resource,
            detail: cause.detail,
            failure,
        }
    }
}

/// The narrowest option that makes a gate accept `item`.
fn exemption(item: AccountItem<'_>, path_to_exclude: Option<&str>) -> String {
    if let Some(resource) = item.resource
        && resource
            .kind
            .chars()
            .all(|character| character.is_ascii_alphanumeric())
    {
        return match resource.name().filter(|name| is_plain_word(name)) {
            Some(name) => format!("--skip {}/{name}", resource.kind),
            None => format!("--skip {}", resource.kind),
        };
    }
    if item.source.path.is_none() {
        return "--allow unreached".to_owned();
    }
    let path = path_to_exclude.unwrap_or(&item.source.name);
    let pattern = glob::Pattern::escape(path.strip_prefix("./").unwrap_or(path));
    if is_plain_word(&pattern) {
        format!("--exclude {pattern}")
    } else {
        format!("--exclude '{pattern}'")
    }
}

/// Whether neither a shell nor a pattern gives any character of `text` a meaning.
fn is_plain_word(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_alphanumeric() || "-_./:".contains(character))
}
