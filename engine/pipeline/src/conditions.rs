use tenon_value::yaml::scalar::Timestamp;
use tenon_value::{Map, Str, Value, map};

/// A status condition as Crossplane's types hold it: any other field is lost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    /// Its `type`.
    pub kind: Str,
    /// `True`, `False` or `Unknown`.
    pub status: Str,
    /// Why, in one word.
    pub reason: Str,
    /// Why, for people.
    pub message: Str,
    /// The generation that it was found for; 0 if unknown.
    pub observed_generation: i64,
    /// When it last changed.
    pub last_transition_time: Option<Str>,
}

impl Condition {
    /// The time of every condition that is set offline; Crossplane's CLI prints the same.
    pub const FIXED_TIME: &str = "2024-01-01T00:00:00Z";

    pub(crate) fn new(kind: &str, status: &str, reason: &str) -> Self {
        let last_transition_time = Some(Self::FIXED_TIME.into());
        Self {
            kind: kind.into(),
            status: status.into(),
            reason: reason.into(),
            last_transition_time,
            ..Self::default()
        }
    }

    /// Reads a condition; nothing if a field has the wrong type.
    pub(crate) fn read(value: &Value) -> Option<Self> {
        let text = |field: &str| match &value[field] {
            Value::String(text) => Some(text.clone()),
            other => other.is_null().then(Str::new),
        };
        let (time, generation) = (&value["lastTransitionTime"], &value["observedGeneration"]);
        let is_well_formed = matches!(value, Value::Map(_) | Value::Null)
            && (time.is_null() || Timestamp::from_rfc3339(time.text()).is_some());
        is_well_formed.then_some(Self {
            kind: text("type")?,
            status: text("status")?,
            reason: text("reason")?,
            message: text("message")?,
            observed_generation: if generation.is_null() { 0 } else { generation.as_i64()? },
            last_transition_time: time.as_str().map(Str::from),
        })
    }

    /// Whether only Crossplane itself may set conditions of this type on any resource.
    pub(crate) fn is_reserved(kind: &str) -> bool {
        matches!(kind, "Ready" | "Synced" | "Healthy" | "UpToDate")
    }

    /// The condition as it stands in a status.
    pub fn to_value(&self) -> Value {
        let mut fields = map! {
            "lastTransitionTime" => self.last_transition_time.clone().map_or(Value::Null, Value::from),
            "reason" => self.reason.clone(),
            "status" => self.status.clone(),
            "type" => self.kind.clone(),
        };
        if !self.message.is_empty() {
            fields.insert("message", self.message.clone());
        }
        if self.observed_generation != 0 {
            fields.insert("observedGeneration", self.observed_generation);
        }
        fields.into()
    }

    /// The generation counts only if both have one.
    fn says_the_same(&self, other: &Self) -> bool {
        let generations = [self.observed_generation, other.observed_generation];
        (&self.status, &self.reason, &self.message) == (&other.status, &other.reason, &other.message)
            && (generations.contains(&0) || generations[0] == generations[1])
    }
}

/// The conditions of a status; nothing if any of them is malformed.
pub fn read_conditions(status: &Value) -> Option<Vec<Condition>> {
    match (status, &status["conditions"]) {
        (Value::Map(_), Value::List(conditions)) => conditions.iter().map(Condition::read).collect(),
        (Value::Map(_) | Value::Null, Value::Null) => Some(Vec::new()),
        _ => None,
    }
}

/// Sets conditions on an object. Each takes the place of the one of its type, or else comes last.
pub(crate) fn set_conditions(object: &mut Map, changes: impl IntoIterator<Item = Condition>) {
    let mut conditions: Vec<_> =
        object["status"]["conditions"].items().iter().filter_map(Condition::read).collect();
    for change in changes {
        if !conditions.iter().any(|existing| existing.kind == change.kind) {
            conditions.push(change);
            continue;
        }
        let outdated = conditions
            .iter_mut()
            .filter(|existing| existing.kind == change.kind && !existing.says_the_same(&change));
        outdated.for_each(|existing| *existing = change.clone());
    }
    object
        .child("status")
        .insert("conditions", conditions.iter().map(Condition::to_value).collect::<Value>());
}
