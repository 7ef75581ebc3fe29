//! function-extra-resources: asks for resources, and puts them into the context.

use std::collections::BTreeMap;

use serde::Deserialize;
use tenon_value::limits::MAX_VALUES;
use tenon_value::{Diagnostic, Map, Str, Value};

use super::input_field::InputField;
use super::required::{self, Choice, Policy, Reference, Selector, UNUSABLE};
use crate::Call;
use crate::protocol::{Request, Requirements, ResourceSelector, Response};

const DEFAULT_KEY: &str = "apiextensions.crossplane.io/extra-resources";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Spec<'a> {
    context: Context<'a>,
    extra_resources: Vec<Source<'a>>,
    policy: Policy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Context<'a> {
    #[serde(borrow)]
    key: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Source<'a> {
    #[serde(rename = "type")]
    by: &'a str,
    #[serde(rename = "ref")]
    reference: Option<Reference<'a>>,
    selector: Option<Selector<'a>>,
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    into: &'a str,
}

pub fn run(request: &Request, call: &mut Call<'_>) -> Result<Response, Diagnostic> {
    let spec: Spec<'_> = required::read_spec(request, call)?;
    spec.policy.warn_if_unknown(call);
    let (mut requirements, mut choices) = (Requirements::default(), Vec::new());
    for (index, source) in spec.extra_resources.iter().enumerate() {
        let at = source_field(index);
        let choice = source.choice(&at, call)?;
        choices.push(choice);
        let Some(matching) = choice.matching(request.composite(), &at, call)? else { continue };
        let selector = ResourceSelector {
            api_version: source.api_version.into(),
            kind: source.kind.into(),
            matching,
            namespace: source.namespace.map(Str::from),
        };
        if requirements.resources.insert(source.into.into(), selector).is_some() {
            let message = "an earlier item has the same name, so it is not asked for";
            at.field("into").warn("ignored-setting", message, call);
        }
    }

    let mut response = Response::to(request, Response::DEFAULT_TTL);
    response.requirements = Some(requirements);
    if !request.required_resources.is_empty() {
        let found = collect(&spec, &choices, request, call)?;
        response.context.get_or_insert_default().insert(spec.context.key.unwrap_or(DEFAULT_KEY), found);
    }
    Ok(response)
}

fn source_field(index: usize) -> InputField {
    InputField::of(&["spec", "extraResources"]).index(index)
}

impl Source<'_> {
    fn choice(&self, at: &InputField, call: &mut Call<'_>) -> Result<Choice<'_>, Diagnostic> {
        if self.selector.as_ref().is_some_and(|selector| selector.mode.is_some()) {
            return Err(at.field("selector").field("mode").invalid("there is no such field", call));
        }
        Choice::new(self.by, self.reference.as_ref(), self.selector.as_ref(), at, call)
    }
}

/// The list of objects for each `into`.
fn collect(
    spec: &Spec<'_>,
    choices: &[Choice<'_>],
    request: &Request,
    call: &mut Call<'_>,
) -> Result<Map, Diagnostic> {
    // Items of one name share one list, so each sorts what the one before left.
    let (mut lists, mut collected, mut handled) = (BTreeMap::new(), BTreeMap::new(), 0);
    for (index, (source, choice)) in spec.extra_resources.iter().zip(choices).enumerate() {
        let at = source_field(index);
        let found = request.required_resources.get(source.into).ok_or_else(|| {
            at.error(UNUSABLE, "the request has answers for other items, but none for this one", call)
                .help("an unknown `type`, or a selector that is left with no labels, asks for nothing")
        })?;
        handled += found.len();
        if handled > MAX_VALUES {
            return Err(at.error(
                "limit",
                format_args!("more than {MAX_VALUES} resources are selected"),
                call,
            ));
        }
        let found = lists.entry(source.into).or_insert_with(|| required::objects(found));
        let kept = match choice {
            Choice::Reference(reference) => {
                match reference.resolve(source.kind, found, &spec.policy, &at, call)? {
                    Some(only) => std::slice::from_ref(only),
                    None => continue,
                }
            }
            Choice::Selector(selector) => selector.multiple(found, &at.field("selector"), call)?,
            Choice::Nothing => found,
        };
        collected.insert(Str::from(source.into), kept.iter().cloned().collect::<Value>());
    }
    Ok(collected.into_iter().collect())
}
