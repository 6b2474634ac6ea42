//! podstamp, yq and cat side by side, as whole processes. Prints one Markdown table, and fails if a floor is missed.
//!
//! `cargo bench --bench compare` takes its inputs from `../shared/corpus`, and generates them if that is missing.
//! `-- [--kbld] PATH...` takes yours, a folder as one stream. `--kbld` changes the job for the paths after it.

mod common;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use common::floors::Floors;
use common::inputs::{corpus, one_deployment, read_stream, workloads_of};
use common::{PODSTAMP, median_times, peak_memory};
use serde::Serialize;
use serde_json::{Serializer, Value, json, ser::PrettyFormatter};

const MOST_TIMES_A_LITERAL: f64 = 1.5;

#[derive(Clone, Copy)]
struct Job {
    flag: &'static str,
    /// The same edit to one resource.
    yq: &'static str,
}

const ANNOTATE: Job = Job {
    flag: "--annotate=team=core",
    yq: r#"(select(.kind=="Deployment" or .kind=="StatefulSet" or .kind=="DaemonSet" or .kind=="Job")|.spec.template.metadata.annotations.team)="core" | (select(.kind=="CronJob")|.spec.jobTemplate.spec.template.metadata.annotations.team)="core""#,
};

const KBLD: Job = Job {
    flag: "--kbld",
    yq: r#".metadata.annotations["kbld.k14s.io/images"] as $images | (select($images and (.kind=="Deployment" or .kind=="StatefulSet" or .kind=="DaemonSet" or .kind=="Job"))|.spec.template.metadata.annotations["kbld.k14s.io/images"])=$images | (select($images and .kind=="CronJob")|.spec.jobTemplate.spec.template.metadata.annotations["kbld.k14s.io/images"])=$images"#,
};

#[derive(Clone, Copy)]
enum Form {
    Stream,
    /// A stream in a file, and one Deployment in a second file.
    TwoFiles,
    YamlList,
    JsonList,
}

/// What podstamp must reach on an input.
#[derive(Clone, Copy, Default)]
struct Target {
    times_faster: Option<f64>,
    /// The peak may be this many times the input, plus 10 MiB.
    memory_factor: Option<f64>,
}

impl Target {
    fn times_faster(floor: f64) -> Self {
        Self {
            times_faster: Some(floor),
            memory_factor: None,
        }
    }

    fn memory_factor(self, factor: f64) -> Self {
        Self {
            memory_factor: Some(factor),
            ..self
        }
    }
}

/// Ten copies of `workloads` in one List, as `kubectl get` prints it in YAML and in JSON.
fn lists_of(workloads: &[&str]) -> Result<(Vec<u8>, Vec<u8>)> {
    let items = workloads
        .iter()
        .map(|workload| serde_yaml::from_str(workload))
        .collect::<Result<Vec<Value>, _>>()?;
    let mut list = json!({"apiVersion": "v1", "kind": "List", "items": vec![items; 10].concat()});
    list.sort_all_objects();
    let mut json = Vec::new();
    list.serialize(&mut Serializer::with_formatter(
        &mut json,
        PrettyFormatter::with_indent(b"    "),
    ))?;
    Ok((serde_yaml::to_string(&list)?.into_bytes(), json))
}

fn print_row(
    name: &str,
    text: &[u8],
    job: Job,
    form: Form,
    target: Target,
    floors: &mut Floors,
) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    let input = file.path();
    let second = one_deployment();
    let files: &[&str] = match form {
        Form::TwoFiles => &[&input.to_string_lossy(), &second.to_string_lossy()],
        _ => &[],
    };
    let for_items = format!("with(.items[]; {})", job.yq);
    let yq: &[&str] = match form {
        Form::Stream | Form::TwoFiles => &["yq", job.yq],
        Form::YamlList => &["yq", &for_items],
        Form::JsonList => &[
            "yq",
            "--input-format=json",
            "--output-format=json",
            "--indent=4",
            &for_items,
        ],
    };
    let [podstamp, yq, cat] =
        [&[*PODSTAMP, job.flag], yq, &["cat"]].map(|words| [words, files].concat());
    let [ours, theirs, least] = median_times([&podstamp, &yq, &cat], input);
    let ours = ours.map_err(|reason| anyhow::anyhow!("{name}: podstamp {reason}"))?;

    let size = match text.len() as f64 {
        bytes @ ..1e5 => format!("{:.1} kB", bytes / 1e3),
        bytes => format!("{:.1} MB", bytes / 1e6),
    };
    let ratio = theirs.as_ref().ok().map(|time| time.div_duration_f64(ours));
    let memory = peak_memory(&podstamp, input);
    let limit = target
        .memory_factor
        .map(|factor| factor * text.len() as f64 / f64::from(1 << 20) + 10.0);
    if let Some(floor) = target.times_faster {
        floors.at_least(&format!("{name}, times faster than yq"), ratio, floor);
    }
    if let Some(limit) = limit {
        floors.at_most(&format!("{name}, peak memory in MiB"), memory, limit);
    }
    let ratio = ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default();
    let floor = target
        .times_faster
        .map(|floor| floor.to_string())
        .unwrap_or_default();
    let [memory, limit] = [memory, limit].map(|size| {
        size.map(|size| format!("{size:.1} MiB"))
            .unwrap_or_default()
    });
    let [ours, theirs, least] = [Ok(ours), theirs, least].map(show_time);
    println!(
        "| {name} | {size} | {ours} | {theirs} | {least} | {ratio} | {floor} | {memory} | {limit} |"
    );
    Ok(())
}

