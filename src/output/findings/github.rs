//! A finding as a workflow command of GitHub Actions.

use super::Finding;

pub fn command(finding: &Finding) -> String {
    let file = escape_property(&finding.file);
    let line = finding.position.line;
    let title = escape_property(finding.rule.title);
    let text = escape_text(&finding.text);
    format!("::error file={file},line={line},title={title}::{text}\n")
}

/// The runner decodes only these few escapes.
fn escape_text(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_text(text).replace(':', "%3A").replace(',', "%2C")
}
