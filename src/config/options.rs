//! Every option, defined once. The flags, the config's keys and a function's ConfigMap all come from this table.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::assignment::{Assignment, Syntax, read_assignments};
use super::fields::ConfigEntry;
use super::patterns::{parse_boolean, parse_exclusion};
use super::requirement::Requirement;
use super::rule::{AssignmentTarget, ChecksumMode, Rule, RuleSource};
use super::selection::WorkloadPattern;
use super::settings::Config;
use super::vars::{parse_variable, read_vars};
use crate::expand::Condition;
use crate::k8s::{Field, Requester};
use crate::yaml::{Mark, Problem};

#[derive(Clone, Copy)]
pub struct Definition {
    /// In a config. The flag is this with dashes, unless `flag` says otherwise.
    pub key: &'static str,
    pub flag: Flag,
    pub scope: OptionScope,
    pub takes: Takes,
    pub heading: &'static str,
    pub help: &'static str,
    /// Takes one value, as the flag spells it.
    pub set: fn(&mut RuleBuilder<'_>, &str) -> Result<(), String>,
    /// Takes a map, which only a config can spell.
    pub set_map: Option<SetMap>,
    /// `None` if the rule does not use it, or if it does nothing to a workload by itself.
    pub needs: fn(&Rule) -> Option<(Input, Reach)>,
}

type SetMap = fn(&mut RuleBuilder<'_>, ConfigEntry<'_>) -> Result<(), Problem>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Long,
    WithShort(char),
    Named(&'static str),
    /// Only a config has the option.
    None,
}

/// Where a config has the key. A function's ConfigMap holds the keys of one rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OptionScope {
    Rule,
    Top,
    Both,
}

/// What an option takes, with the name of its value in the help.
#[derive(Clone, Copy)]
pub enum Takes {
    Switch,
    /// A switch that may also name a mode.
    Mode(&'static [&'static str]),
    Choice(&'static str, &'static [&'static str]),
    One(&'static str),
    Many(&'static str),
    /// Like `Many`, but what a value means depends on the options above it.
    Templates(&'static str),
}

/// What an option reads, from least to most. The webhook has one resource, and the library has no files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Resource,
    Release,
    Files,
}

/// What an option concerns, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The pods of the workloads that its rule selects.
    SelectedPods,
    /// Their own metadata too, even if they have no pod template.
    SelectedWorkloads,
    /// Any workload, whichever its rule selects.
    AllWorkloads,
}

/// A config and one rule of it, while their options are read.
pub struct RuleBuilder<'b> {
    pub config: &'b mut Config,
    pub rule: Rule,
    /// Paths are relative to it.
    pub folder: &'b Path,
    /// The line of the value at hand, if a config has it.
    pub line: Option<usize>,
    pub line_of: &'b dyn Fn(Mark) -> usize,
}

impl<'b> RuleBuilder<'b> {
    pub fn for_flags(config: &'b mut Config) -> Self {
        Self {
            config,
            rule: Rule::default(),
            folder: Path::new(""),
            line: None,
            line_of: &|_| 0,
        }
    }

    fn path(&self, text: &str) -> Result<PathBuf, String> {
        match text {
            "" => Err("the path is empty".to_owned()),
            "-" => Ok(text.into()),
            _ => Ok(self.folder.join(text)),
        }
    }

    fn assign(&mut self, field: Field, text: &str) -> Result<(), String> {
        let assignment = Assignment::parse(field, text, Syntax::of(self.rule.expand))?;
        self.rule.assignments.push(Assignment {
            line: self.line,
            ..assignment
        });
        Ok(())
    }

    fn assign_map(&mut self, field: Field, entry: ConfigEntry<'_>) -> Result<(), Problem> {
        let read = read_assignments(entry, field, Syntax::of(self.rule.expand))?.into_iter();
        self.rule
            .assignments
            .extend(read.map(|(one, mark)| Assignment {
                line: Some((self.line_of)(mark)),
                ..one
            }));
        Ok(())
    }

    fn assume_namespace(&mut self, name: &str) -> Result<(), String> {
        if !name.is_empty() && self.config.namespace.get_or_insert_with(|| name.to_owned()) != name
        {
            let cause = "two rules assume different namespaces, and a run has one";
            return Err(format!(
                "{cause}; to select by namespace, write `only: [NAMESPACE/*/*]`"
            ));
        }
        Ok(())
    }

    fn resolve_conflicts(&mut self, policy: &str) -> Result<(), String> {
        self.rule.on_conflict = Some(choice(policy)?);
        if self.rule.source == RuleSource::Flags {
            self.config.on_conflict = self.rule.on_conflict;
        }
        Ok(())
    }
}

fn switch(text: &str) -> Result<bool, String> {
    parse_boolean(text).ok_or_else(|| format!("{text:?} is neither true nor false"))
}

fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = choices.map(|choice| choice.get_name().to_owned()).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
}

