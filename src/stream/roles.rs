//! Decides, once, what each input is. A manifest, a patch and a chart's template look alike, and need different care.

use indexmap::IndexMap;
use memchr::memmem;

use super::documents::{Destination, FileRole, InputDocument, Release};
use super::parallel;
use crate::diagnostic::{Diagnostic, Source, Topic, counted};
use crate::k8s::{KUSTOMIZE_GROUP, Kinds, group_of};
use crate::yaml::{Node, Problem};

impl FileRole {
    /// Whether the steps take an input of this role.
    pub fn is_stamped(self) -> bool {
        matches!(
            self,
            Self::Manifest | Self::Patch | Self::ChartTemplate { is_yaml: true }
        )
    }

    /// Why they do not.
    pub fn reason(self) -> &'static str {
        match self {
            Self::ChartTemplate { .. } => "it is a chart's template",
            Self::GeneratorData => "a generator reads it as data",
            Self::Kustomization => "it is a kustomization",
            Self::OtherTemplate => "it is a template that holds no workload",
            Self::Manifest | Self::Patch | Self::Other => "it holds no resource",
        }
    }
}

/// A values file may have a `kind` too.
fn is_resource(root: Node<'_>) -> bool {
    let api_version = root.find_text(&["apiVersion"]);
    root.find_text(&["kind"]).is_some()
        && api_version.map_or(root.get("metadata").is_some(), |version| {
            group_of(version) != KUSTOMIZE_GROUP
        })
}

/// Whether a document that does not parse has a resource's keys.
fn looks_like_resource(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace(['"', '\'', '\u{feff}'], "");
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']);
    let lines = || {
        text.lines()
            .map(|line| line.strip_prefix("---").unwrap_or(line))
            .filter(is_content)
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_key = |rest: &str| rest.trim_start().starts_with(':');
    let has = |key| text.split(key).skip(1).any(is_key);
    let first = lines().next().unwrap_or_default();
    let is_top_level_kind = |line: &str| {
        indent(line) <= indent(first) && line.trim_start().strip_prefix("kind").is_some_and(is_key)
    };
    let has_kind = if first.trim_start().starts_with('{') {
        has("kind")
    } else {
        lines().any(is_top_level_kind)
    };
    has_kind && (has("apiVersion") || has("metadata"))
}

fn may_be_resource(entry: &InputDocument<'_>) -> bool {
    match entry.plain_type() {
        Some((group, _)) => group != KUSTOMIZE_GROUP,
        None => match entry.document() {
            Ok(document) => document.root().is_some_and(is_resource),
            Err(_) => looks_like_resource(entry.bytes()),
        },
    }
}

/// Whether a template could become a workload. A kind that is left to the template could be any.
fn may_hold_workload(template: &[u8], kinds: &Kinds) -> bool {
    let text = String::from_utf8_lossy(template).replace(['"', '\''], "");
    let mut stated = text.split("kind:").skip(1).map(|rest| {
        rest.split([',', '}', '\n'])
            .next()
            .unwrap_or_default()
            .trim()
    });
    let is_workload = |kind: &str| {
        kinds
            .all()
            .any(|(group, known)| kind.split(' ').next() == Some(known) && text.contains(group))
    };
    text.contains("containers:") || stated.any(|kind| kind.contains('{') || is_workload(kind))
}

/// Whether naming a file says that it is a manifest. In a git work tree it does not, since hooks name every changed file.
fn is_singled_out(source: &Source) -> bool {
    !source.is_found && source.work_tree.is_none()
}

impl Release<'_> {
    /// `named` gives the role that a kustomization gives an input. In a printed stream, everything is a manifest.
    pub fn classify(&mut self, kinds: &Kinds, named: impl Fn(usize) -> Option<FileRole> + Sync) {
        if self.destination == Destination::Stream {
            return;
        }
        let inputs: Vec<_> = (0..self.sources.len()).collect();
        let mut roles = parallel::map(&inputs, self.size(), |&input| {
            self.role_by_content(input, named(input), kinds)
        });
        // Naming only files that are no manifests is a mistake, and reading them as manifests says which.
        if roles[..self.targets]
            .iter()
            .all(|role| *role == FileRole::Other)
        {
            let named = roles
                .iter_mut()
                .zip(&self.sources[..self.targets])
                .filter(|(_, source)| is_singled_out(source));
            named.for_each(|(role, _)| *role = FileRole::Manifest);
        }
        self.roles = roles;
    }

    fn role_by_content(&self, input: usize, named: Option<FileRole>, kinds: &Kinds) -> FileRole {
        let source = self.sources[input];
        match named {
            Some(role @ (FileRole::GeneratorData | FileRole::Kustomization)) => return role,
            // Context is never parsed unless something needs it.
            _ if !self.is_target(input) && source.chart.is_some() => {
                return FileRole::ChartTemplate { is_yaml: false };
            }
            _ if !self.is_target(input) || source.path.is_none() => {
                return named.unwrap_or(FileRole::Manifest);
            }
            _ => {}
        }
        let entries = self.entries_of(input);
        let is_broken = |entry: &InputDocument<'_>| entry.document().is_err();
        let has = |text: &str| memmem::find(&source.bytes, text.as_bytes()).is_some();
        let is_unrendered = |entry: &InputDocument<'_>| entry.is_template() && is_broken(entry);
        // A definition of a kind is large, and often documents templates.
        let is_unrendered_resource = |entry: &InputDocument<'_>| {
            entry
                .plain_type()
                .is_none_or(|(_, kind)| kind != "CustomResourceDefinition")
                && is_unrendered(entry)
        };
        if source.chart.is_some() && entries.iter().any(is_broken) {
            FileRole::ChartTemplate { is_yaml: false }
        } else if !entries.iter().any(may_be_resource) {
            // A file that is named, and is empty or broken, is more likely a manifest gone wrong.
            let is_faulty = || {
                entries.iter().any(is_broken)
                    || entries
                        .iter()
                        .all(|it| it.document().is_ok_and(|it| it.root().is_none()))
            };
            if is_singled_out(source) && is_faulty() && !entries.iter().any(is_unrendered) {
                FileRole::Manifest
            } else {
                FileRole::Other
            }
        } else if source.chart.is_some() {
            FileRole::ChartTemplate { is_yaml: true }
        } else if entries.iter().any(is_unrendered_resource)
            && !has("podstamp")
            && !may_hold_workload(&source.bytes, kinds)
        {
            FileRole::OtherTemplate
        } else {
            named.unwrap_or(FileRole::Manifest)
        }
    }

    /// One for each chart whose templates are skipped.
    pub fn chart_notes(&self) -> Vec<Diagnostic> {
        let mut counts = IndexMap::<_, usize>::new();
        for input in (0..self.targets)
            .filter(|&input| self.role(input) == FileRole::ChartTemplate { is_yaml: false })
        {
            *counts.entry(&self.sources[input].chart).or_default() += 1;
        }
        let note = |(chart, count): (&Option<String>, usize)| {
            let (templates, verb) = (
                counted(count, "template"),
                if count == 1 { "is" } else { "are" },
            );
            let problem = Problem::new(format!(
                "skipped {templates} that {verb} not YAML until Helm renders the chart"
            ));
            let notice = Topic::ChartTemplates
                .note(problem.help("to stamp a chart, use `helm template | podstamp`"));
            Diagnostic::from(notice).in_input(chart.as_deref().unwrap_or_default())
        };
        counts.into_iter().map(note).collect()
    }
}
