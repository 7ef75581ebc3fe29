//! What the controller writes back to the XR.

use tenon_value::{Map, Object, Value, map};

use super::compose::reference_to;
use super::run_steps::Outcome;
use super::{Event, Pass};
use crate::conditions::set_conditions;
use crate::protocol::{ConditionStatus, FunctionCondition, Ready, State, Target};
use crate::{Condition, read_conditions};

impl Pass<'_, '_> {
    pub(super) fn write_status(&mut self, outcome: &Outcome, composed: &[Map]) {
        let mut xr = map! {
            "apiVersion" => self.xr.api_version(), "kind" => self.xr.kind(), "metadata" => map! { "name" => self.xr.name() },
        };
        if !self.xr.namespace().is_empty() {
            xr.child("metadata").insert("namespace", self.xr.namespace());
        }
        self.composite.set_machinery(&mut xr, "resourceRefs", self.references(composed));

        let desired = outcome.desired.composite.as_ref().and_then(|composite| composite.object.as_ref());
        xr.extend(
            desired.and_then(|desired| desired.get("status")).map(|status| ("status".into(), status.clone())),
        );
        set_conditions(&mut xr, read_conditions(&self.xr["status"]).unwrap_or_default());
        outcome.conditions.iter().for_each(|condition| self.set_function_condition(&mut xr, condition));
        let ready = self.readiness(&outcome.desired);
        set_conditions(&mut xr, [Condition::new("Synced", "True", "ReconcileSuccess"), ready]);
        self.result.composite = xr;
    }

    fn references(&self, composed: &[Map]) -> Value {
        let with_uid = |resource: &Map| {
            let mut reference = reference_to(resource, &self.xr);
            if !resource.uid().is_empty() {
                reference.insert("uid", resource.uid());
            }
            reference
        };
        let mut references: Vec<Map> = composed.iter().map(with_uid).collect();
        references.sort_by_cached_key(|each| {
            ["apiVersion", "kind", "name", "namespace"].map(|field| each[field].text()).concat()
        });
        references.into_iter().collect()
    }

    fn set_function_condition(&self, xr: &mut Map, condition: &FunctionCondition) {
        if Condition::is_reserved(&condition.kind) || condition.kind == "Responsive" {
            return;
        }
        let status = match condition.status {
            ConditionStatus::True => "True",
            ConditionStatus::False => "False",
            ConditionStatus::Unknown => "Unknown",
        };
        let message = condition.message.clone().unwrap_or_default();
        set_conditions(
            xr,
            [Condition { message, ..Condition::new(&condition.kind, status, &condition.reason) }],
        );

        let (kind, listed) =
            (Value::from(condition.kind.clone()), xr["status"]["claimConditionTypes"].items());
        if condition.target == Some(Target::CompositeAndClaim)
            && self.composite.is_legacy()
            && !listed.contains(&kind)
        {
            let listed: Value = listed.iter().cloned().chain([kind]).collect();
            xr.child("status").insert("claimConditionTypes", listed);
        }
    }

    /// The XR is ready when a step says so, or else when all its resources are.
    fn readiness(&mut self, desired: &State) -> Condition {
        let unready = desired.resources.iter().filter(|(_, resource)| resource.ready != Ready::True);
        let unready: Vec<&str> = unready.map(|(name, _)| name.as_str()).collect();
        let events = unready.iter().map(|name| {
            Event::normal(Event::COMPOSE, format!("Composed resource {name:?} is not yet ready"))
        });
        self.result.events.extend(events);

        let (available, creating) =
            (Condition::new("Ready", "True", "Available"), Condition::new("Ready", "False", "Creating"));
        let listed = match (desired.composite.as_ref().map(|xr| xr.ready).unwrap_or_default(), &unready[..]) {
            (Ready::True, _) | (Ready::Unspecified, []) => return available,
            (Ready::False, _) => return creating,
            (_, [_] | [_, _]) => unready.join(", "),
            (_, [first, second, third]) => format!("{first}, {second}, and {third}"),
            (_, all) => format!("{}, and {} more", all[..3].join(", "), all.len() - 3),
        };
        Condition { message: format!("Unready resources: {listed}").into(), ..creating }
    }
}
