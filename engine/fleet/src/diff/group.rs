//! Turns each tenant's findings into a few entries.
//!
//! Findings that are the same but for their tenant's name become one change. Those that remain alone, but are of one
//! field in several tenants, become one change with variants. Changes of the very same tenants share an entry.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tenon_value::{Map, Value, json};

use super::compare::Finding;
use super::fields::differences;
use super::own_names::OwnNames;
use super::{Action, Category, Change, Entry, Resource, Variant};

/// A finding as it is, and with its tenant's names taken out.
pub struct Twofold {
    danger: Option<Category>,
    is_incidental: bool,
    own: (Key, Change),
    general: (Key, Change),
}

/// What findings must share to be the same.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    family: Family,
    values: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Family {
    danger: Option<Category>,
    action: Action,
    /// The field; for a whole resource, its kind and label.
    subject: String,
    reason: Option<String>,
}

impl Twofold {
    pub fn new(Finding { danger, change, is_incidental }: Finding, names: &OwnNames) -> Self {
        let resource = |each: &Resource| Resource { kind: each.kind.clone(), label: names.text(&each.label) };
        let general = Change {
            resources: change.resources.iter().map(resource).collect(),
            field: names.text(&change.field),
            before: change.before.as_ref().map(|value| names.value(value)),
            after: change.after.as_ref().map(|value| names.value(value)),
            reason: change.reason.as_ref().map(|reason| names.text(reason)),
            ..change.clone()
        };
        Self {
            danger,
            is_incidental,
            own: (Key::of(danger, &change), change),
            general: (Key::of(danger, &general), general),
        }
    }
}

impl Key {
    fn of(danger: Option<Category>, change: &Change) -> Self {
        let whole = || change.resources.iter().map(|each| format!("{} {}", each.kind, each.label)).collect();
        let subject = if change.field.is_empty() { whole() } else { change.field.clone() };
        // New resources of one name are one change, though each holds its own tenant's settings.
        let values = [&change.before, &change.after]
            .map(|value| value.as_ref().filter(|_| change.action != Action::Create).map(json::to_string));
        Self {
            family: Family { danger, action: change.action, subject, reason: change.reason.clone() },
            values: format!("{values:?}"),
        }
    }
}

/// The findings that are one change, each with its tenant.
type Members<'f> = Vec<(usize, &'f Twofold)>;

fn tenants_of(members: &Members<'_>) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(members.iter().map(|(tenant, _)| *tenant)))
}

/// `findings` has those of each tenant.
pub fn entries(findings: &[Vec<Twofold>]) -> Vec<Entry> {
    let (mut changes, mut lone) = (Vec::new(), BTreeMap::<_, Vec<Members<'_>>>::new());
    for (key, members) in by_key(findings) {
        match tenants_of(&members).len() {
            1 if !members[0].1.own.1.field.is_empty() => lone.entry(&key.family).or_default().push(members),
            _ => changes.push((merged(&members), members)),
        }
    }
    for groups in lone.into_values() {
        let members = groups.concat();
        match tenants_of(&members).len() {
            1 => changes.extend(groups.into_iter().map(|members| (merged(&members), members))),
            _ => changes.push((with_variants(&members), members)),
        }
    }
    // Dangers come first, so that what follows from one finds its entry.
    changes.sort_by_key(|(change, members)| {
        (members[0].1.danger.is_none(), members[0].1.is_incidental, change.action)
    });
    let mut entries = BTreeMap::<(Vec<usize>, Category), Vec<Change>>::new();
    for (change, members) in changes {
        let (tenants, first) = (tenants_of(&members), members[0].1);
        let cause = [Category::Deletion, Category::Rename]
            .into_iter()
            .find(|&cause| first.is_incidental && entries.contains_key(&(tenants.clone(), cause)));
        let ordinary = if tenants.len() > 1 { Category::Shared } else { Category::Outlier };
        entries.entry((tenants, first.danger.or(cause).unwrap_or(ordinary))).or_default().push(change);
    }
    let mut entries = Vec::from_iter(entries.into_iter().map(|((tenants, category), changes)| Entry {
        category,
        tenants,
        changes,
    }));
    entries.sort_by_key(|entry| (entry.category, std::cmp::Reverse(entry.tenants.len())));
    entries
}

/// A tenant that is called `large` changes its size like all the others, so each finding goes where it has more company.
fn by_key(findings: &[Vec<Twofold>]) -> BTreeMap<&Key, Members<'_>> {
    let mut company = HashMap::<&Key, usize>::new();
    for own in findings {
        BTreeSet::from_iter(own.iter().map(|each| &each.general.0))
            .into_iter()
            .for_each(|key| *company.entry(key).or_default() += 1);
    }
    let mut groups = BTreeMap::<_, Members<'_>>::new();
    for (tenant, own) in findings.iter().enumerate() {
        for finding in own {
            let (own, general) = (&finding.own.0, &finding.general.0);
            let key = if company.get(own) >= company.get(general) { own } else { general };
            groups.entry(key).or_default().push((tenant, finding));
        }
    }
    groups
}

/// With the tenants' names in it, unless those differ.
fn merged(members: &Members<'_>) -> Change {
    let first = members[0].1;
    let is_literal = members.iter().all(|(_, each)| each.own.0 == first.own.0);
    let shown = match first.own.1.action {
        Action::Create if members.len() > 1 => usual_creation(members),
        _ if is_literal => first.own.1.clone(),
        _ => first.general.1.clone(),
    };
    Change { resources: resources(members), count: members.len(), ..shown }
}

/// The manifest that most tenants get, and what the others have instead.
fn usual_creation(members: &Members<'_>) -> Change {
    let manifest =
        |each: &Twofold| each.general.1.after.as_ref().and_then(Value::as_map).cloned().unwrap_or_default();
    let texts = Vec::from_iter(members.iter().map(|(_, each)| json::to_string(&manifest(each).into())));
    let mut counts = HashMap::<_, usize>::new();
    texts.iter().for_each(|text| *counts.entry(text).or_default() += 1);
    let (_, usual) =
        members[(0..members.len()).rev().max_by_key(|&index| counts[&texts[index]]).unwrap_or_default()];
    let variant = |(tenant, each): &(usize, &Twofold)| {
        let found = differences(&manifest(usual), &manifest(each), &Value::Null).into_iter();
        let fields: Map = found.map(|each| (each.field.into(), each.after.unwrap_or_default())).collect();
        (!fields.is_empty()).then(|| Variant { tenant: *tenant, before: None, after: Some(fields.into()) })
    };
    Change { variants: members.iter().filter_map(variant).collect(), ..usual.general.1.clone() }
}

fn with_variants(members: &Members<'_>) -> Change {
    let variant = |(tenant, each): &(usize, &Twofold)| Variant {
        tenant: *tenant,
        before: each.own.1.before.clone(),
        after: each.own.1.after.clone(),
    };
    let mut variants = Vec::from_iter(members.iter().map(variant));
    variants.sort_by_key(|variant| variant.tenant);
    variants.dedup_by(|a, b| (a.tenant, &a.before, &a.after) == (b.tenant, &b.before, &b.after));
    let is_secret = members.iter().any(|(_, each)| each.own.1.is_secret);
    Change { before: None, after: None, is_secret, variants, ..merged(members) }
}

fn resources(members: &Members<'_>) -> Vec<Resource> {
    let own = BTreeSet::from_iter(members.iter().flat_map(|(_, each)| &each.own.1.resources));
    let general = BTreeSet::from_iter(members.iter().flat_map(|(_, each)| &each.general.1.resources));
    if general.len() < own.len() { general } else { own }.into_iter().cloned().collect()
}
