//! Puts things after all that they depend on, or finds the cycle that prevents it.

use tenon_template::analysis::Pattern;
use tenon_value::{Diagnostic, Origin, Path};

use super::Plan;
use super::plan::{Dependency, Entry, Needed};
use crate::steps::input_field::InputField;

/// The nodes in such an order; or else those of a cycle, each of which needs the next.
pub fn sort<N: Iterator<Item = usize>>(
    count: usize,
    needs: impl Fn(usize) -> N,
) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy)]
    enum Visit {
        Not,
        Begun,
        Done,
    }
    // With a stack of our own, since a `forEach` can make a chain of thousands.
    let (mut visits, mut sorted, mut stack) =
        (vec![Visit::Not; count], Vec::with_capacity(count), Vec::new());
    for root in 0..count {
        let mut next = Some(root);
        loop {
            match next.map(|node| (node, visits[node])) {
                Some((node, Visit::Not)) => {
                    visits[node] = Visit::Begun;
                    stack.push((node, needs(node)));
                }
                Some((node, Visit::Begun)) => {
                    return Err(stack
                        .iter()
                        .map(|(each, _)| *each)
                        .skip_while(|&each| each != node)
                        .collect());
                }
                Some((_, Visit::Done)) => {}
                None => sorted
                    .extend(stack.pop().map(|(node, _)| node).inspect(|&node| visits[node] = Visit::Done)),
            }
            let Some((_, rest)) = stack.last_mut() else { break };
            next = rest.next();
        }
    }
    Ok(sorted)
}

pub fn cycle(names: &[&str], field: &Path, origin: Option<&Origin>) -> Diagnostic {
    const MAX_NAMED: usize = 12;
    let mut named = Vec::from_iter(names.iter().take(MAX_NAMED).map(|name| format!("`{name}`")));
    named.extend((names.len() > MAX_NAMED).then(|| format!("{} more", names.len() - MAX_NAMED)));
    named.extend(named.first().cloned());
    let message = format_args!("these would wait for each other for ever: {}", named.join(" → "));
    InputField::at(field.field("dependsOn")).error_in("dependency-cycle", message, origin)
}

/// Finds the cycles that need no request. Entries that are switched off by a `when` count too.
pub fn refuse_written_cycles(plan: &Plan, origin: Option<&Origin>) -> Result<(), Diagnostic> {
    let entries = &plan.resources;
    let covers = |pattern: &Pattern, entry: &Entry| {
        *pattern == entry.pattern || (entry.name.piece.is_none() && pattern.matches(&entry.name.written))
    };
    let is_needed = |dependency: &Dependency, index: usize| match &dependency.fixed {
        Some(Needed::Entry(needed)) => *needed == index,
        Some(Needed::Name(name)) => entries[index].name.written == *name,
        Some(Needed::Like(pattern)) => covers(pattern, &entries[index]),
        Some(Needed::Lookup(_)) | None => false,
    };
    let needs = |node: usize| {
        let candidates = if entries[node].depends_on.is_empty() { 0..0 } else { 0..entries.len() };
        candidates.filter(move |&other| entries[node].depends_on.iter().any(|each| is_needed(each, other)))
    };
    sort(entries.len(), needs).map(drop).map_err(|nodes| {
        let names = Vec::from_iter(nodes.iter().map(|&node| entries[node].name.written.as_str()));
        cycle(&names, &entries[nodes[0]].field, origin)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(needs: &[&[usize]]) -> Result<Vec<usize>, Vec<usize>> {
        sort(needs.len(), |node| needs[node].iter().copied())
    }

    #[test]
    fn what_is_needed_comes_first() {
        assert_eq!(sorted(&[&[2, 1], &[2], &[], &[0]]), Ok(vec![2, 1, 0, 3]));
    }

    #[test]
    fn a_cycle_is_given_without_the_way_into_it() {
        assert_eq!(sorted(&[&[1], &[2], &[3], &[1]]), Err(vec![1, 2, 3]));
        assert_eq!(sorted(&[&[0]]), Err(vec![0]));
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        let order = sort(200_000, |node| (node + 1..200_000).take(1)).unwrap();
        assert_eq!((order[0], order[199_999]), (199_999, 0));
    }
}
