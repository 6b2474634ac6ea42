//! Shortens a long list of messages that differ only in what they are about.

use std::collections::HashMap;

use crate::diagnostic::{Details, Diagnostic};

const MOST_OF_ONE_NAME: usize = 5;

/// Keeps the first few messages of each name, and puts a count after them. A fault or a failed requirement has no
/// name, so all of those stay. Warnings are counted apart from notes, which would otherwise hide them.
pub fn fold(messages: &[Diagnostic]) -> Vec<Diagnostic> {
    let group = |message: &Diagnostic| Some((message.0.topic?, message.0.severity));
    let (mut totals, mut seen, mut kept) = (
        HashMap::<_, usize>::new(),
        HashMap::<_, usize>::new(),
        Vec::new(),
    );
    messages
        .iter()
        .filter_map(group)
        .for_each(|group| *totals.entry(group).or_default() += 1);
    for message in messages {
        let Some(group @ (topic, severity)) = group(message) else {
            kept.push(message.clone());
            continue;
        };
        let number = *seen
            .entry(group)
            .and_modify(|number| *number += 1)
            .or_insert(1);
        kept.extend((number <= MOST_OF_ONE_NAME).then(|| message.clone()));
        if number == MOST_OF_ONE_NAME && totals[&group] > number {
            let message = format!(
                "and {} more of this kind; -v prints them all",
                totals[&group] - number
            );
            kept.push(Diagnostic(Box::new(Details {
                message,
                topic: Some(topic),
                severity,
                ..Details::default()
            })));
        }
    }
    kept
}
