//! A short cut past minijinja for pieces that only print paths, as most names and conditions do.
//!
//! It gives up on anything that it does not find, and leaves the explaining to the usual way.

use tenon_value::Value;

use super::names::TopLevel;
use super::program::Program;
use super::site::{Operation, Site};
use crate::error::Result;
use crate::safe::output::Output;

/// Whether a site is literal text, or prints a path that has no computed key.
pub fn is_plain(site: &Site) -> bool {
    match &site.operation {
        Operation::Literal => true,
        Operation::Path { variable, steps, .. } => {
            site.sink.is_some() && variable.is_some() && steps.iter().all(|step| step.key.is_some())
        }
        _ => false,
    }
}

pub fn evaluate(site: &Site, names: &TopLevel) -> Option<Value> {
    let Operation::Path { variable, steps, .. } = &site.operation else { return None };
    names.read(variable.as_ref()?, steps.iter().filter_map(|step| step.key.as_deref()))
}

pub fn render(
    sites: &[Site],
    program: &Program,
    names: &TopLevel,
    expected_bytes: usize,
) -> Result<Option<Output>> {
    let mut output = Output::with_capacity(expected_bytes);
    for site in sites {
        match site.operation {
            Operation::Literal => output.literal(program.source(site.span), site.span)?,
            _ if let Some(value) = evaluate(site, names) => output.value(value, site.span)?,
            _ => return Ok(None),
        }
    }
    Ok(Some(output))
}
