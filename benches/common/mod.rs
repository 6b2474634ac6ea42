//! Times whole processes, and makes manifests for them.

// Each benchmark uses a different part.
#![allow(dead_code)]

pub mod floors;
pub mod inputs;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// A copy of the program, as an installed one is. The file that the linker has just written takes about a quarter
/// longer on a small input than a copy of it does.
pub static PODSTAMP: LazyLock<&str> = LazyLock::new(|| {
    let copy = concat!(env!("CARGO_TARGET_TMPDIR"), "/podstamp");
    fs::copy(env!("CARGO_BIN_EXE_podstamp"), copy).expect("Cargo's temporary folder is writable");
    copy
});

/// One run, with `input` on stdin and stdout drained through a pipe.
fn time_once(words: &[&str], input: &Path) -> Result<Duration, String> {
    let started = Instant::now();
    match run_once(words, input) {
        Ok(Some(0)) => Ok(started.elapsed()),
        Ok(Some(1)) if words.contains(&"--check") => Ok(started.elapsed()),
        Ok(_) => Err("refuses the input".to_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err("not on PATH".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

/// Returns the exit status.
fn run_once(words: &[&str], input: &Path) -> io::Result<Option<i32>> {
    let mut child = Command::new(words[0])
        .args(&words[1..])
        // Cargo sets it, and the loader would search its folders on each start.
        .env_remove("LD_LIBRARY_PATH")
        .stdin(File::open(input)?)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(stdout) = &mut child.stdout {
        let mut buffer = vec![0; 1 << 17];
        while stdout.read(&mut buffer)? > 0 {}
    }
    Ok(child.wait()?.code())
}

/// The median time of each command. They take turns, so that a machine whose speed drifts treats them alike.
pub fn median_times<const N: usize>(
    commands: [&[&str]; N],
    input: &Path,
) -> [Result<Duration, String>; N] {
    const ROUNDS: usize = 5;
    const TURN: Duration = Duration::from_millis(400);
    let mut runs = commands.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (words, runs) in commands.iter().zip(&mut runs) {
            let started = Instant::now();
            while started.elapsed() < TURN && runs.last().is_none_or(Result::is_ok) {
                runs.push(time_once(words, input));
            }
        }
    }
    runs.map(|runs| {
        let mut times = runs.into_iter().collect::<Result<Vec<_>, _>>()?;
        times.sort();
        Ok(times[times.len() / 2])
    })
}

/// The user and system time of one run, as the mean of three runs or of as many more as fit in one second.
pub fn cpu_time(words: &[&str], input: &Path) -> Result<Duration, String> {
    let before = cpu_time_of_children()?;
    let started = Instant::now();
    let mut runs = 0;
    while runs < 3 || started.elapsed() < Duration::from_secs(1) {
        time_once(words, input)?;
        runs += 1;
    }
    Ok((cpu_time_of_children()? - before) / runs)
}

fn cpu_time_of_children() -> Result<Duration, String> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).map_err(|error| error.to_string())?;
    let total = usage.user_time() + usage.system_time();
    Ok(Duration::from_micros(
        total.num_microseconds().unsigned_abs(),
    ))
}

/// Peak resident memory in MiB, if GNU time is installed.
pub fn peak_memory(words: &[&str], input: &Path) -> Option<f64> {
    let output = Command::new("time")
        .args(["-f", "%M"])
        .args(words)
        .stdin(File::open(input).ok()?)
        .stdout(Stdio::null())
        .output()
        .ok()?;
    let report = String::from_utf8_lossy(&output.stderr);
    let kibibytes: f64 = report.lines().last()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}

pub fn deployment(number: usize) -> String {
    let variables: String = (0..20)
        .map(|index| format!("        - name: SETTING_{index}\n          value: \"{index}\"\n"))
        .collect();
    format!(
        "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{number}
  annotations:
    kbld.k14s.io/images: |
      - origins:
        - resolved:
            tag: 1.2.3
            url: example.com/app:1.2.3
        url: example.com/app@sha256:{number:064x}
spec:
  selector:
    matchLabels:
      app: app-{number}
  template:
    metadata:
      labels:
        app: app-{number}
    spec:
      containers:
      - name: app
        image: example.com/app@sha256:{number:064x}
        env:
{variables}"
    )
}

/// A workload, a Service and a ConfigMap for each app.
pub fn release(apps: usize) -> String {
    let settings: String = (0..200)
        .map(|index| format!("    setting.{index} = a value of an everyday length\n"))
        .collect();
    let app = |number| {
        let head =
            |kind| format!("---\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: app-{number}\n");
        format!(
            "---\n{}{}spec:\n  ports:\n  - port: 80\n{}data:\n  app.conf: |\n{settings}",
            deployment(number),
            head("Service"),
            head("ConfigMap")
        )
    };
    (0..apps).map(app).collect()
}
