//! What is said about an entry, in the room that there is.

use std::collections::{BTreeMap, BTreeSet};

use tenon_fleet::diff::{Action, Change, Entry, Resource, Review};

use super::phrase::{Excerpt, Phrase, Role, counted};
use super::values::{self, Sides};

/// The most points of an entry, names in a list and lines of an excerpt.
#[derive(Clone, Copy)]
pub struct Room {
    pub points: usize,
    pub names: usize,
    pub lines: usize,
}

impl Room {
    /// About a screen for an entry.
    pub const USUAL: Self = Self { points: 20, names: 5, lines: 20 };
}

pub struct Outline {
    /// "412 tenants: …", with the change itself if there is only one.
    pub heading: Phrase,
    pub points: Vec<Point>,
    /// What the points leave out, if anything.
    pub rest: Option<Phrase>,
    pub tenants: Phrase,
}

/// A change, or several that are alike.
#[derive(Default)]
pub struct Point {
    /// None if the heading has said it.
    pub statement: Option<Phrase>,
    pub details: Vec<Phrase>,
    pub excerpt: Excerpt,
    /// The kinds of the resources that it is about.
    pub kinds: BTreeSet<String>,
}

impl Outline {
    pub fn of(review: &Review, entry: &Entry, room: Room) -> Self {
        let groups = grouped(&entry.changes);
        let (shown, left_out) = groups.split_at(groups.len().min(room.points));
        // Among many changes, the manifests of new resources would bury the others.
        let lines = |change: &Change| {
            if change.action == Action::Create && groups.len() * 5 > room.points { 0 } else { room.lines }
        };
        let mut points = Vec::from_iter(shown.iter().map(|group| match group[..] {
            [change] => single(review, change, Room { lines: lines(change), ..room }),
            _ => several(group, room),
        }));
        let only = points.first_mut().filter(|_| groups.len() == 1).and_then(|only| only.statement.take());
        let gist = only.unwrap_or_else(|| Phrase::of(gist(&entry.changes)));
        let names = entry.tenants.iter().map(|&tenant| name(&review.tenants[tenant].name));
        let (who, tenants) = match entry.tenants[..] {
            [only] => {
                let tenant = &review.tenants[only];
                let place = Phrase::of("Defined in ")
                    .then(name(&tenant.file))
                    .words(", of kind ")
                    .then(name(&tenant.kind));
                (name(&tenant.name), place)
            }
            _ => {
                (Phrase::of(counted(names.len(), "tenant")), Phrase::of("Tenants: ").list(names, room.names))
            }
        };
        let rest = (!left_out.is_empty())
            .then(|| Phrase::of(format!("Not shown: {}", self::gist(left_out.iter().flatten().copied()))));
        Self { heading: who.words(": ").then(gist), points, rest, tenants }
    }
}

/// Each change by itself; but of many deleted or created resources, those of one kind together.
fn grouped(changes: &[Change]) -> Vec<Vec<&Change>> {
    const MANY: usize = 8;
    let is_many = |action| changes.iter().filter(|change| change.action == action).count() > MANY;
    let folded =
        Vec::from_iter([Action::Delete, Action::Create].into_iter().filter(|&action| is_many(action)));
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), BTreeMap::new());
    for change in changes {
        let place = match change.resources.first().filter(|_| folded.contains(&change.action)) {
            Some(first) => {
                *places.entry((change.action, &first.kind, &change.reason)).or_insert(groups.len())
            }
            None => groups.len(),
        };
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(change);
    }
    groups
}

/// "3 resources deleted, 2 fields changed".
fn gist<'c>(changes: impl IntoIterator<Item = &'c Change>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    changes.into_iter().for_each(|change| *counts.entry(change.action).or_default() += 1);
    let say = |(action, count)| match action {
        Action::RemoveClaim => "claim removed".to_owned(),
        Action::AddClaim => "claim added".to_owned(),
        Action::Fail => counted(count, "error"),
        Action::Delete => counted(count, "resource") + " deleted",
        Action::Rename => counted(count, "resource") + " renamed",
        Action::Create => counted(count, "resource") + " created",
        Action::Remove => counted(count, "field") + " removed",
        Action::Modify => counted(count, "field") + " changed",
        Action::Add => counted(count, "field") + " added",
        Action::Reorder => counted(count, "list") + " reordered",
    };
    Vec::from_iter(counts.into_iter().map(say)).join(", ")
}

