//! Expressions over objects that have no schema.

use tenon_value::go::{base64, duration};
use tenon_value::{Map, Value};

use super::compile::compile;
use super::deeper;
use super::evaluate::evaluate;
use super::library::conversions::to_text;
use super::meter::{Fault, MAX_WORK, Meter, Outcome};
use super::shape::Shape;
use super::tree::Node;
use super::types::Type;
use super::val::Val;

/// A CEL expression, with the libraries and the cost limit that a rule has.
///
/// ```
/// use tenon_schema::cel::Expression;
/// use tenon_value::{Value, map};
///
/// let is_small = Expression::compile("quantity(disk.size).isLessThan(quantity('1Ti'))", &["disk"])?;
/// let disk = Value::from(map! { "size" => "20Gi" });
/// assert_eq!(is_small.evaluate(&[&disk])?, Value::Bool(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Expression {
    root: Node,
    variables: usize,
}

/// Why text is not an expression.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(pub(super) String);

/// Why an expression has no value. It quotes none of the data.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct EvaluationError(pub(super) Fault);

impl EvaluationError {
    /// Whether a limit stopped the evaluation, rather than a fault of the expression or the data.
    pub fn is_limit(&self) -> bool {
        self.0.is_fatal()
    }
}

impl Expression {
    /// Compiles an expression that may use the named variables.
    pub fn compile(text: &str, variables: &[&str]) -> Result<Self, CompileError> {
        let declared: Vec<_> = variables.iter().map(|name| (*name, Type::Dyn)).collect();
        Ok(Self {
            root: compile(text, &declared).map_err(CompileError)?.root.node,
            variables: variables.len(),
        })
    }

    /// Evaluates it, given a value for each variable in order. A whole number is an `int`.
    ///
    /// In the result, bytes are base64, timestamps and durations are text, and an empty optional is null.
    pub fn evaluate(&self, values: &[&Value]) -> Result<Value, EvaluationError> {
        if values.len() != self.variables {
            return Err(EvaluationError(Fault::Error("there is not one value for each variable")));
        }
        let mut meter = Meter::new(MAX_WORK);
        let variables = values.iter().map(|value| Shape::Any.read(value, &mut meter)).collect();
        let result = evaluate(&self.root, variables, &mut meter);
        result.and_then(|result| to_value(&result, &mut meter)).map_err(EvaluationError)
    }
}

fn to_value(value: &Val, meter: &mut Meter) -> Outcome<Value> {
    // With room for a key, and for the allocation that holds it.
    meter.build::<Value>(4)?;
    deeper(|| {
        Ok(match value {
            Val::Null | Val::Optional(None) => Value::Null,
            Val::Optional(Some(value)) => to_value(value, meter)?,
            Val::Bool(value) => Value::Bool(*value),
            Val::Int(value) => Value::integer(*value),
            Val::Uint(value) => Value::number(*value as f64),
            Val::Double(value) if value.is_finite() => Value::number(*value),
            Val::Bytes(bytes) => meter.build::<u8>(bytes.len()).map(|()| base64::encode(bytes).into())?,
            Val::Duration(nanoseconds) => duration::format(*nanoseconds).into(),
            Val::List(list) => {
                list.to_vec(meter)?.iter().map(|item| to_value(item, meter)).collect::<Outcome<_>>()?
            }
            Val::Map(map) => {
                let entries = map.entries(meter)?;
                let entries = entries.iter().map(|(key, value)| Ok((to_text(key)?, to_value(value, meter)?)));
                entries.collect::<Outcome<Map>>()?.into()
            }
            _ => to_text(value).map_err(|_| Fault::Error("the result has no form in JSON"))?.into(),
        })
    })
}
