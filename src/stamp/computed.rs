//! Works out the keys and values that one assignment with templates stands for.

use indexmap::IndexMap;

use crate::diagnostic::{Notice, Topic};
use crate::expand::{Expression, Failure, Name, Scope, Uses};
use crate::k8s::{Container, Draft, Facts, Images, Role, Template, validation};
use crate::yaml::Problem;

/// What templates see of one pod.
pub struct PodView<'d> {
    /// Its `container` is the main one.
    pub scope: Scope,
    containers: Vec<Container<'d>>,
}

impl<'d> PodView<'d> {
    pub fn without_containers(scope: &Scope) -> Self {
        Self { scope: scope.clone().with_containers(&[]), containers: Vec::new() }
    }

    /// `main` is the name that the pod gives its default container.
    pub fn new(scope: &Scope, images: &Images, pod: &Template<'d>, main: Option<&str>, uses: Uses) -> Self {
        let containers = images.containers(pod).unwrap_or_default();
        let named = containers.iter().find(|container| main.is_some() && container.name == main);
        let scope = scope.clone().with_container(named.or(containers.iter().find(|one| one.role == Role::Regular)));
        Self { scope: if uses.has(Name::Containers) { scope.with_containers(&containers) } else { scope }, containers }
    }

    /// Why a tag is missing, or was a choice.
    pub fn doubts(&self) -> impl Iterator<Item = Notice> {
        self.containers.iter().filter_map(|container| container.image.as_ref()?.doubt.clone())
    }

    /// One for each time that `key` is written.
    fn scopes(&self, key: &Expression) -> Vec<Scope> {
        let running =
            self.containers.iter().filter(|container| key.uses().has(Name::Container) && container.role != Role::Init);
        let scopes: Vec<_> = running.map(|container| self.scope.clone().with_container(Some(container))).collect();
        if scopes.is_empty() { vec![self.scope.clone()] } else { scopes }
    }
}

/// What an assignment's result depends on.
pub fn facts_of(key: &Expression, uses: Uses) -> Facts {
    // A key that is named after its container stays true whatever the image.
    if key.uses().has(Name::Container) { uses.without(Name::Container) } else { uses }.facts()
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
        for scope in views.iter().flat_map(|view| view.scopes(self.key)) {
            let Some(key) = self.render(self.key, &scope, &self.key.source)? else {
                results.insert(self.key.source.clone(), Computed::Unknown);
                continue;
            };
            let result = match self.value {
                None => Computed::Put(None),
                Some(_) if !is_wanted(&key) => Computed::NotWanted,
                Some(value) => {
                    self.render(value, &scope, &key)?.map_or(Computed::Unknown, |text| Computed::Put(Some(text)))
                }
            };
            let result = match (results.get(&key), result) {
                (Some(Computed::Put(earlier)), Computed::Put(later)) if *earlier != later => self.warn_of_rivals(&key),
                (Some(Computed::Unknown), _) => Computed::Unknown,
                (None, Computed::Put(Some(text))) => {
                    size += key.len() + text.len();
                    Computed::Put(Some(text))
                }
                (_, result) => result,
            };
            if size > validation::MAX_ANNOTATION_BYTES {
                let message = format!("the template for {} gives more than the limit of 256 KiB", self.key.source);
                return Err(Problem::at(self.draft.mark, message));
            }
            results.insert(key, result);
        }
        Ok(results)
    }

    /// `None`, with a warning, if the workload lacks a fact.
    fn render(&mut self, expression: &Expression, scope: &Scope, key: &str) -> Result<Option<String>, Problem> {
        match expression.render(scope) {
            Ok(text) => Ok(Some(text.into_owned())),
            Err(Failure::Fault(cause)) => Err(Problem::at(self.draft.mark_of(key), cause)),
            Err(Failure::MissingFact(fact)) => {
                let help = match &*fact {
                    "namespace" => "give one with --namespace, or add `| default('...')`",
                    _ => "add `| default('...')` after it, or leave the workload out with --except",
                };
                self.warn(key, &format!("{fact} is not known here"), help);
                Ok(None)
            }
        }
    }

    fn warn_of_rivals(&mut self, key: &str) -> Computed {
        let help = "put container.name in the key, or pick one container with containers.NAME";
        self.warn(key, "the containers give it different values", help);
        Computed::Unknown
    }

    fn warn(&mut self, key: &str, cause: &str, help: &str) {
        let outcome = if self.draft.has(key) { "keeps its old value" } else { "is not written" };
        let message = format!("the {} {key} {outcome}, since {cause}", self.draft.field.singular());
        self.notices
            .push(Topic::MissingFact.warning(Problem::at(self.draft.mark_of(key), message).help(help)).about_key(key));
    }
}
