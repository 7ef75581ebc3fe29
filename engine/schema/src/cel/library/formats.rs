//! `format.dns1123Label().validate(name)` and its like.

use super::regex::search_cost;
use super::{Table, UNIT};
use crate::cel::val::Val;
use crate::formats::{is_base64, is_date, is_date_time, is_uri, is_uuid};
use crate::names::NameRule;

pub struct Format {
    pub name: &'static str,
    /// The server prices a check as a search with a pattern of this size.
    pattern_size: usize,
    check: Check,
}

enum Check {
    Name(NameRule),
    NamePrefix(NameRule),
    Text(fn(&str) -> bool, &'static str),
}

static FORMATS: [Format; 13] = [
    Format::new("dns1123Label", 30, Check::Name(NameRule::DnsLabel)),
    Format::new("dns1123Subdomain", 60, Check::Name(NameRule::DnsSubdomain)),
    Format::new("dns1035Label", 30, Check::Name(NameRule::Dns1035Label)),
    Format::new("dns1123LabelPrefix", 30, Check::NamePrefix(NameRule::DnsLabel)),
    Format::new("dns1123SubdomainPrefix", 60, Check::NamePrefix(NameRule::DnsSubdomain)),
    Format::new("dns1035LabelPrefix", 30, Check::NamePrefix(NameRule::Dns1035Label)),
    Format::new("qualifiedName", 60, Check::Name(NameRule::QualifiedName)),
    Format::new("labelValue", 40, Check::Name(NameRule::LabelValue)),
    Format::new("uri", 1103, Check::Text(is_uri, "a URI")),
    Format::new("uuid", 70, Check::Text(is_uuid, "a UUID")),
    Format::new("byte", 84, Check::Text(is_base64, "base64")),
    Format::new("date", 71, Check::Text(is_date, "a date")),
    Format::new("datetime", 71, Check::Text(is_date_time, "a date and time")),
];

impl Format {
    const fn new(name: &'static str, pattern_size: usize, check: Check) -> Self {
        Self { name, pattern_size, check }
    }

    fn problem(&self, text: &str) -> Option<String> {
        let (is_valid, wanted) = match self.check {
            Check::Name(rule) => (rule.allows(text), rule.describe()),
            Check::NamePrefix(rule) => (rule.allows_prefix(text), rule.describe()),
            Check::Text(allows, wanted) => (allows(text), wanted),
        };
        (!is_valid).then(|| format!("must be {wanted}"))
    }
}

pub(super) fn register(table: &mut Table) {
    table.add("format.named(string) -> optional<Format>", UNIT, |args, _| Ok(named(args[0].text()?).into()));
    table.add(
        "Format.validate(string) -> optional<list<string>>",
        |args| args[0].format().map_or(1, |format| search_cost(args[1].size(), format.pattern_size)),
        |args, _| {
            let problem = args[0].format()?.problem(args[1].text()?);
            Ok(problem.map(|problem| vec![Val::from(problem)].into()).into())
        },
    );
}

pub fn named<'a>(name: &str) -> Option<Val<'a>> {
    FORMATS.iter().find(|format| format.name == name).map(Val::Format)
}
