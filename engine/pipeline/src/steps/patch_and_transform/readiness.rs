//! Readiness checks, which look at the observed resource.

use tenon_value::Value;

use super::fault::{Fault, Outcome, Within, filled, required};
use super::input::ReadinessCheck;
use super::paths;
use crate::read_conditions;

const TYPES: [&str; 7] =
    ["NonEmpty", "MatchString", "MatchInteger", "MatchTrue", "MatchFalse", "MatchCondition", "None"];

pub enum Test<'a> {
    Always,
    /// A condition's type and status.
    Condition(&'a str, &'a str),
    Field(&'a str, Expected<'a>),
    /// `MatchCondition` without a condition. Upstream takes it for valid, and crashes when it gets there.
    Incomplete,
}

pub enum Expected<'a> {
    Anything,
    Text(&'a str),
    Integer,
    Truth(bool),
}

pub enum Verdict {
    Ready,
    Unready,
    /// Not ready, and worth a warning.
    Unknown(Fault),
}

impl<'a> ReadinessCheck<'a> {
    pub fn test(&self) -> Outcome<Test<'a>> {
        let expected = match self.r#type {
            "None" => return Ok(Test::Always),
            "MatchCondition" => {
                let Some(condition) = &self.match_condition else { return Ok(Test::Incomplete) };
                let kind = filled(condition.r#type, "type").within("matchCondition")?;
                return Ok(Test::Condition(
                    kind,
                    filled(condition.status, "status").within("matchCondition")?,
                ));
            }
            "NonEmpty" => Expected::Anything,
            "MatchString" => Expected::Text(required(self.match_string, "matchString")?),
            "MatchInteger" => required(self.match_integer, "matchInteger").map(|_| Expected::Integer)?,
            "MatchTrue" => Expected::Truth(true),
            "MatchFalse" => Expected::Truth(false),
            other => return Err(Fault::not_among("type", other, &TYPES)),
        };
        Ok(Test::Field(required(self.field_path, "fieldPath")?, expected))
    }

    pub fn pitfall(&self) -> Option<Fault> {
        let message = "this check never passes: it wants an integer, and every number arrives as a float";
        (self.r#type == "MatchInteger").then(|| Fault::invalid(message).under("type"))
    }
}

/// With no checks, the condition `Ready` decides.
pub fn judge(checks: &[ReadinessCheck<'_>], observed: &Value) -> Outcome<Verdict> {
    if checks.is_empty() && !has_condition(observed, "Ready", "True") {
        return Ok(Verdict::Unready);
    }
    for (index, check) in checks.iter().enumerate() {
        let place = |fault: Fault| fault.under_item("readinessChecks", index);
        let passes = match check.test().map_err(place)? {
            Test::Always => true,
            Test::Condition(kind, status) => has_condition(observed, kind, status),
            Test::Field(path, expected) => match has_field(observed, path, &expected) {
                Ok(passes) => passes,
                Err(fault) => return Ok(Verdict::Unknown(place(fault.under("fieldPath")))),
            },
            Test::Incomplete => return Err(place(Fault::required("matchCondition"))),
        };
        if !passes {
            return Ok(Verdict::Unready);
        }
    }
    Ok(Verdict::Ready)
}

/// A condition that a status lacks is `Unknown`. Without a well-formed status, it is not even that.
fn has_condition(observed: &Value, kind: &str, status: &str) -> bool {
    observed.get("status").and_then(read_conditions).is_some_and(|conditions| {
        let found = conditions.iter().find(|condition| condition.kind == kind);
        found.map_or("Unknown", |condition| &condition.status) == status
    })
}

fn has_field(observed: &Value, path: &str, expected: &Expected<'_>) -> Outcome<bool> {
    let Some(found) = paths::read(observed, path)? else { return Ok(false) };
    let wanted = match (expected, found) {
        (Expected::Anything, _) => return Ok(true),
        (Expected::Text(text), Value::String(found)) => return Ok(found == text),
        (Expected::Truth(truth), Value::Bool(found)) => return Ok(found == truth),
        (Expected::Integer, Value::Int(_) | Value::Float(_)) => {
            return Err(Fault::invalid(format!("`{path}` arrives as a float, which `MatchInteger` refuses")));
        }
        (Expected::Text(_), _) => "a string",
        (Expected::Truth(_), _) => "a boolean",
        (Expected::Integer, _) => "an integer",
    };
    Err(Fault::invalid(format!("`{path}` is {}, not {wanted}", found.describe())))
}
