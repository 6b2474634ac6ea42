//! Each limit is refused by name, in every kind of input.

use crate::support::program::{Folder, podstamp, run};
use crate::{POD, STAMPED_POD};

/// Gives `text` to podstamp as a manifest, a config, values and a previous release.
fn assert_refused_everywhere(text: &str, flags: &str, limit: &str) {
    let folder = Folder::with(&[("pod.yaml", POD), ("bad.yaml", &format!("{POD}{text}"))]);
    for arguments in [
        "bad.yaml",
        "< bad.yaml",
        "<(cat bad.yaml)",
        "--config bad.yaml pod.yaml",
        "--values bad.yaml pod.yaml",
        "--preserve-from bad.yaml pod.yaml",
    ] {
        folder
            .sh(&format!("podstamp --annotate a=b {flags} {arguments}"))
            .fails_with(limit);
    }
}

#[test]
fn input_size() {
    assert_refused_everywhere(
        &"#".repeat(2000),
        "--max-input-size 1KiB",
        "size limit of 1.0 KiB",
    );
    assert_refused_everywhere(
        &"#".repeat(3 << 20),
        "--max-input-size 2MiB",
        "size limit of 2.0 MiB",
    );
    let folder = Folder::with(&[("pod.yaml", POD)]);
    let limit = format!("--max-input-size={}", POD.len());
    folder.podstamp(&[&limit, "pod.yaml"]).succeeds();
    folder
        .podstamp(&[&limit, "pod.yaml", "pod.yaml"])
        .fails_with("size limit");
    folder
        .sh("podstamp --max-input-size 3MiB < <(yes)")
        .fails_with("size limit");
}

#[test]
fn nesting_depth() {
    let chain: String = (0..300)
        .map(|n| {
            format!(
                "a{}: &a{} [*a{n}]\npad{n}: [{}]\n",
                n + 1,
                n + 1,
                "x,".repeat(9)
            )
        })
        .collect();
    for text in [
        format!("a: {}\n", "[".repeat(100_000)),
        format!("a:\n{}x\n", "- ".repeat(100_000)),
        format!("a0: &a0 x\n{chain}"),
    ] {
        assert_refused_everywhere(&text, "", "depth limit of 255");
    }
    let deepest = format!("a: {}{}\n", "[".repeat(254), "]".repeat(254));
    assert_eq!(
        run(
            &mut podstamp(&["--annotate=a=b"]),
            format!("{POD}{deepest}")
        )
        .succeeds(),
        format!("{STAMPED_POD}{deepest}")
    );
}

#[test]
fn alias_expansion() {
    let doubling = |shape: &str| -> String {
        (0..60)
            .map(|n| {
                format!(
                    "a{}: &a{} {}\n",
                    n + 1,
                    n + 1,
                    shape.replace('@', &format!("*a{n}"))
                )
            })
            .collect()
    };
    for text in [
        doubling("[@, @]"),
        doubling("{<<: [@, @]}"),
        "b: &b {c: *b}\n".to_owned(),
        "b: &b {<<: *b}\n".to_owned(),
    ] {
        assert_refused_everywhere(
            &format!("a0: &a0 {{x: y}}\n{text}"),
            "",
            "alias expansion limit",
        );
    }
}

#[test]
fn annotation_size() {
    let with_bytes = |count: usize| {
        run(
            &mut podstamp(&["--annotate=a=b"]),
            format!("{POD}  annotations:\n    c: {}\n", "x".repeat(count - 3)),
        )
    };
    with_bytes(256 << 10).succeeds();
    with_bytes((256 << 10) + 1).fails_with("limit of 256 KiB");
}

/// Without the limits, each of these takes gigabytes or minutes.
#[test]
fn template_size() {
    let doubled = |step: &str, end: &str| {
        format!(
            "{{% set a = [1] %}}{}{end}",
            format!("{{% set a = {step} %}}").repeat(60)
        )
    };
    let plain = [
        "{{ (['x' * 100000] * 10000) | tojson }}",
        "{{ [[1]] | tojson(indent=2000000000) }}",
        "{{ [[[1] * 1000] * 1000] * 1000 == [[[1] * 1000] * 1000] * 1000 }}",
        "{{ ([1] * 100000000) ~ '' }}",
        "{{ name | indent(2000000000) }}",
        "{{ ('%(a)s' * 50000) | format(a=range(9000)) }}",
        "{{ ('x' * 200000) | replace('x', 'y' * 200000) }}",
        "{{ ('x' * 250000) | trim('y' * 250000 ~ 'x') }}",
        "{{ ('x' * 40000) | unique(attribute='x' * 400000) | length }}",
        "{{ range(5000) | sort(attribute='a,' * 100000) | length }}",
        "{{ range(3000) | map('string') | map('batch', 30000, 1) | length }}",
        "{{ range(9000) | map(attribute='x', default='y' * 400000) | join }}",
        "{{ range(9000) | join('', 'x' * 300000) }}",
        "{{ (['a' * 300000] + ['b'] * 9000) | min | length }}",
        "{{ (['x' * 2000000] * 9000) | map(attribute=1999999) | length }}",
        "{{ (['x' * 2000000] * 9000) | map('length') | length }}",
        "{{ (['x' * 500000] * 20) | map('zip') | length }}",
        "{% set a = range(30000) %}{% for i in range(1000) %}{% set b = a[-1:] %}{% endfor %}",
        "{{ name | map(*(['map'] * 20000)) | length }}",
        "{{ ([{}] * 20000) | selectattr('a', 'eq', *range(20000)) | length }}",
    ];
    let built = [
        doubled("[a, a]", "{{ a == a[::-1] }}"),
        doubled("[a, a]", "{{ {a: 1, a[::-1]: 2} | length }}"),
        doubled("a + a", "{{ 2 in a }}"),
        doubled("a | zip(a)", "{{ a | string }}"),
        format!("{{{{ 1{} }}}}", "+1".repeat(50_000)),
    ];
    let folder = Folder::with(&[("pod.yaml", POD)]);
    for template in plain.map(str::to_owned).into_iter().chain(built) {
        folder.write("template", template);
        let command =
            r#"ulimit -v 1000000; podstamp --expand --annotate "a=$(cat template)" pod.yaml"#;
        folder.sh(command).fails_with("exceeds the limit of");
    }
}

#[test]
fn output_and_messages_do_not_depend_on_threads() {
    let input: String = (0..4_000)
        .map(|n| format!("---\n{POD}  annotations: {{podstamp/typo-{}: x}}\n", n % 7))
        .collect();
    // No system can give a thread a stack of this size, so none starts.
    let one = run(
        podstamp(&["--annotate=a=b"]).env("RUST_MIN_STACK", (1_u64 << 60).to_string()),
        &input,
    );
    let many = run(&mut podstamp(&["--annotate=a=b"]), &input);
    assert_eq!(one.succeeds().matches("a: b").count(), 4_000);
    assert!(one.stdout == many.stdout && one.stderr == many.stderr);
}
