//! The shape of the input. Words stay strings here, since upstream checks some only when a patch runs.
//!
//! Free-form values, such as a `base`, are skipped and later read from the input itself, which copies nothing.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{self, IgnoredAny};
use tenon_value::go::number::format_json;

use crate::steps::input::Metadata;

/// Declares structs that are read as Go reads them: any field may be absent, and no other may be there.
macro_rules! shapes {
    ($($name:ident $(<$life:lifetime>)? { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name $(<$life>)? { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}

shapes! {
    Input<'a> {
        api_version: &'a str,
        kind: &'a str,
        metadata: Metadata<'a>,
        patch_sets: Vec<PatchSet<'a>>,
        environment: Environment<'a>,
        resources: Vec<Template<'a>>,
        write_connection_secret_to_ref: SecretReference<'a>,
    }
    PatchSet<'a> {
        name: &'a str,
        patches: Vec<Patch<'a>>,
    }
    Environment<'a> {
        #[serde(borrow)]
        patches: Vec<Patch<'a>>,
    }
    Template<'a> {
        name: &'a str,
        base: Option<IgnoredAny>,
        patches: Vec<Patch<'a>>,
        connection_details: Vec<ConnectionDetail<'a>>,
        readiness_checks: Vec<ReadinessCheck<'a>>,
    }
    SecretReference<'a> {
        name: &'a str,
        namespace: &'a str,
        patches: Vec<Patch<'a>>,
    }
    ConnectionDetail<'a> {
        name: &'a str,
        r#type: &'a str,
        from_connection_secret_key: Option<&'a str>,
        from_field_path: Option<&'a str>,
        value: Option<&'a str>,
    }
    ReadinessCheck<'a> {
        r#type: &'a str,
        field_path: Option<&'a str>,
        match_string: Option<&'a str>,
        match_integer: Option<Whole>,
        match_condition: Option<MatchCondition<'a>>,
    }
    MatchCondition<'a> {
        r#type: &'a str,
        status: &'a str,
    }
    Patch<'a> {
        r#type: &'a str,
        patch_set_name: Option<&'a str>,
        from_field_path: &'a str,
        combine: Option<Combine<'a>>,
        to_field_path: Option<&'a str>,
        transforms: Vec<Transform<'a>>,
        policy: Policy<'a>,
    }
    Policy<'a> {
        #[serde(borrow)]
        from_field_path: Option<&'a str>,
        to_field_path: Option<&'a str>,
    }
    Combine<'a> {
        variables: Vec<Variable<'a>>,
        strategy: &'a str,
        string: Option<CombineString<'a>>,
    }
    Variable<'a> {
        from_field_path: &'a str,
    }
    CombineString<'a> {
        fmt: &'a str,
    }
    Transform<'a> {
        r#type: &'a str,
        math: Option<Box<Math<'a>>>,
        map: Option<BTreeMap<&'a str, IgnoredAny>>,
        r#match: Option<Box<Match<'a>>>,
        string: Option<Box<StringTransform<'a>>>,
        convert: Option<Convert<'a>>,
    }
    Math<'a> {
        r#type: &'a str,
        multiply: Option<Whole>,
        clamp_min: Option<Whole>,
        clamp_max: Option<Whole>,
    }
    Match<'a> {
        patterns: Vec<Pattern<'a>>,
        fallback_value: Option<IgnoredAny>,
        fallback_to: &'a str,
    }
    Pattern<'a> {
        r#type: &'a str,
        literal: Option<&'a str>,
        regexp: Option<&'a str>,
        result: Option<IgnoredAny>,
    }
    StringTransform<'a> {
        r#type: &'a str,
        fmt: Option<&'a str>,
        convert: Option<&'a str>,
        trim: Option<&'a str>,
        regexp: Option<Regexp<'a>>,
        join: Option<Join<'a>>,
        replace: Option<Replace<'a>>,
    }
    Regexp<'a> {
        r#match: &'a str,
        group: Option<Whole>,
    }
    Join<'a> {
        separator: &'a str,
    }
    Replace<'a> {
        search: &'a str,
        replace: &'a str,
    }
    Convert<'a> {
        to_type: &'a str,
        format: Option<&'a str>,
    }
}

/// An `int64`. One beyond 2^53 arrives as a double, and counts as the digits that it prints as.
#[derive(Clone, Copy)]
pub struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(Self(0))
    }
}

impl de::Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Self, E> {
        Ok(Self(whole))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        let whole = number.is_finite().then(|| format_json(number).parse().ok()).flatten();
        whole.map(Self).ok_or_else(|| E::custom("expected a whole number of at most 64 bits"))
    }
}
