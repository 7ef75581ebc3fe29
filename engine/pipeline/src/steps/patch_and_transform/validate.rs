//! The checks that an input must pass before anything runs: upstream's, and no more.

use tenon_template::standalone::GoLibrary;

use super::fault::{Fault, Outcome, Within, each, filled, required};
use super::input::{Input, Patch, Template};
use super::patch::{Kind, Source};

pub fn validate(input: &Input<'_>, go: &GoLibrary) -> Outcome<()> {
    each("patchSets", &input.patch_sets, |set| {
        filled(set.name, "name")?;
        each("patches", &set.patches, |patch| plain_patch(patch, go))
    })?;
    if input.resources.is_empty() && input.environment.patches.is_empty() {
        return Err(
            Fault::invalid("there must be a resource, or a patch under `environment`").under("resources")
        );
    }
    each("resources", &input.resources, |each| template(each, go))?;
    each("patches", &input.environment.patches, |patch| {
        patch.environment_route()?;
        plain_patch(patch, go)
    })
    .within("environment")?;
    each("patches", &input.write_connection_secret_to_ref.patches, names_no_set)
        .within("writeConnectionSecretToRef")
}

fn template(template: &Template<'_>, go: &GoLibrary) -> Outcome<()> {
    filled(template.name, "name")?;
    each("patches", &template.patches, |each| patch(each, go))?;
    each("connectionDetails", &template.connection_details, |detail| detail.source().map(drop))?;
    each("readinessChecks", &template.readiness_checks, |check| check.test().map(drop))
}

fn names_no_set(patch: &Patch<'_>) -> Outcome<()> {
    match patch.patch_set_name {
        Some(_) => {
            Err(Fault::invalid("only a resource's own patches can use a patch set").under("patchSetName"))
        }
        None => Ok(()),
    }
}

fn plain_patch(plain: &Patch<'_>, go: &GoLibrary) -> Outcome<()> {
    names_no_set(plain)?;
    patch(plain, go)
}

fn patch(patch: &Patch<'_>, go: &GoLibrary) -> Outcome<()> {
    match patch.kind()? {
        Kind::Set => filled(patch.patch_set_name.unwrap_or_default(), "patchSetName")?,
        Kind::Copy(Source::Field, _) => filled(patch.from_field_path, "fromFieldPath")?,
        // Its transforms and its policy are checked only when it runs.
        Kind::Copy(Source::Combination, _) => return combination(patch),
    };
    each("transforms", &patch.transforms, |transform| transform.validate(go))?;
    patch.merge_options()?;
    match patch.policy.from_field_path {
        None | Some("Optional" | "Required") => Ok(()),
        Some(other) => {
            Err(Fault::not_among("fromFieldPath", other, &["Optional", "Required"]).under("policy"))
        }
    }
}

fn combination(patch: &Patch<'_>) -> Outcome<()> {
    let combine = required(patch.combine.as_ref(), "combine")?;
    filled(patch.target(), "toFieldPath")?;
    combine.format().within("combine")?;
    required(combine.variables.first(), "variables").within("combine")?;
    each("variables", &combine.variables, |variable| {
        filled(variable.from_field_path, "fromFieldPath").map(drop)
    })
    .within("combine")
}
