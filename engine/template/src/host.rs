use std::time::{Instant, SystemTime};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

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

    /// A host that borrows nothing, for engines that must own theirs. Give it back with [`Self::join`].
    fn fork(&mut self) -> SeededHost {
        let mut seed = [0; 32];
        self.fill_random(&mut seed);
        SeededHost::new(self.now(), seed, self.deadline())
    }

    /// Learns what a fork was used for.
    fn join(&mut self, _fork: &SeededHost) {}
}

/// A clock that stands still and a seeded generator, which remember whether they were used.
pub struct SeededHost {
    now: SystemTime,
    random: ChaCha20Rng,
    deadline: Option<Instant>,
    /// Whether anything read the clock.
    pub used_clock: bool,
    /// Whether anything drew random bytes.
    pub used_randomness: bool,
}

impl SeededHost {
    /// A host that nothing has used yet.
    pub fn new(now: SystemTime, seed: [u8; 32], deadline: Option<Instant>) -> Self {
        Self {
            now,
            random: ChaCha20Rng::from_seed(seed),
            deadline,
            used_clock: false,
            used_randomness: false,
        }
    }
}

impl Host for SeededHost {
    fn now(&mut self) -> SystemTime {
        self.used_clock = true;
        self.now
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.used_randomness = true;
        self.random.fill_bytes(bytes);
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Forking is no use of either: only what the fork does counts.
    fn fork(&mut self) -> Self {
        let mut seed = [0; 32];
        self.random.fill_bytes(&mut seed);
        Self::new(self.now, seed, self.deadline)
    }

    fn join(&mut self, fork: &Self) {
        self.used_clock |= fork.used_clock;
        self.used_randomness |= fork.used_randomness;
    }
}
