//! What environment-configs and extra-resources share: asking Crossplane for resources, and checking its answer.
//!
//! Such a step is called at least twice. It always says what it requires, and does its work once the request
//! holds any required resource at all.

mod selector;
mod sort;
mod unstable_sort;

use serde::Deserialize;
use tenon_value::{Diagnostic, Map};

pub use selector::Selector;

use super::input::{self, Metadata};
use super::input_field::InputField;
use crate::Call;
use crate::protocol::{Match, Request, Resource};

/// The code of an error in what Crossplane found.
pub const UNUSABLE: &str = "required-resource";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input<'a, Spec: Default> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    spec: Spec,
}

/// Reads an input whose settings are all under `spec`.
pub fn read_spec<'r, Spec: Default + Deserialize<'r>>(
    request: &'r Request,
    call: &Call<'_>,
) -> Result<Spec, Diagnostic> {
    input::read(request, call).map(|Input { spec, .. }| spec)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reference<'a> {
    name: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy<'a> {
    resolution: &'a str,
}

/// How one item of an input's list chooses its resources.
#[derive(Clone, Copy)]
pub enum Choice<'i> {
    Reference(&'i Reference<'i>),
    Selector(&'i Selector<'i>),
    /// Its `type` is unknown, and upstream then asks for nothing.
    Nothing,
}

impl<'i> Choice<'i> {
    pub fn new(
        kind: &str,
        reference: Option<&'i Reference<'i>>,
        selector: Option<&'i Selector<'i>>,
        at: &InputField,
        call: &mut Call<'_>,
    ) -> Result<Self, Diagnostic> {
        at.field("type").warn_if_unknown(kind, &["Reference", "Selector"], "nothing is asked for", call);
        let (choice, needed) = match kind {
            "" | "Reference" => (reference.map(Self::Reference), "a `ref`, or `type: Selector`"),
            "Selector" => (selector.map(Self::Selector), "a `selector`"),
            _ => return Ok(Self::Nothing),
        };
        let choice = choice.ok_or_else(|| at.invalid(format_args!("this needs {needed}"), call))?;
        match choice {
            Self::Reference(_) if selector.is_some() => {
                at.field("selector").warn(
                    "ignored-setting",
                    "this is ignored without `type: Selector`",
                    call,
                );
            }
            Self::Selector(_) if reference.is_some() => {
                at.field("ref").warn("ignored-setting", "this is ignored with `type: Selector`", call);
            }
            _ => {}
        }
        Ok(choice)
    }

    /// What to ask Crossplane for. A selector that is left with no labels asks for nothing.
    pub fn matching(
        self,
        xr: &Map,
        at: &InputField,
        call: &mut Call<'_>,
    ) -> Result<Option<Match>, Diagnostic> {
        Ok(match self {
            Self::Reference(reference) => Some(Match::Name(reference.name.into())),
            Self::Selector(selector) => {
                let labels = selector.labels(xr, &at.field("selector"), call)?;
                (!labels.is_empty()).then_some(Match::Labels(labels))
            }
            Self::Nothing => None,
        })
    }
}

impl Policy<'_> {
    pub fn warn_if_unknown(&self, call: &mut Call<'_>) {
        let at = InputField::of(&["spec", "policy", "resolution"]);
        at.warn_if_unknown(self.resolution, &["Required", "Optional"], "it counts as Required", call);
    }
}

impl Reference<'_> {
    /// The one resource that was found, or none if the policy allows that.
    pub fn resolve<'m>(
        &self,
        kind: &str,
        found: &'m [Map],
        policy: &Policy<'_>,
        at: &InputField,
        call: &Call<'_>,
    ) -> Result<Option<&'m Map>, Diagnostic> {
        let error = |problem: &str| {
            let message = format_args!("the {kind} `{}` {problem}", self.name);
            at.field("ref").field("name").error(UNUSABLE, message, call)
        };
        match found {
            [only] => Ok(Some(only)),
            [] if policy.resolution == "Optional" => Ok(None),
            [] => Err(with_offline_help(error("is not found"), call)),
            _ => Err(error(&format!("is found {} times", found.len()))),
        }
    }
}

/// The objects that Crossplane found for one requirement.
pub fn objects(found: &[Resource]) -> Vec<Map> {
    found.iter().map(|resource| resource.object.clone().unwrap_or_default()).collect()
}

/// Says how to supply a missing resource, where files stand in for the cluster.
fn with_offline_help(error: Diagnostic, call: &Call<'_>) -> Diagnostic {
    if call.input_origin.is_some() {
        error.help("load what is missing with --required-resources")
    } else {
        error
    }
}
