//! Works out the keys and values that one assignment with templates stands for.

use indexmap::IndexMap;

use crate::diagnostic::{Notice, Topic};
use crate::expand::{
    Condition, EvaluationError, Expression, FactsRead, MAX_NAMESPACES_TRIED, Name, TemplateScope,
};
use crate::k8s::{Container, ContainerRole, Draft, Facts, validation};
use crate::yaml::{Mark, Problem};

const RIVAL_NAMESPACES: &str =
    "the input holds several Namespaces of that name, and they give different results";
const ONE_NAMESPACE: &str =
    "run podstamp on one environment at a time, or leave the other Namespaces out with --exclude";
const UNRENDERED: &str = "it reads text that Helm has yet to render";
const RENDER_THE_CHART: &str = "to stamp a chart, use `helm template | podstamp`";
const NO_POD_SPEC: &str = "the resource has no pod spec, so that of its pods is not known";
const ASK_FOR_POD_SPEC: &str =
    "read its own fields from `object`, or start the condition with `pod.spec is defined and`";

/// The work on one assignment, for one map.
pub struct Computation<'a, 'd> {
    pub key: &'a Expression,
    /// `None` removes the keys.
    pub value: Option<&'a Expression>,
    pub draft: &'a Draft<'d>,
    pub notices: &'a mut Vec<Notice>,
}

/// What becomes of one key.
pub enum Computed {
    /// `None` removes the key.
    Put(Option<String>),
    /// The key has a value, and the rule has `--if-absent`.
    NotWanted,
    /// A fact is missing, or the pods or containers give different values.
    Unknown,
}

impl Computation<'_, '_> {
    /// `views` are the pods that the map speaks for: one, or all of them for a workload's own metadata.
    pub fn run(
        &mut self,
        views: &[PodView<'_>],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<IndexMap<String, Computed>, Problem> {
        let key_template = &self.key.source;
        let mut results = IndexMap::new();
        let mut total_bytes = 0;
        for view in views {
            for scope in view.scopes_for(self.key) {
                let Some(key) = self.render(self.key, &scope, key_template)? else {
                    results.insert(key_template.clone(), Computed::Unknown);
                    continue;
                };
                let mut result = self.compute_value(&key, view, &scope, &is_wanted)?;
                // Another pod or container may have given this key already.
                match (results.get(&key), &result) {
                    (None, Computed::Put(Some(text))) => total_bytes += key.len() + text.len(),
                    (Some(Computed::Put(earlier)), Computed::Put(later)) if earlier != later => {
                        self.warn_of_rival_values(&key);
                        result = Computed::Unknown;
                    }
                    (Some(Computed::Unknown), _) => result = Computed::Unknown,
                    _ => {}
                }
                if total_bytes > validation::MAX_ANNOTATION_BYTES {
                    let message = format!(
                        "the template for {key_template} gives more than the limit of 256 KiB"
                    );
                    return Err(Problem::at(self.draft.mark, message));
                }
                results.insert(key, result);
            }
        }
        Ok(results)
    }

    fn compute_value(
        &mut self,
        key: &str,
        view: &PodView<'_>,
        scope: &TemplateScope,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Computed, Problem> {
        let Some(value) = self.value else {
            return Ok(Computed::Put(None));
        };
        if !is_wanted(key) {
            return Ok(Computed::NotWanted);
        }
        if value.uses().has(Name::Container) && !self.has_key_per_container() {
            view.note_guessed_container(self.notices);
        }
        match self.render(value, scope, key)? {
            Some(text) => Ok(Computed::Put(Some(text))),
            None => Ok(Computed::Unknown),
        }
    }

    fn has_key_per_container(&self) -> bool {
        self.key.uses().has(Name::Container)
    }

    /// Gives `None`, and a warning about `key`, if the workload lacks a fact.
    fn render(
        &mut self,
        expression: &Expression,
        scope: &TemplateScope,
        key: &str,
    ) -> Result<Option<String>, Problem> {
        match expression.render(scope) {
            Ok(text) => return Ok(Some(text.into_owned())),
            Err(EvaluationError::Fault(cause)) => {
                return Err(Problem::at(self.draft.mark_of(key), cause));
            }
            Err(EvaluationError::MissingFact(fact)) => {
                let cause = format!("{fact} is not known here");
                self.warn(key, &cause, help_for_missing(&fact));
            }
            Err(EvaluationError::RivalNamespaces) => {
                self.warn(key, RIVAL_NAMESPACES, ONE_NAMESPACE)
            }
            Err(EvaluationError::TooManyNamespaces) => {
                self.warn(key, &too_many_namespaces(), ONE_NAMESPACE);
            }
        }
        Ok(None)
    }

    fn warn_of_rival_values(&mut self, key: &str) {
        let reads_pod = self.value.is_some_and(|value| value.uses().has(Name::Pod));
        if reads_pod && !self.has_key_per_container() {
            let help = "set it on the pods only, or read it from `object`";
            self.warn(key, "its pod templates give it different values", help);
        } else {
            let help = "put container.name in the key, or pick one container with containers.NAME";
            self.warn(key, "the containers give it different values", help);
        }
    }

    fn warn(&mut self, key: &str, cause: &str, help: &str) {
        let noun = self.draft.field.singular();
        let outcome = if self.draft.has(key) {
            "keeps its old value"
        } else {
            "is not written"
        };
        let message = format!("the {noun} {key} {outcome}, since {cause}");
        let problem = Problem::at(self.draft.mark_of(key), message).help(help);
        let warning = Topic::MissingFact.warning(problem);
        self.notices.push(warning.about_key(key));
    }
}

fn too_many_namespaces() -> String {
    format!("the input holds more than {MAX_NAMESPACES_TRIED} different Namespaces of that name")
}

fn help_for_missing(fact: &str) -> &'static str {
    match fact {
        "namespace" => "give one with --namespace, or add `| default('...')`",
        "namespaceObject" => {
            "put the Namespace in the input or in --live, and give its name with --namespace if the workload states none"
        }
        "file" => "name the files instead of piping them in, or add `| default('...')`",
        _ => "add `| default('...')` after it, or leave the workload out with --skip",
    }
}

/// The facts on which the result of an assignment depends.
pub fn facts_of(key: &Expression, uses: FactsRead) -> Facts {
    // A key that is named after its container stays true whatever the image.
    if key.uses().has(Name::Container) {
        return uses.without(Name::Container).facts();
    }
    uses.facts()
}

/// What templates see of one pod.
pub struct PodView<'d> {
    /// In it, `container` is the main container.
    scope: TemplateScope,
    containers: Vec<Container<'d>>,
    /// The note to give if a template reads the main container, and that was only a guess.
    guess_note: Option<Notice>,
}

