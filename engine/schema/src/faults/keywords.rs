//! The keywords of a schema, and what each must hold to be read at all.

use tenon_value::{Diagnostic, Path, Value};

use super::{Faults, forms, parts};
use crate::node::Type;

#[derive(Clone, Copy)]
enum Holds {
    One(Type),
    ListOf(Type),
    Schemas,
    SchemaOrBoolean,
}

const KEYWORDS: [(Holds, &[&str]); 11] = [
    (
        Holds::One(Type::String),
        &[
            "type",
            "description",
            "title",
            "format",
            "pattern",
            "id",
            "$schema",
            "$ref",
            "x-kubernetes-list-type",
            "x-kubernetes-map-type",
        ],
    ),
    (
        Holds::One(Type::Boolean),
        &[
            "nullable",
            "uniqueItems",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "x-kubernetes-preserve-unknown-fields",
            "x-kubernetes-embedded-resource",
            "x-kubernetes-int-or-string",
        ],
    ),
    (
        Holds::One(Type::Integer),
        &["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"],
    ),
    (Holds::One(Type::Number), &["minimum", "maximum", "multipleOf"]),
    (Holds::One(Type::Object), &["not", "externalDocs", "dependencies"]),
    (Holds::One(Type::Array), &["enum"]),
    // An `items` that is no schema is read as none.
    (Holds::One(Type::Any), &["default", "example", "items"]),
    (Holds::ListOf(Type::String), &["required", "x-kubernetes-list-map-keys"]),
    (Holds::ListOf(Type::Object), &["allOf", "anyOf", "oneOf", "x-kubernetes-validations"]),
    (Holds::Schemas, &["properties", "patternProperties", "definitions"]),
    (Holds::SchemaOrBoolean, &["additionalProperties", "additionalItems"]),
];

const RULE_KEYWORDS: [(Holds, &[&str]); 2] = [
    (Holds::One(Type::String), &["rule", "message", "messageExpression", "reason", "fieldPath"]),
    (Holds::One(Type::Boolean), &["optionalOldSelf"]),
];

type Table = [(Holds, &'static [&'static str])];

impl Holds {
    /// Null is read as nothing, wherever it is.
    fn allows(self, value: &Value) -> bool {
        let is = |kind: Type, value: &Value| value.is_null() || kind.allows(value);
        match self {
            Self::One(kind) => is(kind, value),
            Self::ListOf(kind) => is(Type::Array, value) && value.items().iter().all(|item| is(kind, item)),
            Self::Schemas => is(Type::Object, value) && value.entries().all(|(_, it)| is(Type::Object, it)),
            Self::SchemaOrBoolean => is(Type::Object, value) || is(Type::Boolean, value),
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::One(kind) => kind.describe(),
            Self::ListOf(Type::String) => "a list of strings",
            Self::ListOf(_) => "a list of maps",
            Self::Schemas => "a map of schemas",
            Self::SchemaOrBoolean => "a schema or a boolean",
        }
    }
}

fn entries(table: &'static Table) -> impl Iterator<Item = (&'static str, Holds)> {
    table.iter().flat_map(|&(holds, names)| names.iter().map(move |&name| (name, holds)))
}

/// A keyword of this level that holds the wrong thing.
pub(crate) fn malformed_keyword(schema: &Value) -> Option<&'static str> {
    schema.entries().find_map(|(key, value)| {
        let (name, holds) = entries(&KEYWORDS).find(|(name, _)| *name == key.as_str())?;
        (!holds.allows(value)).then_some(name)
    })
}

/// The keyword that a key is, but for its capitals. Crossplane's JSON decoder takes the one for the other.
fn in_other_capitals(key: &str, table: &'static Table) -> Option<&'static str> {
    entries(table).map(|(name, _)| name).find(|name| *name != key && name.eq_ignore_ascii_case(key))
}

impl Faults<'_> {
    pub(super) fn check_keywords(&mut self, schema: &Value, at: &Path) {
        self.check_keys(schema, &KEYWORDS, at);
        for (index, rule) in schema["x-kubernetes-validations"].items().iter().enumerate() {
            self.check_keys(rule, &RULE_KEYWORDS, &at.field("x-kubernetes-validations").index(index));
        }
        for (inner, at) in parts(schema, at).chain(forms(schema, at)) {
            self.check_keywords(inner, &at);
        }
    }

    /// Whether tenon reads this level as a cluster does, so that more can be said of it.
    pub(super) fn is_legible(&self, schema: &Value) -> bool {
        let is_misread = |map: &Value, table| {
            self.is_xrd && map.entries().any(|(key, _)| in_other_capitals(key, table).is_some())
        };
        (schema.is_null() || schema.as_map().is_some())
            && malformed_keyword(schema).is_none()
            && !is_misread(schema, &KEYWORDS)
            && !schema["x-kubernetes-validations"].items().iter().any(|rule| is_misread(rule, &RULE_KEYWORDS))
    }

    fn check_keys(&mut self, map: &Value, table: &'static Table, at: &Path) {
        for (key, value) in map.entries() {
            match entries(table).find(|(name, _)| *name == key.as_str()) {
                Some((_, holds)) if holds.allows(value) => {}
                Some((_, Holds::Schemas)) if value.as_map().is_some() => {
                    self.report_non_schemas(value, &at.field(key));
                }
                Some((_, holds)) => {
                    self.error(&at.field(key), format!("`{key}` must be {}", holds.describe()))
                }
                // An extension for another tool.
                None if key.starts_with("x-") && !key.starts_with("x-k") => {}
                None => self.report_unknown(key, table, &at.field(key)),
            }
        }
    }

    fn report_non_schemas(&mut self, schemas: &Value, at: &Path) {
        for (name, value) in schemas.entries().filter(|(_, it)| !Holds::One(Type::Object).allows(it)) {
            let found = value.describe();
            self.error(
                &at.field(name),
                format!("`{name}` must be a schema, such as `{{type: string}}`, not {found}"),
            );
        }
    }

    fn report_unknown(&mut self, key: &str, table: &'static Table, at: &Path) {
        let warning = match in_other_capitals(key, table).filter(|_| self.is_xrd) {
            Some(name) => {
                let message = format!("Crossplane takes `{key}` for `{name}`, but tenon does not check it");
                Diagnostic::warning("not-checked", message).help(format!("write `{name}`"))
            }
            None => {
                let message = format!("`{key}` is not a keyword of Kubernetes' schemas, and has no effect");
                Diagnostic::warning("unknown-keyword", message)
                    .suggest(key, entries(table).map(|(name, _)| name))
            }
        };
        self.add_at_key(at, warning);
    }
}
