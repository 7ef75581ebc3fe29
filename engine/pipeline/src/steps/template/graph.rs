//! What depends on what in one call.
//!
//! Each entry has a node for the dependencies that all its resources share. That node waits even when the entry's
//! resources cannot be listed, as when its `forEach` reads a dependency that is gone.

use std::collections::BTreeSet;

use tenon_value::{Diagnostic, Path, Str};

use super::expand::Expansion;
use super::order;
use super::plan::{Dependency, Needed};
use super::renderer::Renderer;

/// How many dependencies the resources of one step may have in all.
pub const MAX_LINKS: usize = 50_000;

/// Something that can be waited for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// By its index in the plan.
    Entry(usize),
    /// By its index in the expansion.
    Instance(usize),
    Lookup(usize),
    /// A resource of an earlier step.
    Earlier(Str),
}

pub struct Graph<'g> {
    pub expansion: &'g Expansion,
    /// The resources of earlier steps, with those that are yet to come.
    pub earlier: BTreeSet<Str>,
    /// What each entry needs, and then each instance.
    needs: Vec<Vec<Link>>,
    /// How many more names may be looked at.
    effort: usize,
}

impl<'g> Graph<'g> {
    pub fn new(
        expansion: &'g Expansion,
        earlier: BTreeSet<Str>,
        renderer: &Renderer<'_>,
    ) -> Result<Self, Diagnostic> {
        let entries = &renderer.plan.resources;
        let mut graph = Self { expansion, earlier, needs: Vec::new(), effort: 400 * MAX_LINKS };
        let mut total = 0;
        let mut add = |graph: &mut Self, links: Vec<Link>, field: &Path| {
            total += links.len();
            graph.needs.push(links);
            if total > MAX_LINKS { Err(too_many(field, renderer)) } else { Ok(()) }
        };
        let mut is_used = Vec::from_iter(expansion.failures.iter().map(Option::is_some));
        expansion.instances.iter().for_each(|instance| is_used[instance.entry] = true);
        for (index, entry) in entries.iter().enumerate() {
            let fixed = entry.depends_on.iter().filter_map(|each| Some((each, each.fixed.as_ref()?)));
            let fixed = fixed.filter(|_| is_used[index] || entry.is_volatile);
            let links = graph.links(fixed, Some(index), renderer)?;
            add(&mut graph, links, &entry.field)?;
        }
        for instance in &expansion.instances {
            let entry = &entries[instance.entry];
            let computed = instance.needs.iter().map(|(at, needed)| (&entry.depends_on[*at], needed));
            let links = graph.links(computed, Some(instance.entry), renderer)?;
            add(&mut graph, links, &entry.field)?;
        }
        Ok(graph)
    }

