//! Every option, defined once. The flags, the config's keys and a function's ConfigMap all come from this table.

use clap::ValueEnum;

use super::definition::{Definition, Flag, Input, OptionAction, OptionScope, Reach, Takes};
use super::patterns::{parse_boolean, parse_exclusion};
use super::requirement::Requirement;
use super::rule::{AssignmentTarget, ChecksumMode, Rule};
use super::selection::WorkloadPattern;
use super::vars::{set_variable, set_variables};
use crate::expand::Condition;
use crate::k8s::Field;

const INPUT: &str = "Input";
const COPY: &str = "Copy and move";
const SET: &str = "Set";
const REQUIRE: &str = "Require";
const CLUSTER: &str = "Running objects";
const SELECT: &str = "Select";
const MESSAGES: &str = "Messages";

/// The options are read in this order, so `expand` must come before `annotate` and `label`.
pub const OPTIONS: &[Definition] = &[
    Definition {
        key: "exclude",
        flag: Flag::Long,
        scope: OptionScope::Top,
        takes: Takes::Many("GLOB"),
        heading: INPUT,
        help: "Leave out the files and folders whose name or path matches",
        set: |builder, text| {
            builder.config.exclude.push(parse_exclusion(text)?);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "kbld",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: COPY,
        help: "Copy kbld's annotations to the pods",
        set: |builder, text| {
            builder.rule.kbld = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| rule.kbld),
    },
    Definition {
        key: "copy",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATTERNS"),
        heading: COPY,
        help: "Copy the annotations whose keys match: globs, separated by commas; `!glob` excludes",
        set: |builder, text| {
            builder.rule.copy.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| !rule.copy.is_empty()),
    },
    Definition {
        key: "move",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATTERNS"),
        heading: COPY,
        help: "Like --copy, and remove them from the workload",
        set: |builder, text| {
            builder.rule.moves.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| !rule.moves.is_empty()),
    },
    Definition {
        key: "copyLabels",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATTERNS"),
        heading: COPY,
        help: "Like --copy, for labels",
        set: |builder, text| {
            builder.rule.copy_labels.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| !rule.copy_labels.is_empty()),
    },
    Definition {
        key: "onConflict",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Choice("POLICY", &["overwrite", "keep", "error"]),
        heading: COPY,
        help: "What to do when the pod holds a copied key with another value [default: overwrite]",
        set: |builder, text| {
            builder.set_conflict_policy(parse_choice(text)?);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "expand",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: SET,
        help: "Read --annotate and --label as templates, as in 'version={{ container.tag | label }}'",
        set: |builder, text| {
            builder.rule.expand = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "annotate",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Templates("KEY=VALUE"),
        heading: SET,
        help: "Set a pod annotation; `KEY-` or `PATTERN-` removes",
        set: |builder, text| builder.assign(Field::Annotations, text),
        set_map: Some(|builder, entry| builder.assign_map(Field::Annotations, entry)),
        action: on_target(|rule| assigns(rule, Field::Annotations)),
    },
    Definition {
        key: "label",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Templates("KEY=VALUE"),
        heading: SET,
        help: "Set a pod label; `KEY-` or `PATTERN-` removes",
        set: |builder, text| builder.assign(Field::Labels, text),
        set_map: Some(|builder, entry| builder.assign_map(Field::Labels, entry)),
        action: on_target(|rule| assigns(rule, Field::Labels)),
    },
    Definition {
        key: "ifAbsent",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: SET,
        help: "Set those keys only where they have no value yet",
        set: |builder, text| {
            builder.rule.if_absent = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "target",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Choice("WHERE", &["pods", "workload", "both"]),
        heading: SET,
        help: "Where those keys go [default: pods]",
        set: |builder, text| {
            builder.rule.target = parse_choice(text)?;
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "vars",
        flag: Flag::Named("var"),
        scope: OptionScope::Top,
        takes: Takes::Many("NAME=VALUE"),
        heading: SET,
        help: "Give templates a value as vars.NAME, in every rule",
        set: |builder, text| set_variable(&mut builder.config.vars, text),
        set_map: Some(|builder, entry| set_variables(&mut builder.config.vars, entry)),
        action: None,
    },
    Definition {
        key: "values",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("FILE"),
        heading: SET,
        help: "Apply the podAnnotations and podLabels of a Helm values file",
        set: |builder, text| {
            builder.rule.values.push(builder.path(text)?);
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Files, |rule| !rule.values.is_empty()),
    },
    Definition {
        key: "set",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATH=VALUE"),
        heading: SET,
        help: "Set podAnnotations or podLabels in Helm's syntax: [COMPONENT.]podAnnotations.KEY=VALUE",
        set: |builder, text| {
            builder.rule.set.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Release, |rule| !rule.set.is_empty()),
    },
    Definition {
        key: "imageTags",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: SET,
        help: "Write each container's image and tag, as they were before kbld resolved them",
        set: |builder, text| {
            builder.rule.image_tags = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| rule.image_tags),
    },
    Definition {
        key: "checksums",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Mode(&["plain", "precise"]),
        heading: SET,
        help: "Write a checksum of the ConfigMaps and Secrets that each pod uses; `precise` covers exactly what it reads",
        set: |builder, text| {
            builder.rule.checksums = parse_checksum_mode(text)?;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Release, |rule| rule.checksums.is_some()),
    },
    Definition {
        key: "keptn",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: SET,
        help: "Append a KeptnAppCreationRequest for each application",
        set: |builder, text| {
            builder.rule.keptn = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| rule.keptn),
    },
    Definition {
        key: "requireLabels",
        flag: Flag::Named("require-label"),
        scope: OptionScope::Rule,
        takes: Takes::Many("KEY[=GLOB]"),
        heading: REQUIRE,
        help: "Fail unless every selected pod has this label once it is stamped",
        set: |builder, text| {
            let requirement = Requirement::parse(Field::Labels, text)?;
            builder.rule.requirements.push(requirement);
            builder.config.has_requirement = true;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| requires(rule, Field::Labels)),
    },
    Definition {
        key: "requireAnnotations",
        flag: Flag::Named("require-annotation"),
        scope: OptionScope::Rule,
        takes: Takes::Many("KEY[=GLOB]"),
        heading: REQUIRE,
        help: "The same for an annotation",
        set: |builder, text| {
            let requirement = Requirement::parse(Field::Annotations, text)?;
            builder.rule.requirements.push(requirement);
            builder.config.has_requirement = true;
            Ok(())
        },
        set_map: None,
        action: on_selected_pods(Input::Resource, |rule| requires(rule, Field::Annotations)),
    },
    Definition {
        key: "preserveFrom",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATH"),
        heading: CLUSTER,
        help: "Like --live, and carry over the annotations that were added by hand",
        set: |builder, text| {
            builder.rule.preserve_from.push(builder.path(text)?);
            Ok(())
        },
        set_map: None,
        action: on_all_workloads(|rule| !rule.preserve_from.is_empty()),
    },
    Definition {
        key: "live",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("PATH"),
        heading: CLUSTER,
        help: "Read the running objects, and leave alone those that would refuse a change, such as Jobs",
        set: |builder, text| {
            builder.rule.live.push(builder.path(text)?);
            Ok(())
        },
        set_map: None,
        action: on_all_workloads(|rule| !rule.live.is_empty()),
    },
    Definition {
        key: "only",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("WORKLOADS"),
        heading: SELECT,
        help: "Apply the flags only to these workloads: KIND or [NAMESPACE/]KIND/NAME, with globs and commas",
        set: |builder, text| {
            let patterns = WorkloadPattern::parse_list(text)?;
            builder.rule.selection.only.extend(patterns);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "except",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Many("WORKLOADS"),
        heading: SELECT,
        help: "Do not apply the flags to these workloads, named as for --only",
        set: |builder, text| {
            let patterns = WorkloadPattern::parse_list(text)?;
            builder.rule.selection.except.extend(patterns);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "selector",
        flag: Flag::WithShort('l'),
        scope: OptionScope::Rule,
        takes: Takes::Many("SELECTOR"),
        heading: SELECT,
        help: "Apply the flags only to workloads whose own labels match",
        set: |builder, text| {
            builder.rule.selection.selector.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "when",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::One("EXPRESSION"),
        heading: SELECT,
        help: "Apply the flags only to pods for which this holds, as in 'pod.spec.volumes'",
        set: |builder, text| {
            builder.rule.selection.when = Some(Condition::compile(text)?);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "skip",
        flag: Flag::Long,
        scope: OptionScope::Top,
        takes: Takes::Many("WORKLOADS"),
        heading: SELECT,
        help: "Leave these workloads out of the whole run: markers, rules and flags",
        set: |builder, text| {
            let patterns = WorkloadPattern::parse_list(text)?;
            builder.config.skip.extend(patterns);
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "ownedPods",
        flag: Flag::None,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: SELECT,
        help: "In the webhook, also stamp the Pods that a controller creates",
        set: |builder, text| {
            builder.rule.owned_pods = parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "namespace",
        flag: Flag::WithShort('n'),
        scope: OptionScope::Rule,
        takes: Takes::One("NAMESPACE"),
        heading: SELECT,
        help: "The namespace assumed for resources that state none; it is never written",
        set: |builder, text| builder.assume_namespace(text),
        set_map: None,
        action: None,
    },
    Definition {
        key: "strict",
        flag: Flag::Long,
        scope: OptionScope::Rule,
        takes: Takes::Switch,
        heading: MESSAGES,
        help: "Parse every document, refuse empty input, and turn warnings into errors",
        set: |builder, text| {
            builder.config.strict |= parse_switch(text)?;
            Ok(())
        },
        set_map: None,
        action: None,
    },
    Definition {
        key: "allow",
        flag: Flag::Long,
        scope: OptionScope::Both,
        takes: Takes::Many("NAME"),
        heading: MESSAGES,
        help: "Silence the warnings or notes whose first line ends in [NAME]",
        set: |builder, text| {
            builder.config.allowed.push(text.parse()?);
            Ok(())
        },
        set_map: None,
        action: None,
    },
];

impl Definition {
    /// The options that a config has at `scope`.
    pub fn at(scope: OptionScope) -> impl Iterator<Item = &'static Self> {
        OPTIONS
            .iter()
            .filter(move |option| option.scope == scope || option.scope == OptionScope::Both)
    }
}

const fn on_selected_pods(input: Input, is_used_by: fn(&Rule) -> bool) -> Option<OptionAction> {
    Some(OptionAction {
        is_used_by,
        input,
        reach: |_| Reach::SelectedPods,
    })
}

/// For an option whose keys go where `--target` says.
const fn on_target(is_used_by: fn(&Rule) -> bool) -> Option<OptionAction> {
    Some(OptionAction {
        is_used_by,
        input: Input::Resource,
        reach: |rule| match rule.target {
            AssignmentTarget::Pods => Reach::SelectedPods,
            AssignmentTarget::Workload | AssignmentTarget::Both => Reach::SelectedWorkloads,
        },
    })
}

/// For an option that reads the running objects from files.
const fn on_all_workloads(is_used_by: fn(&Rule) -> bool) -> Option<OptionAction> {
    Some(OptionAction {
        is_used_by,
        input: Input::Files,
        reach: |_| Reach::AllWorkloads,
    })
}

fn assigns(rule: &Rule, field: Field) -> bool {
    rule.assignments
        .iter()
        .any(|assignment| assignment.field == field)
}

fn requires(rule: &Rule, field: Field) -> bool {
    rule.requirements
        .iter()
        .any(|requirement| requirement.field == field)
}

fn parse_switch(text: &str) -> Result<bool, String> {
    parse_boolean(text).ok_or_else(|| format!("{text:?} is neither true nor false"))
}

fn parse_choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    let ignore_case = true;
    if let Ok(choice) = T::from_str(text, ignore_case) {
        return Ok(choice);
    }
    let choices = T::value_variants().iter().filter_map(T::to_possible_value);
    let names: Vec<_> = choices.map(|choice| choice.get_name().to_owned()).collect();
    Err(format!("{text:?} is not one of {}", names.join(", ")))
}

/// `None` stands for `false`.
fn parse_checksum_mode(text: &str) -> Result<Option<ChecksumMode>, String> {
    ChecksumMode::parse_switch(text)
        .ok_or_else(|| format!("{text:?} is not one of true, false, precise"))
}
