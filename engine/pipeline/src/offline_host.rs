use std::time::{Duration, Instant, SystemTime};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tenon_template::Host;

/// What `now` is offline: 2026-01-01T00:00:00Z.
const NOW: Duration = Duration::from_secs(1_767_225_600);

/// A fixed clock and seeded randomness, so that output is the same on every run.
pub struct OfflineHost {
    random: ChaCha20Rng,
    deadline: Option<Instant>,
    pub used_clock: bool,
    pub used_randomness: bool,
}

impl OfflineHost {
    pub fn new(seed: [u8; 32], deadline: Option<Instant>) -> Self {
        Self { random: ChaCha20Rng::from_seed(seed), deadline, used_clock: false, used_randomness: false }
    }
}

impl Host for OfflineHost {
    fn now(&mut self) -> SystemTime {
        self.used_clock = true;
        SystemTime::UNIX_EPOCH + NOW
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.used_randomness = true;
        self.random.fill_bytes(bytes);
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline
    }
}
