//! OpenAPI's keywords: types, required fields, choices and how schemas combine.

use tenon_value::{Map, Value, json};

use super::old::Old;
use super::report::{Report, Trail, suggestion};
use super::scalars::{check_number, check_size, check_string};
use crate::node::{Additional, Lazy, Logic, Node, Type};

/// How many choices or alternatives a message lists.
const MAX_LISTED: usize = 12;

/// Checks a value, unless it is the same as the `old` one.
pub(super) fn check(value: &Value, node: &Node, old: Option<Old<'_>>, at: &Trail<'_>, report: &mut Report) {
    let before = report.count();
    check_changed(value, node, old, at, report);
    if report.count() > before && old.is_some_and(|old| old.is_same_as(value)) {
        report.retract(before).for_each(drop);
    }
}

fn check_changed(value: &Value, node: &Node, old: Option<Old<'_>>, at: &Trail<'_>, report: &mut Report) {
    if let Some(keyword) = node.illegal_keyword {
        report.not_checked(at, format_args!("its schema's `{keyword}`, which Kubernetes would refuse"));
    }
    if !has_type(value, node) {
        return report.wrong_type(at, node.kind, value);
    }
    if !node.choices.is_empty() && !node.choices.iter().any(|choice| is_choice(value, choice)) {
        return report_choices(value, node, at, report);
    }
    match value {
        Value::Null => return,
        Value::Bool(_) => {}
        Value::Int(_) | Value::Float(_) => check_number(value, node, at, report),
        Value::String(text) => check_string(text, node, at, report),
        Value::List(items) => check_list(items, node, old, at, report),
        Value::Map(map) => check_map(map, node, old, at, report),
    }
    if let Some(logic) = &node.logic {
        check_logic(value, logic, at, report);
    }
}

fn has_type(value: &Value, node: &Node) -> bool {
    match value {
        Value::Null => node.is_nullable || node.kind == Type::Any,
        // An oversight of the server's: where a string has a format, a list will do.
        Value::List(_) if node.kind == Type::String && node.format.is_some() => true,
        _ => node.kind.allows(value),
    }
}

/// The server converts the value to the choice's type first, and null is never a choice.
fn is_choice(value: &Value, choice: &Value) -> bool {
    match (value, choice) {
        (Value::Float(number), Value::Int(choice)) => *number as i64 == *choice,
        _ => !value.is_null() && value == choice,
    }
}

fn report_choices(value: &Value, node: &Node, at: &Trail<'_>, report: &mut Report) {
    let choices = || node.choices.iter().filter(|choice| !choice.is_null());
    let show = |choice: &Value| choice.as_str().map_or_else(|| json::to_string(choice), str::to_owned);
    let listed: Vec<_> = choices().take(MAX_LISTED).map(|choice| format!("`{}`", show(choice))).collect();
    let problem = match choices().count() {
        1 => format!("must be {}", listed[0]),
        ..=MAX_LISTED => format!("must be one of {}", listed.join(", ")),
        count => format!("must be one of {} and {} more", listed.join(", "), count - MAX_LISTED),
    };
    let help = || suggestion(value.as_str()?, choices().filter_map(Value::as_str));
    report.error("invalid-value", at, problem).blocking().help(help);
}

fn check_list(items: &[Value], node: &Node, old: Option<Old<'_>>, at: &Trail<'_>, report: &mut Report) {
    check_size(|| items.len(), node.item_count, "item", at, report);
    let Some(item_node) = node.item().filter(|_| !items.is_empty()) else { return };
    let old_items = old.and_then(Old::items);
    for (index, item) in items.iter().enumerate() {
        check(item, item_node, old_items.as_ref().and_then(|old| old.find(item)), &at.index(index), report);
    }
}

fn check_map(map: &Map, node: &Node, old: Option<Old<'_>>, at: &Trail<'_>, report: &mut Report) {
    check_size(|| map.len(), node.field_count, "field", at, report);
    for name in node.required.iter().filter(|name| !map.contains_key(name)) {
        report.missing_field(&at.field(name));
    }
    for (name, value) in map {
        match node.field(name) {
            Some(field) => check(value, field, old.and_then(|old| old.field(name)), &at.field(name), report),
            None if matches!(node.additional, Additional::Allowed(false)) => {
                report.unknown_field(at, name, node.names.keys().map(|name| name.as_str()));
            }
            None => {}
        }
    }
}

/// No part of a form is forgiven for being unchanged, only the value as a whole.
fn check_logic(value: &Value, logic: &Logic, at: &Trail<'_>, report: &mut Report) {
    for part in &logic.all_of {
        check(value, part.get(), None, at, report);
    }
    let objection = |form: &Lazy, report: &mut Report| {
        let before = report.count();
        check(value, form.get(), None, at, report);
        let has_failed = report.count() > before;
        let first = report.retract(before).next();
        has_failed.then(|| first.map(|violation| violation.message).unwrap_or_default())
    };
    for (forms, is_exclusive) in [(&logic.any_of, false), (&logic.one_of, true)] {
        let objections: Vec<_> = forms.iter().filter_map(|form| objection(form, report)).collect();
        match forms.len() - objections.len() {
            0 if !forms.is_empty() => {
                let help =
                    || Some(format!("either {}", objections[..forms.len().min(MAX_LISTED)].join(", or ")));
                report.error("invalid-value", at, "has none of the forms that its schema allows").help(help);
            }
            count @ 2.. if is_exclusive => {
                let problem =
                    format!("must have exactly one of the forms that its schema allows, but has {count}");
                report.error("invalid-value", at, problem).help(|| exclusive_fields(forms));
            }
            _ => {}
        }
    }
    if logic.not.as_ref().is_some_and(|form| objection(form, report).is_none()) {
        report.error("invalid-value", at, "has a form that its schema forbids with `not`");
    }
}

/// Explains the usual `oneOf`, in which each form requires one field.
fn exclusive_fields(forms: &[Lazy]) -> Option<String> {
    let field = |form: &Lazy| match form.get().required.as_slice() {
        [name] => Some(format!("`{name}`")),
        _ => None,
    };
    Some(format!("set only one of {}", forms.iter().map(field).collect::<Option<Vec<_>>>()?.join(", ")))
}
