//! Whether text that need not parse may hold something that a message must not show.

use memchr::memmem;

/// What stands under these keys is often a password.
const VARIABLE_KEYS: [&str; 3] = ["env", "vars", "value"];

/// Whether the line of `document` that ends at `line_end` may hold a secret or a variable's value.
pub fn may_be_private(document: &[u8], line_end: usize) -> bool {
    let up_to_line = &document[..line_end];
    // An alias can make any anchored value a variable's.
    let may_have_anchor = memmem::find(up_to_line, b" &").is_some();
    may_be_secret(document)
        || last_line_may_hold_variable(up_to_line)
        || (may_have_anchor && has_variable_key(document))
}

/// Whether `text` shows any sign of a Secret.
pub fn may_be_secret(text: &[u8]) -> bool {
    states(text, "kind", "Secret")
        || memmem::find(text, b"stringData").is_some()
        || text
            .split(is_line_break)
            .any(|line| line.starts_with(b"data:"))
}

/// Whether `text` gives `key` a value that starts with `value`.
pub fn states(text: &[u8], key: &str, value: &str) -> bool {
    values_of(text, key).any(|rest| rest.starts_with(value.as_bytes()))
}

pub fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The lines under one of the `VARIABLE_KEYS`.
struct VariableBlock {
    /// That of the line with the key.
    indent: usize,
    open_brackets: i64,
}

/// The text may be broken, so a block of variables lasts until an earlier line has plainly left it.
fn last_line_may_hold_variable(text: &[u8]) -> bool {
    let mut block: Option<VariableBlock> = None;
    let mut may_hold_variable = false;
    for line in text.split(is_line_break) {
        let starts_block = has_variable_key(line);
        may_hold_variable = starts_block || block.is_some();

        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        if let Some(open) = &block
            && open.open_brackets <= 0
            && indent <= open.indent
            && starts_with_other_key(line)
        {
            block = None;
        }
        if starts_block && block.is_none() {
            block = Some(VariableBlock {
                indent,
                open_brackets: 0,
            });
        }
        if let Some(open) = &mut block {
            open.open_brackets += brackets_opened(line);
        }
    }
    may_hold_variable
}

/// A line with `name` does not count, since it may belong to an entry of `env`.
fn starts_with_other_key(line: &[u8]) -> bool {
    let rest = skip_spaces_and_quotes(line);
    let letters = rest
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let after_word = skip_spaces_and_quotes(&rest[letters..]);
    letters > 0 && after_word.starts_with(b":") && !has_key(line, "name")
}

/// It is negative if the line closes more than it opens.
fn brackets_opened(line: &[u8]) -> i64 {
    let mut opened = 0;
    for byte in line {
        match byte {
            b'[' | b'{' => opened += 1,
            b']' | b'}' => opened -= 1,
            _ => {}
        }
    }
    opened
}

fn has_variable_key(text: &[u8]) -> bool {
    VARIABLE_KEYS.iter().any(|key| has_key(text, key))
}

fn has_key(text: &[u8], key: &str) -> bool {
    values_of(text, key).next().is_some()
}

/// For each place where `text` has `key` as a key, in YAML or JSON, the text from its value on.
fn values_of<'t>(text: &'t [u8], key: &'t str) -> impl Iterator<Item = &'t [u8]> {
    memmem::find_iter(text, key).filter_map(move |start| {
        let is_within_word = text[..start].last().is_some_and(u8::is_ascii_alphanumeric);
        if is_within_word {
            return None;
        }
        let after_key = skip_spaces_and_quotes(&text[start + key.len()..]);
        let after_colon = after_key.strip_prefix(b":")?;
        Some(skip_spaces_and_quotes(after_colon))
    })
}

/// It also skips backslashes, which JSON has before its quotes when it stands in a string.
fn skip_spaces_and_quotes(text: &[u8]) -> &[u8] {
    let is_skipped = |byte: &&u8| byte.is_ascii_whitespace() || b"'\"\\".contains(byte);
    let skipped = text.iter().take_while(is_skipped).count();
    &text[skipped..]
}
