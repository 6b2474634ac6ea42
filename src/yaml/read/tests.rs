//! Evidence that the fast reader builds the general reader's tree, and that it takes real manifests.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::agreement::{assert_readers_agree, both_trees};
use super::samples::{damage, document};
use super::split::split;
use super::{fast, general};
use crate::yaml::edit::checked_splices;
use crate::yaml::edit::edits::{Edit, Edits, PathStep};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::tree::node::Node;

/// `PODSTAMP_CASES=1000000` overrides `count`, to search further.
fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let count = match std::env::var("PODSTAMP_CASES") {
        Ok(chosen) => chosen.parse().unwrap(),
        Err(_) => count,
    };
    (0..count).map(Rng::with_seed)
}

/// The share of `results` that are true, in percent.
fn percent(results: impl Iterator<Item = bool>) -> usize {
    let results: Vec<bool> = results.collect();
    let passed = results.iter().filter(|&&result| result).count();
    100 * passed / results.len()
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
}

#[test]
fn the_fast_reader_takes_each_everyday_style() {
    for text in [
        "# c\na:   # c\n\n  b: c\n  d:\n  - e\n  -\n  - - f\n  - g: h\n    i:\n",
        "Zoë: 東京 🚀 # é\n\"é\": 'é'\n",
        "a: 'it''s'\nb: \"\\n \\u00e9 \\\"\"\n",
        "a: one\n  two\n\n  three\nb: 'one\n  two'\nc: \"one\\\n  \\ two\"\n",
        "a: |\n  one\n\n  \ttwo\nb: >- # c\n  one\n  two\nc: |2+\n   one\n\n",
        "a: {}\nb: []\nc: {d: e, 'f': [1, \"g\"],}\nh: [\n  i, # c\n  j\n]\n",
        "a: no final line break",
        "{\"a\":[1,-2.5e3,true,null,{}],\"b\":\"\\/ \\ud83d\\ude80 é\"}",
        "{\n\t\"a\": {\n\t\t\"b\" : []\n\t}\n}\n",
    ] {
        assert!(assert_readers_agree(text.as_bytes()), "{text:?}");
        assert!(
            assert_readers_agree(text.replace('\n', "\r\n").as_bytes()),
            "{text:?} with CRLF"
        );
    }
}

#[test]
fn the_general_reader_takes_what_is_rare() {
    for text in [
        "a: &x b\nc: *x\n",
        "a: !!str 1\n",
        "<<: {a: b}\n",
        "? a\n: b\n",
        "a: b\r\r\n",
        "a: {b}\n",
        "a: b\n...\n",
    ] {
        let chunk = split(text.as_bytes()).next().unwrap();
        assert!(
            fast::read(chunk).is_none() && general::read(chunk).is_ok(),
            "{text:?}"
        );
    }
}

#[test]
fn generated_documents_give_one_tree() {
    let taken =
        percent(seeds(10_000).map(|mut rng| assert_readers_agree(document(&mut rng).as_bytes())));
    assert!(taken >= 50, "the fast reader took only {taken}%");
}

#[test]
fn damaged_documents_give_one_tree_or_are_declined() {
    let taken = percent(seeds(40_000).map(|mut rng| {
        let text = document(&mut rng);
        assert_readers_agree(&damage(&mut rng, text.into_bytes()))
    }));
    assert!((10..90).contains(&taken), "the fast reader took {taken}%");
}

#[test]
fn the_limits_on_depth_and_key_length_are_the_same() {
    let mut texts = Vec::new();
    for depth in 250..260 {
        texts.extend([
            "- ".repeat(depth) + "a\n",
            format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth)),
        ]);
    }
    for key in (1015..1030)
        .chain(16_375..16_390)
        .map(|length| "k".repeat(length))
    {
        texts.extend([
            format!("a: b\n{key}: c\n"),
            format!("a: {{{key}: c}}\n"),
            format!("{{\"{key}\": 1}}"),
        ]);
    }
    let taken = percent(
        texts
            .iter()
            .map(|text| assert_readers_agree(text.as_bytes())),
    );
    assert!((10..90).contains(&taken), "the fast reader took {taken}%");
}

/// Adds a key to every map, and removes the first key of those in lists.
fn edit_every_map<'d>(node: Node<'d>, edits: &mut Edits<'d>) {
    for (index, item) in node.items().enumerate() {
        if !item.is_map() {
            continue;
        }
        let of_item = edits.at(&[PathStep::Index(index)]);
        edit_every_map(item, of_item);
        if let Some((key, _)) = item.entries().first() {
            of_item.insert(key, Edit::Remove);
        }
    }
    let entries = node.entries();
    for (key, &value) in &entries {
        if value.is_map() || value.is_list() {
            edit_every_map(value, edits.at(&[PathStep::Key(key)]));
        }
    }
    if let Some((_, &value)) = entries.first() {
        edits.insert("new", Edit::Set(NewValue::Copy(value)));
    }
}

#[test]
fn golden_files_give_one_tree_and_one_edited_result() {
    let mut edited = 0;
    for path in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata")) {
        let input = fs::read(&path).unwrap();
        for trees in split(&input).filter_map(both_trees) {
            let [fast, general] = trees.each_ref().map(|tree| {
                let mut edits = Edits::default();
                edit_every_map(tree.root()?, &mut edits);
                Some(
                    checked_splices(tree, &edits)
                        .unwrap_or_else(|problem| panic!("{path:?}: {problem:?}")),
                )
            });
            assert_eq!(fast, general, "{path:?}");
            edited += usize::from(fast.is_some());
        }
    }
    assert!(edited > 200, "only {edited} documents were edited");
}

/// `cargo test --lib corpus -- --ignored --nocapture`
#[test]
#[ignore = "needs the manifests in ../shared/corpus"]
fn the_fast_reader_takes_the_corpus() {
    const WORKLOADS: [&str; 8] = [
        "Deployment",
        "StatefulSet",
        "DaemonSet",
        "ReplicaSet",
        "ReplicationController",
        "Job",
        "CronJob",
        "Pod",
    ];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    // For each document, whether the fast reader takes it.
    let mut documents = Vec::new();
    let mut workloads = Vec::new();
    let mut of_kbld = Vec::new();
    for path in files(&folder) {
        let input = fs::read(&path).unwrap();
        for chunk in split(&input) {
            let taken = both_trees(chunk).map(|[fast, _]| fast);
            let is_taken = taken.is_some();
            let tree = taken.or_else(|| general::read(chunk).ok());
            let kind = tree
                .as_ref()
                .and_then(|tree| tree.root()?.find_text(&["kind"]));
            documents.push(is_taken);
            if kind.is_some_and(|kind| WORKLOADS.contains(&kind)) {
                workloads.push(is_taken);
            }
            if path.ends_with("kbld/charts.yaml") {
                of_kbld.push(is_taken);
            }
            if !is_taken {
                println!(
                    "declined: {kind:?} at byte {} of {}",
                    chunk.range().start,
                    path.display()
                );
            }
        }
    }
    for (name, all) in [
        ("documents", &documents),
        ("workloads", &workloads),
        ("documents from kbld", &of_kbld),
    ] {
        println!(
            "the fast reader takes {} of {} {name}",
            all.iter().filter(|&&is_taken| is_taken).count(),
            all.len()
        );
    }
    assert!(percent(workloads.into_iter()) >= 99);
    assert_eq!(percent(of_kbld.into_iter()), 100);
}
