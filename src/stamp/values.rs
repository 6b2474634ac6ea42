//! Gives `podAnnotations` and `podLabels` to the workloads that their path names.

use std::collections::{BTreeMap, HashMap};

use super::components::{Candidate, Components, fold};

use super::subject::Subject;
use crate::config::{Config, PodValue, Rule, RuleSource, SetItem, Setting, read_values};
use crate::diagnostic::{Collector, Diagnostic, Notice, Source, Topic};
use crate::k8s::Cause;
use crate::stream::{Address, Release, RuleFiles};
use crate::yaml::Problem;

const GLOBAL: &str = "global";

/// For each rule.
pub struct Values(Vec<OfRule>);

/// One rule's values, weakest first.
struct OfRule {
    source: RuleSource,
    files: Vec<Source>,
    entries: Vec<Entry>,
    /// The indexes of the entries that reach each workload.
    reaching: HashMap<Address, Vec<usize>>,
}

struct Entry {
    /// `None` for `--set`.
    file: Option<usize>,
    value: PodValue,
}

impl Entry {
    fn strength(&self) -> (bool, usize) {
        let path = &self.value.path;
        (
            self.file.is_none(),
            if *path == [GLOBAL] { 0 } else { path.len() + 1 },
        )
    }
}

impl OfRule {
    fn read(
        rule: &Rule,
        files: &mut dyn RuleFiles,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut values = Self {
            source: rule.source.clone(),
            files: Vec::new(),
            entries: Vec::new(),
            reaching: HashMap::new(),
        };
        for (index, path) in rule.values.iter().enumerate() {
            let source = files.values(path)?;
            let file = read_values(&source, messages)?;
            values
                .entries
                .retain(|earlier| !file.cancels(&earlier.value));
            values
                .entries
                .extend(file.values.into_iter().map(|value| Entry {
                    file: Some(index),
                    value,
                }));
            values.files.push(source);
        }
        for item in rule.set.iter().flat_map(|set| &set.0) {
            match item {
                SetItem::Value(value) => values.entries.push(Entry {
                    file: None,
                    value: value.clone(),
                }),
                SetItem::NullMap { path, field } => {
                    values
                        .entries
                        .retain(|Entry { value, .. }| (&value.path, value.field) != (path, *field));
                }
            }
        }
        for entry in values
            .entries
            .iter()
            .filter(|entry| entry.value.setting == Setting::Templated)
        {
            let message = format!(
                "{} in {} holds `{{{{`, so it is left for the chart to render",
                entry.value.key,
                values.name(entry)
            );
            let problem = Problem::new(message).help("--annotate writes such text as it is");
            messages.push(values.locate(entry, Topic::TemplatedValue.warning(problem)));
        }
        values.entries.sort_by_key(Entry::strength);
        Ok(values)
    }

    fn name(&self, entry: &Entry) -> String {
        let map = PodValue::map_name(entry.value.field);
        let path = entry
            .value
            .path
            .iter()
            .map(String::as_str)
            .chain([map])
            .collect::<Vec<_>>()
            .join(".");
        if entry.file.is_none() {
            format!("{} {path}", self.source.option("set"))
        } else {
            path
        }
    }

    fn locate(&self, entry: &Entry, notice: Notice) -> Diagnostic {
        match entry.file.zip(entry.value.mark) {
            Some((file, mark)) => self.files[file].locate(Notice {
                problem: notice.problem.or_at(mark),
                ..notice
            }),
            None => notice.into(),
        }
    }

