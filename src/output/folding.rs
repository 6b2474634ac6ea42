//! Shortens a long list of messages that differ only in what they are about.

use std::collections::HashMap;

use crate::diagnostic::{Details, Diagnostic, Topic};

const MOST_OF_ONE_GROUP: usize = 5;

/// Keeps the first few messages of each group, and puts a count of the others after them.
pub fn fold(messages: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut totals: HashMap<Group, usize> = HashMap::new();
    for group in messages.iter().filter_map(Group::of) {
        *totals.entry(group).or_default() += 1;
    }

    let mut seen: HashMap<Group, usize> = HashMap::new();
    let mut folded = Vec::new();
    for message in messages {
        let Some(group) = Group::of(message) else {
            folded.push(message.clone());
            continue;
        };
        let number = seen.entry(group).or_default();
        *number += 1;
        if *number <= MOST_OF_ONE_GROUP {
            folded.push(message.clone());
        }
        let remaining = totals[&group] - *number;
        if *number == MOST_OF_ONE_GROUP && remaining > 0 {
            folded.push(and_more_like(message, remaining));
        }
    }
    folded
}

/// Warnings are counted apart from notes, which would otherwise hide them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    topic: Topic,
    is_note: bool,
}

impl Group {
    /// `None` for an error or a failed requirement. Those have no topic, and are never left out.
    fn of(message: &Diagnostic) -> Option<Self> {
        Some(Self {
            topic: message.0.topic?,
            is_note: message.is_note(),
        })
    }
}

fn and_more_like(message: &Diagnostic, count: usize) -> Diagnostic {
    Diagnostic(Box::new(Details {
        message: format!("and {count} more of this kind; -v prints them all"),
        topic: message.0.topic,
        severity: message.0.severity,
        ..Details::default()
    }))
}