fn checksum_mode(text: &str) -> Result<Option<ChecksumMode>, String> {
    ChecksumMode::parse_switch(text)
        .ok_or_else(|| format!("{text:?} is not one of true, false, precise"))
}

fn on_pods(is_used: bool, input: Input) -> Option<(Input, Reach)> {
    is_used.then_some((input, Reach::SelectedPods))
}

fn assigns(rule: &Rule, field: Field) -> Option<(Input, Reach)> {
    let reach = if rule.target == AssignmentTarget::Pods {
        Reach::SelectedPods
    } else {
        Reach::SelectedWorkloads
    };
    rule.assignments
        .iter()
        .any(|one| one.field == field)
        .then_some((Input::Resource, reach))
}

fn requires(rule: &Rule, field: Field) -> Option<(Input, Reach)> {
    on_pods(
        rule.requirements.iter().any(|one| one.field == field),
        Input::Resource,
    )
}

const COPY: &str = "Copy and move";
const SET: &str = "Set";
const REQUIRE: &str = "Require";
const CLUSTER: &str = "Running objects";
const SELECT: &str = "Select";
const MESSAGES: &str = "Messages";

/// What most rows have in common.
const fn row(
    key: &'static str,
    takes: Takes,
    heading: &'static str,
    help: &'static str,
    set: fn(&mut RuleBuilder<'_>, &str) -> Result<(), String>,
) -> Definition {
    Definition {
        key,
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes,
        heading,
        help,
        set,
        set_map: None,
        needs: |_| None,
    }
}

impl Definition {
    const fn needs(self, needs: fn(&Rule) -> Option<(Input, Reach)>) -> Self {
        Self { needs, ..self }
    }

    const fn flag(self, flag: Flag) -> Self {
        Self { flag, ..self }
    }

    const fn scope(self, scope: OptionScope) -> Self {
        Self { scope, ..self }
    }

    const fn or_map(self, set_map: SetMap) -> Self {
        Self {
            set_map: Some(set_map),
            ..self
        }
    }

    /// The keys that a config has at `scope`.
    pub fn at(scope: OptionScope) -> impl Iterator<Item = &'static Self> + Clone {
        OPTIONS
            .iter()
            .filter(move |option| option.scope == scope || option.scope == OptionScope::Both)
    }
}