    /// Decides which workloads each entry reaches.
    fn aim(
        &mut self,
        components: &Components<'_>,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut by_path = indexmap::IndexMap::<_, Vec<_>>::new();
        for (index, entry) in self.entries.iter().enumerate() {
            by_path
                .entry((entry.file.is_none(), &entry.value.path))
                .or_default()
                .push(index);
        }
        let mut reaching = HashMap::<_, Vec<_>>::new();
        for indexes in by_path.into_values() {
            let mut complaints = Vec::new();
            let picked = self.resolve(&self.entries[indexes[0]], components, &mut complaints)?;
            if !self.is_applied_by_chart(&indexes, components) {
                messages.append(&mut complaints);
            }
            for index in indexes {
                let entry @ Entry { file, value } = &self.entries[index];
                // A chart that has put the key there has run `tpl` on it, and its result is the right one.
                let is_rendered = |one: &&Candidate<'_>| {
                    file.is_some() && value.is_for_helm_too() && one.has_rendered(value)
                };
                for candidate in self
                    .leave_to_chart(entry, &picked, components, messages)
                    .into_iter()
                    .filter(|one| !is_rendered(one))
                {
                    reaching.entry(candidate.address).or_default().push(index);
                }
            }
        }
        reaching
            .values_mut()
            .for_each(|indexes| indexes.sort_unstable());
        self.reaching = reaching;
        Ok(())
    }

    /// Whether the chart has put these entries of a file somewhere, so that it must know their path.
    fn is_applied_by_chart(&self, indexes: &[usize], components: &Components<'_>) -> bool {
        let entries = indexes.iter().map(|&index| &self.entries[index]);
        let mut settings = entries
            .filter(|entry| entry.value.setting != Setting::Remove)
            .peekable();
        settings.peek().is_some()
            && settings.all(|entry| {
                entry.file.is_some() && components.rendered_with(&entry.value).is_some()
            })
    }

    /// If the chart has put `entry` on some of the `picked` workloads, it left the others out on purpose.
    fn leave_to_chart<'c, 'r>(
        &self,
        entry: &Entry,
        picked: &[&'c Candidate<'r>],
        components: &Components<'_>,
        messages: &mut Vec<Diagnostic>,
    ) -> Vec<&'c Candidate<'r>> {
        let PodValue {
            path, key, setting, ..
        } = &entry.value;
        let is_the_charts =
            entry.file.is_some() && *path != [GLOBAL] && *setting != Setting::Templated;
        let rendered = components
            .rendered_with(&entry.value)
            .filter(|_| is_the_charts);
        let (having, others): (Vec<_>, Vec<_>) = picked
            .iter()
            .partition(|candidate| rendered.is_some_and(|all| all.contains(&candidate.address)));
        let (Some(first), Some(other)) = (having.first(), others.first()) else {
            return picked.to_vec();
        };
        let more = if others.len() > 1 {
            format!(" and {} more", others.len() - 1)
        } else {
            String::new()
        };
        let (first, other, name): (&&Candidate<'_>, &&Candidate<'_>, _) =
            (first, other, self.name(entry));
        let message = format!(
            "the chart has put {key} of {name} on {}, so it is not put on {}{more}",
            first.name, other.name
        );
        let problem = Problem::new(message).help("`global` and --set reach every workload");
        messages.push(self.locate(entry, Topic::ChartHandles.note(problem)));
        having
    }

    /// The workloads that `entry`'s path names.
    fn resolve<'c, 'r>(
        &self,
        entry: &Entry,
        components: &'c Components<'r>,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<Vec<&'c Candidate<'r>>, Diagnostic> {
        let (matches, narrowing): (Vec<_>, _) = match entry.value.path.split_last() {
            None => (
                components
                    .all
                    .iter()
                    .filter(|candidate| !candidate.in_subchart)
                    .collect(),
                &[][..],
            ),
            Some((only, [])) if only == GLOBAL => (components.all.iter().collect(), &[][..]),
            Some((component, narrowing)) => (components.find(component), narrowing),
        };
        if matches.is_empty() {
            let problem = Problem::new(format!("{} matches no workload", self.name(entry)))
                .help(&components.help);
            if entry.file.is_none() {
                return Err(problem.into());
            }
            messages.push(self.locate(entry, Topic::NoMatch.warning(problem)));
            return Ok(matches);
        }
        let owners: Vec<_> = narrowing.iter().map(|segment| fold(segment)).collect();
        let fits = |candidate: &&Candidate<'_>| {
            owners.is_empty() || owners.iter().any(|owner| candidate.belongs_to(owner))
        };
        let fitting: Vec<_> = matches.iter().copied().filter(fits).collect();
        if !fitting.is_empty() {
            return Ok(fitting);
        }
        let outcome = if entry.file.is_none() {
            "it applies to all of them"
        } else {
            "it is not applied"
        };
        let (name, owners) = (self.name(entry), narrowing.join(" or "));
        let message =
            format!("{name}: no workload of that component belongs to {owners}, so {outcome}");
        messages.push(self.locate(entry, Topic::UnknownOwner.warning(Problem::new(message))));
        Ok(if entry.file.is_none() {
            matches
        } else {
            fitting
        })
    }
}

impl Values {
    pub fn read<'r>(
        config: &'r Config,
        release: &'r Release<'r>,
        files: &mut dyn RuleFiles,
        collector: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let mut messages = Vec::new();
        let mut rules = config
            .rules
            .iter()
            .map(|rule| OfRule::read(rule, files, &mut messages))
            .collect::<Result<Vec<_>, _>>()?;
        if rules.iter().any(|values| !values.entries.is_empty()) {
            let workloads =
                release.resources(|group, kind| config.kinds.is_workload(group, kind))?;
            let components = Components::new(&workloads, &config.kinds);
            rules
                .iter_mut()
                .try_for_each(|values| values.aim(&components, &mut messages))?;
        }
        collector.add(messages);
        Ok(Self(rules))
    }

    pub fn by_rule<'d>(
        &self,
        subject: &mut Subject<'d>,
        address: Address,
        index: usize,
        rule: &'d Rule,
    ) {
        let OfRule {
            entries, reaching, ..
        } = &self.0[index];
        let reached = reaching
            .get(&address)
            .into_iter()
            .flatten()
            .map(|&index| &entries[index]);
        let mut winners = BTreeMap::new();
        winners.extend(reached.map(|entry| ((entry.value.field, &entry.value.key), entry)));
        for ((field, key), Entry { file, value }) in winners {
            let by = rule
                .source
                .origin(if file.is_some() { "values" } else { "set" }, None);
            for pod in subject.workload.chosen_pods_mut() {
                match &value.setting {
                    Setting::Text(text) => {
                        pod.draft_mut(field)
                            .put_text(key, Some(text), Cause::Stated, by)
                    }
                    Setting::Remove => pod.draft_mut(field).put(key, None, Cause::Stated, by),
                    Setting::Templated => {}
                }
            }
        }
    }
}
