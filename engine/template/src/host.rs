use std::time::{Instant, SystemTime};

/// All that a template can learn of the world outside its data.
pub trait Host {
    /// The time that `now` reports.
    fn now(&mut self) -> SystemTime;

    /// Fills a buffer with random bytes. Keys and passwords are made from them.
    fn fill_random(&mut self, bytes: &mut [u8]);

    /// When to give up, if ever.
    fn deadline(&self) -> Option<Instant> {
        None
    }
}
