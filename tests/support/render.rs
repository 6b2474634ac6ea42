//! Writes a tree as YAML or JSON, in styles drawn at random.

use fastrand::Rng;

#[derive(Clone)]
pub enum Tree {
    Text(String),
    Null,
    Map(Vec<(String, Tree)>),
    List(Vec<Tree>),
    Anchored(String, Box<Tree>),
    Alias(String),
}

pub struct Renderer<'r> {
    rng: &'r mut Rng,
    step: usize,
    /// Percentages.
    flow: u8,
    noise: u8,
    /// Also write what kubectl accepts and other parsers do not.
    quirks: bool,
    pub comments: Vec<String>,
}

fn is_word(text: &str) -> bool {
    text.len() > 5
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "./-".contains(c))
}

fn is_printable(character: char) -> bool {
    !character.is_control() && !"\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(character)
}

fn pad(width: usize) -> String {
    " ".repeat(width)
}

impl<'r> Renderer<'r> {
    pub fn new(rng: &'r mut Rng, quirks: bool) -> Self {
        let (step, flow, noise) = (
            rng.usize(1..=4),
            [0, 0, 15, 50][rng.usize(..4)],
            [0, 10, 30][rng.usize(..3)],
        );
        Self {
            rng,
            step,
            flow,
            noise,
            quirks,
            comments: Vec::new(),
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn comment(&mut self) -> String {
        self.comments
            .push(format!("# note {}: é'\"]}},", self.comments.len()));
        self.comments[self.comments.len() - 1].clone()
    }

    fn line_end(&mut self) -> String {
        match (self.chance(self.noise), self.rng.bool()) {
            (true, true) => format!("{}{}\n", pad(self.rng.usize(1..3)), self.comment()),
            (true, false) => "  \n".to_owned(),
            _ => "\n".to_owned(),
        }
    }

    /// Blank lines and comment lines, none deeper than `column`.
    fn filler(&mut self, column: usize) -> String {
        let mut lines = String::new();
        while self.chance(self.noise) {
            lines += &pad(if self.chance(70) {
                column
            } else {
                self.rng.usize(..=column)
            });
            lines += &if self.rng.bool() {
                self.comment()
            } else {
                String::new()
            };
            lines.push('\n');
        }
        lines
    }

    pub fn yaml(&mut self, tree: &Tree) -> String {
        let column = if self.chance(10) { 2 } else { 0 };
        match tree {
            Tree::Map(entries) if !self.chance(self.flow / 3) => self.block_map(entries, column),
            _ => format!("# flow\n{}\n", self.flow(tree, 0)),
        }
    }

    fn key(&mut self, key: &str) -> String {
        match self.rng.u8(..12) {
            0 if key != "<<" => format!("\"{key}\""),
            1 if key != "<<" => format!("'{key}'"),
            _ => key.to_owned(),
        }
    }

    fn block_map(&mut self, entries: &[(String, Tree)], column: usize) -> String {
        let mut text = String::new();
        for (key, value) in entries {
            let (filler, key, indent) = (self.filler(column), self.key(key), pad(column));
            let head = if self.chance(self.noise / 8) {
                format!("? {key}\n{indent}:")
            } else {
                format!("{key}:")
            };
            text += &format!(
                "{filler}{indent}{head}{}",
                self.block_value(value, column, true)
            );
        }
        text
    }

    /// What follows a colon or a dash at `column`, up to the end of its last line.
    fn block_value(&mut self, tree: &Tree, column: usize, after_key: bool) -> String {
        match tree {
            Tree::Anchored(name, inner) => {
                format!(" &{name}{}", self.block_value(inner, column, true))
            }
            Tree::Map(entries) if !entries.is_empty() && !self.chance(self.flow) => {
                if after_key || self.chance(20) {
                    return self.line_end() + &self.block_map(entries, column + self.step);
                }
                let lines = self.block_map(entries, column + 2);
                let starts_with_key = lines
                    .get(column + 2..)
                    .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
                if starts_with_key && lines.starts_with(&pad(column + 2)) {
                    format!(" {}", lines.trim_start())
                } else {
                    format!("\n{lines}")
                }
            }
            Tree::List(items) if !items.is_empty() && !self.chance(self.flow) => {
                let column = if after_key && self.rng.bool() {
                    column
                } else {
                    column + self.step
                };
                let head = self.line_end();
                items.iter().fold(head, |text, item| {
                    format!(
                        "{text}{}-{}",
                        pad(column),
                        self.block_value(item, column, false)
                    )
                })
            }
            Tree::Null if self.rng.bool() => self.line_end(),
            Tree::Text(text)
                if text.contains('\n')
                    && text.chars().all(|c| c == '\n' || is_printable(c))
                    && self.chance(80) =>
            {
                self.block_scalar(text, column)
            }
            _ => {
                let gap = if self.chance(self.noise / 3) {
                    self.line_end() + &pad(column + self.step)
                } else {
                    pad(self.rng.usize(1..3))
                };
                let value = self.flow(tree, column + self.step);
                let touches = self.quirks
                    && value.ends_with(['"', '\'', '}', ']'])
                    && self.chance(self.noise / 2);
                format!(
                    "{gap}{value}{}",
                    if touches {
                        self.comment() + "\n"
                    } else {
                        self.line_end()
                    }
                )
            }
        }
    }

    fn block_scalar(&mut self, text: &str, column: usize) -> String {
        let needs_indicator =
            text.trim_start_matches('\n').starts_with(' ') || text.trim().is_empty();
        let indicator = if needs_indicator || self.chance(10) {
            self.step.to_string()
        } else {
            String::new()
        };
        let (style, chomping) = (
            ["|", "|", ">"][self.rng.usize(..3)],
            ["", "-", "+"][self.rng.usize(..3)],
        );
        let indent = pad(column + self.step);
        let body: String = text
            .lines()
            .map(|line| {
                if line.is_empty() {
                    "\n".to_owned()
                } else {
                    format!("{indent}{line}\n")
                }
            })
            .collect();
        format!(" {style}{indicator}{chomping}{}{body}", self.line_end())
    }

    fn scalar(&mut self, text: &str, column: usize) -> String {
        let tag = if self.chance(3) { "!!str " } else { "" };
        let wrap = format!("\n{}", pad(column));
        let spelling = if text.split(' ').all(is_word) && self.chance(80) {
            if self.rng.bool() {
                text.replace(' ', &wrap)
            } else {
                text.to_owned()
            }
        } else if text.chars().all(is_printable) && self.rng.bool() {
            format!("'{}'", text.replace('\'', "''"))
        } else {
            let mut escape = |character: char| match character {
                '"' | '\\' => format!("\\{character}"),
                '\'' if self.quirks => "\\'".to_owned(),
                ' ' if self.rng.u8(..8) == 0 => format!("\\{wrap}\\ "),
                _ if is_printable(character) && self.rng.u8(..20) > 0 => character.to_string(),
                _ => format!("\\U{:08x}", u32::from(character)),
            };
            format!("\"{}\"", text.chars().map(&mut escape).collect::<String>())
        };
        format!("{tag}{spelling}")
    }

    fn flow(&mut self, tree: &Tree, column: usize) -> String {
        let inner = column + self.step;
        let (open, members, close): (_, Vec<_>, _) = match tree {
            Tree::Text(text) => return self.scalar(text, column.max(1)),
            Tree::Null => return ["null", "~"][self.rng.usize(..2)].to_owned(),
            Tree::Alias(name) => return format!("*{name}"),
            Tree::Anchored(name, tree) => return format!("&{name} {}", self.flow(tree, column)),
            Tree::List(items) => (
                '[',
                items.iter().map(|item| self.flow(item, inner)).collect(),
                ']',
            ),
            Tree::Map(entries) => (
                '{',
                entries
                    .iter()
                    .map(|(key, value)| format!("{}: {}", self.key(key), self.flow(value, inner)))
                    .collect(),
                '}',
            ),
        };
        let (breaks, padding) = (
            [0, 0, 100, 40][self.rng.usize(..4)],
            pad(self.rng.usize(..2)),
        );
        let mut text = open.to_string();
        for (index, member) in members.iter().enumerate() {
            text += &if self.chance(breaks) {
                self.line_end() + &self.filler(inner) + &pad(inner)
            } else {
                padding.clone()
            };
            text += member;
            text += if index + 1 < members.len() || self.chance(20) {
                ","
            } else {
                ""
            };
        }
        text += &if self.chance(breaks) {
            self.line_end() + &pad(column)
        } else {
            padding
        };
        format!("{text}{close}")
    }

    pub fn json(&mut self, value: &serde_json::Value) -> String {
        let Some(indent) = [None, Some("  "), Some("    "), Some("\t")][self.rng.usize(..4)] else {
            return format!("{value}\n");
        };
        let mut text = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
        serde::Serialize::serialize(
            value,
            &mut serde_json::Serializer::with_formatter(&mut text, formatter),
        )
        .unwrap();
        String::from_utf8(text).unwrap() + "\n"
    }
}

impl Tree {
    /// For a tree with no anchors.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.as_str(), value.to_json()))
                .collect(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            _ => serde_json::Value::Null,
        }
    }
}
