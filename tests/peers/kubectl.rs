//! Real kubectl reads generated manifests before and after, and must see exactly the intended change.

use serde_json::Value;

use crate::streams::{KUBECTL_READS, objects};
use crate::support::generate::Case;
use crate::support::program::Folder;

/// The workloads of each text, as kubectl reads them.
fn read(texts: impl Iterator<Item = String>) -> Vec<Vec<Value>> {
    let folder = Folder::with(&[]);
    texts
        .enumerate()
        .for_each(|(index, text)| folder.write(format!("cases/{index:06}.yaml"), text));
    let workloads = objects(&folder.sh(&format!("{KUBECTL_READS} cases")));
    workloads
        .chunk_by(|a, b| a["metadata"]["name"] == b["metadata"]["name"])
        .map(<[_]>::to_vec)
        .collect()
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_the_intended_meaning() {
    let cases: Vec<_> = Case::many(5000, true).collect();
    let (before, after) = (
        read(cases.iter().map(|case| case.input.clone())),
        read(cases.iter().map(Case::output)),
    );
    assert_eq!([before.len(), after.len()], [cases.len(); 2]);
    for ((case, before), after) in cases.iter().zip(before).zip(after) {
        let expected: Vec<_> = before
            .into_iter()
            .map(|workload| case.expected(workload))
            .collect();
        assert_eq!(after, expected, "{case}\noutput:\n{}", case.output());
    }
}
