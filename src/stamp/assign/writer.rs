//! Applies one assignment to one map.

use super::reach::is_removed_by;
use crate::config::{Assignment, AssignmentKind, Rule};
use crate::diagnostic::Notice;
use crate::k8s::{Cause, Draft, Facts, Requester};
use crate::stamp::computed::{Computation, Computed, PodView, facts_of};
use crate::stamp::stamped::SkippedKey;
use crate::yaml::Problem;

const HAS_A_VALUE: &str = "it has a value already";

pub struct Writer<'a, 'd> {
    pub rule: &'d Rule,
    pub notices: &'a mut Vec<Notice>,
    pub skipped_keys: &'a mut Vec<SkippedKey>,
}

impl<'d> Writer<'_, 'd> {
    /// `views` are what templates see of the pods that `draft` speaks for. Under `--if-absent`,
    /// `inherited_keys` count as present.
    pub fn write(
        &mut self,
        assignment: &Assignment,
        draft: &mut Draft<'d>,
        views: &[PodView<'_>],
        inherited_keys: &[String],
    ) -> Result<(), Problem> {
        let rule = self.rule;
        let by = rule.source.origin(assignment.option(), assignment.line);
        let (key, value) = match &assignment.operation {
            AssignmentKind::Put { key, value } => (key, value.as_ref()),
            AssignmentKind::RemoveMatching(pattern) => {
                draft.remove_matching(|key| is_removed_by(pattern, key), Cause::Stated, by);
                return Ok(());
            }
        };
        let is_inherited = |key: &str| inherited_keys.iter().any(|inherited| inherited == key);
        let is_wanted = |key: &str| !rule.if_absent || !(draft.has_value(key) || is_inherited(key));

        if !assignment.has_template() {
            let text = value.map(|value| value.source.as_str());
            if let Some(default) = text
                && !is_wanted(&key.source)
            {
                draft.note_unneeded_default(&key.source, default, by);
                self.skip(&key.source, HAS_A_VALUE);
            } else {
                self.put(draft, &key.source, text, Facts::default(), by);
            }
            return Ok(());
        }

        let mut computation = Computation {
            key,
            value,
            draft,
            notices: self.notices,
        };
        let results = computation.run(views, is_wanted)?;
        let mut facts = facts_of(key, assignment.uses());
        for view in views {
            facts.unrendered_text |= view.take_unrendered_read();
        }
        for (key, computed) in results {
            match computed {
                Computed::Put(text) => self.put(draft, &key, text.as_deref(), facts, by),
                Computed::NotWanted => self.skip(&key, HAS_A_VALUE),
                Computed::Unknown => self.skip(&key, "a fact is missing"),
            }
        }
        Ok(())
    }

    fn put(
        &self,
        draft: &mut Draft<'d>,
        key: &str,
        text: Option<&str>,
        facts: Facts,
        by: Requester<'d>,
    ) {
        // A default does not count as stated, so it gives way to whatever else sets the key.
        if self.rule.if_absent && text.is_some() {
            draft.put_text(key, text, Cause::Derived(facts), by);
            return;
        }
        draft.put_text(key, text, Cause::Stated, by);
        // The second request adds the facts. The draft remembers that the key was stated.
        if facts != Facts::default() {
            draft.put_text(key, text, Cause::Derived(facts), by);
        }
    }

    fn skip(&mut self, key: &str, reason: &'static str) {
        self.skipped_keys.push(SkippedKey::new(key, reason));
    }
}
