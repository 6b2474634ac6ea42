//! The rules of a run, and the settings that hold for all of them.

use glob::Pattern;

use super::rule::{OnConflict, Rule, RuleSource};
use super::selection::WorkloadPattern;
use crate::diagnostic::{Collector, Diagnostic, Topic};
use crate::expand::Vars;
use crate::k8s::Kinds;
use crate::yaml::Problem;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub kinds: Kinds,
    pub rules: Vec<Rule>,
    /// The policy for markers, and for rules that state none.
    pub on_conflict: Option<OnConflict>,
    /// The namespace of the resources that state none.
    pub namespace: Option<String>,
    /// The run is a gate: some rule has `requireLabels` or `requireAnnotations`.
    pub has_requirement: bool,
    pub strict: bool,
    /// The warnings and notes to silence.
    pub allowed: Vec<Topic>,
    /// Files and folders to leave out of the input.
    pub exclude: Vec<Pattern>,
    /// Workloads to leave out of the whole run.
    pub skip: Vec<WorkloadPattern>,
    pub vars: Vars,
}

impl Config {
    /// Adds a second config file, or a function's config, whose rules apply after this one's.
    pub fn add_config(&mut self, later: Self) -> Result<(), Diagnostic> {
        if let (Some(first), Some(second)) = (&self.namespace, &later.namespace)
            && first != second
        {
            let message = format!(
                "{} assumes the namespace {first:?} and {} assumes {second:?}, but a run has one",
                self.place_of_namespace(),
                later.place_of_namespace()
            );
            let help = "to select by namespace, write `only: [NAMESPACE/*/*]`";
            return Err(Problem::new(message).help(help).into());
        }
        self.extend(later);
        Ok(())
    }

    /// Such as `team.yaml:4`.
    fn place_of_namespace(&self) -> String {
        for rule in &self.rules {
            if let RuleSource::Config { file, lines, .. } = &rule.source
                && let Some((_, line)) = lines.iter().find(|(key, _)| *key == "namespace")
            {
                return format!("{file}:{line}");
            }
        }
        "a config".to_owned()
    }

    /// Adds the flags. Their rule applies last, and their namespace wins.
    pub fn extend(&mut self, later: Self) {
        let Self {
            kinds,
            rules,
            on_conflict,
            namespace,
            has_requirement,
            strict,
            allowed,
            exclude,
            skip,
            vars,
        } = later;
        self.kinds.custom.extend(kinds.custom);
        self.rules.extend(rules);
        self.on_conflict = on_conflict.or(self.on_conflict);
        self.namespace = namespace.or(self.namespace.take());
        self.has_requirement |= has_requirement;
        self.strict |= strict;
        self.allowed.extend(allowed);
        self.exclude.extend(exclude);
        self.skip.extend(skip);
        self.vars.extend(vars);
    }

    /// Refuses a template that uses a variable which is missing or empty.
    pub fn check_vars(&self) -> Result<(), Diagnostic> {
        for rule in &self.rules {
            for assignment in &rule.assignments {
                if let Err(cause) = assignment.check_vars(&self.vars) {
                    let option = rule.source.option(assignment.option());
                    return Err(rule.source.problem(format!("{option}: {cause}")).into());
                }
            }
        }
        Ok(())
    }

    /// The namespace of a resource, if it is known. `stated` is its `metadata.namespace`.
    pub fn namespace_of<'n>(&'n self, stated: Option<&'n str>) -> Option<&'n str> {
        stated.or(self.namespace.as_deref())
    }

    /// Like `namespace_of`, with kubectl's usual default as the last resort.
    pub fn namespace_or_default<'n>(&'n self, stated: Option<&'n str>) -> &'n str {
        self.namespace_of(stated).unwrap_or("default")
    }

    /// Whether any rule has `--live`.
    pub fn has_live_option(&self) -> bool {
        self.rules.iter().any(|rule| !rule.live.is_empty())
    }

    pub fn collector(&self) -> Collector {
        Collector::new(self.strict, &self.allowed)
    }
}
