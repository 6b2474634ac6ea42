//! Tells an earlier report or log from a file that writing would damage.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// Enough for the start of a log's first line.
const PEEKED_BYTES: u64 = 8 << 10;

/// The lines that podstamp can write first.
const START_OF_A_LOG: &str = r#"(?x)
    ^ podstamp:\x20 (error:|warning:|note:|listening\x20on) \x20   # a message
    | ^ skipped\x20 \d+ \x20files?,\x20                            # skipped 2 files, each because ...
    | ^ [^\s\#"'{\[] [^\n=]*?                                      # or a path, and then what -v says of it:
      ( (:\d+){1,2} :\x20 (\S+/)? [A-Z]\w* (/[^\n]*)? :\x20        # web.yaml:1: shop/Deployment/web: changed
      | :\x20 skipped: \x20                                        # values.yaml: skipped: ..., in a log of 0.2
      )
"#;

/// The fields that every report has.
#[derive(Deserialize)]
struct EarlierReport {
    version: u32,
    #[serde(rename = "resources")]
    _resources: Vec<IgnoredAny>,
    #[serde(rename = "warnings")]
    _warnings: Vec<IgnoredAny>,
    #[serde(rename = "errors")]
    _errors: Vec<IgnoredAny>,
}

pub fn is_empty_or_report(path: &Path) -> bool {
    if is_empty(path) {
        return true;
    }
    let Ok(file) = File::open(path) else {
        return false;
    };
    let report = serde_json::from_reader::<_, EarlierReport>(BufReader::new(file));
    report.is_ok_and(|report| report.version == 1)
}

/// Other programs may share a file whose name ends in `.log`. Any other must be empty, or begin as podstamp's logs do.
pub fn may_be_log(path: &Path) -> bool {
    if is_empty(path) || path.as_os_str().as_encoded_bytes().ends_with(b".log") {
        return true;
    }
    let Ok(start) = read_start(path) else {
        return false;
    };
    let start = String::from_utf8_lossy(&start);
    Regex::new(START_OF_A_LOG).is_ok_and(|regex| regex.is_match(&start))
}

fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?
        .take(PEEKED_BYTES)
        .read_to_end(&mut start)?;
    Ok(start)
}

fn is_empty(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0)
}
