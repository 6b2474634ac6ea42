//! Which files a path, a folder or a glob brings.

use std::os::unix::fs::symlink;

use crate::support::program::Folder;
use crate::{POD, STAMPED_POD};

/// The files that a run would change, in its order.
fn listed(folder: &Folder, args: &[&str]) -> Vec<String> {
    let diff = folder
        .podstamp(&[&["--diff", "--annotate=a=b"], args].concat())
        .succeeds();
    diff.lines()
        .filter_map(|line| line.strip_prefix("+++ "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn paths_that_name_nothing_are_errors() {
    let folder = Folder::with(&[
        ("docs/notes.txt", ""),
        ("k8s/a.yaml", POD),
        ("k8s/values.yaml", "replicas: 3\n"),
    ]);
    folder
        .podstamp(&["k8s/a.yaml", "absent.yaml"])
        .fails_with("absent.yaml: cannot read it");
    folder
        .podstamp(&["k8s/**/*.json"])
        .fails_with("matches no file");
    folder.podstamp(&["docs"]).fails_with("holds no .yaml");
    folder
        .podstamp(&["k8s", "--exclude", "*"])
        .fails_with("every file");
    folder
        .podstamp(&["k8s/a.yaml", "k8s/values.yaml"])
        .fails_with("no Kubernetes resource");
    assert!(
        folder
            .podstamp(&["k8s"])
            .stderr
            .starts_with("podstamp: warning: k8s/values.yaml:1:1")
    );
}

#[test]
fn exclude_matches_names_folders_and_path_tails() {
    let folder = Folder::with(&[
        ("test/a.yaml", POD),
        ("test/test/b.yaml", POD),
        ("test/x/test/c.yaml", POD),
    ]);
    let listed = |exclude| {
        folder
            .podstamp(&["--check", "--annotate=a=b", "test", "--exclude", exclude])
            .text()
            .lines()
            .count()
    };
    assert_eq!(
        ["test", "x/", "b.yaml", "./test/x/**", "**/?.yaml/none"].map(listed),
        [1, 2, 2, 2, 3]
    );
}

#[test]
fn the_configs_exclude_adds_to_the_flag() {
    let config =
        |exclude| format!("{{apiVersion: podstamp/v1, kind: Config, exclude: [{exclude}]}}");
    let folder = Folder::with(&[
        ("k8s/a.yaml", POD),
        ("k8s/b.yaml", POD),
        ("k8s/vendor/c.yaml", POD),
    ]);
    folder.write("some", config("vendor/"));
    folder.write("all", config("'*.yaml'"));
    assert_eq!(
        listed(&folder, &["--config=some", "k8s"]),
        ["k8s/a.yaml", "k8s/b.yaml"]
    );
    assert_eq!(
        listed(&folder, &["--config=some", "--exclude=a.yaml", "**/*.yaml"]),
        ["k8s/b.yaml"]
    );
    folder
        .podstamp(&["--config=all", "k8s"])
        .fails_with("the config's `exclude` leaves out every file");
}

#[test]
fn exclude_holds_for_the_folders_above_a_named_file_and_below_its_work_tree() {
    let folder = Folder::with(&[
        ("test/shop/.git/HEAD", ""),
        ("test/shop/a.yaml", POD),
        ("test/shop/k8s/vendor/db/b.yaml", POD),
    ]);
    let changed = |script: &str| {
        let command = "podstamp --diff --annotate=a=b";
        let diff = folder.sh(&script.replace('@', command)).succeeds();
        diff.matches("+++ ").count()
    };
    for pattern in ["vendor", "vendor/", "k8s/vendor", "vendor/**", "v*r", "db"] {
        for script in [
            "cd test/shop; @ a.yaml k8s/vendor/db/b.yaml",
            "cd test/shop; @ \"$PWD/a.yaml\" \"$PWD/k8s/vendor/db/b.yaml\"",
            "cd test/shop/k8s/vendor/db; @ ../../../a.yaml b.yaml",
        ] {
            let script = format!("{script} --exclude '{pattern}'");
            assert_eq!(changed(&script), 1, "{script}");
        }
    }
    for pattern in ["test", "test/*", "shop"] {
        let script = format!("cd test/shop; @ \"$PWD/a.yaml\" --exclude '{pattern}'");
        assert_eq!(changed(&script), 1, "{script}");
    }
    assert_eq!(changed("@ test/shop/a.yaml --exclude shop"), 0);
    assert_eq!(
        changed("cd test/shop; @ \"$PWD/a.yaml\" --exclude shop/a.yaml"),
        0
    );
}

#[test]
fn in_every_mode_a_walk_skips_fifos_and_lock_links_and_notes_a_linked_folder() {
    let folder = Folder::with(&[("k8s/a.yaml", STAMPED_POD), ("common/b.yaml", POD)]);
    folder
        .sh("mkfifo k8s/pipe.yaml; ln -s me@host.1 'k8s/.#a.yaml'; ln -s ../common k8s/linked")
        .succeeds();
    for (mode, printed) in [
        ("--color=never", STAMPED_POD),
        ("-i", ""),
        ("--check", ""),
        ("--diff", ""),
    ] {
        let finished = folder.podstamp(&[mode, "--strict", "--annotate=a=b", "k8s"]);
        assert_eq!(finished.succeeds(), printed);
        let said: Vec<_> = finished
            .stderr
            .lines()
            .filter(|line| line.starts_with("podstamp:"))
            .collect();
        assert_eq!(
            said,
            [
                "podstamp: note: k8s/linked: it is a link to a folder, which a walk does not enter [linked-folder]"
            ]
        );
    }
    assert_eq!(folder.read("common/b.yaml"), POD);
    for remedy in ["k8s/linked", "--exclude=linked", "--allow=linked-folder"] {
        assert_eq!(folder.podstamp(&["k8s", remedy]).stderr, "", "{remedy}");
    }
    assert_eq!(folder.podstamp(&["k8s/*.yaml"]).succeeds(), STAMPED_POD);
    folder
        .sh("rm k8s/a.yaml; podstamp k8s")
        .fails_with("name k8s/linked as a path");
}

#[test]
fn a_recursive_glob_reads_each_file_once_despite_links() {
    let folder = Folder::with(&[
        ("k8s/a.yaml", POD),
        ("k8s/real/b.yaml", POD),
        ("common/c.yaml", POD),
    ]);
    let links = [
        (".", "one"),
        (".", "two"),
        ("..", "real/up"),
        ("real", "alias"),
        ("../common", "linked"),
    ];
    for (target, link) in links.into_iter().chain([("a.yaml", "0.yaml")]) {
        symlink(target, folder.path("k8s").join(link)).unwrap();
    }
    for glob in ["k8s/**/*.yaml", "k8s/**/**/?.yaml", "k8s/**/*"] {
        assert_eq!(
            folder
                .podstamp(&[glob])
                .succeeds()
                .matches("kind: Pod")
                .count(),
            3,
            "{glob}"
        );
        let mut names = listed(&folder, &[glob]);
        names.sort();
        assert_eq!(
            names,
            ["k8s/a.yaml", "k8s/linked/c.yaml", "k8s/real/b.yaml"],
            "{glob}"
        );
    }
}

#[test]
fn every_unreadable_file_is_named_in_one_run_up_to_a_hundred() {
    let folder = Folder::with(&[("k8s/a.yaml", POD)]);
    folder.write("k8s/half.yaml", b"\xff\xfek\0i\0n\0d\0:\0 ");
    symlink("absent", folder.path("k8s/broken.yaml")).unwrap();
    let finished = folder.podstamp(&["-i", "--annotate=a=b", "k8s", "absent.yaml", "*.json"]);
    for cause in [
        "k8s/half.yaml: ",
        "k8s/broken.yaml: cannot read it",
        "absent.yaml: cannot read it",
        "*.json: the glob",
    ] {
        finished.fails_with(cause);
    }
    assert_eq!(folder.read("k8s/a.yaml"), POD);

    let finished = folder.sh("podstamp absent-{1..103}.yaml");
    finished.fails_with("and 3 more; only the first 100 are shown");
    assert_eq!(finished.stderr.matches("cannot read it").count(), 100);
}

#[test]
fn an_undecodable_file_with_no_kind_is_passed_by_only_if_a_walk_found_it() {
    let folder = Folder::with(&[("k8s/a.yaml", POD)]);
    folder.write("k8s/data.json", b"\xff\xfe\x01");
    assert_eq!(listed(&folder, &["k8s"]), ["k8s/a.yaml"]);
    folder
        .podstamp(&["--diff", "k8s", "k8s/data.json"])
        .fails_with("k8s/data.json");
    folder.podstamp(&["k8s"]).fails_with("k8s/data.json");
}

#[test]
fn an_empty_previous_release_is_fine_as_a_file_and_refused_as_a_pipe() {
    let folder = Folder::with(&[
        ("a.yaml", POD),
        ("live.yaml", ""),
        ("failed.yaml", "error: You must be logged in\n"),
    ]);
    assert!(
        folder
            .sh("podstamp --preserve-from live.yaml a.yaml")
            .succeeds()
            .contains("podstamp/declared")
    );
    folder
        .sh("podstamp --preserve-from <(false) a.yaml")
        .fails_with("empty pipe");
    folder
        .sh("true | podstamp --preserve-from - a.yaml")
        .fails_with("empty pipe");
    folder
        .sh("podstamp --preserve-from failed.yaml a.yaml")
        .fails_with("no Kubernetes resource");
    folder
        .sh("podstamp --preserve-from - < a.yaml")
        .fails_with("only once");
}
