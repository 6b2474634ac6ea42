//! `--plan`: a table of what the result does in the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::table;
use crate::diagnostic::{Source, one_line};
use crate::k8s::update::UpdateEffect;
use crate::live::Forecast;
use crate::run::{ResourceOutcome, Run};

const MAX_ROW_WIDTH: usize = 120;
/// Long names are shortened to leave this much of a row for the causes.
const MIN_CAUSES_WIDTH: usize = 32;
/// A table in Markdown wraps its cells, so it can list more.
const MARKDOWN_CAUSES_WIDTH: usize = 240;

/// The plan as plain text.
pub fn of_run(run: &Run, sources: &[Source]) -> String {
    let plan = Plan::new(run, sources);
    let mut text = String::new();
    if !plan.rows.is_empty() {
        text += &plan.text_table();
        text.push('\n');
    }
    if let Some(tools) = &plan.tools {
        text += &format!("{tools}\n");
    }
    if let Some(gone) = gone_sentence(run, sources, str::to_owned) {
        text += &format!("{gone}\n");
    }
    text + &plan.total + "\n"
}

pub fn markdown(run: &Run, sources: &[Source]) -> String {
    let plan = Plan::new(run, sources);
    let mut text = String::new();
    if !plan.rows.is_empty() {
        text += &plan.markdown_table();
        text.push('\n');
    }
    if let Some(gone) = gone_sentence(run, sources, as_code) {
        text += &format!("{gone}\n\n");
    }
    if let Some(tools) = &plan.tools {
        text += &format!("{tools} ");
    }
    text + &plan.total + "\n"
}

struct Plan {
    /// The columns before the last one, which lists the causes.
    columns: Vec<Column>,
    causes_heading: &'static str,
    /// One for each affected workload.
    rows: Vec<PlanRow>,
    /// The sentence that names the deploy tools, if any is known.
    tools: Option<String>,
    /// The sentence that counts the effects.
    total: String,
}

#[derive(Clone, Copy)]
enum Column {
    File,
    Workload,
    Effect,
    Replicas,
    Tool,
}

struct PlanRow {
    /// One for each of the plan's columns.
    cells: Vec<String>,
    /// The changed fields and keys.
    causes: Vec<String>,
}

impl Plan {
    fn new(run: &Run, sources: &[Source]) -> Self {
        let forecasts: Vec<&Forecast> = run.outcomes.iter().flat_map(forecasts_of).collect();
        let tools: BTreeSet<&str> = forecasts
            .iter()
            .filter_map(|forecast| forecast.tool)
            .collect();

        let mut columns = vec![Column::Workload, Column::Effect, Column::Replicas];
        // Files may hold one workload for each environment.
        if sources.len() > 1 {
            columns.insert(0, Column::File);
        }
        if tools.len() > 1 {
            columns.push(Column::Tool);
        }

        let mut rows = Vec::new();
        let mut causes_heading = "Keys";
        for outcome in &run.outcomes {
            for forecast in forecasts_of(outcome) {
                if forecast.effect == UpdateEffect::None {
                    continue;
                }
                rows.push(PlanRow::new(&columns, outcome, forecast, sources));
                if !forecast.fields.is_empty() {
                    causes_heading = "Fields and keys";
                }
            }
        }
        Self {
            columns,
            causes_heading,
            rows,
            tools: tools_sentence(tools),
            total: total_sentence(&forecasts),
        }
    }

    fn text_table(&self) -> String {
        let headings = self
            .columns
            .iter()
            .map(|column| column.heading().to_uppercase());
        let mut lines: Vec<Vec<String>> = vec![headings.collect()];
        let mut causes_width = self.causes_heading.len();
        for row in &self.rows {
            lines.push(row.cells.clone());
            causes_width = causes_width.max(row.causes.join(", ").chars().count());
        }
        let room = MAX_ROW_WIDTH - causes_width.min(MIN_CAUSES_WIDTH);
        let room_for_causes = MAX_ROW_WIDTH - table::narrow(&mut lines, room);

        lines[0].push(self.causes_heading.to_uppercase());
        for (line, row) in lines[1..].iter_mut().zip(&self.rows) {
            line.push(list_within(&row.causes, room_for_causes, str::to_owned));
        }
        table::render(&lines)
    }

    fn markdown_table(&self) -> String {
        let mut headings: Vec<_> = self.columns.iter().map(|column| column.heading()).collect();
        headings.push(self.causes_heading);
        let mut text = format!("| {} |\n", headings.join(" | "));
        text += &format!("| {} |\n", vec!["---"; headings.len()].join(" | "));
        for row in &self.rows {
            let mut cells: Vec<_> = row.cells.iter().map(|cell| as_code(cell)).collect();
            cells.push(list_within(&row.causes, MARKDOWN_CAUSES_WIDTH, as_code));
            text += &format!("| {} |\n", cells.join(" | "));
        }
        text
    }
}

