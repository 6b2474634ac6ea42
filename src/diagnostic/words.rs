//! Lists and counts as a sentence has them.

/// How many names a message gives.
const MOST_LISTED: usize = 5;

/// `a`, `a and b`, or `a, b, c, d, e and 2 more`.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let mut shown = Vec::new();
    for name in names.by_ref().take(MOST_LISTED) {
        shown.push(name.as_ref().to_owned());
    }
    let more = names.count();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    match &shown[..] {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// `1 file`, or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
