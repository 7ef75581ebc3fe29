//! Which way each condition of a template went.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::Span;

/// Later decisions are not recorded.
const MAX_DECISIONS: usize = 1 << 18;

/// The `if`, `with` and `range` actions of one render, in the order in which they were met.
#[derive(Debug, Default)]
pub struct Decisions(Vec<Decision>);

#[derive(Debug)]
struct Decision {
    condition: Span,
    /// How often its body ran.
    runs: usize,
    /// What the whole action wrote, with its `else`.
    output: Range<usize>,
}

/// One way that a condition or a loop can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    /// The condition, or what is looped over.
    pub condition: Span,
    /// The way.
    pub arm: Arm,
}

/// The kinds of [`Branch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arm {
    /// The condition holds.
    Then,
    /// The last condition of a chain does not hold, whether or not an `else` is written.
    Else,
    /// The loop has items.
    Body,
    /// The loop has none.
    Empty,
}

/// The branches of some templates.
#[derive(Debug, Default)]
pub(crate) struct Branches {
    pub all: Vec<Branch>,
    /// The loops for which no `else` is written.
    pub bare_loops: HashSet<Span>,
}

impl Branches {
    /// All but the empty case of a loop that says nothing about it.
    pub fn to_cover(&self) -> Vec<Branch> {
        let counts =
            |branch: &&Branch| branch.arm != Arm::Empty || !self.bare_loops.contains(&branch.condition);
        self.all.iter().filter(counts).copied().collect()
    }
}

impl Decisions {
    /// Those of the given branches that were taken.
    pub fn taken(&self, branches: &[Branch]) -> Vec<Branch> {
        let ways: HashSet<_> = self.ways().collect();
        let was_taken = |branch: &&Branch| {
            ways.contains(&(branch.condition, matches!(branch.arm, Arm::Then | Arm::Body)))
        };
        branches.iter().filter(was_taken).copied().collect()
    }

    /// Each condition that was met, and whether its body ran.
    pub fn ways(&self) -> impl Iterator<Item = (Span, bool)> {
        self.0.iter().map(|decision| (decision.condition, decision.runs > 0))
    }

    /// Records whether a condition's body ran, with no regard to what that wrote.
    pub(crate) fn record(&mut self, condition: Span, ran: bool) {
        let number = self.open(condition, 0);
        if ran {
            self.count_run(number);
        }
    }

    /// The condition that keeps another render of the same template from writing a byte of this one's output.
    pub fn why_not_in(&self, other: &Self, byte: usize) -> Option<Span> {
        let (ours, theirs) = (self.tally(), other.tally());
        let went_otherwise = |decision: &&Decision| {
            let key = decision.condition.range();
            theirs.get(&key).is_some_and(|runs| ours.get(&key) != Some(runs))
        };
        let mut earlier =
            self.0.iter().filter(|decision| decision.output.start <= byte).filter(went_otherwise);
        // With none around it, it was a `break`, a `continue`, or a variable that a condition set.
        let around = earlier.clone().find(|decision| byte < decision.output.end);
        around.or_else(|| earlier.next_back()).map(|decision| decision.condition)
    }

    fn tally(&self) -> HashMap<Range<usize>, usize> {
        let mut tally = HashMap::new();
        self.0
            .iter()
            .for_each(|decision| *tally.entry(decision.condition.range()).or_default() += decision.runs);
        tally
    }

    /// Records a condition whose action starts to write at byte `start`, and gives its number.
    pub(crate) fn open(&mut self, condition: Span, start: usize) -> usize {
        let number = self.0.len();
        if number < MAX_DECISIONS {
            self.0.push(Decision { condition, runs: 0, output: start..start });
        }
        number
    }

    pub(crate) fn count_run(&mut self, number: usize) {
        self.0.get_mut(number).into_iter().for_each(|decision| decision.runs += 1);
    }

    pub(crate) fn close(&mut self, numbers: &[usize], end: usize) {
        for &number in numbers {
            self.0.get_mut(number).into_iter().for_each(|decision| decision.output.end = end);
        }
    }
}
