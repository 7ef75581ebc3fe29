//! How an evaluation fails, and the two counts that bound it.
//!
//! Cost is the API server's count, and decides the verdict. It prices some slow things at one unit, such as
//! joining lists or comparing deep objects, so work is counted too: that bounds our own time and memory.

use std::sync::Arc;

use tenon_value::Str;

use super::library::regex::Pattern;

/// The most that one expression may cost.
pub const MAX_COST: u64 = 1_000_000;

/// The most work that one expression may do: as much as building 64 MiB of values.
pub const MAX_WORK: u64 = (64 << 20) * WORK_PER_BYTE_BUILT;

const WORK_PER_BYTE_BUILT: u64 = 2;
const WORK_PER_VISIT: u64 = 12;
const BYTES_READ_PER_WORK: u64 = 8;

pub type Outcome<T> = Result<T, Fault>;

/// Why there is no value. None of these holds any of the data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Error(&'static str),
    #[error("the field `{0}` is not set")]
    NoField(Str),
    #[error("an operator or function got a value of a type that it does not take")]
    WrongType,
    #[error("it costs more than the limit of {MAX_COST}")]
    Cost,
    /// The server may well have an answer, but we have none.
    #[error("{0}")]
    Unsupported(&'static str),
}

impl Fault {
    /// Whether evaluation ends here. Any other fault is a value that `&&` and `||` can absorb.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Cost | Self::Unsupported(_))
    }
}

pub struct Meter {
    pub cost: u64,
    pub work: u64,
    max_work: u64,
    /// The last pattern that came from data, so that a loop pays for compiling it once.
    pub last_pattern: Option<Arc<Pattern>>,
}

impl Meter {
    pub fn new(max_work: u64) -> Self {
        Self { cost: 0, work: 0, max_work: max_work.min(MAX_WORK), last_pattern: None }
    }

    pub fn charge(&mut self, cost: u64) -> Outcome<()> {
        self.cost = self.cost.saturating_add(cost);
        if self.cost > MAX_COST { Err(Fault::Cost) } else { Ok(()) }
    }

    /// Counts looking at values one by one.
    pub fn visit(&mut self, values: usize) -> Outcome<()> {
        self.work((values as u64).saturating_mul(WORK_PER_VISIT))
    }

    pub fn read(&mut self, bytes: usize) -> Outcome<()> {
        self.work(bytes as u64 / BYTES_READ_PER_WORK)
    }

    /// Counts memory before it is allocated.
    pub fn build<T>(&mut self, count: usize) -> Outcome<()> {
        self.work((count as u64).saturating_mul(size_of::<T>() as u64 * WORK_PER_BYTE_BUILT))
    }

    fn work(&mut self, work: u64) -> Outcome<()> {
        self.work = self.work.saturating_add(work);
        if self.work > self.max_work {
            return Err(Fault::Unsupported("it takes more time or memory than tenon allows"));
        }
        Ok(())
    }
}

/// What the server charges for going through so many characters.
pub fn traversal(size: usize) -> u64 {
    // In floating point, as there: a tenth of 30 is a little more than 3.
    (size as f64 * 0.1).ceil() as u64
}
