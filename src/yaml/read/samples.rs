//! Seeded texts for the readers' tests. They aim at the edges of the syntax, and need not all be valid.

use fastrand::Rng;

const WORDS: &[&str] = &[
    "a",
    "name",
    "two words",
    "a longer phrase that fills more than one window",
    "é",
    "東京 🚀",
    "\u{a0}",
    "-x",
    "--flag",
    ":80",
    "?x",
    "a:b",
    "a#b",
    "http://a/b",
    "it's",
    "a\"b",
    "a\\b",
    "a\tb",
    "a - b",
    "x|y",
    "0x10",
    "1.10",
    "-1",
    "on",
    "No",
    "false",
    "null",
    "~",
    "<",
    "=",
    ".5",
    "a...",
];
const BLOCK_WORDS: &[&str] = &["a, b", "x[0]", "x{y}", "$(A)"];
const TEXT_LINES: &[&str] = &[
    "a: b", "- c", "# d", " e", "\tf", "g  ", "---", "'", "\"", "|", "", "", " ", "\t",
];
const ESCAPES: &[&str] = &[
    "\\n",
    "\\t",
    "\\\"",
    "\\\\",
    "\\/",
    "\\ ",
    "\\0",
    "\\a",
    "\\b",
    "\\v",
    "\\f",
    "\\r",
    "\\e",
    "\\N",
    "\\_",
    "\\L",
    "\\P",
    "\\x41",
    "\\xe9",
    "\\u00e9",
    "\\U0001F680",
    "\\ud83d\\ude80",
];
const DAMAGE: &[&str] = &[
    "", " ", "  ", "\n", "\n ", "\n  ", "\n    ", "\r", "\r\n", "\t", "\n\t", "- ", "-", ": ", ":",
    "? ", "?", "#", " #", "\"", "'", "\\", "[", "]", "{", "}", ",", "|", ">", "+", "2", "0", "&a ",
    "*a", "!", "<<", "%", "@", "\n---", "\n...", "\n--- ", "\0", "\x1b", "\x7f", "\u{85}",
    "\u{9f}", "\u{2028}", "\u{feff}", "\u{ffff}", "\\ud83d", "\\u", "e", ".",
];

struct Writer<'r> {
    rng: &'r mut Rng,
    out: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Collection {
    Map,
    List,
}

pub fn document(rng: &mut Rng) -> String {
    let mut writer = Writer {
        rng,
        out: String::new(),
    };
    match writer.rng.u8(..8) {
        0 => writer.json_members(3, Collection::Map),
        1 => writer.flow(0, 3),
        _ => {
            let column = writer.rng.usize(..8) / 6;
            let collection = match writer.rng.u8(..6) {
                0 => Collection::List,
                _ => Collection::Map,
            };
            writer.pad(column);
            writer.block(column, 3, collection);
        }
    }
    let Writer { rng, mut out } = writer;
    if rng.u8(..8) == 0 {
        out.pop();
    }
    if rng.u8(..6) == 0 {
        out.replace('\n', "\r\n")
    } else {
        out
    }
}

/// Makes one to three small changes, which may also break UTF-8.
pub fn damage(rng: &mut Rng, mut text: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=text.len());
        let end = text.len().min(at + rng.usize(..5) / 2);
        text.splice(at..end, DAMAGE[rng.usize(..DAMAGE.len())].bytes());
    }
    text
}

