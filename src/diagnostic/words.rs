//! Lists and counts as a sentence has them.

/// How many names a message gives.
const MOST_LISTED: usize = 5;

/// `a`, `a and b`, or `a, b, c, d, e and 2 more`.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut rest = names.into_iter();
    let mut names: Vec<_> = rest
        .by_ref()
        .take(MOST_LISTED)
        .map(|name| name.as_ref().to_owned())
        .collect();
    let last = match rest.count() {
        0 => names.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if names.is_empty() {
        last
    } else {
        format!("{} and {last}", names.join(", "))
    }
}

/// `1 file`, or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
