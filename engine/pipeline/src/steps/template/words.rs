//! What can be told of a short template from its text alone.

use tenon_template::analysis::Pattern;
use tenon_template::safe::Dialect;

/// What opens and closes an action. Go has only the first.
const DELIMITERS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];

fn first_action(dialect: Dialect, text: &str) -> Option<(usize, &'static str)> {
    let known = if dialect == Dialect::Go { &DELIMITERS[..1] } else { &DELIMITERS };
    known.iter().filter_map(|(open, close)| Some((text.find(open)?, *close))).min()
}

pub fn has_actions(dialect: Dialect, text: &str) -> bool {
    first_action(dialect, text).is_some()
}

/// What every output of a template looks like: its literal start and end, and anything between.
pub fn pattern(dialect: Dialect, text: &str) -> Pattern {
    let Some((start, _)) = first_action(dialect, text) else { return text.into() };
    let closes = DELIMITERS.iter().filter_map(|(_, close)| Some(text.rfind(close)? + close.len()));
    let end = closes.max().unwrap_or(text.len()).max(start);
    Pattern::between(text[..start].trim_end(), text[end..].trim_start())
}

/// Whether a template may read one of some top-level names. It errs towards yes.
pub fn mentions(dialect: Dialect, text: &str, names: &[&str]) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let is_top_level = |before: &str| match before.strip_suffix('.') {
        Some(receiver) => dialect == Dialect::Go && !receiver.ends_with(is_part),
        None => !before.ends_with(is_part),
    };
    let mut found = names.iter().flat_map(|name| text.match_indices(name));
    found.any(|(at, name)| is_top_level(&text[..at]) && !text[at + name.len()..].starts_with(is_part))
}

/// Like [`mentions`], for names that show the cluster's state. The XR's status is made of that.
pub fn reads(dialect: Dialect, text: &str, names: &[&str]) -> bool {
    mentions(dialect, text, names) || text.contains("xr.status")
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_keeps_the_literal_ends() {
        let shown = |text| pattern(Dialect::Jinja, text).to_string();
        assert_eq!(shown("vpc"), "vpc");
        assert_eq!(shown("subnet-{{ item }}-{{ index }}-a"), "subnet-*-a");
        assert_eq!(shown("a{% if x %}b{% endif %}"), "a*");
    }

    #[test]
    fn a_field_of_the_same_name_is_no_mention() {
        assert!(mentions(Dialect::Jinja, "not observed.vpc", &["observed"]));
        assert!(!mentions(Dialect::Jinja, "spec.environment == observedAt", &["environment", "observed"]));
        assert!(mentions(Dialect::Go, "not $.observed.vpc", &["observed"]));
        assert!(!mentions(Dialect::Go, "eq .spec.environment 1", &["environment"]));
    }
}
