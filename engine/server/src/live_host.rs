use std::time::{Instant, SystemTime};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tenon_pipeline::Host;

/// The real clock, and a secure generator that the system seeds anew for each call that needs one.
pub struct LiveHost {
    random: Option<ChaCha20Rng>,
    deadline: Option<Instant>,
}

impl LiveHost {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { random: None, deadline }
    }
}

impl Host for LiveHost {
    fn now(&mut self) -> SystemTime {
        SystemTime::now()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        let seeded = || {
            let mut seed = [0; 32];
            // Failing this one call is the only safe course: its passwords would be guessable.
            getrandom::fill(&mut seed).expect("the system provides randomness");
            ChaCha20Rng::from_seed(seed)
        };
        self.random.get_or_insert_with(seeded).fill_bytes(bytes);
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline
    }
}
