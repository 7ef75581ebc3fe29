//! The condition that `getResourceCondition` returns.

use std::sync::LazyLock;

use super::binding::{Argument, Int64, Parameter, Table};
use super::time::{KubernetesTime, Time};
use crate::data::{Dict, Element, Encoded, Format, Object, Text, Val};
use crate::error::Outcome;

const TYPE_NAME: &str = "v2.Condition";

#[derive(Clone, Debug, Default)]
pub struct Condition {
    kind: Text,
    status: Text,
    last_transition: Time,
    reason: Text,
    message: Text,
    observed_generation: i64,
}

impl Condition {
    /// The first condition of a type, in a resource or in an entry of `.observed.resources`.
    ///
    /// If any condition there is malformed, none of them counts.
    pub fn find(kind: Text, resource: &Dict) -> Self {
        let wrapped = match resource.get(b"resource") {
            Some(Val::Dict(inner)) if inner.element() == Element::Any => inner.get(b"status"),
            _ => None,
        };
        let all = wrapped.and_then(Self::all_in).or_else(|| resource.get(b"status").and_then(Self::all_in));
        let found = all.into_iter().flatten().find(|condition| condition.kind == kind);
        found.unwrap_or_else(|| Self { kind, status: "Unknown".into(), ..Self::default() })
    }

    fn all_in(status: Val) -> Option<Vec<Self>> {
        match status {
            Val::Dict(status) => match status.get(b"conditions").unwrap_or_default() {
                Val::List(conditions) => conditions.iter().map(Self::read).collect(),
                other => other.is_nil().then(Vec::new),
            },
            other => other.is_nil().then(Vec::new),
        }
    }

    fn read(condition: &Val) -> Option<Self> {
        let Val::Dict(fields) = condition else { return condition.is_nil().then(Self::default) };
        let field = |name: &str| fields.get(name.as_bytes()).filter(|value| !value.is_nil());
        let text = |name: &str| field(name).map_or(Some(Text::default()), |value| value.as_text().cloned());
        let last_transition = match field("lastTransitionTime") {
            None => Time::default(),
            Some(value) => {
                Time::from_val(value.clone()).or_else(|| Time::from_rfc3339(value.as_text()?))?.local()
            }
        };
        let observed_generation = match field("observedGeneration") {
            None => 0,
            Some(Val::Float(number)) => Val::from_json_number(number).as_integer()? as i64,
            Some(value) => value.as_integer()?.try_into().ok()?,
        };
        let (kind, status, reason, message) =
            (text("type")?, text("status")?, text("reason")?, text("message")?);
        Some(Self { kind, status, last_transition, reason, message, observed_generation })
    }

    /// Go's `Equal`: the time does not count, nor the generation unless both have one.
    fn equals(self, other: Self) -> bool {
        let generations = [self.observed_generation, other.observed_generation];
        (self.kind, self.status, self.reason, self.message)
            == (other.kind, other.status, other.reason, other.message)
            && (generations.contains(&0) || generations[0] == generations[1])
    }
}

impl Argument for Condition {
    const PARAMETER: Parameter = Parameter::Object(TYPE_NAME);

    fn from_val(value: Val) -> Option<Self> {
        value.downcast().cloned()
    }
}

static METHODS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        table.add("Equal", Condition::equals);
        table.add("WithMessage", |condition: Condition, message: Text| {
            Val::object(Condition { message, ..condition })
        });
        table.add("WithObservedGeneration", |condition: Condition, Int64(observed_generation): Int64| {
            Val::object(Condition { observed_generation, ..condition })
        });
    })
});

impl Object for Condition {
    fn type_name(&self) -> &'static str {
        TYPE_NAME
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        vec![
            ("Type", Val::named("v2.ConditionType", self.kind.clone())),
            ("Status", Val::named("v1.ConditionStatus", self.status.clone())),
            ("LastTransitionTime", Val::object(KubernetesTime(self.last_transition.clone()))),
            ("Reason", Val::named("v2.ConditionReason", self.reason.clone())),
            ("Message", self.message.clone().into()),
            ("ObservedGeneration", Val::int64(self.observed_generation)),
        ]
    }

    fn methods(&self) -> Option<&'static Table> {
        Some(&METHODS)
    }

    fn encode(&self, format: Format) -> Outcome<Encoded> {
        let names = match format {
            Format::Json => {
                ["type", "status", "lastTransitionTime", "reason", "message", "observedGeneration"]
            }
            Format::Yaml => {
                ["type", "status", "lasttransitiontime", "reason", "message", "observedgeneration"]
            }
        };
        let fields = names.into_iter().zip(self.fields()).map(|(name, (_, value))| (name, value));
        let omitted_when_empty =
            |name| format == Format::Json && matches!(name, "message" | "observedGeneration");
        Ok(Encoded::Fields(
            fields.filter(|(name, value)| value.is_true() || !omitted_when_empty(*name)).collect(),
        ))
    }
}
