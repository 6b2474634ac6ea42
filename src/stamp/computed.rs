//! Works out the keys and values that one assignment with templates stands for.

use indexmap::IndexMap;

use crate::diagnostic::{Notice, Topic};
use crate::expand::{Condition, EvaluationError, Expression, FactsRead, Name, TemplateScope};
use crate::k8s::{Container, ContainerRole, Draft, Facts, validation};
use crate::yaml::{Mark, Node, Problem};

const RIVAL_NAMESPACES: &str =
    "the input holds several Namespaces of that name, and they give different results";
const ONE_NAMESPACE: &str =
    "run podstamp on one environment at a time, or leave the other Namespaces out with --exclude";

/// What templates see of one pod.
pub struct PodView<'d> {
    /// One for each Namespace that may be the workload's, and at least one. Their `container` is the main one.
    scopes: Vec<TemplateScope>,
    containers: Vec<Container<'d>>,
    /// The note that is due if the main container is used.
    guess: Option<Notice>,
}

impl<'d> PodView<'d> {
    pub fn new(
        scope: TemplateScope,
        namespaces: &[Node<'_>],
        containers: Vec<Container<'d>>,
        guess: Option<Notice>,
    ) -> Self {
        let scopes = match namespaces {
            [] => vec![scope],
            _ => namespaces
                .iter()
                .map(|&namespace| scope.clone().with_namespace_object(namespace))
                .collect(),
        };
        Self {
            scopes,
            containers,
            guess,
        }
    }

    /// Why a tag is missing, or was a choice.
    pub fn doubts(&self) -> impl Iterator<Item = Notice> {
        self.containers
            .iter()
            .filter_map(|container| container.image.as_ref()?.doubt.clone())
    }

    fn note_guess(&self, notices: &mut Vec<Notice>) {
        notices.extend(self.guess.clone().filter(|guess| !notices.contains(guess)));
    }

    /// `mark` is where the workload is.
    pub fn meets(
        &self,
        condition: &Condition,
        mark: Mark,
        notices: &mut Vec<Notice>,
    ) -> Result<bool, Problem> {
        self.note_guess(notices);
        let verdicts: Result<Vec<_>, _> = self
            .scopes
            .iter()
            .map(|scope| condition.holds(scope))
            .collect();
        let verdicts = verdicts.map_err(|cause| Problem::at(mark, cause))?;
        if verdicts.contains(&true) && verdicts.contains(&false) {
            let message = format!(
                "the condition {:?} counts as false, since {RIVAL_NAMESPACES}",
                condition.source
            );
            notices
                .push(Topic::MissingFact.warning(Problem::at(mark, message).help(ONE_NAMESPACE)));
        }
        Ok(!verdicts.contains(&false))
    }

    /// Whether its Namespaces make different keys of `key`.
    fn disagrees_on(&self, key: &Expression) -> bool {
        self.scopes
            .windows(2)
            .any(|pair| key.render(&pair[0]).ok() != key.render(&pair[1]).ok())
    }

    /// One for each time that `key` is written.
    fn scopes(&self, key: &Expression) -> Vec<TemplateScope> {
        let running = self
            .containers
            .iter()
            .filter(|one| key.uses().has(Name::Container) && one.role != ContainerRole::Init);
        let with = |container| {
            self.scopes
                .iter()
                .map(move |scope| scope.clone().with_container(Some(container)))
        };
        let scopes: Vec<_> = running.flat_map(with).collect();
        if scopes.is_empty() {
            self.scopes.clone()
        } else {
            scopes
        }
    }
}

/// What an assignment's result depends on.
pub fn facts_of(key: &Expression, uses: FactsRead) -> Facts {
    // A key that is named after its container stays true whatever the image.
    if key.uses().has(Name::Container) {
        uses.without(Name::Container)
    } else {
        uses
    }
    .facts()
}

pub struct Computation<'a, 'd> {
    pub key: &'a Expression,
    /// `None` removes the keys.
    pub value: Option<&'a Expression>,
    pub draft: &'a Draft<'d>,
    pub notices: &'a mut Vec<Notice>,
}

/// What becomes of one key.
pub enum Computed {
    /// `None` removes it.
    Put(Option<String>),
    NotWanted,
    /// There is no one true value for it.
    Unknown,
}

impl Computation<'_, '_> {
    /// `views` are the pods that the draft speaks for: one, or all of them for a workload's own metadata.
    pub fn run(
        &mut self,
        views: &[PodView<'_>],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<IndexMap<String, Computed>, Problem> {
        let (mut results, mut size) = (IndexMap::new(), 0);
        if views.iter().any(|view| view.disagrees_on(self.key)) {
            self.warn(&self.key.source, RIVAL_NAMESPACES, ONE_NAMESPACE);
            return Ok(IndexMap::from([(
                self.key.source.clone(),
                Computed::Unknown,
            )]));
        }
        let uses_main = !self.key.uses().has(Name::Container)
            && self
                .value
                .is_some_and(|value| value.uses().has(Name::Container));
        for (view, scope) in views.iter().flat_map(|view| {
            view.scopes(self.key)
                .into_iter()
                .map(move |scope| (view, scope))
        }) {
            let Some(key) = self.render(self.key, &scope, &self.key.source)? else {
                results.insert(self.key.source.clone(), Computed::Unknown);
                continue;
            };
            let result = match self.value {
                None => Computed::Put(None),
                Some(_) if !is_wanted(&key) => Computed::NotWanted,
                Some(value) => {
                    if uses_main {
                        view.note_guess(self.notices);
                    }
                    self.render(value, &scope, &key)?
                        .map_or(Computed::Unknown, |text| Computed::Put(Some(text)))
                }
            };
            let result = match (results.get(&key), result) {
                (Some(Computed::Put(earlier)), Computed::Put(later)) if *earlier != later => {
                    self.warn_of_rivals(&key, view)
                }
                (Some(Computed::Unknown), _) => Computed::Unknown,
                (None, Computed::Put(Some(text))) => {
                    size += key.len() + text.len();
                    Computed::Put(Some(text))
                }
                (_, result) => result,
            };
            if size > validation::MAX_ANNOTATION_BYTES {
                let message = format!(
                    "the template for {} gives more than the limit of 256 KiB",
                    self.key.source
                );
                return Err(Problem::at(self.draft.mark, message));
            }
            results.insert(key, result);
        }
        Ok(results)
    }

    /// `None`, with a warning, if the workload lacks a fact.
    fn render(
        &mut self,
        expression: &Expression,
        scope: &TemplateScope,
        key: &str,
    ) -> Result<Option<String>, Problem> {
        match expression.render(scope) {
            Ok(text) => Ok(Some(text.into_owned())),
            Err(EvaluationError::Fault(cause)) => Err(Problem::at(self.draft.mark_of(key), cause)),
            Err(EvaluationError::MissingFact(fact)) => {
                let help = match &*fact {
                    "namespace" => "give one with --namespace, or add `| default('...')`",
                    "namespaceObject" => {
                        "put the Namespace in the input or in --live, and give its name with --namespace if the workload states none"
                    }
                    "file" => "name the files instead of piping them in, or add `| default('...')`",
                    _ => "add `| default('...')` after it, or leave the workload out with --except",
                };
                self.warn(key, &format!("{fact} is not known here"), help);
                Ok(None)
            }
        }
    }

    fn warn_of_rivals(&mut self, key: &str, view: &PodView<'_>) -> Computed {
        let has = |name| self.value.is_some_and(|value| value.uses().has(name));
        let (cause, help) = if has(Name::NamespaceObject) && view.scopes.len() > 1 {
            (RIVAL_NAMESPACES, ONE_NAMESPACE)
        } else if has(Name::Pod) && !self.key.uses().has(Name::Container) {
            (
                "its pod templates give it different values",
                "set it on the pods only, or read it from `object`",
            )
        } else {
            (
                "the containers give it different values",
                "put container.name in the key, or pick one container with containers.NAME",
            )
        };
        self.warn(key, cause, help);
        Computed::Unknown
    }

    fn warn(&mut self, key: &str, cause: &str, help: &str) {
        let outcome = if self.draft.has(key) {
            "keeps its old value"
        } else {
            "is not written"
        };
        let message = format!(
            "the {} {key} {outcome}, since {cause}",
            self.draft.field.singular()
        );
        self.notices.push(
            Topic::MissingFact
                .warning(Problem::at(self.draft.mark_of(key), message).help(help))
                .about_key(key),
        );
    }
}
