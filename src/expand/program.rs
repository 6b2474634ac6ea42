//! Compiles and runs a template or a condition.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use minijinja::machinery::{self, CodeGenerator, Instructions, Span, Token};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Rest, Value, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State};

use super::folding::prevent_folding;
use super::form::ProgramForm;
use super::limits::MAX_STEPS;
use super::missing::require;
use super::names::Name;
use super::namespaces::{MAX_NAMESPACES_TRIED, ProgramId};
use super::operation::TemplateOperation;
use super::references::References;
use super::rewrite::{APPLY_FILTER, rewrite};
use super::scope::TemplateScope;
use super::text::{require_printable, respell};

/// The parser and the compiler recurse, so this bounds their stack.
const MAX_TOKENS: usize = 2_000;
const MAX_SOURCE_BYTES: usize = 256 << 10;
/// How much of a template an error quotes.
const QUOTED_CHARACTERS: usize = 200;

pub struct Program {
    id: ProgramId,
    instructions: Instructions<'static>,
    pub references: References,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ProgramOutput {
    /// What a template printed.
    pub text: String,
    /// The verdict of a condition.
    pub is_true: bool,
}

/// Why a program gave no result.
#[derive(Debug)]
pub enum EvaluationError {
    /// Holds the expression that stands for what the workload lacks, such as `container.tag`.
    MissingFact(String),
    /// Several Namespaces may be the workload's, and they give different results.
    RivalNamespaces,
    /// More than `MAX_NAMESPACES_TRIED` different Namespaces may be the workload's.
    TooManyNamespaces,
    /// Holds the cause of any other failure, such as a filter on a value of the wrong type.
    Fault(String),
}

impl Program {
    pub fn compile(text: &str, form: ProgramForm) -> Result<Self, String> {
        let syntax = SyntaxConfig::builder()
            .keep_trailing_newline(true)
            .build()
            .unwrap_or_default();
        let tokens = tokenize_within_limits(text, form, syntax.clone())?;
        let text = prevent_folding(text, &tokens);

        let mut generator = CodeGenerator::new("", &text);
        match form {
            ProgramForm::Template => {
                let template = machinery::parse(&text, "", syntax).map_err(describe)?;
                generator.compile_stmt(&template);
            }
            ProgramForm::Condition => {
                let expression = machinery::parse_expr(&text).map_err(describe)?;
                generator.compile_expr(&expression);
            }
        }
        let (compiled, _blocks) = generator.finish();
        Ok(Self {
            id: ProgramId::unused(),
            references: References::of(&compiled)?,
            instructions: rewrite(&compiled, form)?,
        })
    }

    /// The output, if it is the same whichever Namespace is the workload's.
    pub fn run(&self, scope: &TemplateScope) -> Result<ProgramOutput, EvaluationError> {
        let candidates = match scope.namespaces() {
            Some(candidates) if self.references.uses.has(Name::NamespaceObject) => candidates,
            _ => return self.run_once(scope.clone()),
        };
        if candidates.all().len() <= 1 {
            return self.run_with_each(scope, candidates.all());
        }
        let distinct = candidates.distinct(self.id, |namespace| self.fingerprint(scope, namespace));
        self.run_with_each(scope, &distinct)
    }

    fn run_with_each(
        &self,
        scope: &TemplateScope,
        namespaces: &[Value],
    ) -> Result<ProgramOutput, EvaluationError> {
        let [first, others @ ..] = namespaces else {
            return self.run_once(scope.clone());
        };
        let output = self.run_once(scope.clone().with_namespace_object(first))?;
        for other in others {
            if self.run_once(scope.clone().with_namespace_object(other))? != output {
                return Err(EvaluationError::RivalNamespaces);
            }
        }
        if namespaces.len() > MAX_NAMESPACES_TRIED {
            return Err(EvaluationError::TooManyNamespaces);
        }
        Ok(output)
    }

    /// Two Namespaces with the same fingerprint give the same output, for any workload.
    fn fingerprint(&self, scope: &TemplateScope, namespace: &Value) -> String {
        if self.references.uses.is_only_of_namespace() {
            let result = self.run_once(scope.clone().with_namespace_object(namespace));
            return format!("{result:?}");
        }
        let mut parts_read = Vec::new();
        for path in &self.references.namespace_paths {
            let mut part = namespace.clone();
            for key in path {
                part = part.get_attr(key).unwrap_or_default();
            }
            parts_read.push(part);
        }
        format!("{parts_read:?}")
    }

    fn run_once(&self, scope: TemplateScope) -> Result<ProgramOutput, EvaluationError> {
        let names = Value::from_object(scope);
        let no_blocks = BTreeMap::new();
        let mut text = String::new();
        let result = machinery::eval(
            &ENGINE,
            &self.instructions,
            names,
            &no_blocks,
            &mut machinery::make_string_output(&mut text),
            AutoEscape::None,
        );
        match result {
            Ok((value, _state)) => Ok(ProgramOutput {
                text,
                is_true: value.is_some_and(|value| value.is_true()),
            }),
            Err(error) if error.kind() == ErrorKind::UndefinedError => {
                let expression = error.detail().unwrap_or("a value");
                Err(EvaluationError::MissingFact(expression.to_owned()))
            }
            Err(error) => Err(EvaluationError::Fault(describe(error))),
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.references.fmt(out)
    }
}

/// Runs the rewritten instructions, which need only one filter.
static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::empty();
    engine.set_fuel(Some(MAX_STEPS));
    engine.set_debug(false);
    engine.set_formatter(print);
    engine.add_filter(APPLY_FILTER, apply_operation);
    engine
});

/// The last argument is the operation, and the others are its operands.
fn apply_operation(state: &State<'_, '_>, arguments: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let mut operands = arguments.into_values();
    let last = operands.pop().unwrap_or_default();
    match last.downcast_object_ref::<TemplateOperation>() {
        Some(operation) => operation.apply(state, &operands),
        None => Err(ErrorKind::MissingArgument.into()),
    }
}

/// Prints the value of a `{{ }}`.
fn print(out: &mut Output<'_>, state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    require(value)?;
    require_printable(value)?;
    minijinja::escape_formatter(out, state, &respell(value))
}

/// Stops at a syntax error, which the parser then reports.
fn tokenize_within_limits(
    text: &str,
    form: ProgramForm,
    syntax: SyntaxConfig,
) -> Result<Vec<(Token<'_>, Span)>, String> {
    let is_bare_expression = form == ProgramForm::Condition;
    let tokens: Vec<_> = machinery::tokenize(text, is_bare_expression, syntax)
        .map_while(Result::ok)
        .take(MAX_TOKENS + 1)
        .collect();
    if tokens.len() > MAX_TOKENS || text.len() > MAX_SOURCE_BYTES {
        return Err(format!(
            "it exceeds the limit of {MAX_TOKENS} words and signs, or of 256 KiB"
        ));
    }
    Ok(tokens)
}

fn describe(error: Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => format!("it exceeds the limit of {MAX_STEPS} steps"),
        (ErrorKind::SyntaxError, Some(detail)) => format!("syntax error: {detail}"),
        (_, Some(detail)) => detail.to_owned(),
        (kind, None) => kind.to_string(),
    }
}

/// Gives a message such as `in "{{ nme }}", there is nothing named nme`.
pub fn quote_with_cause(source: &str, cause: &str) -> String {
    match source.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("in {:?}..., {cause}", &source[..end]),
        None => format!("in {source:?}, {cause}"),
    }
}
