//! Decides, once, what each file is. A manifest, a patch and a chart's template look alike, and need different care.

use memchr::memmem;

use super::files::{FileRole, RepositoryFiles};
use super::kustomize::Kustomizations;
use super::templates::TemplateTool;
use crate::diagnostic::Source;
use crate::input::{InputDocument, InputId, parallel};
use crate::k8s::{KUSTOMIZE_GROUP, Kinds, group_of};
use crate::yaml::Node;

/// The role of each input.
pub fn classify(
    files: &RepositoryFiles<'_>,
    kustomizations: &Kustomizations,
    kinds: &Kinds,
) -> Vec<FileRole> {
    let inputs: Vec<_> = files.ids().collect();
    let mut roles = parallel::map(&inputs, files.targets.size(), |&input| {
        role_of(files, input, kustomizations.role_of(input), kinds)
    });
    // Naming only files that are no manifests is a mistake, and reading them as manifests says which.
    if files
        .target_ids()
        .all(|input| roles[input] == FileRole::Other)
    {
        for input in files.target_ids() {
            if is_named_outside_git(files.sources[input]) {
                roles[input] = FileRole::Manifest;
            }
        }
    }
    roles
}

/// `given` is the role that a kustomization gives the file.
fn role_of(
    files: &RepositoryFiles<'_>,
    input: InputId,
    given: Option<FileRole>,
    kinds: &Kinds,
) -> FileRole {
    let source = files.sources[input];
    let usual_role = given.unwrap_or(FileRole::Manifest);
    if matches!(
        usual_role,
        FileRole::GeneratorData | FileRole::Kustomization
    ) || source.path.is_none()
    {
        return usual_role;
    }
    // Context is not parsed unless something needs it.
    let is_context = !files.is_target(input);
    if source.chart.is_some() && (is_context || files.documents_of(input).iter().any(is_broken)) {
        return FileRole::Template(TemplateTool::Helm);
    }
    if files.has_ytt_code(input) {
        return FileRole::Template(TemplateTool::Ytt);
    }
    if is_context {
        return usual_role;
    }

    let documents = files.documents_of(input);
    if !documents.iter().any(may_be_resource) {
        return if is_manifest_gone_wrong(source, documents) {
            FileRole::Manifest
        } else {
            FileRole::Other
        };
    }
    if source.chart.is_some() {
        return FileRole::ChartManifest;
    }
    let is_harmless_template = documents.iter().any(is_unrendered_resource)
        && memmem::find(&source.bytes, b"podstamp").is_none()
        && !may_hold_kind(&source.bytes, &Vec::from_iter(kinds.all()));
    if is_harmless_template {
        FileRole::Template(TemplateTool::Other)
    } else {
        usual_role
    }
}

/// Whether naming a file says that it is a manifest. In a git work tree it does not, since hooks name every changed file.
fn is_named_outside_git(source: &Source) -> bool {
    !source.came_from_walk && source.work_tree.is_none()
}

/// A file that the user named, and that is empty or broken, is probably meant to be a manifest.
fn is_manifest_gone_wrong(source: &Source, documents: &[InputDocument<'_>]) -> bool {
    is_named_outside_git(source)
        && (documents.iter().any(is_broken) || documents.iter().all(is_empty))
        && !documents.iter().any(is_unrendered)
}

fn is_broken(document: &InputDocument<'_>) -> bool {
    document.document().is_err()
}

fn is_empty(document: &InputDocument<'_>) -> bool {
    document.document().is_ok_and(|tree| tree.root().is_none())
}

fn is_unrendered(document: &InputDocument<'_>) -> bool {
    document.is_template() && is_broken(document)
}

fn is_unrendered_resource(document: &InputDocument<'_>) -> bool {
    // A CustomResourceDefinition is slow to parse, and its descriptions often quote templates.
    let is_definition = matches!(document.plain_type(), Some((_, "CustomResourceDefinition")));
    !is_definition && is_unrendered(document)
}

fn may_be_resource(document: &InputDocument<'_>) -> bool {
    if let Some((group, _)) = document.plain_type() {
        return group != KUSTOMIZE_GROUP;
    }
    match document.document() {
        // If the first line is indented too far, the document ends there, and the rest is ignored.
        Ok(tree) if tree.ignored_text().is_some() => {
            tree.root().is_some_and(is_resource) || looks_like_resource(document.bytes())
        }
        Ok(tree) => tree.root().is_some_and(is_resource),
        Err(_) => looks_like_resource(document.bytes()),
    }
}

/// A values file may have a `kind` too, so it takes an `apiVersion`, `metadata` or `items` as well.
fn is_resource(root: Node<'_>) -> bool {
    if root.find_text(&["kind"]).is_none() {
        return false;
    }
    match root.find_text(&["apiVersion"]) {
        Some(version) => group_of(version) != KUSTOMIZE_GROUP,
        None => root.get("metadata").is_some() || root.get("items").is_some_and(Node::is_list),
    }
}

/// Whether a document that does not parse has a resource's keys.
fn looks_like_resource(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace(['"', '\'', '\u{feff}'], "");
    let mut lines = content_lines(&text).peekable();
    let first = lines.peek().copied().unwrap_or_default();
    let has_kind = if first.trim_start().starts_with('{') {
        has_key(&text, "kind")
    } else {
        lines.any(|line| indentation(line) <= indentation(first) && starts_with_key(line, "kind"))
    };
    let has_api_version = has_key(&text, "apiVersion");
    let has_metadata = has_key(&text, "metadata");
    // A slip in the line of the `kind` hides that key, but the document still starts as a resource does.
    let starts_like_one = starts_with_key(first, "apiVersion")
        && (has_key(&text, "kind") || has_metadata)
        || starts_with_key(first, "kind") && (has_api_version || has_metadata);
    starts_like_one || has_kind && (has_api_version || has_metadata)
}

/// The lines that are more than comments and directives, without a leading `---`.
fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .lines()
        .map(|line| line.strip_prefix("---").unwrap_or(line));
    lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn starts_with_key(line: &str, key: &str) -> bool {
    line.trim_start()
        .strip_prefix(key)
        .is_some_and(starts_with_colon)
}

fn has_key(text: &str, key: &str) -> bool {
    text.split(key).skip(1).any(starts_with_colon)
}

fn starts_with_colon(text: &str) -> bool {
    text.trim_start().starts_with(':')
}

/// Whether a template could become a workload, or a resource of one of `types`, each a group and a kind.
/// A kind that is left to the template could be any.
pub fn may_hold_kind(template: &[u8], types: &[(&str, &str)]) -> bool {
    let text = String::from_utf8_lossy(template).replace(['"', '\''], "");
    if text.contains("containers:") {
        return true;
    }
    for after_key in text.split("kind:").skip(1) {
        let value = after_key
            .split([',', '}', '\n'])
            .next()
            .unwrap_or_default()
            .trim();
        let first_word = value.split(' ').next().unwrap_or_default();
        let is_wanted = types
            .iter()
            .any(|&(group, kind)| kind == first_word && text.contains(group));
        if is_wanted || value.contains('{') || value.starts_with("#@") {
            return true;
        }
    }
    false
}
