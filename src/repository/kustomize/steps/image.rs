//! The `images` of a kustomization. To kustomize, the `name` of each is a regular expression.

use std::collections::{BTreeSet, HashMap};

use regex_lite::Regex;

use crate::input::InputId;
use crate::repository::kustomize::doubt::{Doubt, Match};
use crate::repository::kustomize::layer::LayerEntry;
use crate::repository::kustomize::value::BuiltValue;

/// The rules apply in order, so a later one may match what an earlier one made.
#[derive(Default)]
pub struct ImageRules {
    rules: Vec<ImageRule>,
    /// The rules whose name is plain text but for its dots, in order.
    by_name: HashMap<Vec<u8>, Vec<RuleIndex>>,
    /// Where those names have their dots, by the length of the name. A dot matches any character.
    dots_by_length: HashMap<usize, BTreeSet<Vec<usize>>>,
    /// The other rules, in order.
    patterns: Vec<NamePattern>,
}

/// An entry such as `{name: app, newName: example.com/app, newTag: v2}`.
struct ImageRule {
    entry: BuiltValue,
    by: InputId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RuleIndex(usize);

struct NamePattern {
    rule: RuleIndex,
    /// `None` is an expression that only Go reads.
    expression: Option<Regex>,
}

pub struct NewImage {
    pub image: BuiltValue,
    /// The input whose rule changed it last.
    pub by: InputId,
}

/// `NAME[:TAG][@DIGEST]`
pub struct ImageParts<'t> {
    pub name: &'t str,
    pub tag: Option<&'t str>,
    pub digest: Option<&'t str>,
}

impl ImageRules {
    pub fn new(entries: &[LayerEntry<'_>]) -> Self {
        let mut rules = Self::default();
        for entry in entries {
            let rule = RuleIndex(rules.rules.len());
            rules.rules.push(ImageRule {
                entry: entry.value.clone(),
                by: entry.by,
            });
            let name = entry.value.text("name").unwrap_or_default();
            if name.contains(|c| r"\^$*+?()[]{}|".contains(c)) {
                let pattern = format!(r"^{name}(:[\w.{{}}-]*)?(@[\w.+-]+:[\w.{{}}-]*)?$");
                let expression = Regex::new(&pattern).ok();
                rules.patterns.push(NamePattern { rule, expression });
            } else {
                rules.by_name.entry(name.into()).or_default().push(rule);
                let dots = memchr::memchr_iter(b'.', name.as_bytes()).collect();
                rules
                    .dots_by_length
                    .entry(name.len())
                    .or_default()
                    .insert(dots);
            }
        }
        rules
    }

    /// `None` if no rule matches.
    pub fn apply(&self, old: &BuiltValue) -> Option<NewImage> {
        let mut image = old.scalar()?.to_owned();
        let mut last_by = None;
        let mut start = RuleIndex(0);
        while let Some((index, matched)) = self.next_match(&image, start) {
            let rule = &self.rules[index.0];
            if let Some(doubt) = rule.doubt(matched) {
                return Some(NewImage {
                    image: old.doubted(doubt),
                    by: rule.by,
                });
            }
            image = rule.apply(&image);
            last_by = Some(rule.by);
            start = RuleIndex(index.0 + 1);
        }
        Some(NewImage {
            image: image.as_str().into(),
            by: last_by?,
        })
    }

    /// The first rule from `start` on that may match `image`.
    fn next_match(&self, image: &str, start: RuleIndex) -> Option<(RuleIndex, Match)> {
        let reference = ImageParts::parse(image);
        let without_digest = image.split('@').next().unwrap_or(image);
        // A rule's name may have a tag, or a tag and a digest. kustomize checks the form of whatever it lacks.
        let of_digest = reference.digest.map_or(Match::Surely, accepts_digest);
        let of_tag = reference.tag.map_or(Match::Surely, accepts_tag);
        let names = [
            (reference.name, of_tag.min(of_digest)),
            (without_digest, of_digest),
            (image, Match::Surely),
        ];

        let mut matches = Vec::new();
        for (name, matched) in names {
            if matched != Match::No
                && let Some(rule) = self.next_with_name(name, start)
            {
                matches.push((rule, matched));
            }
        }
        for pattern in self.patterns.iter().filter(|pattern| pattern.rule >= start) {
            let matched = match &pattern.expression {
                Some(expression) if !expression.is_match(image) => continue,
                Some(_) if of_digest == Match::Surely => Match::Surely,
                _ => Match::Perhaps,
            };
            matches.push((pattern.rule, matched));
            break;
        }
        matches.into_iter().min()
    }

    /// The first rule from `start` on whose name is `name`, or has dots in place of some of its characters.
    fn next_with_name(&self, name: &str, start: RuleIndex) -> Option<RuleIndex> {
        let mut found = Vec::new();
        for dots in self.dots_by_length.get(&name.len())? {
            let mut dotted = name.as_bytes().to_vec();
            for &dot in dots {
                dotted[dot] = b'.';
            }
            if let Some(rules) = self.by_name.get(&dotted)
                && let Some(&rule) = rules.get(rules.partition_point(|&rule| rule < start))
            {
                found.push(rule);
            }
        }
        found.into_iter().min()
    }
}

/// kustomize leaves an image alone if its tag has other characters, as `1+build` and `${TAG}` do.
fn accepts_tag(tag: &str) -> Match {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.{}-".contains(c);
    if tag.chars().all(is_allowed) {
        Match::Surely
    } else {
        Match::No
    }
}

/// Which other algorithms kustomize accepts depends on its version.
fn accepts_digest(digest: &str) -> Match {
    match digest.strip_prefix("sha256:") {
        Some(hash) => accepts_tag(hash),
        None => Match::Perhaps,
    }
}

impl ImageRule {
    /// Why the image that this rule makes is not known.
    fn doubt(&self, matched: Match) -> Option<Doubt> {
        if let Some(doubt) = self.entry.entries().find_map(|(_, value)| value.doubt()) {
            return Some(doubt);
        }
        // Some versions of kustomize add a `tagSuffix` once, and some twice.
        if matched != Match::Surely || self.entry.text("tagSuffix").is_some() {
            return Some(Doubt::changed_by(self.by));
        }
        None
    }

    fn apply(&self, image: &str) -> String {
        let old_name = ImageParts::parse(image).name;
        let name = self.entry.text("newName").unwrap_or(old_name);
        match (self.entry.text("newTag"), self.entry.text("digest")) {
            (None, None) => format!("{name}{}", &image[old_name.len()..]),
            (Some(tag), None) => format!("{name}:{tag}"),
            (None, Some(digest)) => format!("{name}@{digest}"),
            (Some(tag), Some(digest)) => format!("{name}:{tag}@{digest}"),
        }
    }
}

impl<'t> ImageParts<'t> {
    pub fn parse(image: &'t str) -> Self {
        let (tagged, digest) = match image.split_once('@') {
            Some((tagged, digest)) => (tagged, Some(digest)),
            None => (image, None),
        };
        // The colon in `localhost:5000/app` starts no tag.
        let (name, tag) = match tagged.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (tagged, None),
        };
        Self { name, tag, digest }
    }
}
