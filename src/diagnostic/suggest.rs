//! Suggestions for a mistyped word.

/// Longer words are compared by their beginnings, which bounds the work.
const COMPARED_CHARACTERS: usize = 100;

/// Names that agree in this many characters at the start are alike, as `annotations` and `annotate` are.
const SHARED_START: usize = 6;
/// A shorter name says too little by its start.
const MIN_NAME_FOR_SHARED_START: usize = 4;

pub fn did_you_mean<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<String> {
    let candidate = nearest(word, candidates.into_iter())?;
    Some(format!("did you mean {candidate}?"))
}

/// A suggestion if a candidate is near, and otherwise all of them.
pub fn did_you_mean_or_list<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    did_you_mean(word, candidates.iter().copied())
        .unwrap_or_else(|| format!("the choices are {}", candidates.join(", ")))
}

/// The candidate that `word` is a likely slip for. Of several that are as near, it is the first.
fn nearest<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let word = normalise(word);
    let mut nearest = None;
    let mut least_edits = usize::MAX;
    for candidate in candidates {
        let other = normalise(candidate);
        let edits = strsim::osa_distance(&word, &other);
        let longer_name = name_length(&word).max(name_length(&other));
        let allowed_edits = (longer_name / 3).max(1);
        if edits < least_edits && (edits <= allowed_edits || start_alike(&word, &other)) {
            nearest = Some(candidate);
            least_edits = edits;
        }
    }
    nearest
}

fn normalise(word: &str) -> String {
    word.chars()
        .filter(|c| !"-_".contains(*c))
        .flat_map(char::to_lowercase)
        .take(COMPARED_CHARACTERS)
        .collect()
}

fn start_alike(word: &str, other: &str) -> bool {
    let shorter_name = name_length(word).min(name_length(other));
    if shorter_name < MIN_NAME_FOR_SHARED_START {
        return false;
    }
    let prefix_length = word.chars().count() - name_length(word);
    let compared = prefix_length + shorter_name.min(SHARED_START);
    word.chars().take(compared).eq(other.chars().take(compared))
}

/// The characters after the last `/`. A prefix such as `podstamp/` does not make two words alike.
fn name_length(word: &str) -> usize {
    word.chars().rev().take_while(|&c| c != '/').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_word_is_suggested() {
        let keys = [
            "kind",
            "rules",
            "annotate",
            "copyLabels",
            "except",
            "podstamp/copy",
            "podstamp/skip",
        ];
        for (word, expected) in [
            ("exclude", None),
            ("x", None),
            ("podstamp/owner", None),
            ("rule", Some("rules")),
            ("knid", Some("kind")),
            ("annotations", Some("annotate")),
            ("copy_labels", Some("copyLabels")),
            ("podstamp/cpoy", Some("podstamp/copy")),
        ] {
            assert_eq!(nearest(word, keys.into_iter()), expected, "{word}");
        }
    }
}
