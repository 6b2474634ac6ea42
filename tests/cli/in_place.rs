//! What `--in-place` writes, what it keeps, and what it refuses.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::program::{Folder, run};
use crate::{POD, STAMPED_POD};

#[test]
fn in_place_keeps_mode_symlink_and_encoding_and_spares_unchanged_files() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>()
    };
    let folder = Folder::with(&[("real/pod.yaml", POD), ("k8s/done.yaml", STAMPED_POD)]);
    folder.write("k8s/wide.yaml", utf16(POD));
    symlink("../real/pod.yaml", folder.path("k8s/link.yaml")).unwrap();
    fs::set_permissions(
        folder.path("real/pod.yaml"),
        fs::Permissions::from_mode(0o440),
    )
    .unwrap();
    let inode = || fs::metadata(folder.path("k8s/done.yaml")).unwrap().ino();
    let before = inode();

    assert_eq!(
        folder
            .podstamp(&["-i", "--annotate", "a=b", "k8s"])
            .succeeds(),
        ""
    );
    assert_eq!(folder.read("real/pod.yaml"), STAMPED_POD);
    assert_eq!(
        fs::metadata(folder.path("real/pod.yaml")).unwrap().mode() & 0o777,
        0o440
    );
    assert!(folder.path("k8s/link.yaml").is_symlink());
    assert_eq!(
        fs::read(folder.path("k8s/wide.yaml")).unwrap(),
        utf16(STAMPED_POD)
    );
    assert_eq!(inode(), before);
    assert_eq!(fs::read_dir(folder.path("k8s")).unwrap().count(), 3);
}

#[test]
fn one_bad_file_leaves_all_as_they_were() {
    let folder = Folder::with(&[("a.yaml", POD), ("b.yaml", &format!("{POD}  labels: [\n"))]);
    folder
        .podstamp(&["-i", "--annotate", "a=b", "."])
        .fails_with("b.yaml:5:");
    assert_eq!(folder.read("a.yaml"), POD);
}

#[test]
fn a_write_that_fails_leaves_all_as_they_were() {
    let large = format!("{POD}# {}\n", "x".repeat(5000));
    let folder = Folder::with(&[("k8s/a.yaml", POD), ("k8s/b.yaml", &large)]);
    // A limit on file size fails a write part-way, as a full disk does.
    folder
        .sh("trap '' XFSZ; ulimit -f 2; podstamp -i --annotate a=b k8s")
        .fails_with("b.yaml: cannot write it, so no file was changed");
    assert_eq!(
        (
            folder.read("k8s/a.yaml").as_str(),
            folder.read("k8s/b.yaml")
        ),
        (POD, large)
    );
    assert_eq!(fs::read_dir(folder.path("k8s")).unwrap().count(), 2);
}

#[test]
fn files_are_seen_together_and_edited_once() {
    let web = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {labels: {keptn.sh/workload: web}}\n\
               spec: {template: {spec: {volumes: [{configMap: {name: c}}]}}}\n";
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n";
    let folder = Folder::with(&[("a.yaml", settings), ("b.yaml", web), ("c.yaml", web)]);
    folder
        .podstamp(&["-i", "--checksums", "--keptn", ".", "b.yaml"])
        .succeeds();
    assert_eq!(folder.read("a.yaml"), settings);
    let count = |file, text| folder.read(file).matches(text).count();
    assert_eq!(
        [
            count("b.yaml", "config-checksum"),
            count("c.yaml", "config-checksum")
        ],
        [1, 1]
    );
    assert_eq!(
        [
            count("b.yaml", "KeptnAppCreationRequest"),
            count("c.yaml", "KeptnAppCreationRequest")
        ],
        [1, 0]
    );
    assert_eq!(
        folder
            .podstamp(&["--check", "--checksums", "--keptn", "."])
            .succeeds(),
        ""
    );
}

#[test]
fn in_place_refuses_stdin_and_the_previous_release() {
    let config = "{apiVersion: podstamp/v1, kind: Config, rules: [{preserveFrom: a.yaml}]}";
    let folder = Folder::with(&[("a.yaml", POD), ("config", config)]);
    folder.podstamp(&["-i"]).fails_with("stdin");
    folder.podstamp(&["-i", "a.yaml", "-"]).fails_with("stdin");
    folder
        .podstamp(&["-i", "--preserve-from", "a.yaml", "a.yaml"])
        .fails_with("--preserve-from");
    folder
        .podstamp(&["-i", "--config", "config", "a.yaml"])
        .fails_with("--preserve-from");
}

