//! The subcommands that describe or install the program.

use crate::support::program::{Folder, podstamp, run};
use crate::{POD, STAMPED_POD};

#[test]
fn the_helm_plugin_replaces_only_itself() {
    let folder = Folder::with(&[("taken/plugin.yaml", "name: other\n"), ("a.yaml", POD)]);
    assert!(
        folder
            .podstamp(&["helm-plugin", "new/plugin"])
            .succeeds()
            .contains("helm plugin install new/plugin")
    );
    folder.podstamp(&["helm-plugin", "new/plugin"]).succeeds();
    assert_eq!(
        folder
            .sh("new/plugin/podstamp --annotate a=b a.yaml")
            .succeeds(),
        STAMPED_POD
    );
    folder
        .podstamp(&["helm-plugin", "taken"])
        .fails_with("plugin.yaml");
    assert_eq!(folder.read("taken/plugin.yaml"), "name: other\n");
}

#[test]
fn help_completions_and_the_man_page_know_the_flags() {
    for args in [
        &["--help"][..],
        &["completions", "bash"],
        &["completions", "zsh"],
        &["man"],
    ] {
        assert!(
            run(&mut podstamp(args), "")
                .succeeds()
                .replace('\\', "")
                .contains("--preserve-from"),
            "{args:?}"
        );
    }
    assert_eq!(
        run(&mut podstamp(&["--version"]), "").succeeds(),
        concat!("podstamp ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn the_help_teaches_skip_and_puts_keptn_and_operands_last() {
    let [short, long] = ["-h", "--help"].map(|flag| run(&mut podstamp(&[flag]), "").succeeds());
    assert!(short.contains("--skip") && !short.contains("--except"));
    let (reference, examples) = long.split_once("\nExamples:").unwrap();
    assert!(reference.contains("--except") && !examples.contains("--except"));

    let last_flag = &reference[reference.rfind("\n      --").unwrap()..];
    assert!(last_flag.trim_start().starts_with("--keptn"), "{long}");
    let commands = long
        .split("\n\n")
        .find(|part| part.starts_with("Commands:"));
    let last_command = commands.unwrap().lines().last().unwrap();
    assert!(last_command.starts_with("  operands"), "{long}");
}

#[test]
fn the_short_help_fits_a_screen_and_names_only_real_flags() {
    let [short, long] = ["-h", "--help"].map(|flag| run(&mut podstamp(&[flag]), "").succeeds());
    assert!(
        short.lines().count() <= 45 && short.lines().all(|line| line.len() <= 80),
        "{short}"
    );
    assert!(short.contains("kbld.k14s.io/add-pod-annotations"));
    for flag in short
        .split([' ', '\n', '`'])
        .filter(|word| word.starts_with("--"))
    {
        assert!(
            long.contains(&format!("  {flag}")) || long.contains(&format!(", {flag}")),
            "{flag}"
        );
    }
    assert!(
        run(&mut podstamp(&["operands", "-h"]), "")
            .succeeds()
            .contains("OperandConfigs")
    );
}

#[test]
#[cfg(not(feature = "webhook"))]
fn serve_says_how_to_get_it() {
    run(&mut podstamp(&["serve"]), "").fails_with("--features webhook");
}
