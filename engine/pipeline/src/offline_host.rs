use std::time::{Duration, Instant, SystemTime};

use tenon_template::SeededHost;

/// What `now` is offline: 2026-01-01T00:00:00Z.
const NOW: Duration = Duration::from_secs(1_767_225_600);

/// A fixed clock and seeded randomness, so that output is the same on every run.
pub fn offline_host(seed: [u8; 32], deadline: Option<Instant>) -> SeededHost {
    SeededHost::new(SystemTime::UNIX_EPOCH + NOW, seed, deadline)
}