#[test]
fn every_file_that_cannot_be_replaced_is_named_before_any_is() {
    const NOBODY: u32 = 65534;
    let names = [
        "k8s/a.yaml",
        "k8s/closed/b.yaml",
        "k8s/frozen.yaml",
        "k8s/sticky/c.yaml",
    ];
    let folder = Folder::with(&names.map(|name| (name, POD)));
    folder.sh("cp \"$(type -P podstamp)\" .; chmod -R a+rwX .; chmod a-w k8s/closed; chmod +t k8s/sticky").succeeds();
    let mut command = Command::new(folder.path("podstamp"));
    command
        .args(["-i", "--annotate=a=b", "k8s"])
        .current_dir(folder.path(""));
    let mut expected = vec![("k8s/closed/b.yaml", "Permission denied")];
    // Only root can set up the other obstacles, and only another user meets them all.
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
        expected.push((
            "k8s/sticky/c.yaml",
            "it is another user's file in a sticky folder",
        ));
    }
    if cfg!(target_os = "linux") && folder.sh("chattr +i k8s/frozen.yaml").code == Some(0) {
        expected.push(("k8s/frozen.yaml", "it is immutable"));
    }
    let finished = run(&mut command, "");
    folder.sh("chmod u+w k8s/closed; chattr -i k8s/frozen.yaml");

    for (name, cause) in expected {
        finished.fails_with(&format!(
            "{name}: cannot write it, so no file was changed: {cause}"
        ));
    }
    assert_eq!(names.map(|name| folder.read(name)), [POD; 4]);
    assert_eq!(folder.sh("find k8s -name '.podstamp*'").succeeds(), "");
}

/// The kernel's form of an ACL that lets `user` read, and shuts the file's group out.
#[cfg(target_os = "linux")]
fn acl_for(user: u32) -> Vec<u8> {
    let (owner, named_user, group, mask, others) = (0x01_u16, 0x02, 0x04, 0x10, 0x20);
    let entries = [
        (owner, 6_u16, !0),
        (named_user, 4, user),
        (group, 0, !0),
        (mask, 4, !0),
        (others, 0, !0),
    ];
    let entries = entries.map(|(tag, rights, id)| {
        [
            &tag.to_le_bytes()[..],
            &rights.to_le_bytes(),
            &id.to_le_bytes(),
        ]
        .concat()
    });
    [2_u32.to_le_bytes().to_vec(), entries.concat()].concat()
}

#[test]
#[cfg(target_os = "linux")]
fn acls_and_extended_attributes_are_kept_and_none_is_inherited() {
    const ACL: &str = "system.posix_acl_access";
    let folder = Folder::with(&[("k8s/guarded.yaml", POD), ("k8s/plain.yaml", POD)]);
    let (guarded, plain) = (
        folder.path("k8s/guarded.yaml"),
        folder.path("k8s/plain.yaml"),
    );
    let user = rustix::process::geteuid().as_raw();
    xattr::set(&guarded, "user.origin", b"\0\xff").unwrap();
    xattr::set(&guarded, ACL, &acl_for(user)).unwrap();
    xattr::set(
        folder.path("k8s"),
        "system.posix_acl_default",
        &acl_for(user),
    )
    .unwrap();
    let modes = || [&guarded, &plain].map(|path| fs::metadata(path).unwrap().mode());
    let before = modes();

    folder.podstamp(&["-i", "--annotate=a=b", "k8s"]).succeeds();
    assert_eq!(
        [
            folder.read("k8s/guarded.yaml"),
            folder.read("k8s/plain.yaml")
        ],
        [STAMPED_POD; 2]
    );
    assert_eq!(
        xattr::get(&guarded, "user.origin").unwrap().unwrap(),
        b"\0\xff"
    );
    assert_eq!(
        [&guarded, &plain].map(|path| xattr::get(path, ACL).unwrap()),
        [Some(acl_for(user)), None]
    );
    assert_eq!(modes(), before);
}

#[test]
fn keptn_leaves_a_json_file_one_valid_list() {
    let untyped = json!({"metadata": {"labels": {"keptn.sh/workload": "web"}}, "spec": {"template": {"spec": {}}}});
    let mut web = json!({"apiVersion": "apps/v1", "kind": "Deployment"});
    web.as_object_mut()
        .unwrap()
        .extend(untyped.as_object().unwrap().clone());
    let service = json!({"apiVersion": "v1", "kind": "Service"});
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [web, service]});
    let typed_list = json!({"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [untyped]});
    for (input, kinds) in [
        (format!("{web}"), "Deployment"),
        (format!("{web:#}\n"), "Deployment"),
        (
            format!("\u{feff}{web:#}\n").replace('\n', "\r\n"),
            "Deployment",
        ),
        (format!("{service}\n{web}\n"), "Service Deployment"),
        (format!("{list}"), "Deployment Service"),
        (format!("{list:#}\n"), "Deployment Service"),
        (format!("{typed_list:#}\n"), "Deployment"),
        (format!("{list}\n{service}\n"), "Deployment Service Service"),
        (format!("{service}\n{typed_list}\n"), "Service Deployment"),
    ] {
        let folder = Folder::with(&[("web.json", &input)]);
        folder.podstamp(&["-i", "--keptn", "web.json"]).succeeds();
        let text = folder.read("web.json");
        let edited: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).expect(&text);
        assert_eq!(
            [&edited["apiVersion"], &edited["kind"]],
            ["v1", "List"],
            "{text}"
        );
        let found: Vec<_> = edited["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["kind"].as_str().unwrap())
            .collect();
        assert_eq!(
            found.join(" "),
            format!("{kinds} KeptnAppCreationRequest"),
            "{text}"
        );
        assert_eq!(
            folder
                .podstamp(&["--check", "--keptn", "web.json"])
                .succeeds(),
            ""
        );
    }
}
