//! function-sequencer: holds a resource back until those before it are ready, and orders deletion with Usages.

mod compiled;
mod condition;
mod names;
mod usages;

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_value::go::duration;
use tenon_value::{Diagnostic, Str};

pub use compiled::Compiled;

use super::input::{self, Metadata};
use super::input_field::InputField;
use crate::protocol::{
    FunctionResult, Ready, Request, Resource, Response, SecretData, Severity, State, Target,
};
use crate::{Call, read_conditions};
use compiled::{Budget, Fault};
use condition::Conditions;
use names::Names;

type Resources = BTreeMap<Str, Resource>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    #[serde(rename = "cacheTTL")]
    cache_ttl: &'a str,
    enable_deletion_sequencing: bool,
    replay_deletion: bool,
    usage_version: &'a str,
    reset_composite_readiness: bool,
    rules: Vec<Rule<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Rule<'a> {
    condition: &'a str,
    create_only: bool,
    delete_only: bool,
    sequence: Vec<&'a str>,
}

/// One call. Rules apply in order, and each sees what the earlier ones left in the desired state.
struct Sequencer<'r, 'c, 'h> {
    input: &'r Input<'r>,
    observed: &'r Resources,
    desired: State,
    usages: Resources,
    results: Vec<FunctionResult>,
    conditions: Conditions<'r>,
    compiled: &'r Compiled,
    budget: Budget<'r>,
    call: &'c mut Call<'h>,
}

pub fn run(compiled: &Compiled, request: &Request, call: &mut Call<'_>) -> Result<Response, Diagnostic> {
    static NONE: Resources = BTreeMap::new();
    let input: Input<'_> = input::read(request, call)?;
    let ttl = if input.cache_ttl.is_empty() {
        Some(Response::DEFAULT_TTL)
    } else {
        duration::parse(input.cache_ttl)
    };
    let ttl =
        ttl.ok_or_else(|| InputField::of(&["cacheTTL"]).invalid("expected a duration such as `5m`", call))?;
    InputField::of(&["usageVersion"]).warn_if_unknown(
        input.usage_version,
        &["v1", "v2"],
        "it counts as v2",
        call,
    );

    let mut response = Response::to(request, ttl);
    let desired = response.desired.take();
    let mut sequencer = Sequencer {
        input: &input,
        observed: request.observed.as_ref().map_or(&NONE, |observed| &observed.resources),
        desired: desired
            .ok_or_else(|| Diagnostic::error("invalid-input", "the request has no desired state"))?,
        usages: Resources::new(),
        results: Vec::new(),
        conditions: Conditions::new(request),
        compiled,
        budget: Budget::default(),
        call,
    };
    for (index, rule) in input.rules.iter().enumerate() {
        sequencer.apply(rule, &InputField::of(&["rules"]).index(index))?;
    }

    let Sequencer { mut desired, mut usages, results, .. } = sequencer;
    for resource in desired.resources.values_mut() {
        // Upstream writes every desired resource back, and does not copy connection details.
        resource.object.get_or_insert_default();
        resource.connection_details = SecretData::default();
    }
    desired.resources.append(&mut usages);
    Ok(Response { desired: Some(desired), results, ..response })
}

impl<'r> Sequencer<'r, '_, '_> {
    fn apply(&mut self, rule: &'r Rule<'r>, at: &InputField) -> Result<(), Diagnostic> {
        if rule.create_only && rule.delete_only {
            return Err(at.field("deleteOnly").invalid("a rule cannot be `createOnly` as well", self.call));
        }
        let is_on = rule.condition.is_empty() || self.holds(rule.condition, &at.field("condition"))?;
        if !is_on {
            let sequence = rule.sequence.join(", ");
            self.report(
                format!("Not ordering the creation of {sequence}: the rule's condition is false"),
                at,
            )?;
        }
        if rule.delete_only && !self.input.enable_deletion_sequencing {
            let message = "this rule does nothing without `enableDeletionSequencing`";
            at.field("deleteOnly").warn("ignored-setting", message, self.call);
        }
        let at = at.field("sequence");
        self.warn_of_loose_alternatives(&rule.sequence, &at);
        // Even where the condition is false, so that what exists is still deleted in order.
        if self.input.enable_deletion_sequencing && !rule.create_only {
            (1..rule.sequence.len()).try_for_each(|user| self.add_usages(&rule.sequence, user, &at))?;
        }
        if is_on && !rule.delete_only {
            (1..rule.sequence.len()).try_for_each(|waiter| self.delay(&rule.sequence, waiter, &at))?;
        }
        Ok(())
    }