    /// What some items of a `dependsOn` come to. A resource that its `when` or `forEach` leaves out is no obstacle.
    pub fn links<'n>(
        &mut self,
        dependencies: impl Iterator<Item = (&'n Dependency, &'n Needed)>,
        own_entry: Option<usize>,
        renderer: &Renderer<'_>,
    ) -> Result<Vec<Link>, Diagnostic> {
        let (mut links, entries) = (BTreeSet::new(), &renderer.plan.resources);
        for (dependency, needed) in dependencies {
            if let Some(link) = self.single(needed) {
                links.insert(link);
                continue;
            }
            let cost = self.expansion.instances.len() + entries.len() + self.earlier.len();
            self.effort =
                self.effort.checked_sub(cost).ok_or_else(|| too_many(&dependency.text.field, renderer))?;
            let may_hold = |&index: &usize| match needed {
                Needed::Entry(wanted) => index == *wanted,
                Needed::Name(name) => entries[index].pattern.matches(name),
                Needed::Like(pattern) => entries[index].pattern.overlaps(pattern),
                Needed::Lookup(_) => false,
            };
            let fits = |name: &str| matches!(needed, Needed::Like(pattern) if pattern.matches(name));
            let is_of = |entry| matches!(needed, Needed::Entry(wanted) if *wanted == entry);
            let instances = self.expansion.instances.iter().enumerate();
            links.extend(
                instances
                    .filter(|(_, each)| is_of(each.entry) || fits(&each.name))
                    .map(|(index, _)| Link::Instance(index)),
            );
            let earlier =
                Vec::from_iter(self.earlier.iter().filter(|name| fits(name)).cloned().map(Link::Earlier));
            let holders = Vec::from_iter((0..entries.len()).filter(may_hold));
            if holders.is_empty() && earlier.is_empty() {
                return Err(self.unknown(dependency, needed, renderer));
            }
            let unsure = holders
                .into_iter()
                .filter(|&index| Some(index) != own_entry && self.is_unsure(index, renderer));
            links.extend(unsure.map(Link::Entry).chain(earlier));
        }
        Ok(Vec::from_iter(links))
    }

    fn single(&self, needed: &Needed) -> Option<Link> {
        match needed {
            Needed::Lookup(index) => Some(Link::Lookup(*index)),
            Needed::Name(name) => {
                let own = self.expansion.by_name.get(name).map(|&index| Link::Instance(index));
                own.or_else(|| self.earlier.get(name).cloned().map(Link::Earlier))
            }
            Needed::Entry(_) | Needed::Like(_) => None,
        }
    }

    fn unknown(&self, dependency: &Dependency, needed: &Needed, renderer: &Renderer<'_>) -> Diagnostic {
        let name = if let Needed::Name(name) = needed { name } else { &dependency.text.written };
        let message = format_args!("neither this step nor an earlier one composes `{name}`");
        let known = self.expansion.by_name.keys().chain(&self.earlier).map(Str::as_str);
        renderer.error("unknown-dependency", &dependency.text.field, message).suggest(name, known)
    }

    /// Whether, if an entry waits, it may stand for other resources than it seems to.
    pub fn is_unsure(&self, entry: usize, renderer: &Renderer<'_>) -> bool {
        renderer.plan.resources[entry].is_volatile || self.expansion.failures[entry].is_some()
    }

    pub fn of_entry(&self, entry: usize) -> &[Link] {
        &self.needs[entry]
    }

    /// Those that it shares with its entry, and its own.
    pub fn of_instance(&self, instance: usize) -> impl Iterator<Item = &Link> {
        let own = &self.needs[self.expansion.failures.len() + instance];
        self.of_entry(self.expansion.instances[instance].entry).iter().chain(own)
    }

    /// Entries and instances, each after all that it needs.
    pub fn in_order(&self, renderer: &Renderer<'_>) -> Result<Vec<Link>, Diagnostic> {
        let (entries, instances) = (&renderer.plan.resources, &self.expansion.instances);
        let instance = |node: usize| node.checked_sub(entries.len());
        let needs = |node: usize| {
            let linked = self.needs[node].iter().filter_map(|link| match link {
                Link::Entry(index) => Some(*index),
                Link::Instance(index) => Some(entries.len() + index),
                Link::Lookup(_) | Link::Earlier(_) => None,
            });
            instance(node).map(|index| instances[index].entry).into_iter().chain(linked)
        };
        match order::sort(self.needs.len(), needs) {
            Ok(nodes) => Ok(nodes
                .into_iter()
                .map(|node| instance(node).map_or(Link::Entry(node), Link::Instance))
                .collect()),
            Err(nodes) => {
                let mut names = Vec::from_iter(
                    nodes.iter().filter_map(|&node| Some(instances[instance(node)?].name.as_str())),
                );
                if names.is_empty() {
                    names.extend(nodes.iter().map(|&node| entries[node].name.written.as_str()));
                }
                let entry = instance(nodes[0]).map_or(nodes[0], |index| instances[index].entry);
                Err(order::cycle(&names, &entries[entry].field, renderer.origin))
            }
        }
    }
}

pub fn too_many(field: &Path, renderer: &Renderer<'_>) -> Diagnostic {
    renderer.error(
        "limit",
        field,
        format_args!("this step has more than the limit of {MAX_LINKS} dependencies"),
    )
}
