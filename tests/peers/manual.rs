//! The commands of the docs, each page in a fresh copy of `testdata/examples`.

use crate::cluster::Cluster;
use crate::examples;
use crate::support::manual::{follow, pages};
use crate::support::program::in_project;

/// The one code block of the integrations page that holds `text`, for a test that looks closer at what it does.
#[track_caller]
pub fn recipe(text: &str) -> String {
    recipe_on("docs/integrations.md", text)
}

/// The one code block of `page` that holds `text`.
#[track_caller]
pub fn recipe_on(page: &str, text: &str) -> String {
    let page = std::fs::read_to_string(in_project(page)).unwrap();
    let found: Vec<_> = page
        .split("\n```")
        .skip(1)
        .step_by(2)
        .filter(|block| block.contains(text))
        .collect();
    assert_eq!(found.len(), 1, "blocks that hold {text:?}");
    format!("{}\n", found[0].split_once('\n').unwrap().1)
}

#[test]
#[ignore = "needs every peer"]
fn each_page_does_what_it_shows() {
    let mut runs = 0;
    for path in pages() {
        let (page, folder) = (path.to_string_lossy(), examples());
        folder.copy_in(&in_project("docs"), "docs");
        let text = std::fs::read_to_string(&path).unwrap();
        runs += if ["kubectl apply", "helm upgrade"]
            .iter()
            .any(|command| text.contains(command))
        {
            let cluster = Cluster::start(folder);
            follow(&page, &cluster.folder, |script| cluster.sh(script))
        } else {
            follow(&page, &folder, |script| folder.sh(script))
        };
    }
    assert!(runs >= 20, "only {runs} blocks were found");
}