impl<'d> PodView<'d> {
    pub fn new(
        scope: TemplateScope,
        containers: Vec<Container<'d>>,
        guess_note: Option<Notice>,
    ) -> Self {
        Self {
            scope,
            containers,
            guess_note,
        }
    }

    /// Whether `condition` is known to hold. `mark` is where the workload is.
    pub fn meets(
        &self,
        condition: &Condition,
        mark: Mark,
        notices: &mut Vec<Notice>,
    ) -> Result<bool, Problem> {
        self.note_guessed_container(notices);
        let verdict = condition.holds(&self.scope);
        let counts_as_false = |cause: &str, help: &str| {
            let source = &condition.source;
            let message = format!("the condition {source:?} counts as false, since {cause}");
            Problem::at(mark, message).help(help)
        };
        let warning = if self.take_unrendered_read() {
            Topic::ChartTemplates.warning(counts_as_false(UNRENDERED, RENDER_THE_CHART))
        } else {
            Topic::MissingFact.warning(match verdict {
                Ok(holds) => return Ok(holds),
                Err(EvaluationError::Fault(cause)) => return Err(Problem::at(mark, cause)),
                Err(EvaluationError::MissingFact(_)) => {
                    counts_as_false(NO_POD_SPEC, ASK_FOR_POD_SPEC)
                }
                Err(EvaluationError::RivalNamespaces) => {
                    counts_as_false(RIVAL_NAMESPACES, ONE_NAMESPACE)
                }
                Err(EvaluationError::TooManyNamespaces) => {
                    counts_as_false(&too_many_namespaces(), ONE_NAMESPACE)
                }
            })
        };
        // An operator's resource may stand for several kinds of pod.
        if !notices.contains(&warning) {
            notices.push(warning);
        }
        Ok(false)
    }

    /// Whether a template or a condition has read text with `{{` since the last call.
    pub fn take_unrendered_read(&self) -> bool {
        self.scope.take_unrendered_read()
    }

    /// The notes that say why an image's tag is missing, or was chosen among several.
    pub fn doubts(&self) -> impl Iterator<Item = Notice> {
        self.containers
            .iter()
            .filter_map(|container| container.image.as_ref()?.doubt.clone())
    }

    fn note_guessed_container(&self, notices: &mut Vec<Notice>) {
        if let Some(note) = &self.guess_note
            && !notices.contains(note)
        {
            notices.push(note.clone());
        }
    }

    /// The scopes in which to render `key`. A key that reads `container` is written once for each
    /// container that keeps running.
    fn scopes_for(&self, key: &Expression) -> Vec<TemplateScope> {
        let mut scopes = Vec::new();
        if key.uses().has(Name::Container) {
            for container in &self.containers {
                if container.role != ContainerRole::Init {
                    scopes.push(self.scope.clone().with_container(Some(container)));
                }
            }
        }
        if scopes.is_empty() {
            scopes.push(self.scope.clone());
        }
        scopes
    }
}
