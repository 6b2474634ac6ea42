//! `--plan`: a table of what the result does in the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::table;
use crate::diagnostic::{Source, one_line};
use crate::k8s::update::UpdateEffect;
use crate::live::{Forecast, MetadataKey};
use crate::run::Run;

/// The width of a row.
const MOST_COLUMNS: usize = 120;
/// Long names are shortened to leave this much of a row for the causes.
const LEAST_FOR_CAUSES: usize = 32;
/// A table in Markdown wraps its cells, so it can list more.
const MOST_FOR_CAUSES_IN_MARKDOWN: usize = 240;

struct Plan {
    /// The headings, then a row for each affected workload. The last cell lists the causes.
    rows: Vec<(Vec<String>, Vec<String>)>,
    summary: String,
}

impl Plan {
    fn new(run: &Run, sources: &[Source]) -> Self {
        let workloads: Vec<_> = run
            .outcomes
            .iter()
            .filter_map(|outcome| Some((outcome, outcome.forecast.as_ref()?)))
            .collect();
        let affected = || {
            workloads
                .iter()
                .filter(|(_, forecast)| forecast.effect != UpdateEffect::None)
        };
        let tools: BTreeSet<_> = workloads
            .iter()
            .filter_map(|(_, forecast)| forecast.tool)
            .collect();
        // Files may hold one workload for each environment.
        let is_shown = [sources.len() > 1, true, true, true, tools.len() > 1];
        let shown = |cells: [&str; 5]| {
            let cells = cells
                .into_iter()
                .zip(is_shown)
                .filter(|(_, is_shown)| *is_shown);
            cells
                .map(|(cell, _)| {
                    if cell.is_empty() {
                        "-".into()
                    } else {
                        one_line(cell).into_owned()
                    }
                })
                .collect()
        };
        let has_fields = affected().any(|(_, forecast)| !forecast.fields.is_empty());
        let headings = (
            shown(["FILE", "WORKLOAD", "EFFECT", "REPLICAS", "TOOL"]),
            vec![
                if has_fields {
                    "FIELDS AND KEYS"
                } else {
                    "KEYS"
                }
                .to_owned(),
            ],
        );
        let rows = affected().map(
            |(
                outcome,
                Forecast {
                    effect,
                    replicas,
                    keys,
                    fields,
                    tool,
                },
            )| {
                let (id, replicas) = (
                    outcome.id.to_string(),
                    replicas.map(|count| count.to_string()).unwrap_or_default(),
                );
                let causes = fields
                    .iter()
                    .cloned()
                    .chain(keys.iter().map(MetadataKey::to_string));
                (
                    shown([
                        &sources[outcome.input].name,
                        &id,
                        effect.name(),
                        &replicas,
                        tool.unwrap_or_default(),
                    ]),
                    causes.map(|cause| one_line(&cause).into_owned()).collect(),
                )
            },
        );
        let mut summary = total(affected().map(|(_, forecast)| *forecast), workloads.len());
        if !tools.is_empty() {
            summary.insert_str(
                0,
                &format!("Deployed with: {}.\n", Vec::from_iter(tools).join(", ")),
            );
        }
        Self {
            rows: std::iter::once(headings).chain(rows).collect(),
            summary,
        }
    }
}

pub fn of_run(run: &Run, sources: &[Source]) -> String {
    let Plan { rows, summary } = Plan::new(run, sources);
    if rows.len() == 1 {
        return summary;
    }
    let (cells, causes): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let wanted = causes
        .iter()
        .map(|causes| causes.join(", ").chars().count())
        .max()
        .unwrap_or_default();
    let (mut cells, used) = table::narrowed(cells, MOST_COLUMNS - wanted.min(LEAST_FOR_CAUSES));
    for (row, causes) in cells.iter_mut().zip(&causes) {
        row.push(listed_within(causes, MOST_COLUMNS - used, str::to_owned));
    }
    format!("{}\n{summary}", table::render(&cells))
}

pub fn markdown(run: &Run, sources: &[Source]) -> String {
    let Plan { rows, summary } = Plan::new(run, sources);
    let summary = summary.replace(".\nTotal", ". Total");
    let [(headings, last), rows @ ..] = &rows[..] else {
        return summary;
    };
    if rows.is_empty() {
        return summary;
    }
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let headings: Vec<_> = headings
        .iter()
        .chain(last)
        .map(|text| text[..1].to_owned() + &text[1..].to_lowercase())
        .collect();
    let rule = vec!["---".to_owned(); headings.len()];
    let rows = rows.iter().map(|(cells, causes)| {
        let causes = listed_within(causes, MOST_FOR_CAUSES_IN_MARKDOWN, as_code);
        cells
            .iter()
            .map(|cell| as_code(cell))
            .chain([causes])
            .collect()
    });
    format!(
        "{}\n{summary}",
        [headings, rule]
            .into_iter()
            .chain(rows)
            .map(line)
            .collect::<String>()
    )
}

/// In code, Markdown makes no link, mention or emphasis. Anything that could end the code or the cell is an entity.
fn as_code(text: &str) -> String {
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./:=[]() ".contains(c))
    {
        return format!("`{text}`");
    }
    let escaped = |c: char| {
        if c.is_ascii_punctuation() {
            format!("&#{};", u32::from(c))
        } else {
            c.to_string()
        }
    };
    format!(
        "<code>{}</code>",
        text.chars().map(escaped).collect::<String>()
    )
}

/// As many of `causes` as fit in `width`, and a count of the rest.
fn listed_within(causes: &[String], width: usize, show: fn(&str) -> String) -> String {
    let Some(first) = causes.first() else {
        return "-".to_owned();
    };
    let rest = |shown: usize| {
        if shown < causes.len() {
            format!(" and {} more", causes.len() - shown)
        } else {
            String::new()
        }
    };
    let fits =
        |&shown: &usize| causes[..shown].join(", ").chars().count() + rest(shown).len() <= width;
    match (1..=causes.len().min(width)).rev().find(fits) {
        Some(shown) => {
            causes[..shown]
                .iter()
                .map(|cause| show(cause))
                .collect::<Vec<_>>()
                .join(", ")
                + &rest(shown)
        }
        None => {
            show(&table::shortened(
                first,
                width.saturating_sub(rest(1).len()),
            )) + &rest(1)
        }
    }
}

fn total<'f>(affected: impl Iterator<Item = &'f Forecast>, workloads: usize) -> String {
    let mut by_effect = BTreeMap::<_, Vec<_>>::new();
    affected.for_each(|forecast| {
        by_effect
            .entry(forecast.effect)
            .or_default()
            .push(forecast.replicas)
    });
    let counted = |count: u64, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let parts = by_effect.iter().map(|(effect, replicas)| {
        let pods = replicas
            .iter()
            .flatten()
            .fold(0, |sum: u64, count| sum.saturating_add(*count));
        let bound = if replicas.contains(&None) {
            "at least "
        } else {
            ""
        };
        let is_shown = *effect == UpdateEffect::Rollout && replicas.iter().any(Option::is_some);
        let pods = if is_shown {
            format!(" ({bound}{})", counted(pods, "pod"))
        } else {
            String::new()
        };
        format!("{} {}{pods}", replicas.len(), effect.name())
    });
    let unaffected = workloads - by_effect.values().map(Vec::len).sum::<usize>();
    let parts: Vec<_> = parts
        .chain((unaffected > 0).then(|| format!("{unaffected} unaffected")))
        .collect();
    format!(
        "Total: {}{}{}.\n",
        counted(workloads as u64, "workload"),
        if parts.is_empty() { "" } else { "; " },
        parts.join(", ")
    )
}
