//! `format.dns1123Label().validate(name)` and its like.

use tenon_value::go::url::Url;

use super::regex::search_cost;
use super::{Table, UNIT};
use crate::cel::val::Val;

pub struct Format {
    pub name: &'static str,
    /// The server prices a check as a search with a pattern of this size.
    pattern_size: usize,
    accepts: fn(&str) -> bool,
}

static FORMATS: [Format; 1] = [Format {
    name: "uri",
    pattern_size: 1103,
    accepts: |text| Url::parse_request_uri(text.as_bytes()).is_ok(),
}];

pub(super) fn register(table: &mut Table) {
    table.add("format.named(string) -> optional<Format>", UNIT, |args, _| Ok(named(args[0].text()?).into()));
    table.add(
        "Format.validate(string) -> optional<list<string>>",
        |args| args[0].format().map_or(1, |format| search_cost(args[1].size(), format.pattern_size)),
        |args, _| {
            let format = args[0].format()?;
            let problems = || vec![Val::from(format!("it is not a valid {}", format.name))].into();
            Ok((!(format.accepts)(args[1].text()?)).then(problems).into())
        },
    );
}

pub fn named<'a>(name: &str) -> Option<Val<'a>> {
    FORMATS.iter().find(|format| format.name == name).map(Val::Format)
}
