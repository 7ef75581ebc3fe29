//! Parsers for the values of flags.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};
use tenon_value::go::duration;

/// `KEY=VALUE`, cut at the first `=`.
pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// `NAME=ADDRESS`.
pub fn name_and_address(text: &str) -> Result<(String, String), String> {
    let (name, address) = key_and_value(text)?;
    tenon_server::check_address(&address).map_err(|error| error.to_string())?;
    Ok((name, address))
}

/// A duration in Go's notation, as Crossplane's own programs take them.
pub fn go_duration(text: &str) -> Result<Duration, String> {
    let nanoseconds = duration::parse(text).and_then(|nanoseconds| u64::try_from(nanoseconds).ok());
    nanoseconds.map(Duration::from_nanos).ok_or_else(|| "expected a duration such as 30s or 1m30s".to_owned())
}

/// Lets a switch also be written as `--flag=true`, as in Crossplane's programs. Other flags stay as they are.
pub fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    let switch = flag.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL");
    let switch =
        switch.num_args(0..=1).require_equals(true).default_value("false").default_missing_value("true");
    switch.hide_possible_values(true).hide_default_value(true)
}