impl Column {
    fn heading(self) -> &'static str {
        match self {
            Self::File => "File",
            Self::Workload => "Workload",
            Self::Effect => "Effect",
            Self::Replicas => "Replicas",
            Self::Tool => "Tool",
        }
    }
}

impl PlanRow {
    fn new(
        columns: &[Column],
        outcome: &ResourceOutcome,
        forecast: &Forecast,
        sources: &[Source],
    ) -> Self {
        let id = match &forecast.deployed_as {
            Some(object) => &object.id,
            None => &outcome.id,
        };
        let mut cells = Vec::new();
        for column in columns {
            let cell = match column {
                Column::File => Some(sources[outcome.input].name.clone()),
                Column::Workload => Some(id.to_string()),
                Column::Effect => Some(forecast.effect.name().to_owned()),
                Column::Replicas => forecast.replicas.map(|count| count.to_string()),
                Column::Tool => forecast.tool.map(str::to_owned),
            };
            cells.push(one_line(cell.as_deref().unwrap_or("-")).into_owned());
        }
        let mut causes = Vec::new();
        for field in &forecast.fields {
            causes.push(one_line(field).into_owned());
        }
        for key in &forecast.keys {
            causes.push(one_line(&key.to_string()).into_owned());
        }
        Self { cells, causes }
    }
}

/// A base has one for each object that its builds make of it.
fn forecasts_of(outcome: &ResourceOutcome) -> Vec<&Forecast> {
    let mut forecasts = Vec::new();
    if let Some(gravest) = &outcome.forecast {
        forecasts.push(gravest);
        forecasts.extend(&gravest.of_other_builds);
    }
    forecasts
}

/// In code, Markdown makes no link, mention or emphasis. Anything that could end the code or the cell is an entity.
fn as_code(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=[]() ".contains(c);
    if text.chars().all(is_plain) {
        return format!("`{text}`");
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_ascii_punctuation() {
            escaped += &format!("&#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    format!("<code>{escaped}</code>")
}

/// As many of `names` as fit in `width`, and a count of the rest: "a, b and 3 more".
fn list_within(names: &[String], width: usize, show: fn(&str) -> String) -> String {
    let Some(first) = names.first() else {
        return "-".to_owned();
    };
    let rest_after = |count: usize| match names.len() - count {
        0 => String::new(),
        rest => format!(" and {rest} more"),
    };
    for count in (1..=names.len().min(width)).rev() {
        let rest = rest_after(count);
        if names[..count].join(", ").chars().count() + rest.len() <= width {
            let shown: Vec<_> = names[..count].iter().map(|name| show(name)).collect();
            return shown.join(", ") + &rest;
        }
    }
    let rest = rest_after(1);
    show(&table::shortened(first, width.saturating_sub(rest.len()))) + &rest
}

fn gone_sentence(run: &Run, sources: &[Source], show: fn(&str) -> String) -> Option<String> {
    if run.gone.is_empty() {
        return None;
    }
    let mut names = Vec::new();
    for workload in &run.gone {
        let mut name = workload.id.to_string();
        if sources.len() > 1 {
            name += &format!(" ({})", workload.input);
        }
        names.push(show(&one_line(&name)));
    }
    Some(format!(
        "Only in the earlier manifests: {}.",
        names.join(", ")
    ))
}

fn tools_sentence(tools: BTreeSet<&str>) -> Option<String> {
    if tools.is_empty() {
        return None;
    }
    let names = Vec::from_iter(tools).join(", ");
    Some(format!("Deployed with: {names}."))
}

/// Such as "Total: 3 workloads; 2 rollout (5 pods), 1 unaffected."
fn total_sentence(forecasts: &[&Forecast]) -> String {
    let mut by_effect = BTreeMap::<UpdateEffect, Vec<&Forecast>>::new();
    for forecast in forecasts {
        by_effect.entry(forecast.effect).or_default().push(forecast);
    }
    let mut parts = Vec::new();
    for (effect, forecasts) in by_effect {
        let count = forecasts.len();
        parts.push(match effect {
            UpdateEffect::None => format!("{count} unaffected"),
            UpdateEffect::Rollout => format!("{count} {}{}", effect.name(), pod_count(&forecasts)),
            _ => format!("{count} {}", effect.name()),
        });
    }
    let workloads = with_noun(forecasts.len() as u64, "workload");
    if parts.is_empty() {
        return format!("Total: {workloads}.");
    }
    format!("Total: {workloads}; {}.", parts.join(", "))
}

/// Such as " (at least 5 pods)". It is empty if no workload states its replicas.
fn pod_count(forecasts: &[&Forecast]) -> String {
    let known: Vec<u64> = forecasts
        .iter()
        .filter_map(|forecast| forecast.replicas)
        .collect();
    if known.is_empty() {
        return String::new();
    }
    let pods = with_noun(known.iter().copied().fold(0, u64::saturating_add), "pod");
    if known.len() < forecasts.len() {
        format!(" (at least {pods})")
    } else {
        format!(" ({pods})")
    }
}

fn with_noun(count: u64, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
