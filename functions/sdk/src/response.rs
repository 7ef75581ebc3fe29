use crate::wire::Writer;
use crate::{Map, Request, State, Str};

/// What a function answers. It starts as the answer that changes nothing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Response {
    /// What the steps so far want the XR and its composed resources to be.
    pub desired: State,
    /// What later steps get.
    pub context: Map,
    /// What the function has to say.
    pub results: Vec<Outcome>,
    /// Conditions to set on the XR.
    pub conditions: Vec<Condition>,
    /// What the function wants to be called again with, by name.
    pub requirements: Vec<(Str, Selector)>,
    /// For how many seconds Crossplane may cache this.
    pub ttl_seconds: u32,
    tag: &'static str,
}

/// A result, in the protocol's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How much it matters.
    pub severity: Severity,
    /// What happened.
    pub message: String,
}

/// How much an [`Outcome`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The pipeline stops, and nothing is applied.
    Fatal = 1,
    /// A Warning event.
    Warning = 2,
    /// A Normal event.
    Normal = 3,
}

/// A condition of the XR.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    /// Its `type`.
    pub kind: Str,
    /// Its `status`; `None` is `Unknown`.
    pub status: Option<bool>,
    /// Its `reason`.
    pub reason: Str,
    /// Its `message`.
    pub message: Str,
}

/// Some resources of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    /// Their `apiVersion`.
    pub api_version: Str,
    /// Their `kind`.
    pub kind: Str,
    /// The name of the one that is meant. With none, they are chosen by their labels.
    pub name: Option<Str>,
    /// The labels that they all have.
    pub labels: Vec<(Str, Str)>,
    /// Where they are.
    pub namespace: Option<Str>,
}

impl Response {
    pub(crate) fn to(request: &Request) -> Self {
        Self {
            desired: request.desired(),
            context: request.context().clone(),
            results: Vec::new(),
            conditions: Vec::new(),
            requirements: Vec::new(),
            ttl_seconds: 60,
            tag: request.tag(),
        }
    }

    /// Adds a desired resource, in place of any that has its name.
    pub fn compose(&mut self, name: impl Into<Str>, object: Map) {
        self.desired.resources.insert(name.into(), object.into());
    }

    /// The desired XR, to set its `status`.
    pub fn xr(&mut self) -> &mut Map {
        &mut self.desired.composite.get_or_insert_default().object
    }

    /// Adds a result.
    pub fn report(&mut self, severity: Severity, message: impl Into<String>) {
        self.results.push(Outcome { severity, message: message.into() });
    }

    /// Asks to be called again with resources, which [`Request::required`] then has. Ask on every call.
    pub fn require(&mut self, name: impl Into<Str>, selector: Selector) {
        self.requirements.push((name.into(), selector));
    }

    /// The message of the result that stops the pipeline, if there is one.
    pub fn fatal(&self) -> Option<&str> {
        self.results.iter().find(|result| result.severity == Severity::Fatal).map(|result| &*result.message)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.message(1, |out| {
            out.text(1, self.tag);
            out.message(2, |out| out.integer(1, self.ttl_seconds.into()));
        });
        out.message(2, |out| self.desired.encode(out));
        for result in &self.results {
            out.message(3, |out| {
                out.integer(1, result.severity as u64);
                out.text(2, &result.message);
            });
        }
        out.message(4, |out| self.context.encode(out));
        if !self.requirements.is_empty() {
            out.message(5, |out| self.encode_requirements(out));
        }
        self.conditions.iter().for_each(|condition| out.message(6, |out| condition.encode(out)));
        out.0
    }

    /// Crossplane 1 reads the first field, and Crossplane 2 the second.
    fn encode_requirements(&self, out: &mut Writer) {
        for number in [1, 2] {
            for (name, selector) in &self.requirements {
                out.entry(number, name, |out| selector.encode(out));
            }
        }
    }
}

impl Condition {
    fn encode(&self, out: &mut Writer) {
        out.text(1, &self.kind);
        out.integer(2, self.status.map_or(1, |status| if status { 2 } else { 3 }));
        out.text(3, &self.reason);
        if !self.message.is_empty() {
            out.text(4, &self.message);
        }
    }
}

impl Selector {
    fn encode(&self, out: &mut Writer) {
        out.text(1, &self.api_version);
        out.text(2, &self.kind);
        match &self.name {
            Some(name) => out.text(3, name),
            None => out.message(4, |out| {
                self.labels
                    .iter()
                    .for_each(|(key, value)| out.entry(1, key, |out| out.raw(value.as_bytes())));
            }),
        }
        if let Some(namespace) = &self.namespace {
            out.text(5, namespace);
        }
    }
}

#[test]
fn a_response_has_the_protocol_s_field_numbers() {
    let mut response = Response::to(&Request::decode(b"\x0a\x03\x0a\x01t"));
    response.report(Severity::Warning, "w");
    response.require("r", Selector { kind: "K".into(), name: Some("n".into()), ..Selector::default() });
    response.conditions.push(Condition { kind: "C".into(), status: Some(true), ..Condition::default() });
    let requirement = b"\x0d\x0a\x01r\x12\x08\x0a\x00\x12\x01K\x1a\x01n";
    let expected: [&[u8]; 6] = [
        b"\x0a\x07\x0a\x01t\x12\x02\x08\x3c\x12\x00\x1a\x05\x08\x02\x12\x01w\x22\x00",
        b"\x2a\x1e\x0a",
        requirement,
        b"\x12",
        requirement,
        b"\x32\x07\x0a\x01C\x10\x02\x1a\x00",
    ];
    assert_eq!(response.encode(), expected.concat());
}
