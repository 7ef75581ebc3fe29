//! Events and conditions.

use tenon_value::{Diagnostic, Value};

use super::renderer::Renderer;
use crate::protocol::{ConditionStatus, FunctionCondition, FunctionResult, Response};

impl Renderer<'_> {
    pub fn write_messages(&mut self, response: &mut Response) -> Result<(), Diagnostic> {
        let plan = self.plan;
        for event in &plan.events {
            if self.holds(event.when.as_ref())? {
                let (message, reason) = (self.text(&event.message)?.into(), event.reason.clone());
                response.results.push(FunctionResult {
                    severity: event.severity,
                    message,
                    reason,
                    target: Some(event.target),
                });
            }
        }
        for condition in &plan.conditions {
            if !self.holds(condition.when.as_ref())? {
                continue;
            }
            let status = match self.value(&condition.status)? {
                Value::Bool(true) => ConditionStatus::True,
                Value::Bool(false) => ConditionStatus::False,
                Value::Null => ConditionStatus::Unknown,
                other => {
                    let message = format_args!("this is {}, not a boolean or null", other.describe());
                    return Err(self.wrong(&condition.status.field, message));
                }
            };
            response.conditions.push(FunctionCondition {
                kind: condition.kind.clone(),
                status,
                reason: self.name(&condition.reason)?,
                message: condition.message.as_ref().map(|message| self.text(message)).transpose()?,
                target: Some(condition.target),
            });
        }
        Ok(())
    }
}