    fn holds(&mut self, condition: &'r str, at: &InputField) -> Result<bool, Diagnostic> {
        let predicate = self.compiled.condition(condition, &mut self.budget);
        let holds = predicate.and_then(|predicate| self.conditions.holds(&predicate));
        holds.map_err(|fault| fault.at(at, self.call))
    }

    /// Takes what one item names out of the desired state, unless it exists or all before it is ready.
    fn delay(&mut self, sequence: &[&'r str], waiter: usize, at: &InputField) -> Result<(), Diagnostic> {
        if self.observed.contains_key(sequence[waiter]) {
            return Ok(());
        }
        for earlier in 0..waiter {
            let awaited = self.matching(sequence, earlier, Among::Desired, at)?;
            self.names(sequence, waiter, at)?;
            let ready =
                awaited.iter().filter(|name| self.desired.resources[*name].ready == Ready::True).count();
            let state = match awaited.len() {
                0 => "is not composed yet".to_owned(),
                all if ready < all => format!("is not ready ({ready} of {all})"),
                _ => continue,
            };
            self.warn_of_unmarked_readiness(&awaited, &at.index(earlier));
            self.report(
                format!("Holding back `{}`, since `{}` {state}", sequence[waiter], sequence[earlier]),
                at,
            )?;
            let held = self.matching(sequence, waiter, Among::Desired, at)?;
            return held.iter().try_for_each(|name| self.hold_back(name));
        }
        Ok(())
    }

    fn hold_back(&mut self, name: &Str) -> Result<(), Diagnostic> {
        if self.observed.contains_key(name) {
            return Ok(());
        }
        self.desired.resources.remove(name);
        if self.input.reset_composite_readiness {
            let composite = self.desired.composite.as_mut().ok_or_else(|| {
                InputField::of(&["resetCompositeReadiness"])
                    .invalid("no earlier step left a desired XR", self.call)
            })?;
            composite.ready = Ready::False;
            self.conditions.see_composite_unready();
        }
        Ok(())
    }

    fn names(&mut self, sequence: &[&'r str], item: usize, at: &InputField) -> Result<Names<'r>, Diagnostic> {
        Names::new(sequence[item], self.compiled, &mut self.budget)
            .map_err(|fault| fault.at(&at.index(item), self.call))
    }

    /// The resources that one item of a sequence names.
    fn matching(
        &mut self,
        sequence: &[&'r str],
        item: usize,
        among: Among,
        at: &InputField,
    ) -> Result<Vec<Str>, Diagnostic> {
        let names = self.names(sequence, item, at)?;
        let resources = match among {
            Among::Observed => self.observed,
            Among::Desired => &self.desired.resources,
        };
        names.among(resources, &mut self.budget).map_err(|fault| fault.at(&at.index(item), self.call))
    }

    fn report(&mut self, message: String, at: &InputField) -> Result<(), Diagnostic> {
        self.budget.keep(message.len()).map_err(|fault: Fault| fault.at(at, self.call))?;
        let target = Some(Target::Composite);
        self.results.push(FunctionResult { severity: Severity::Normal, message, reason: None, target });
        Ok(())
    }

    fn warn_of_loose_alternatives(&mut self, sequence: &[&str], at: &InputField) {
        for (index, _) in sequence.iter().enumerate().filter(|(_, name)| names::has_loose_alternatives(name))
        {
            let message =
                "`a|b` matches all that starts with `a` or ends in `b`; write `(a|b)` for just those two";
            at.index(index).warn("suspicious-sequence", message, self.call);
        }
    }

    fn warn_of_unmarked_readiness(&mut self, awaited: &[Str], at: &InputField) {
        if !self.call.findings.as_ref().is_some_and(|findings| findings.has_room()) {
            return;
        }
        let reports_ready = |name: &Str| {
            let object = self.observed.get(name).and_then(|observed| observed.object.as_ref());
            let conditions = object.and_then(|object| read_conditions(&object["status"]));
            conditions.is_some_and(|all| all.iter().any(|each| each.kind == "Ready" && each.status == "True"))
        };
        let is_unmarked = |name: &&Str| self.desired.resources[*name].ready == Ready::Unspecified;
        if let Some(name) = awaited.iter().filter(is_unmarked).find(|name| reports_ready(name)) {
            let message = format_args!(
                "`{name}` is Ready, but the wait goes on until an earlier step, such as auto-ready, marks it so"
            );
            at.warn("suspicious-sequence", message, self.call);
        }
    }
}

#[derive(Clone, Copy)]
enum Among {
    Observed,
    Desired,
}
