//! The `images` of a kustomization.

use std::collections::HashMap;

use regex_lite::Regex;

use super::value::{Blame, BuiltValue, Why};

/// The entries apply in order, so a later one may match what an earlier one made.
#[derive(Default)]
pub struct ImageRules {
    /// Each with the input that has it.
    entries: Vec<(BuiltValue, usize)>,
    /// Indexes of the entries whose name is plain text.
    by_name: HashMap<String, Vec<usize>>,
    /// The others. `None` is an expression that only Go reads.
    expressions: Vec<(usize, Option<Regex>)>,
}

/// The image without its digest, and then without its tag too.
fn shortened(image: &str) -> [&str; 2] {
    let tagged = image.split_once('@').map_or(image, |(tagged, _)| tagged);
    [
        tagged,
        tagged
            .rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .map_or(tagged, |(name, _)| name),
    ]
}

impl ImageRules {
    pub fn new(entries: Vec<(BuiltValue, usize)>) -> Self {
        let mut rules = Self::default();
        for (index, name) in entries
            .iter()
            .map(|(entry, _)| entry.text("name").unwrap_or_default())
            .enumerate()
        {
            if name.contains(|c| r"\^$*+?()[]{}|".contains(c)) {
                let pattern = format!(r"^{name}(:[\w.{{}}-]*)?(@[\w.+-]+:[\w.{{}}-]*)?$");
                rules.expressions.push((index, Regex::new(&pattern).ok()));
            } else {
                rules
                    .by_name
                    .entry(name.to_owned())
                    .or_default()
                    .push(index);
            }
        }
        Self { entries, ..rules }
    }

    /// The first entry from `start` on that may match `image`, and whether it surely does.
    fn next_match(&self, image: &str, start: usize) -> Option<(usize, bool)> {
        let lists = shortened(image)
            .into_iter()
            .chain([image])
            .filter_map(|name| self.by_name.get(name));
        let named = lists.filter_map(|list| list.get(list.partition_point(|&index| index < start)));
        let mut expressions = self.expressions.iter().filter(|(index, _)| *index >= start);
        let matching = expressions.find(|(_, pattern)| {
            pattern
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(image))
        });
        named
            .map(|&index| (index, true))
            .chain(matching.map(|(index, pattern)| (*index, pattern.is_some())))
            .min()
    }

    /// The new image and the input that changed it last, if any entry matches.
    pub fn apply(&self, old: &BuiltValue) -> Option<(BuiltValue, usize)> {
        let (mut image, mut start, mut last) = (old.scalar()?.to_owned(), 0, None);
        while let Some((index, is_sure)) = self.next_match(&image, start) {
            let &(ref entry, by) = &self.entries[index];
            // Versions of kustomize add a suffix once or twice.
            let doubt = (!is_sure || entry.text("tagSuffix").is_some()).then_some(Blame {
                why: Why::Changes,
                by,
            });
            if let Some(blame) = entry
                .entries()
                .find_map(|(_, value)| value.blame())
                .or(doubt)
            {
                return Some((old.doubted(blame), by));
            }
            let [_, name] = shortened(&image);
            let version = match (entry.text("newTag"), entry.text("digest")) {
                (None, None) => image[name.len()..].to_owned(),
                (Some(tag), None) => format!(":{tag}"),
                (None, Some(digest)) => format!("@{digest}"),
                (Some(tag), Some(digest)) => format!(":{tag}@{digest}"),
            };
            (image, start, last) = (
                format!("{}{version}", entry.text("newName").unwrap_or(name)),
                index + 1,
                Some(by),
            );
        }
        last.map(|by| (image.as_str().into(), by))
    }
}
