//! The entries of `podAnnotations` and `podLabels` in one rule's values files and `--set` arguments.

use crate::config::{PodValue, Rule, RuleSource, SetItem, Setting, read_values};
use crate::diagnostic::{Diagnostic, Notice, Source, Topic};
use crate::input::RuleFiles;
use crate::yaml::Problem;

pub struct RuleEntries {
    rule_source: RuleSource,
    files: Vec<Source>,
    /// The weakest comes first.
    entries: Vec<Entry>,
}

/// Names an entry of a `RuleEntries`. A greater id is a stronger entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntryId(usize);

pub struct Entry {
    pub value: PodValue,
    /// The index of its values file, or `None` for `--set`.
    file: Option<usize>,
}

impl RuleEntries {
    pub fn read(
        rule: &Rule,
        files: &mut dyn RuleFiles,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut all = Self {
            rule_source: rule.source.clone(),
            files: Vec::new(),
            entries: Vec::new(),
        };
        for path in &rule.values {
            all.add_file(files.values(path)?, messages)?;
        }
        for argument in &rule.set {
            for item in &argument.0 {
                all.add_set_item(item);
            }
        }
        for entry in &all.entries {
            if entry.value.setting == Setting::Templated {
                messages.push(all.templated_value_warning(entry));
            }
        }
        all.entries.sort_by_key(Entry::strength);
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, id: EntryId) -> &Entry {
        &self.entries[id.0]
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        (0..self.entries.len()).map(EntryId)
    }

    /// The map that holds `entry`, as messages name it: `web.podLabels` or `--set web.podLabels`.
    pub fn map_name(&self, entry: &Entry) -> String {
        let mut segments: Vec<_> = entry.value.path.iter().map(String::as_str).collect();
        segments.push(PodValue::map_name(entry.value.field));
        let path = segments.join(".");
        if entry.is_from_file() {
            return path;
        }
        format!("{} {path}", self.rule_source.option("set"))
    }

    /// Points `notice` at the line of `entry`, if a file has it.
    pub fn locate(&self, entry: &Entry, mut notice: Notice) -> Diagnostic {
        let (Some(file), Some(mark)) = (entry.file, entry.value.mark) else {
            return notice.into();
        };
        notice.problem = notice.problem.or_at(mark);
        self.files[file].locate(notice)
    }

    fn add_file(
        &mut self,
        source: Source,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let parsed = read_values(&source, messages)?;
        self.entries
            .retain(|earlier| !parsed.cancels(&earlier.value));
        let file = Some(self.files.len());
        for value in parsed.values {
            self.entries.push(Entry { value, file });
        }
        self.files.push(source);
        Ok(())
    }

    fn add_set_item(&mut self, item: &SetItem) {
        match item {
            SetItem::Value(value) => self.entries.push(Entry {
                value: value.clone(),
                file: None,
            }),
            SetItem::NullMap { path, field } => {
                let is_in_map = |value: &PodValue| value.path == *path && value.field == *field;
                self.entries.retain(|earlier| !is_in_map(&earlier.value));
            }
        }
    }

    fn templated_value_warning(&self, entry: &Entry) -> Diagnostic {
        let message = format!(
            "{} in {} holds `{{{{`, so it is left for the chart to render",
            entry.value.key,
            self.map_name(entry)
        );
        let problem = Problem::new(message).help("--annotate writes such text as it is");
        self.locate(entry, Topic::TemplatedValue.warning(problem))
    }
}

impl Entry {
    pub fn is_from_file(&self) -> bool {
        self.file.is_some()
    }

    /// Whether it is under `global`, which reaches every workload.
    pub fn is_global(&self) -> bool {
        self.value.path == ["global"]
    }

    /// `--set` beats a file. After that, `global` is weakest, and a longer path beats a shorter one.
    fn strength(&self) -> impl Ord + use<> {
        let is_from_set = !self.is_from_file();
        (is_from_set, !self.is_global(), self.value.path.len())
    }
}
