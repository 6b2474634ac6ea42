//! Seeded manifests, a rule for each, and a model of what that rule means.

use fastrand::Rng;
use serde_json::{Value, json};

use super::render::{Renderer, Tree};

const KEYS: [&str; 6] = ["a", "example.com/b", "m", "team", "x.y/z", "zz"];
const AWKWARD: [&str; 26] = [
    "",
    " ",
    "true",
    "N",
    "0123",
    "1e3",
    "1:20",
    "~",
    "null",
    "a: b",
    "a #b",
    "- x",
    "*x",
    "&x",
    "!x",
    "{a}",
    "[a, b]",
    "it's",
    "\"q\" \\",
    "---",
    "|",
    "<<",
    "\t",
    "\r\n",
    "\u{85}\u{2028}",
    "\u{feff}",
];

pub struct Case {
    pub seed: u64,
    pub input: String,
    pub is_json: bool,
    pub rule: Value,
    pub comments: Vec<String>,
    /// The rule only adds keys, to maps that are written out and shared with nothing.
    pub only_inserts: bool,
}

struct Generator<'r> {
    rng: &'r mut Rng,
    uses_anchors: bool,
    has_hollow_maps: bool,
    quirks: bool,
    /// The anchors so far, by what they hold.
    texts: Vec<String>,
    maps: Vec<String>,
    templates: Vec<String>,
}

fn text(rng: &mut Rng) -> String {
    let piece = |rng: &mut Rng| match rng.u8(..6) {
        0 => AWKWARD[rng.usize(..AWKWARD.len())].to_owned(),
        1 => (0..rng.usize(1..4)).map(|_| rng.char(..)).collect(),
        2 => (0..rng.usize(1..4)).map(|_| rng.char(' '..='~')).collect(),
        _ => format!("value{}", rng.u8(..3)),
    };
    (0..rng.usize(..3)).fold(piece(rng), |text, _| {
        text + [" ", " ", "\n", "\n", "\n\n", "\n  "][rng.usize(..6)] + &piece(rng)
    })
}

fn map<const N: usize>(entries: [(&str, Option<Tree>); N]) -> Tree {
    Tree::Map(
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect(),
    )
}

fn word(text: &str) -> Option<Tree> {
    Some(Tree::Text(text.to_owned()))
}