fn several(changes: &[&Change], room: Room) -> Point {
    let (first, resources) =
        (changes[0], Vec::from_iter(changes.iter().flat_map(|change| &change.resources)));
    let (verb, role) =
        if first.action == Action::Delete { ("deletes", Role::Old) } else { ("creates", Role::New) };
    let statement = Phrase::of(format!("{verb} {} of kind ", counted(changes.len(), "resource")))
        .quote(Role::Field, &resources[0].kind);
    let labels = resources.iter().map(|each| Phrase::default().quote(role, &each.label));
    Point {
        statement: Some(statement),
        details: [Phrase::of("named ").list(labels, 2 * room.names)]
            .into_iter()
            .chain(reason(first))
            .collect(),
        kinds: resources.iter().map(|each| each.kind.clone()).collect(),
        ..Point::default()
    }
}

fn single(review: &Review, change: &Change, room: Room) -> Point {
    let sides = Sides(change.before.as_ref(), change.after.as_ref());
    let kinds = change.resources.iter().map(|each| each.kind.clone()).collect();
    let mut point = Point { kinds, ..Point::default() };
    let resources =
        |role| Phrase::default().list(change.resources.iter().map(|each| resource(each, role)), room.names);
    point.statement = Some(match change.action {
        Action::RemoveClaim => Phrase::of("the claim is removed"),
        Action::AddClaim => Phrase::of("the claim is added"),
        Action::Delete => Phrase::of("deletes ").then(resources(Role::Old)),
        Action::Create => {
            point.excerpt = if room.lines > 0 { sides.excerpt(room.lines) } else { Excerpt::new() };
            point.details.extend(variants(review, change, room));
            let remark = if change.variants.is_empty() { "" } else { ", with values that differ by tenant" };
            Phrase::of("creates ").then(resources(Role::New)).words(remark)
        }
        Action::Rename => {
            let kind = change.resources.first().map_or("", |each| &each.kind);
            Phrase::of("renames ").quote(Role::Prose, kind).words(" ").then(sides.squeezed())
        }
        Action::Fail => {
            point
                .excerpt
                .extend(change.diagnostic.iter().flat_map(|each| values::diagnostic(each, room.lines)));
            Phrase::default().quote(Role::Prose, change.reason.as_deref().unwrap_or("it cannot be rendered"))
        }
        Action::Remove | Action::Modify | Action::Add | Action::Reorder => {
            point.details.extend(
                (!change.resources.is_empty()).then(|| Phrase::of("in ").then(resources(Role::Name))),
            );
            point.details.extend(variants(review, change, room));
            let (statement, needs_excerpt) = of_field(change, sides);
            point.excerpt = if needs_excerpt { sides.excerpt(room.lines) } else { Excerpt::new() };
            statement
        }
    });
    point.details.extend(reason(change).filter(|_| change.action != Action::Fail));
    point
}

/// What happens to a field, and whether its values are too long to be part of that.
fn of_field(change: &Change, sides: Sides<'_>) -> (Phrase, bool) {
    let (verb, link, predicate) = match change.action {
        Action::Add => ("adds ", " = ", ""),
        Action::Remove => ("removes ", ", which was ", ""),
        Action::Reorder => ("reorders ", " ", ""),
        _ => ("", " ", " changes"),
    };
    let start = Phrase::of(verb).quote(Role::Field, &change.field);
    if !change.variants.is_empty() {
        return (start.words(predicate).words(", with values that differ by tenant"), false);
    }
    if change.is_secret && sides.0 == sides.1 {
        return (start.words(predicate).words(" (a secret value, not shown)"), false);
    }
    let remark = if change.is_secret { " (secret values are not shown)" } else { "" };
    match sides.inline() {
        Some(values) if values.0.is_empty() => (start.words(predicate), false),
        Some(values) => (start.words(link).then(values).words(remark), false),
        None => (start.words(predicate).words(remark), true),
    }
}

fn variants(review: &Review, change: &Change, room: Room) -> Vec<Phrase> {
    let mut lines = Vec::from_iter(change.variants.iter().take(room.names).map(|variant| {
        let values = match Sides(variant.before.as_ref(), variant.after.as_ref()) {
            Sides(old, new) if change.is_secret && old == new => Phrase::of("a secret value changes"),
            sides => sides.squeezed(),
        };
        Phrase::of("for ").quote(Role::Name, &review.tenants[variant.tenant].name).words(": ").then(values)
    }));
    let left_out = change.variants.len() - lines.len();
    lines.extend((left_out > 0).then(|| Phrase::of(format!("and {}", counted(left_out, "more value")))));
    lines
}

fn reason(change: &Change) -> Option<Phrase> {
    change.reason.as_ref().map(|reason| Phrase::default().quote(Role::Prose, reason))
}

fn resource(resource: &Resource, role: Role) -> Phrase {
    Phrase::default().quote(Role::Prose, &resource.kind).words(" ").quote(role, &resource.label)
}

fn name(text: &str) -> Phrase {
    Phrase::default().quote(Role::Name, text)
}
