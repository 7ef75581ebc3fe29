//! Conditions on protobuf messages, in CEL as it is without Kubernetes' libraries and settings.

use tenon_value::Value;

use super::compile::{Dialect, compile_in};
use super::evaluate::evaluate;
use super::expression::{CompileError, EvaluationError};
use super::meter::{Fault, MAX_WORK, Meter};
use super::protobuf::{Message, ProtoType};
use super::tree::Node;
use super::types::BOOL;

/// About how much memory the tree takes for each byte of the text.
const TREE_BYTES_PER_BYTE: usize = 128;

/// What a [`Predicate`] can name.
#[derive(Debug)]
pub struct Declarations {
    /// The variables.
    pub variables: &'static [(&'static str, ProtoType)],
    /// The types of message.
    pub messages: &'static [&'static Message],
    /// The values of enums, by their full names.
    pub constants: &'static [(&'static str, i64)],
}

/// An expression that is true or false, and uses only CEL's standard functions and macros.
///
/// ```
/// use tenon_schema::cel::{Declarations, Predicate, ProtoType, Work};
/// use tenon_value::{Value, map};
///
/// static DISK: Declarations =
///     Declarations { variables: &[("disk", ProtoType::Struct)], messages: &[], constants: &[] };
/// let is_small = Predicate::compile("disk.size / 2.0 < 16.0", &DISK)?;
/// assert!(is_small.holds(&[&Value::from(map! { "size" => 20 })], &mut Work::default())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Predicate {
    root: Node,
    declarations: &'static Declarations,
    footprint: usize,
}

/// The time and memory that some evaluations have taken. Together they may take as much as one rule.
#[derive(Debug, Default)]
pub struct Work(u64);

impl Predicate {
    /// Compiles an expression, and checks that it can give a `bool`.
    pub fn compile(text: &str, declarations: &'static Declarations) -> Result<Self, CompileError> {
        let variables: Vec<_> =
            declarations.variables.iter().map(|(name, of)| (*name, of.static_type())).collect();
        let compiled = compile_in(Dialect::Standard(declarations), text, &variables).map_err(CompileError)?;
        if compiled.root.of.common(&BOOL).is_none() {
            return Err(CompileError(format!("it gives {}, not bool", compiled.root.of)));
        }
        let footprint = text.len() * TREE_BYTES_PER_BYTE + compiled.pattern_bytes;
        Ok(Self { root: compiled.root.node, declarations, footprint })
    }

    /// About how many bytes of memory it takes.
    pub fn footprint(&self) -> usize {
        self.footprint
    }

    /// Evaluates it, given a value for each variable in order.
    ///
    /// A message is a map of the fields that are set. An enum is its number, and bytes are base64.
    pub fn holds(&self, values: &[&Value], work: &mut Work) -> Result<bool, EvaluationError> {
        let declared = self.declarations.variables;
        if values.len() != declared.len() {
            return Err(EvaluationError(Fault::Error("there is not one value for each variable")));
        }
        let mut meter = Meter::new(MAX_WORK.saturating_sub(work.0));
        let variables =
            declared.iter().zip(values).map(|((_, of), value)| of.read(value, &mut meter)).collect();
        let result = evaluate(&self.root, variables, &mut meter);
        work.0 = work.0.saturating_add(meter.work);
        let result = result.map_err(EvaluationError)?;
        result.bool().map_err(|_| EvaluationError(Fault::Error("the result is not a bool")))
    }
}