impl Generator<'_> {
    /// An alias to an earlier node of the same sort, or a new one that may get an anchor.
    fn shareable(
        &mut self,
        pool: fn(&mut Self) -> &mut Vec<String>,
        make: impl FnOnce(&mut Self) -> Tree,
    ) -> Tree {
        let (roll, known) = (self.rng.u8(..10), pool(self).len());
        if roll < 2 && known > 0 {
            let index = self.rng.usize(..known);
            return Tree::Alias(pool(self)[index].clone());
        }
        let tree = make(self);
        if roll < 6 || !self.uses_anchors {
            return tree;
        }
        let name = format!(
            "n{}",
            self.texts.len() + self.maps.len() + self.templates.len()
        );
        pool(self).push(name.clone());
        Tree::Anchored(name, Box::new(tree))
    }

    fn text_map(&mut self) -> Option<Tree> {
        match self.rng.u8(..8) {
            0 => return None,
            1 if self.has_hollow_maps => return Some(Tree::Null),
            _ => {}
        }
        Some(self.shareable(
            |this| &mut this.maps,
            |this| {
                let mut keys: Vec<_> = KEYS.into_iter().filter(|_| this.rng.u8(..5) < 2).collect();
                keys.extend((keys.is_empty() && !this.has_hollow_maps).then_some("m"));
                keys.extend(
                    keys.first()
                        .copied()
                        .filter(|_| this.quirks && this.rng.u8(..4) == 0),
                );
                if this.rng.bool() {
                    this.rng.shuffle(&mut keys);
                }
                let value = |this: &mut Self| {
                    this.shareable(|this| &mut this.texts, |this| Tree::Text(text(this.rng)))
                };
                let mut entries: Vec<_> = keys
                    .into_iter()
                    .map(|key| (key.to_owned(), value(this)))
                    .collect();
                if !this.maps.is_empty() && this.rng.u8(..3) == 0 {
                    let mut alias =
                        || Tree::Alias(this.maps[this.rng.usize(..this.maps.len())].clone());
                    let merged =
                        [alias(), Tree::List(vec![alias(), alias()])][this.rng.usize(..2)].clone();
                    // Only kubectl lets a `<<` override the keys before it.
                    entries.insert(
                        if this.quirks {
                            this.rng.usize(..=entries.len())
                        } else {
                            0
                        },
                        ("<<".to_owned(), merged),
                    );
                }
                Tree::Map(entries)
            },
        ))
    }

    fn metadata(&mut self, name: &str) -> Tree {
        if self.rng.bool() {
            map([
                ("name", word(name)),
                ("labels", self.text_map()),
                ("annotations", self.text_map()),
            ])
        } else {
            map([
                ("annotations", self.text_map()),
                ("labels", self.text_map()),
                ("name", word(name)),
            ])
        }
    }

    fn template(&mut self) -> Option<Tree> {
        Some(self.shareable(
            |this| &mut this.templates,
            |this| {
                let container = map([
                    ("name", word("app")),
                    ("image", word("example.com/app")),
                    ("workingDir", word(&text(this.rng))),
                ]);
                let spec = Some(map([("containers", Some(Tree::List(vec![container])))]));
                let metadata = match this.rng.u8(..8) {
                    0 => None,
                    1 if this.has_hollow_maps => {
                        Some([Tree::Null, map([])][this.rng.usize(..2)].clone())
                    }
                    2 | 3 if this.has_hollow_maps => Some(map([("annotations", this.text_map())])),
                    _ => Some(this.metadata("pod")),
                };
                if this.rng.u8(..4) == 0 {
                    map([("spec", spec), ("metadata", metadata)])
                } else {
                    map([("metadata", metadata), ("spec", spec)])
                }
            },
        ))
    }

    fn workload(&mut self, name: &str) -> Tree {
        let metadata = Some(self.metadata(name));
        let (api_version, kind, spec) = if self.rng.u8(..3) > 0 {
            (
                "apps/v1",
                "Deployment",
                map([
                    ("template", self.template()),
                    ("unrelated", self.text_map()),
                ]),
            )
        } else {
            let tasks = (0..2)
                .map(|_| map([("template", self.template())]))
                .collect();
            (
                "batch.volcano.sh/v1alpha1",
                "Job",
                map([("tasks", Some(Tree::List(tasks)))]),
            )
        };
        map([
            ("apiVersion", word(api_version)),
            ("kind", word(kind)),
            ("metadata", metadata),
            ("spec", Some(spec)),
        ])
    }
}

impl Case {
    /// `PODSTAMP_CASES=100000` overrides `count`, to search further.
    pub fn many(count: u64, quirks: bool) -> impl Iterator<Item = Self> {
        let count = std::env::var("PODSTAMP_CASES").map_or(count, |count| count.parse().unwrap());
        (0..count).map(move |seed| Self::new(seed, quirks))
    }

    /// `quirks` adds duplicate keys, late merges and other things that only kubectl reads.
    pub fn new(seed: u64, quirks: bool) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (is_json, only_inserts) = (rng.u8(..6) == 0, rng.u8(..4) == 0);
        let uses_anchors = !is_json && !only_inserts && rng.bool();
        let mut generator = Generator {
            rng,
            uses_anchors,
            has_hollow_maps: !only_inserts,
            quirks,
            texts: vec![],
            maps: vec![],
            templates: vec![],
        };
        let name = format!("case-{seed}");
        let tree = match generator.rng.u8(..5) {
            0 => {
                let items = Tree::List(vec![generator.workload(&name), generator.workload(&name)]);
                map([
                    ("apiVersion", word("v1")),
                    ("items", Some(items)),
                    ("kind", word("List")),
                ])
            }
            _ => generator.workload(&name),
        };

