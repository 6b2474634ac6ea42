//! `--check` on a whole repository, and on one of its files with the rest as context.
//!
//! `cargo bench --bench repository -- FOLDER FILE`, where FILE is a path within FOLDER.
//! `PODSTAMP_BASELINE` may name another build of podstamp, which this one must not take twice as long as.

mod common;

use std::env;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use common::floors::Floors;
use common::{PODSTAMP, median_times};

const JOBS: [&[&str]; 2] = [
    &["--annotate", "team=core"],
    &["--annotate", "team=core", "--image-tags", "--checksums"],
];

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let [folder, file] = &arguments[..] else {
        bail!("name a repository, and one of its manifests")
    };
    env::set_current_dir(folder)?;
    let baseline = env::var("PODSTAMP_BASELINE").ok();
    let mut floors = Floors::default();
    println!("| Flags | One file | All | All, with the baseline |");
    println!("| --- | --- | --- | --- |");
    for job in JOBS {
        let command = |program, path| [&[program, "--check", path], job].concat();
        let commands = [
            command(*PODSTAMP, file),
            command(*PODSTAMP, "."),
            command(baseline.as_deref().unwrap_or("true"), "."),
        ];
        let [one, all, before] = median_times(
            commands.each_ref().map(Vec::as_slice),
            Path::new("/dev/null"),
        )
        .map(|time| {
            time.map(|time| time.as_secs_f64() * 1e3)
                .map_err(|reason| anyhow!("podstamp {reason}"))
        });
        let one = one?;
        let all = all?;
        let before = if baseline.is_some() {
            Some(before?)
        } else {
            None
        };
        let flags = job.join(" ");
        println!(
            "| `{flags}` | {one:.0} ms | {all:.0} ms | {} |",
            before.map_or("-".to_owned(), |time| format!("{time:.0} ms"))
        );
        floors.at_most(&format!("{flags}: one file, beside all"), one / all, 1.0);
        if let Some(before) = before {
            floors.at_most(
                &format!("{flags}: all, beside the baseline"),
                all / before,
                2.0,
            );
        }
    }
    floors.finish()
}
