//! Pattern-defeating quicksort, with the choices that Go's `sort.Slice` makes.
//!
//! The order in which it leaves equal items is arbitrary but always the same, and it decides which resources
//! `maxMatch` keeps and whose data wins. Any other sort would change that in a cluster that switches over.

use std::ops::Range;

/// So few items are sorted by insertion, which keeps equal ones in their order.
pub const STABLE_UP_TO: usize = 12;

/// From this many items on, more care is taken over the pivot and over runs that are almost sorted.
const LONG: usize = 50;

pub fn sort<T>(items: &mut [T], is_less: impl Fn(&T, &T) -> bool) {
    let length = items.len();
    Sorter { items, is_less }.sort(0..length, usize::BITS - length.leading_zeros());
}

struct Sorter<'i, T, F> {
    items: &'i mut [T],
    is_less: F,
}

impl<T, F: Fn(&T, &T) -> bool> Sorter<'_, T, F> {
    fn less(&self, left: usize, right: usize) -> bool {
        (self.is_less)(&self.items[left], &self.items[right])
    }

    /// Recurses into the smaller side only. After `patience` lopsided partitions it turns to heapsort.
    fn sort(&mut self, mut range: Range<usize>, mut patience: u32) {
        let (mut was_even, mut was_in_place) = (true, true);
        while range.len() > STABLE_UP_TO {
            if patience == 0 {
                return self.heapsort(range);
            }
            if !was_even {
                scatter(&mut self.items[range.clone()]);
                patience -= 1;
            }
            let (pivot, looks_sorted) = self.pivot(range.clone());
            if was_even && was_in_place && looks_sorted && self.mend(range.clone()) {
                return;
            }
            let first = range.start;
            self.items.swap(first, pivot);
            if first > 0 && !self.less(first - 1, first) {
                // Nothing here is less than the pivot, so all that equals it is done.
                range.start = self.partition(first + 1..range.end, |this, item| !this.less(first, item)).0;
                continue;
            }
            let (split, moved) = self.partition(first + 1..range.end, |this, item| this.less(item, first));
            self.items.swap(first, split - 1);
            let (left, right) = (first..split - 1, split..range.end);
            (was_even, was_in_place) = (left.len().min(right.len() + 1) >= range.len() / 8, !moved);
            let (smaller, larger) = if left.len() <= right.len() { (left, right) } else { (right, left) };
            self.sort(smaller, patience);
            range = larger;
        }
        range.clone().for_each(|item| self.sink(item, range.start));
    }

    /// Moves an item towards the front, as far as `floor`, while it is less than its neighbour.
    fn sink(&mut self, mut item: usize, floor: usize) {
        while item > floor && self.less(item, item - 1) {
            self.items.swap(item, item - 1);
            item -= 1;
        }
    }

    /// Gives where the items that do not go left begin, and whether any item had to move.
    fn partition(
        &mut self,
        mut open: Range<usize>,
        goes_left: impl Fn(&Self, usize) -> bool,
    ) -> (usize, bool) {
        let mut moved = false;
        loop {
            let Some(low) = open.clone().find(|&item| !goes_left(self, item)) else {
                return (open.end, moved);
            };
            let Some(high) = (low..open.end).rfind(|&item| goes_left(self, item)) else {
                return (low, moved);
            };
            self.items.swap(low, high);
            (open, moved) = (low + 1..high, true);
        }
    }

    /// A median of samples, and whether they are in order. If all are in reverse, the range is turned round.
    fn pivot(&mut self, range: Range<usize>) -> (usize, bool) {
        const ALL_INVERTED: u32 = 12;
        let mut inversions = 0;
        let samples = [1, 2, 3].map(|quarter| match range.start + range.len() / 4 * quarter {
            sample if range.len() < LONG => sample,
            sample => self.median([sample - 1, sample, sample + 1], &mut inversions),
        });
        let pivot = self.median(samples, &mut inversions);
        if inversions < ALL_INVERTED {
            return (pivot, inversions == 0);
        }
        self.items[range.clone()].reverse();
        (range.end - 1 - (pivot - range.start), true)
    }

    fn median(&self, mut places: [usize; 3], inversions: &mut u32) -> usize {
        for pair in [0, 1, 0] {
            if self.less(places[pair + 1], places[pair]) {
                places.swap(pair, pair + 1);
                *inversions += 1;
            }
        }
        places[1]
    }

    /// Puts a few stray items in their places, and says whether the range is then known to be sorted.
    fn mend(&mut self, range: Range<usize>) -> bool {
        const TRIES: usize = 5;
        let mut from = range.start + 1;
        for _ in 0..TRIES {
            let Some(stray) = (from..range.end).find(|&item| self.less(item, item - 1)) else { return true };
            if range.len() < LONG {
                break;
            }
            self.sink(stray, range.start);
            for item in stray + 1..range.end {
                if !self.less(item, item - 1) {
                    break;
                }
                self.items.swap(item, item - 1);
            }
            from = stray;
        }
        false
    }

    fn heapsort(&mut self, range: Range<usize>) {
        (0..range.len().div_ceil(2)).rev().for_each(|node| self.sift(range.clone(), node));
        for last in range.clone().rev() {
            self.items.swap(range.start, last);
            self.sift(range.start..last, 0);
        }
    }

    fn sift(&mut self, heap: Range<usize>, node: usize) {
        let (parent, left) = (heap.start + node, heap.start + 2 * node + 1);
        let larger = if left + 1 < heap.end && self.less(left, left + 1) { left + 1 } else { left };
        if larger < heap.end && self.less(parent, larger) {
            self.items.swap(parent, larger);
            self.sift(heap.clone(), larger - heap.start);
        }
    }
}

/// Swaps the three middle items with others that a xorshift generator picks.
fn scatter<T>(items: &mut [T]) {
    let (length, middle) = (items.len(), items.len() / 4 * 2);
    let (mut state, mask) = (length as u64, usize::MAX >> length.leading_zeros());
    for item in middle - 1..=middle + 1 {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        items.swap(item, (state as usize & mask) % length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_whether_or_not_it_turns_to_heapsort() {
        for (length, patience) in (0..300).flat_map(|length| [(length, 0), (length, 1), (length, 9)]) {
            let mut items: Vec<_> = (0..length).map(|item| item * item * 31 % (1 + length / 3)).collect();
            let mut expected = items.clone();
            expected.sort_unstable();
            Sorter { items: &mut items, is_less: usize::lt }.sort(0..length, patience);
            assert_eq!(items, expected);
        }
    }
}
