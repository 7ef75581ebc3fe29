//! function-environment-configs: asks for EnvironmentConfigs, and merges their data into the context.

mod environment;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tenon_value::{Diagnostic, Map, Str};

use super::input_field::InputField;
use super::required::{self, Choice, Policy, Reference, Selector};
use crate::Call;
use crate::labels::ENVIRONMENT_KEY;
use crate::protocol::{Request, Requirements, ResourceSelector, Response};
use environment::Layers;

const KIND: &str = "EnvironmentConfig";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Spec<'a> {
    /// Only its shape is checked here; its values are taken from the input as they are.
    default_data: BTreeMap<&'a str, IgnoredAny>,
    environment_configs: Option<Vec<Source<'a>>>,
    policy: Policy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Source<'a> {
    #[serde(rename = "type")]
    by: &'a str,
    #[serde(rename = "ref")]
    reference: Option<Reference<'a>>,
    selector: Option<Selector<'a>>,
    to_field_path: &'a str,
}

pub fn run(request: &Request, call: &mut Call<'_>) -> Result<Response, Diagnostic> {
    let spec: Spec<'_> = required::read_spec(request, call)?;
    spec.policy.warn_if_unknown(call);
    let mut response = Response::to(request, Response::DEFAULT_TTL);
    let mut choices = Vec::new();
    if let Some(sources) = &spec.environment_configs {
        let requirements = response.requirements.insert(Requirements::default());
        for (index, source) in sources.iter().enumerate() {
            choices.push((source, source.ask(index, request.composite(), requirements, call)?));
        }
    }
    let Some(requirements) = &response.requirements else {
        return Ok(unused_defaults(&spec, response, call));
    };
    if request.required_resources.is_empty() {
        let stays_so = requirements.resources.is_empty();
        return Ok(if stays_so { unused_defaults(&spec, response, call) } else { response });
    }

    let mut layers = Layers::default();
    for (index, (source, choice)) in choices.into_iter().enumerate() {
        let Some(found) = request.required_resources.get(&requirement_name(index)) else { continue };
        let (at, mut found) = (source_field(index), required::objects(found));
        for config in select(choice, &mut found, &spec.policy, &at, call)? {
            layers.add(config, source.to_field_path, &at, call)?;
        }
    }
    let defaults = request.input.as_ref().and_then(|input| input["spec"]["defaultData"].as_map());
    let context = response.context.get_or_insert_default();
    let environment = layers.over(context[ENVIRONMENT_KEY].as_map(), defaults, call);
    context.insert(ENVIRONMENT_KEY, environment);
    Ok(response)
}

fn unused_defaults(spec: &Spec<'_>, response: Response, call: &mut Call<'_>) -> Response {
    if !spec.default_data.is_empty() {
        let message = "no EnvironmentConfig is asked for, so not even this is put into the environment";
        InputField::of(&["spec", "defaultData"]).warn("ignored-setting", message, call);
    }
    response
}

fn source_field(index: usize) -> InputField {
    InputField::of(&["spec", "environmentConfigs"]).index(index)
}

fn requirement_name(index: usize) -> Str {
    format!("environment-config-{index}").into()
}

impl Source<'_> {
    fn ask(
        &self,
        index: usize,
        xr: &Map,
        requirements: &mut Requirements,
        call: &mut Call<'_>,
    ) -> Result<Choice<'_>, Diagnostic> {
        let at = source_field(index);
        let choice = Choice::new(self.by, self.reference.as_ref(), self.selector.as_ref(), &at, call)?;
        if let Some(matching) = choice.matching(xr, &at, call)? {
            let api_version = "apiextensions.crossplane.io/v1beta1".into();
            let selector = ResourceSelector { api_version, kind: KIND.into(), matching, namespace: None };
            requirements.resources.insert(requirement_name(index), selector);
        }
        Ok(choice)
    }
}

/// Those of the EnvironmentConfigs found for one item that count, weakest first.
fn select<'m>(
    choice: Choice<'_>,
    found: &'m mut [Map],
    policy: &Policy<'_>,
    at: &InputField,
    call: &mut Call<'_>,
) -> Result<&'m [Map], Diagnostic> {
    match choice {
        Choice::Reference(reference) => Ok(reference
            .resolve(KIND, found, policy, at, call)?
            .map(std::slice::from_ref)
            .unwrap_or_default()),
        Choice::Selector(selector) => {
            let at = at.field("selector");
            match selector.mode.unwrap_or_default() {
                "" | "Single" => selector.single(found, &at, call).map(|()| &*found),
                "Multiple" => selector.multiple(found, &at, call),
                _ => Err(at.field("mode").invalid("expected Single or Multiple", call)),
            }
        }
        Choice::Nothing => Ok(&[]),
    }
}