/// The time, or why there is none.
fn show_time(time: Result<Duration, String>) -> String {
    match time {
        Ok(time) => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        Err(reason) => reason,
    }
}

fn print_standard_rows(floors: &mut Floors) -> Result<()> {
    let corpus = corpus();
    let (origin, charts, from_kbld) = if corpus.is_dir() {
        (
            "Rendered charts",
            read_stream(&corpus.join("helm"))?,
            fs::read(corpus.join("kbld/charts.yaml"))?,
        )
    } else {
        (
            "Generated apps",
            common::release(2000).into_bytes(),
            common::release(250).into_bytes(),
        )
    };
    let mut row = |name: &str, text: &[u8], job, form, target| {
        print_row(name, text, job, form, target, floors)
    };
    row(
        origin,
        &charts,
        ANNOTATE,
        Form::Stream,
        Target::times_faster(90.0).memory_factor(1.5),
    )?;
    row(
        "The same, with a second file",
        &charts,
        ANNOTATE,
        Form::TwoFiles,
        Target::default().memory_factor(1.5),
    )?;
    row(
        "kbld's output, with `--kbld`",
        &from_kbld,
        KBLD,
        Form::Stream,
        Target::times_faster(45.0),
    )?;

    let workloads = workloads_of(str::from_utf8(&charts)?);
    let name = format!("The {} workloads alone", workloads.len());
    row(
        &name,
        workloads.join("\n---\n").as_bytes(),
        ANNOTATE,
        Form::Stream,
        Target::times_faster(30.0),
    )?;
    let (yaml, json) = lists_of(&workloads)?;
    row(
        "Those ten times over, as one YAML List",
        &yaml,
        ANNOTATE,
        Form::YamlList,
        Target::times_faster(40.0).memory_factor(3.0),
    )?;
    row(
        "The same List as indented JSON",
        &json,
        ANNOTATE,
        Form::JsonList,
        Target::times_faster(20.0),
    )?;
    row(
        "One Deployment",
        &fs::read(one_deployment())?,
        ANNOTATE,
        Form::Stream,
        Target::times_faster(5.0),
    )?;
    print_cost_of_templates(&workloads.join("\n---\n"), floors)
}

fn print_cost_of_templates(workloads: &str, floors: &mut Floors) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, workloads)?;
    let of_container = "--label=example.com/version={{ container.tag | default('none') | label }}";
    let of_pod = "--label=example.com/claims={{ pod.spec.volumes | selectattr('persistentVolumeClaim', 'defined') | map(attribute='name') | join('.') | label }}";
    let commands: [&[&str]; 3] = [
        &[*PODSTAMP, "--label=example.com/version=1.2"],
        &[*PODSTAMP, "--expand", of_container],
        &[*PODSTAMP, "--when=pod.spec.volumes", "--expand", of_pod],
    ];
    let [literal, of_container, of_pod] =
        median_times(commands, file.path()).map(|time| time.map_err(anyhow::Error::msg));
    let literal = literal?;
    println!(
        "\n| On the workloads alone | Times as long as a literal label | Limit |\n| --- | --- | --- |"
    );
    for (name, time) in [
        ("A label from `container`", of_container?),
        ("`--when` and a label from `pod`", of_pod?),
    ] {
        let ratio = time.div_duration_f64(literal);
        println!("| {name} | {ratio:.2} | {MOST_TIMES_A_LITERAL} |");
        floors.at_most(
            &format!("{name}, times as long as a literal label"),
            ratio,
            MOST_TIMES_A_LITERAL,
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    println!(
        "| Input | Size | podstamp | yq | cat | Times faster than yq | Floor | Peak memory | Limit |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    let mut job = ANNOTATE;
    let mut has_paths = false;
    let mut floors = Floors::default();
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--bench" => {}
            "--kbld" => job = KBLD,
            path => {
                print_row(
                    path,
                    &read_stream(Path::new(path))?,
                    job,
                    Form::Stream,
                    Target::default(),
                    &mut floors,
                )?;
                has_paths = true;
            }
        }
    }
    if !has_paths {
        print_standard_rows(&mut floors)?;
    }
    floors.finish()
}
