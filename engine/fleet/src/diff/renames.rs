//! Finds the deleted resources that come back under another name.

use tenon_pipeline::Composed;
use tenon_value::{Map, Object, Value};

use super::fields::differences;
use crate::tidy::without_bookkeeping;

/// Beyond this many comparisons for one tenant, the rest are plain deletions.
const MAX_PAIRS: usize = 20_000;

/// Pairs of indexes into both lists. Two are taken for one resource if at most a quarter of their fields differ.
pub fn find(deleted: &[&Composed], created: &[&Composed]) -> Vec<(usize, usize)> {
    let tidied =
        |all: &[&Composed]| Vec::from_iter(all.iter().map(|each| without_bookkeeping(&each.applied)));
    let (old, new) = if deleted.is_empty() || created.is_empty() {
        Default::default()
    } else {
        (tidied(deleted), tidied(created))
    };
    let pairs = (0..old.len()).flat_map(|gone| (0..new.len()).map(move |come| (gone, come)));
    let alike = pairs.filter(|&(gone, come)| {
        (old[gone].group(), old[gone].kind()) == (new[come].group(), new[come].kind())
    });
    let mut candidates = Vec::from_iter(alike.take(MAX_PAIRS).filter_map(|(gone, come)| {
        let distance = differences(&old[gone], &new[come], &Value::Null).len();
        let has_other_name = deleted[gone].path.last() != created[come].path.last();
        (4 * distance <= leaves(&old[gone])).then_some((distance, has_other_name, gone, come))
    }));
    candidates.sort_unstable();
    let (mut is_gone_taken, mut is_come_taken) = (vec![false; old.len()], vec![false; new.len()]);
    let is_free = |&(_, _, gone, come): &(usize, bool, usize, usize)| {
        let is_free = !is_gone_taken[gone] && !is_come_taken[come];
        (is_gone_taken[gone], is_come_taken[come]) =
            (is_gone_taken[gone] | is_free, is_come_taken[come] | is_free);
        is_free
    };
    candidates.into_iter().filter(is_free).map(|(_, _, gone, come)| (gone, come)).collect()
}

fn leaves(object: &Map) -> usize {
    fn count(value: &Value) -> usize {
        value.entries().map(|(_, inner)| inner).chain(value.items()).map(count).sum::<usize>().max(1)
    }
    object.iter().map(|(_, value)| count(value)).sum()
}
