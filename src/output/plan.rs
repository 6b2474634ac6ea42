//! `--plan`: a table of what the result does in the cluster.

use std::collections::BTreeMap;

use super::table;
use crate::diagnostic::{Source, one_line};
use crate::k8s::update::Effect;
use crate::live::{Forecast, Key};
use crate::run::Run;

pub fn of_run(run: &Run, sources: &[Source]) -> String {
    let workloads: Vec<_> =
        run.outcomes.iter().filter_map(|outcome| Some((outcome, outcome.forecast.as_ref()?))).collect();
    let affected = || workloads.iter().filter(|(_, forecast)| forecast.effect != Effect::None);
    let or_dash = |text: String| if text.is_empty() { "-".to_owned() } else { one_line(&text).into_owned() };
    let rows = affected().map(|(outcome, Forecast { effect, replicas, keys })| {
        let replicas = replicas.map(|count| count.to_string()).unwrap_or_default();
        let input = sources[outcome.input].name.clone();
        [input, outcome.id.to_string(), effect.name().to_owned(), replicas, Key::list(keys)].map(or_dash)
    });
    let rows: Vec<_> =
        std::iter::once(["FILE", "WORKLOAD", "EFFECT", "REPLICAS", "KEYS"].map(String::from)).chain(rows).collect();
    // Files may hold one workload for each environment.
    let shown: Vec<_> = rows.iter().map(|row| &row[usize::from(sources.len() == 1)..]).collect();
    let total = total(affected().map(|(_, forecast)| *forecast), workloads.len());
    if rows.len() == 1 { total } else { format!("{}\n{total}", table::render(&shown)) }
}

fn total<'f>(affected: impl Iterator<Item = &'f Forecast>, workloads: usize) -> String {
    let mut by_effect = BTreeMap::<_, Vec<_>>::new();
    affected.for_each(|forecast| by_effect.entry(forecast.effect).or_default().push(forecast.replicas));
    let counted = |count: u64, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let parts = by_effect.iter().map(|(effect, replicas)| {
        let pods = replicas.iter().flatten().fold(0, |sum: u64, count| sum.saturating_add(*count));
        let bound = if replicas.contains(&None) { "at least " } else { "" };
        let is_shown = *effect == Effect::Rollout && replicas.iter().any(Option::is_some);
        let pods = if is_shown { format!(" ({bound}{})", counted(pods, "pod")) } else { String::new() };
        format!("{} {}{pods}", replicas.len(), effect.name())
    });
    let unaffected = workloads - by_effect.values().map(Vec::len).sum::<usize>();
    let parts: Vec<_> = parts.chain((unaffected > 0).then(|| format!("{unaffected} unaffected"))).collect();
    format!(
        "Total: {}{}{}.\n",
        counted(workloads as u64, "workload"),
        if parts.is_empty() { "" } else { "; " },
        parts.join(", ")
    )
}
