//! The rules that make a schema structural, and its patterns, defaults and CEL rules.

use regex_automata::util::syntax;
use tenon_value::{Diagnostic, Path, Value, go};

use super::{Faults, forms, parts};
use crate::admission::check_default;
use crate::cel::Rules;
use crate::node::is_set;

const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "object", "array"];
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const RULES: &str = "x-kubernetes-validations";

/// OpenAPI has these, and Kubernetes does not.
const UNSUPPORTED: [&str; 7] =
    ["$ref", "id", "additionalItems", "patternProperties", "definitions", "dependencies", "uniqueItems"];

/// A form of `oneOf` and the like may only narrow the values.
const NOT_IN_FORMS: [&str; 6] = ["type", "description", "title", "nullable", PRESERVES, RULES];

/// A longer pattern is past tenon's limit, but not Go's.
const MAX_PATTERN_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
struct Level {
    is_root: bool,
    /// The server does not look at defaults under `additionalProperties`, and has other rules for an embedded object's.
    checks_defaults: bool,
}

/// Whether a keyword is more than Go's zero value, which stands for none.
fn is_used(schema: &Value, key: &str) -> bool {
    match &schema[key] {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(map) => !map.is_empty(),
        _ => true,
    }
}

impl Faults<'_> {
    pub(super) fn check_root(&mut self, schema: &Value, at: &Path) {
        if TYPES.contains(&schema["type"].text()) && schema["type"].text() != "object" {
            self.error(&at.field("type"), "the root's `type` must be `object`");
        }
        self.check_structure(schema, at, Level { is_root: true, checks_defaults: true });
    }

    fn check_structure(&mut self, schema: &Value, at: &Path, level: Level) {
        let checks_defaults = level.checks_defaults && !is_set(schema, EMBEDDED);
        if self.is_legible(schema) {
            self.check_type(schema, at);
            self.check_map(schema, at);
            self.check_list(schema, at);
            self.check_constraints(schema, at);
            self.check_rules(schema, at, level.is_root);
            forms(schema, at).for_each(|(form, at)| self.check_form(form, &at));
        }
        let before = self.found.len();
        for (part, place) in parts(schema, at) {
            let is_additional = std::ptr::eq(part, &schema["additionalProperties"]);
            let checks_defaults = checks_defaults && !is_additional;
            self.check_structure(part, &place, Level { is_root: false, checks_defaults });
        }
        // A fault further in may be all that is wrong with the default.
        let has_default = checks_defaults && !schema["default"].is_null();
        if has_default && self.found.len() == before && self.is_wholly_legible(schema, at) {
            self.check_default(schema, at);
        }
    }

    fn check_type(&mut self, schema: &Value, at: &Path) {
        let is_open = is_set(schema, PRESERVES) || is_set(schema, "x-kubernetes-int-or-string");
        match schema["type"].text() {
            "" if is_open || is_used(schema, "$ref") => {}
            "" => {
                let help = format!("for a value of any type, write `{PRESERVES}: true`");
                self.add_at_key(at, self.refusal("this schema needs a `type`").help(help));
            }
            name if TYPES.contains(&name) => {}
            name => {
                let error = self.refusal(format!("there is no type `{name}`"));
                let error = error.help(format!("the types are `{}`", TYPES.join("`, `")));
                self.add(&at.field("type"), error.suggest(name, TYPES));
            }
        }
    }

    fn check_map(&mut self, schema: &Value, at: &Path) {
        let additional = &schema["additionalProperties"];
        if is_used(schema, "properties") && !additional.is_null() && *additional != Value::Bool(true) {
            let error = self.refusal("a schema cannot have both `properties` and `additionalProperties`");
            self.add_at_key(&at.field("additionalProperties"), error);
        }
        if schema[PRESERVES] == Value::Bool(false) {
            self.error(&at.field(PRESERVES), format!("`{PRESERVES}` must be `true` or left out"));
        }
        let has_fields = is_set(schema, PRESERVES) || is_used(schema, "properties");
        if is_set(schema, EMBEDDED) && !(has_fields && schema["type"].text() == "object") {
            let message =
                format!("an embedded resource needs `type: object`, and `properties` or `{PRESERVES}`");
            self.error(&at.field(EMBEDDED), message);
        }
        self.check_merging(schema, at, "x-kubernetes-map-type", "object", &["atomic", "granular"]);
    }

    /// What a form may have too.
    fn check_constraints(&mut self, schema: &Value, at: &Path) {
        for key in UNSUPPORTED.into_iter().filter(|key| is_used(schema, key)) {
            let mut error = self.refusal(format!("Kubernetes does not allow `{key}` in a schema"));
            if key == "uniqueItems" {
                error = error.help("write `x-kubernetes-list-type: set`");
            }
            self.add_at_key(&at.field(key), error);
        }
        if let Some(why) = schema["pattern"].as_str().and_then(pattern_fault) {
            self.error(
                &at.field("pattern"),
                format!("the pattern is not a regular expression of Go's: {why}"),
            );
        }
    }

    fn check_form(&mut self, form: &Value, at: &Path) {
        // These two spell out `x-kubernetes-int-or-string`.
        let is_bare = form.entries().count() == 1 && matches!(form["type"].text(), "integer" | "string");
        if is_bare || !self.is_legible(form) {
            return;
        }
        let default = Some("default").filter(|&key| !form[key].is_null());
        for key in NOT_IN_FORMS.into_iter().filter(|key| is_used(form, key)).chain(default) {
            let error =
                self.refusal(format!("`{key}` is not allowed within `allOf`, `anyOf`, `oneOf` or `not`"));
            self.add_at_key(&at.field(key), error);
        }
        self.check_constraints(form, at);
        parts(form, at).chain(forms(form, at)).for_each(|(inner, at)| self.check_form(inner, &at));
    }

    fn check_rules(&mut self, schema: &Value, at: &Path, is_root: bool) {
        if !is_used(schema, RULES) {
            return;
        }
        for refusal in Rules::compile(schema, is_root || is_set(schema, EMBEDDED)).refusals() {
            let fault = if refusal.is_syntax_error {
                self.refusal(format!("the rule is not CEL: {}", refusal.why))
            } else {
                Diagnostic::warning("not-checked", format!("the rule cannot be checked: {}", refusal.why))
                    .help("the API server may refuse it too")
            };
            self.add(&at.field(RULES).index(refusal.rule).field("rule"), fault);
        }
    }

    fn is_wholly_legible(&self, schema: &Value, at: &Path) -> bool {
        self.is_legible(schema) && parts(schema, at).all(|(part, at)| self.is_wholly_legible(part, &at))
    }

    fn check_default(&mut self, schema: &Value, at: &Path) {
        for violation in check_default(schema) {
            let error = self.refusal(format!("the default does not fit its schema: {}", violation.message));
            self.add(&at.join(&violation.path), violation.help.into_iter().fold(error, Diagnostic::help));
        }
    }
}

fn pattern_fault(pattern: &str) -> Option<&'static str> {
    match go::regex::translate(pattern) {
        _ if pattern.len() > MAX_PATTERN_BYTES => None,
        Ok(translated) => syntax::parse(&translated.pattern).is_err().then_some("it is malformed"),
        Err(why) => Some(why),
    }
}
