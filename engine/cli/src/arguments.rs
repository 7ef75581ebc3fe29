//! Parsers for the values of flags.

use std::time::Duration;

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