/// The options are read in this order.
#[rustfmt::skip]
#[allow(clippy::unit_arg, reason = "it keeps each row short")]
pub const OPTIONS: &[Definition] = &[
    row("exclude", Takes::Many("GLOB"), "Input", "Leave out the files and folders whose name or path matches",
        |to, text| Ok(to.config.exclude.push(parse_exclusion(text)?)))
        .scope(OptionScope::Top),
    row("kbld", Takes::Switch, COPY, "Copy kbld's annotations to the pods",
        |to, text| Ok(to.rule.kbld = switch(text)?))
        .needs(|rule| on_pods(rule.kbld, Input::Resource)),
    row("copy", Takes::Many("PATTERNS"), COPY, "Copy the annotations whose keys match: globs, separated by commas; `!glob` excludes",
        |to, text| Ok(to.rule.copy.push(text.parse()?)))
        .needs(|rule| on_pods(!rule.copy.is_empty(), Input::Resource)),
    row("move", Takes::Many("PATTERNS"), COPY, "Like --copy, and remove them from the workload",
        |to, text| Ok(to.rule.moves.push(text.parse()?)))
        .needs(|rule| on_pods(!rule.moves.is_empty(), Input::Resource)),
    row("copyLabels", Takes::Many("PATTERNS"), COPY, "Like --copy, for labels",
        |to, text| Ok(to.rule.copy_labels.push(text.parse()?)))
        .needs(|rule| on_pods(!rule.copy_labels.is_empty(), Input::Resource)),
    row("onConflict", Takes::Choice("POLICY", &["overwrite", "keep", "error"]), COPY,
        "What to do when the pod holds a copied key with another value [default: overwrite]",
        |to, text| to.resolve_conflicts(text)),
    row("expand", Takes::Switch, SET, "Read --annotate and --label as templates, as in 'version={{ container.tag | label }}'",
        |to, text| Ok(to.rule.expand = switch(text)?)),
    row("annotate", Takes::Templates("KEY=VALUE"), SET, "Set a pod annotation; `KEY-` or `PATTERN-` removes",
        |to, text| to.assign(Field::Annotations, text))
        .or_map(|to, entry| to.assign_map(Field::Annotations, entry))
        .needs(|rule| assigns(rule, Field::Annotations)),
    row("label", Takes::Templates("KEY=VALUE"), SET, "Set a pod label; `KEY-` or `PATTERN-` removes",
        |to, text| to.assign(Field::Labels, text))
        .or_map(|to, entry| to.assign_map(Field::Labels, entry))
        .needs(|rule| assigns(rule, Field::Labels)),
    row("ifAbsent", Takes::Switch, SET, "Set those keys only where they have no value yet",
        |to, text| Ok(to.rule.if_absent = switch(text)?)),
    row("target", Takes::Choice("WHERE", &["pods", "workload", "both"]), SET, "Where those keys go [default: pods]",
        |to, text| Ok(to.rule.target = choice(text)?)),
    row("vars", Takes::Many("NAME=VALUE"), SET, "Give templates a value as vars.NAME, in every rule",
        |to, text| Ok(to.config.vars.extend([parse_variable(text)?])))
        .or_map(|to, entry| Ok(to.config.vars.extend(read_vars(entry)?)))
        .flag(Flag::Named("var")).scope(OptionScope::Top),
    row("values", Takes::Many("FILE"), SET, "Apply the podAnnotations and podLabels of a Helm values file",
        |to, text| Ok(to.rule.values.push(to.path(text)?)))
        .needs(|rule| on_pods(!rule.values.is_empty(), Input::Files)),
    row("set", Takes::Many("PATH=VALUE"), SET, "Set podAnnotations or podLabels in Helm's syntax: [COMPONENT.]podAnnotations.KEY=VALUE",
        |to, text| Ok(to.rule.set.push(text.parse()?)))
        .needs(|rule| on_pods(!rule.set.is_empty(), Input::Release)),
    row("imageTags", Takes::Switch, SET, "Write each container's image and tag, as they were before kbld resolved them",
        |to, text| Ok(to.rule.image_tags = switch(text)?))
        .needs(|rule| on_pods(rule.image_tags, Input::Resource)),
    row("checksums", Takes::Mode(&["plain", "precise"]), SET,
        "Write a checksum of the ConfigMaps and Secrets that each pod uses; `precise` covers exactly what it reads",
        |to, text| Ok(to.rule.checksums = checksum_mode(text)?))
        .needs(|rule| on_pods(rule.checksums.is_some(), Input::Release)),
    row("keptn", Takes::Switch, SET, "Append a KeptnAppCreationRequest for each application",
        |to, text| Ok(to.rule.keptn = switch(text)?))
        .needs(|rule| on_pods(rule.keptn, Input::Resource)),
    row("requireLabels", Takes::Many("KEY[=GLOB]"), REQUIRE, "Fail unless every selected pod has this label once it is stamped",
        |to, text| Ok(to.rule.requirements.push(Requirement::parse(Field::Labels, text)?)))
        .flag(Flag::Named("require-label")).needs(|rule| requires(rule, Field::Labels)),
    row("requireAnnotations", Takes::Many("KEY[=GLOB]"), REQUIRE, "The same for an annotation",
        |to, text| Ok(to.rule.requirements.push(Requirement::parse(Field::Annotations, text)?)))
        .flag(Flag::Named("require-annotation")).needs(|rule| requires(rule, Field::Annotations)),
    row("preserveFrom", Takes::Many("PATH"), CLUSTER, "Like --live, and carry over the annotations that were added by hand",
        |to, text| Ok(to.rule.preserve_from.push(to.path(text)?)))
        .needs(|rule| (!rule.preserve_from.is_empty()).then_some((Input::Files, Reach::AllWorkloads))),
    row("live", Takes::Many("PATH"), CLUSTER, "Read the running objects, and leave alone those that would refuse a change, such as Jobs",
        |to, text| Ok(to.rule.live.push(to.path(text)?)))
        .needs(|rule| (!rule.live.is_empty()).then_some((Input::Files, Reach::AllWorkloads))),
    row("only", Takes::Many("WORKLOADS"), SELECT, "Apply the flags only to these workloads: KIND or [NAMESPACE/]KIND/NAME, with globs and commas",
        |to, text| Ok(to.rule.selection.only.extend(WorkloadPattern::parse_list(text)?))),
    row("except", Takes::Many("WORKLOADS"), SELECT, "Do not apply the flags to these workloads, named as for --only",
        |to, text| Ok(to.rule.selection.except.extend(WorkloadPattern::parse_list(text)?))),
    row("selector", Takes::Many("SELECTOR"), SELECT, "Apply the flags only to workloads whose own labels match",
        |to, text| Ok(to.rule.selection.selector.push(text.parse()?)))
        .flag(Flag::WithShort('l')),
    row("when", Takes::One("EXPRESSION"), SELECT, "Apply the flags only to pods for which this holds, as in 'pod.spec.volumes'",
        |to, text| Ok(to.rule.selection.when = Some(Condition::compile(text)?))),
    row("skip", Takes::Many("WORKLOADS"), SELECT, "Leave these workloads out of the whole run: markers, rules and flags",
        |to, text| Ok(to.config.skip.extend(WorkloadPattern::parse_list(text)?)))
        .scope(OptionScope::Top),
    row("ownedPods", Takes::Switch, SELECT, "In the webhook, also stamp the Pods that a controller creates",
        |to, text| Ok(to.rule.owned_pods = switch(text)?))
        .flag(Flag::None),
    row("namespace", Takes::One("NAMESPACE"), SELECT, "The namespace assumed for resources that state none; it is never written",
        |to, text| to.assume_namespace(text))
        .flag(Flag::WithShort('n')),
    row("strict", Takes::Switch, MESSAGES, "Parse every document, refuse empty input, and turn warnings into errors",
        |to, text| Ok(to.config.strict |= switch(text)?)),
    row("allow", Takes::Many("NAME"), MESSAGES, "Silence the warnings or notes whose first line ends in [NAME]",
        |to, text| Ok(to.config.allowed.push(text.parse()?)))
        .scope(OptionScope::Both),
];

