//! Workloads, and the ConfigMaps that their checksums cover.

use super::Input;

fn user(number: usize, marker: &str, reference: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: app-{number}\n  annotations: {{{marker}}}\n\
         spec:\n  containers:\n  - {{name: app, image: app, {reference}}}\n"
    )
}

fn config_map(name: &str, data: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{data}")
}

const WHOLE: &str = "envFrom: [{configMapRef: {name: shared}}]";

pub fn namesakes_in_one_file(count: usize) -> Input {
    let pair =
        |number| user(number, "", WHOLE) + &config_map("shared", &format!("  key: v{number}\n"));
    Input::new(&["--checksums"], (0..count).map(pair).collect())
}

/// All the ConfigMaps are equally near to each workload.
pub fn namesakes_in_many_files(count: usize) -> Input {
    let users = (0..count).map(|number| (format!("apps/{number}.yaml"), user(number, "", WHOLE)));
    let stores = (0..count).map(|number| {
        (
            format!("config/{number}.yaml"),
            config_map("shared", "  key: v\n"),
        )
    });
    Input::new(&["--diff", "--checksums", "."], String::new()).with(users.chain(stores))
}

/// Every other pod reads just one key.
pub fn one_shared(count: usize) -> Input {
    let one_key = |number| {
        format!(
            "env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: shared, key: key-{number}}}}}}}]"
        )
    };
    let users = (0..count).map(|number| {
        user(
            number,
            "",
            &if number % 2 == 0 {
                WHOLE.to_owned()
            } else {
                one_key(number)
            },
        )
    });
    let data: String = (0..count)
        .map(|number| format!("  key-{number}: value\n"))
        .collect();
    Input::new(
        &["--checksums=precise"],
        users.chain([config_map("shared", &data)]).collect(),
    )
}

pub fn globs(count: usize) -> Input {
    let marker = |number| {
        format!("podstamp/checksum-sources: 'configmap/app-{number}-*, configmap/*-of-{number}'")
    };
    let app = |number| {
        user(number, &marker(number), "env: []")
            + &config_map(&format!("app-{number}-of-{number}"), "  key: v\n")
    };
    Input::new(&["--checksums"], (0..count).map(app).collect())
}
