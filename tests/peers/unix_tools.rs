//! podstamp with `patch` and `git apply`, and on a terminal.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::support::generate::Case;
use crate::support::program::Folder;

#[test]
#[ignore = "needs patch"]
fn patch_turns_the_diff_into_what_in_place_writes() {
    let folder = Folder::with(&[]);
    for case in (0..300).map(|seed| Case::new(seed, true)) {
        for copy in ["patched", "edited"] {
            folder.write(format!("{copy}/a folder/{}.yaml", case.seed), &case.input);
        }
    }
    let script = "
        flags=(--move a,m --annotate 'new=one line' --label zz-)
        podstamp -i \"${flags[@]}\" edited
        podstamp --diff \"${flags[@]}\" patched | patch -p0 --binary | wc -l
        diff -r patched edited";
    assert_eq!(folder.sh(script).succeeds().trim(), "300");
}

#[test]
#[ignore = "needs patch"]
fn patch_finds_files_with_odd_names() {
    let stems = [
        "a b",
        " lead",
        "tab\t",
        "line\nbreak",
        "\r",
        "\"quoted\"",
        "back\\slash",
        "é",
        "\x1b[0m",
        "\u{202e}1",
    ];
    let names = stems
        .map(str::as_bytes)
        .into_iter()
        .chain([&b"latin-\xe9"[..]])
        .map(|stem| [stem, b".yaml"].concat());
    let names: Vec<_> = names.chain([b"trail ".to_vec()]).collect();
    let folder = Folder::with(&[]);
    for name in &names {
        for copy in ["patched", "edited"] {
            folder.write(
                Path::new(copy).join(OsStr::from_bytes(name)),
                "apiVersion: v1\nkind: Pod\nmetadata: {}\n",
            );
        }
    }
    let script = "
        cd edited; podstamp -i --annotate a=b *
        cd ../patched; podstamp --diff --annotate a=b * >../diff; patch -p0 --batch --silent <../diff
        cd ..; diff -r patched edited; cat diff";
    let diff = folder.sh(script).succeeds();
    assert_eq!(
        diff.lines().filter(|line| line.starts_with("+++ ")).count(),
        names.len()
    );
    assert!(!diff.contains(['\x1b', '\r', '\u{202e}']), "{diff:?}");
}

#[test]
#[ignore = "needs patch and git"]
fn both_tools_apply_a_diff_whose_context_avoids_private_lines() {
    let (pod, env) = (
        "apiVersion: v1\nkind: Pod\n",
        "spec: {containers: [{env: [{value: hunter2}]}]}\n",
    );
    let documents = [
        format!("{pod}metadata:\n  name: a\n{env}"),
        format!("{env}metadata:\n  name: b\n{pod}"),
    ];
    let folder = Folder::with(&[("edited/k8s/a.yaml", &documents.join("---\n"))]);
    let script = "
        cp -r edited patched; cp -r edited applied
        cd edited; podstamp --diff --annotate a=b . >../diff; podstamp -i --annotate a=b .
        cd ../patched; patch -p0 --fuzz=0 <../diff
        cd ../applied; git apply -p0 ../diff
        cd ..; diff -r edited patched; diff -r edited applied; cat diff";
    assert!(!folder.sh(script).succeeds().contains("hunter2"));
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_terminal_gets_short_help_colour_and_a_count() {
    let folder = crate::examples();
    let on_terminal = |command: &str| {
        folder.sh(&format!(
            "unset CI NO_COLOR; TERM=xterm script -qec '{command}' /dev/null"
        ))
    };
    let help = on_terminal("podstamp");
    assert_eq!(help.code, Some(2));
    assert!(help.text().contains("podstamp --help"), "{}", help.text());
    assert!(
        on_terminal("podstamp --diff --kbld kbld.yaml")
            .succeeds()
            .contains('\x1b')
    );
    assert!(
        !on_terminal("NO_COLOR=1 podstamp --diff --kbld kbld.yaml")
            .succeeds()
            .contains('\x1b')
    );
    for count in ["2 workloads in 2 files", "0 workloads in 0 files"] {
        assert_eq!(
            on_terminal("podstamp -i --annotate a=b k8s").succeeds(),
            format!("podstamp: changed {count}\r\n")
        );
    }
    assert_eq!(
        on_terminal("podstamp --check --require-annotation a k8s").succeeds(),
        "podstamp: checked 2 workloads\r\n"
    );
}
