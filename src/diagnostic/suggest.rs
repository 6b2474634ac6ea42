//! Suggestions for a mistyped word.

/// Longer words are compared by their beginnings, which bounds the work.
const COMPARED_CHARACTERS: usize = 100;

fn normalise(word: &str) -> String {
    word.chars()
        .filter(|c| !"-_".contains(*c))
        .flat_map(char::to_lowercase)
        .take(COMPARED_CHARACTERS)
        .collect()
}

/// The candidate that `word` is a likely slip for. A prefix that ends in `/` does not make two words alike.
fn nearest<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let word = normalise(word);
    let distance = |candidate: &'c str| {
        let other = normalise(candidate);
        let name_length = |text: &str| text.rsplit('/').next().unwrap_or_default().chars().count();
        let (own, others) = (name_length(&word), name_length(&other));
        let distance = strsim::osa_distance(&word, &other);
        let shared = word.chars().rev().skip(own).count() + own.min(others).min(6);
        let starts_alike =
            own.min(others) >= 4 && word.chars().take(shared).eq(other.chars().take(shared));
        (starts_alike || distance <= (own.max(others) / 3).max(1)).then_some((distance, candidate))
    };
    candidates
        .filter_map(distance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<String> {
    nearest(word, candidates.into_iter()).map(|candidate| format!("did you mean {candidate}?"))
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