impl Writer<'_> {
    fn any(&mut self, choices: &[&str]) {
        self.out += choices[self.rng.usize(..choices.len())];
    }

    fn pad(&mut self, width: usize) {
        self.out += &" ".repeat(width);
    }

    /// Starts a line that is indented further than `parent`, and returns its column.
    fn indent(&mut self, parent: usize) -> usize {
        let column = parent + [1, 2, 2, 4, 17][self.rng.usize(..5)];
        self.pad(column);
        column
    }

    /// Ends the line, and may add blank lines and comments.
    fn end_line(&mut self) {
        self.any(&["\n", "\n", "\n", "\n", "  \n", " # c: é\n"]);
        while self.rng.u8(..8) == 0 {
            let width = self.rng.usize(..8);
            self.pad(width);
            self.any(&["\n", "# c\n"]);
        }
    }

    /// A map or list whose first member starts where the text now ends.
    fn block(&mut self, column: usize, depth: usize, collection: Collection) {
        for index in 0..self.rng.usize(1..4) {
            self.pad(if index == 0 { 0 } else { column });
            if collection == Collection::List {
                self.out.push('-');
            } else {
                self.scalar(None);
                self.any(&[":", ":", ":", " :"]);
            }
            self.block_value(column, depth, collection);
        }
    }

    fn block_value(&mut self, parent: usize, depth: usize, within: Collection) {
        let collection = if self.rng.bool() {
            Collection::List
        } else {
            Collection::Map
        };
        match self.rng.u8(if depth == 0 { 4 } else { 0 }..12) {
            0 | 1 if within == Collection::List => {
                let column = self.indent(0) + parent + 1;
                self.block(column, depth - 1, collection);
            }
            0 => {
                self.end_line();
                self.pad(parent);
                self.block(parent, depth - 1, Collection::List);
            }
            1..4 => {
                self.end_line();
                let column = self.indent(parent);
                self.block(column, depth - 1, collection);
            }
            4 => self.end_line(),
            choice => {
                if self.rng.u8(..8) == 0 {
                    self.end_line();
                    self.indent(parent);
                } else {
                    self.any(&[" ", " ", "   "]);
                }
                match choice {
                    5 | 6 => return self.block_scalar(parent),
                    7 => self.flow(parent, 2),
                    8 => self.any(BLOCK_WORDS),
                    _ => self.scalar(Some(parent)),
                }
                self.end_line();
            }
        }
    }

    fn block_scalar(&mut self, parent: usize) {
        self.any(&["|", "|", ">"]);
        self.any(&["", "", "-", "+", "2", "2-", "+1"]);
        self.any(&["\n", "\n", " \n", " # c\n", "\n\n", "\n  \n"]);
        for index in 0..self.rng.usize(..5) {
            self.pad(parent + 2);
            let is_word = index == 0 || self.rng.bool();
            self.any(if is_word { WORDS } else { TEXT_LINES });
            self.any(&["\n", "\n", "\n", "\n\n", "\n \n"]);
        }
    }

    /// With a `parent`, the scalar may go on in later lines.
    fn scalar(&mut self, parent: Option<usize>) {
        let quote = ["", "", "'", "\""][self.rng.usize(..4)];
        self.out += quote;
        for index in 0..self.rng.usize(usize::from(quote.is_empty())..4) {
            if let Some(parent) = parent
                && index > 0
                && self.rng.bool()
            {
                self.any(if quote == "\"" {
                    &["\n", "\\\n", " \\\n\n", "\t\n"]
                } else {
                    &["\n", " \n", "\n\n", "\n \n\n"]
                });
                self.indent(parent);
            }
            let word = WORDS[self.rng.usize(..WORDS.len())];
            match quote {
                "'" => self.out += &word.replace('\'', "''"),
                "\"" if self.rng.bool() => self.any(ESCAPES),
                "\"" => self.out += &word.replace('\\', "\\\\").replace('"', "\\\""),
                _ => self.out += word,
            }
        }
        self.out += quote;
    }

    fn flow(&mut self, parent: usize, depth: usize) {
        let is_map = self.rng.bool();
        self.out.push(if is_map { '{' } else { '[' });
        for remaining in (0..self.rng.usize(..4)).rev() {
            self.flow_gap(parent);
            if is_map {
                self.scalar(None);
                self.any(&[": ", ": ", " : ", ":\n  "]);
            }
            if depth > 0 && self.rng.u8(..3) == 0 {
                self.flow(parent, depth - 1)
            } else {
                self.scalar(None)
            }
            self.any(if remaining > 0 {
                &[",", ",", " ,"]
            } else {
                &["", "", ","]
            });
        }
        self.flow_gap(parent);
        self.out.push(if is_map { '}' } else { ']' });
    }

    fn flow_gap(&mut self, parent: usize) {
        if self.rng.u8(..4) > 0 {
            return self.any(&["", " "]);
        }
        self.end_line();
        let width = self.rng.usize(..parent + 4);
        self.pad(width);
    }

    fn json_members(&mut self, depth: usize, collection: Collection) {
        const GAPS: &[&str] = &["", "", " ", "\n  ", "\n\t\t", "\n                    "];
        let is_object = collection == Collection::Map;
        self.out.push(if is_object { '{' } else { '[' });
        for index in 0..self.rng.usize(..4) {
            self.out += if index > 0 { "," } else { "" };
            self.any(GAPS);
            if is_object {
                self.json_string();
                self.any(&[":", ": ", " : "]);
            }
            match self.rng.u8(if depth == 0 { 2 } else { 0 }..5) {
                0 => self.json_members(depth - 1, Collection::Map),
                1 => self.json_members(depth - 1, Collection::List),
                2 => self.any(&["0", "-0", "12", "1.5e+3", "-2E9", "true", "false", "null"]),
                _ => self.json_string(),
            }
        }
        self.any(GAPS);
        self.out.push(if is_object { '}' } else { ']' });
    }

    fn json_string(&mut self) {
        let quoted = serde_json::Value::from(WORDS[self.rng.usize(..WORDS.len())]).to_string();
        self.out += &quoted[..quoted.len() - 1];
        self.any(&["\"", "\"", " \"", "\\/\"", "\\u003c\"", "\\ud83d\\ude80\""]);
    }
}
