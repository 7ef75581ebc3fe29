use std::collections::BTreeMap;

use tenon_value::go::duration::MINUTE;
use tenon_value::{Map, Str};

use super::{Request, State};

/// `RunFunctionResponse`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    /// The request's tag.
    pub tag: Str,
    /// For how many nanoseconds Crossplane may cache this.
    pub ttl: Option<i64>,
    /// The desired state, with this step's changes.
    pub desired: Option<State>,
    /// What the step has to say.
    pub results: Vec<FunctionResult>,
    /// What to pass on to later steps.
    pub context: Option<Map>,
    /// What the step wants to be called again with.
    pub requirements: Option<Requirements>,
    /// Conditions to set on the XR.
    pub conditions: Vec<FunctionCondition>,
}

impl Response {
    /// The TTL of Crossplane's function SDKs.
    pub const DEFAULT_TTL: i64 = MINUTE;

    /// The largest response that Crossplane takes.
    pub const MAX_BYTES: usize = 4 << 20;

    /// The response that stops the pipeline.
    pub fn fatal_to(request: &Request, ttl: i64, message: String) -> Self {
        let result = FunctionResult {
            severity: Severity::Fatal,
            message,
            reason: None,
            target: Some(Target::Composite),
        };
        Self { results: vec![result], ..Self::to(request, ttl) }
    }

    /// The response that changes nothing.
    pub fn to(request: &Request, ttl: i64) -> Self {
        Self {
            tag: request.meta.as_ref().map(|meta| meta.tag.clone()).unwrap_or_default(),
            ttl: Some(ttl),
            desired: request.desired.clone(),
            context: request.context.clone(),
            ..Self::default()
        }
    }

    /// The result that stops the pipeline, if there is one.
    pub fn fatal(&self) -> Option<&FunctionResult> {
        self.results.iter().find(|result| result.severity == Severity::Fatal)
    }
}

/// Something that a step reports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionResult {
    /// How much it matters.
    pub severity: Severity,
    /// What happened.
    pub message: String,
    /// The same in one word, for machines.
    pub reason: Option<Str>,
    /// Who is told.
    pub target: Option<Target>,
}

/// How much a [`FunctionResult`] matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    /// Taken as a warning.
    #[default]
    Unspecified = 0,
    /// The pipeline stops, and nothing is applied.
    Fatal = 1,
    /// A Warning event.
    Warning = 2,
    /// A Normal event.
    Normal = 3,
}

/// Who gets a result or a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The XR.
    Composite = 1,
    /// The XR and its claim.
    CompositeAndClaim = 2,
}

/// A condition that a step sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionCondition {
    /// Its `type`.
    pub kind: Str,
    /// Its `status`.
    pub status: ConditionStatus,
    /// Its `reason`.
    pub reason: Str,
    /// Its `message`.
    pub message: Option<Str>,
    /// Who gets it.
    pub target: Option<Target>,
}

/// The status of a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConditionStatus {
    /// `Unknown`.
    #[default]
    Unknown = 1,
    /// `True`.
    True = 2,
    /// `False`.
    False = 3,
}

/// What a step asks Crossplane for, by names of the step's choosing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirements {
    /// Resources, in the field that Crossplane 1 reads.
    pub extra_resources: BTreeMap<Str, ResourceSelector>,
    /// Resources.
    pub resources: BTreeMap<Str, ResourceSelector>,
    /// OpenAPI schemas.
    pub schemas: BTreeMap<Str, SchemaSelector>,
}

/// Some resources of one kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceSelector {
    /// Their `apiVersion`.
    pub api_version: Str,
    /// Their `kind`.
    pub kind: Str,
    /// Which of them.
    pub matching: Match,
    /// Where. With none, a name is that of a cluster-scoped resource, and labels match in every namespace.
    pub namespace: Option<Str>,
}

/// Which resources a [`ResourceSelector`] means.
#[derive(Clone, Debug, PartialEq)]
pub enum Match {
    /// The one of this name.
    Name(Str),
    /// Those with all these labels.
    Labels(Map),
}

/// A selector that says nothing means all resources of its kind.
impl Default for Match {
    fn default() -> Self {
        Self::Labels(Map::new())
    }
}

/// The schema of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SchemaSelector {
    /// Its `apiVersion`.
    pub api_version: Str,
    /// Its `kind`.
    pub kind: Str,
}
