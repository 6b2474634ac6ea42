//! Runs the commands of a Markdown page, so that it cannot go stale.
//!
//! | Block | What is done with it |
//! | --- | --- |
//! | `console` | Each `$` command runs, and must print the lines below it. See `status_shown` for its status |
//! | `sh` | It runs, and must succeed |
//! | `sh ci` | Each line must stand in `.ci/run`, which runs it |
//! | `yaml file=NAME` | It is saved as that file |
//! | `sh by-hand` | It must use a program that CI cannot install, and that the table of what is tested lists |
//! | `sh untested` | Its section must say so |

use std::fs;
use std::path::PathBuf;

use super::program::{Finished, Folder, in_project};

/// Returns how many blocks were run.
pub fn follow(page: &str, folder: &Folder, sh: impl Fn(&str) -> Finished) -> usize {
    let (text, mut runs) = (fs::read_to_string(in_project(page)).unwrap(), 0);
    for section in text.split("\n## ") {
        let parts: Vec<_> = section.split("\n```").collect();
        for block in parts.iter().skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            match info.split(' ').collect::<Vec<_>>()[..] {
                ["console"] => converse(page, body, &sh),
                ["sh"] => drop(sh(body).succeeds()),
                ["sh", "ci"] => assert_in_ci(body),
                ["sh", "by-hand"] => assert_run_by_hand(body),
                [_, "untested"] => assert!(
                    parts
                        .iter()
                        .step_by(2)
                        .any(|prose| prose.contains("untested")),
                    "{body}"
                ),
                [_, file] => folder.write(file.strip_prefix("file=").unwrap(), format!("{body}\n")),
                _ => {}
            }
            runs += usize::from(matches!(info, "console" | "sh"));
        }
    }
    runs
}

fn converse(page: &str, transcript: &str, sh: impl Fn(&str) -> Finished) {
    let transcript = format!("\n{transcript}");
    let mut exchanges = transcript.split("\n$ ").skip(1).peekable();
    while let Some(exchange) = exchanges.next() {
        let lines: Vec<_> = exchange.lines().collect();
        let length = lines
            .iter()
            .take_while(|line| line.ends_with(['\\', '|']) || line.ends_with("&&"))
            .count()
            + 1;
        let (command, expected) = (lines[..length].join("\n"), lines[length..].join("\n"));
        let stated = exchanges
            .next_if(|next| next.starts_with("echo $?\n"))
            .and_then(|next| next.lines().nth(1));
        let status = stated.map_or_else(
            || status_shown(&command, &expected),
            |status| status.parse().unwrap(),
        );
        let finished = sh(&format!("exec 2>&1\n{command}"));
        let printed = finished.text();
        // Editors strip the blanks at the end of a line, such as a diff's empty context.
        let printed = printed
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n");
        assert!(
            printed == expected,
            "{page}: `{command}` printed\n{printed}\nand not\n{expected}"
        );
        assert_eq!(
            finished.code,
            Some(status),
            "{page}: the status of `{command}`; state it with `$ echo $?`"
        );
    }
}

/// The status that a reader takes from the output, unless `$ echo $?` follows and states it.
fn status_shown(command: &str, output: &str) -> i32 {
    let is_listed = |line: &str| !line.starts_with("podstamp: ") && !line.starts_with("  ");
    let lists_changes =
        command.split_whitespace().any(|word| word == "--check") && output.lines().any(is_listed);
    if output.contains("podstamp: error: ") {
        2
    } else {
        lists_changes.into()
    }
}

/// Every page under `docs/`, at any depth.
pub fn pages() -> Vec<PathBuf> {
    glob::glob(&in_project("docs/**/*.md").to_string_lossy())
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

fn assert_run_by_hand(commands: &str) {
    let page = fs::read_to_string(in_project("docs/integrations.md")).unwrap();
    let row = page
        .lines()
        .find(|line| line.starts_with("| It was run by hand |"))
        .unwrap();
    let is_listed = |program: &str| row.contains(&format!(" {program} `v"));
    assert!(
        commands.split_whitespace().any(is_listed),
        "no program that was run by hand is in {commands}"
    );
}

fn assert_in_ci(commands: &str) {
    let script = fs::read_to_string(in_project(".ci/run")).unwrap();
    for command in commands.lines() {
        assert!(
            script.lines().any(|line| line.trim() == command.trim()),
            ".ci/run does not run `{command}`"
        );
    }
}