/// The key of each option that `rule` uses, with what it reads and what it concerns.
pub fn needs(rule: &Rule) -> impl Iterator<Item = (&'static str, Input, Reach)> {
    OPTIONS
        .iter()
        .filter_map(|option| (option.needs)(rule).map(|(input, reach)| (option.key, input, reach)))
}

impl Config {
    /// The same origin, for as long as the config lives.
    pub fn own_origin(&self, origin: Requester<'_>) -> Requester<'_> {
        let file_named = |name: &str| {
            self.rules.iter().find_map(|rule| match &rule.source {
                RuleSource::Config { file, .. } if **file == *name => Some(&**file),
                _ => None,
            })
        };
        match origin {
            Requester::Line(file, line) => {
                Requester::Line(file_named(file).unwrap_or_default(), line)
            }
            Requester::Marker(key) => Requester::Marker(key),
            Requester::Flag(key) => Requester::Flag(key),
            Requester::Webhook => Requester::Webhook,
        }
    }

    /// Where an option that holds for the whole run, such as `live`, was given.
    pub fn origin_of(&self, key: &'static str) -> Option<Requester<'_>> {
        let is_used = OPTIONS.iter().find(|option| option.key == key)?.needs;
        Some(
            self.rules
                .iter()
                .rfind(|rule| is_used(rule).is_some())?
                .source
                .origin(key, None),
        )
    }
}
