//! Keeps MiniJinja's compiler from working out `*` and `~` on constants.
//!
//! The compiler has no fuel, and does not bound a repeated list: to compile
//! `2 in [1] * 100000000` would take seconds. It would also make `True` of `true ~ ''`. So `a * b`
//! is compiled as `a *__one * b`, which is no constant, and is left for the rendering to work out.

use minijinja::machinery::{Span, Token};
use minijinja::value::Value;

const TIMES_ONE: &str = "*__one";
const AND_NO_TEXT: &str = "~__empty";

/// `tokens` are those of `text`.
pub fn prevent_folding(text: &str, tokens: &[(Token<'_>, Span)]) -> String {
    let mut text = text.to_owned();
    // Going backwards keeps the earlier offsets valid.
    for index in (1..tokens.len()).rev() {
        let (token, span) = &tokens[index];
        let (previous, _) = &tokens[index - 1];
        let insertion = match (previous, token) {
            // The star of `f(*arguments)` is no product.
            (Token::ParenOpen | Token::Comma, _) => continue,
            (_, Token::Mul) => TIMES_ONE,
            (_, Token::Tilde) => AND_NO_TEXT,
            _ => continue,
        };
        text.insert_str(span.start_offset as usize, insertion);
    }
    text
}

/// The value of a name that `prevent_folding` inserts.
pub fn inserted_value(name: &str) -> Option<Value> {
    match name {
        "__one" => Some(Value::from(1)),
        // Safe text stays safe only when it is joined to safe text.
        "__empty" => Some(Value::from_safe_string(String::new())),
        _ => None,
    }
}

/// A part of the compiled text as the user wrote it, for a message.
pub fn without_insertions(text: &str) -> String {
    text.replace(TIMES_ONE, "").replace(AND_NO_TEXT, "")
}