        let mut renderer = Renderer::new(rng, quirks);
        let mut input = if is_json {
            renderer.json(&tree.to_json())
        } else {
            renderer.yaml(&tree)
        };
        let comments = renderer.comments;
        if rng.u8(..5) == 0 {
            input.pop();
        }
        if rng.u8(..5) == 0 {
            input = input.replace('\n', "\r\n");
        }

        let some_keys = |rng: &mut Rng, odds| {
            KEYS.into_iter()
                .filter(|_| rng.u8(..odds) == 0)
                .collect::<Vec<_>>()
        };
        let rule = if only_inserts {
            json!({"annotate": {"0-first": text(rng), "new": text(rng), "zzz": text(rng)}, "label": {"new": "x"}})
        } else {
            let annotate: Value = some_keys(rng, 4)
                .into_iter()
                .map(|key| (key, json!(rng.bool().then(|| text(rng)))))
                .collect();
            let label: Value = some_keys(rng, 8)
                .into_iter()
                .map(|key| (key, json!(rng.bool().then_some("1.10"))))
                .collect();
            json!({"copy": some_keys(rng, 2), "move": some_keys(rng, 3), "annotate": annotate, "label": label})
        };
        Self {
            seed,
            input,
            is_json,
            rule,
            comments,
            only_inserts,
        }
    }

    pub fn filter(&self) -> podstamp::Filter {
        podstamp::Filter::from_config(
            &json!({"apiVersion": "podstamp/v1", "kind": "Config", "rules": [self.rule]})
                .to_string(),
        )
        .unwrap()
    }

    pub fn output(&self) -> String {
        let output = self
            .filter()
            .apply(self.input.as_str())
            .unwrap_or_else(|error| panic!("{error}\n{self}"));
        String::from_utf8(output.manifests).unwrap()
    }

    /// What the rule should make of one workload, as another parser read it.
    pub fn expected(&self, mut workload: Value) -> Value {
        let listed = |flag: &str, key: &str| {
            self.rule[flag]
                .as_array()
                .is_some_and(|keys| keys.contains(&json!(key)))
        };
        let own = workload["metadata"]["annotations"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let travelling = own
            .iter()
            .filter(|(key, _)| listed("copy", key) || listed("move", key));
        let stated = |flag: &str| self.rule[flag].as_object().unwrap().iter();
        let annotations: serde_json::Map<_, _> = travelling
            .chain(stated("annotate"))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();

        let moved = own
            .keys()
            .filter(|key| listed("move", key))
            .map(|key| (key, &Value::Null));
        edit(&mut workload, "annotations", moved);
        for holder in ["/spec", "/spec/tasks/0", "/spec/tasks/1"] {
            if let Some(template) = workload.pointer_mut(&format!("{holder}/template")) {
                let was_empty = template.get("metadata") == Some(&json!({}));
                edit(template, "annotations", annotations.iter());
                edit(template, "labels", stated("label"));
                if !was_empty && template.get("metadata") == Some(&json!({})) {
                    template.as_object_mut().unwrap().remove("metadata");
                }
            }
        }
        workload
    }
}

/// Sets keys, or removes those whose value is null, and the map with its last key.
fn edit<'c>(
    owner: &mut Value,
    field: &str,
    changes: impl Iterator<Item = (&'c String, &'c Value)>,
) {
    let old = owner["metadata"][field]
        .as_object()
        .cloned()
        .unwrap_or_default();
    let mut new = old.clone();
    for (key, value) in changes {
        drop(if value.is_null() {
            new.remove(key)
        } else {
            new.insert(key.clone(), value.clone())
        });
    }
    if new.is_empty() && !old.is_empty() {
        owner["metadata"].as_object_mut().unwrap().remove(field);
    } else if new != old {
        owner["metadata"][field] = new.into();
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "seed {}, rule {}, input:\n{}",
            self.seed, self.rule, self.input
        )
    }
}
