//! Keeps MiniJinja's compiler from working out a product of constants.
//!
//! The compiler has no fuel, and does not bound a repeated list: to compile
//! `([1] * 100000000) ~ ''` would take hundreds of megabytes. So `a * b` is compiled as
//! `a * ONE * b`, which is no constant and is left for the rendering to work out.

use minijinja::machinery::{Span, Token};
use minijinja::value::Value;

const ONE: &str = "__one";

/// `tokens` are those of `text`.
pub fn prevent_folding(text: &str, tokens: &[(Token<'_>, Span)]) -> String {
    let mut text = text.to_owned();
    // Going backwards keeps the earlier offsets valid.
    for index in (1..tokens.len()).rev() {
        let (token, span) = &tokens[index];
        let (previous, _) = &tokens[index - 1];
        // The star of `f(*arguments)` is no product.
        let starts_argument = matches!(previous, Token::ParenOpen | Token::Comma);
        if matches!(token, Token::Mul) && !starts_argument {
            text.insert_str(span.start_offset as usize, &format!("*{ONE}"));
        }
    }
    text
}

/// The value of a name that `prevent_folding` inserts.
pub fn inserted_value(name: &str) -> Option<Value> {
    match name {
        ONE => Some(Value::from(1)),
        _ => None,
    }
}
