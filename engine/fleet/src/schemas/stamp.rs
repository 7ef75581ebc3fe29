use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// File systems take their times from a coarse clock, so a change right after another may leave them as they are.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// Changes whenever a file's content or a folder's list of names does: its size, and when it last changed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, u64);

impl Stamp {
    /// Equal to no file's.
    const UNKNOWN: Self = Self(u64::MAX, 0);

    /// The stamp to keep. Take it before reading the file.
    pub fn settled(metadata: &Metadata) -> Self {
        let changed = changed_at(metadata);
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if now.abs_diff(changed) < tick { Self::UNKNOWN } else { Self::of(metadata) }
    }

    pub fn fits(self, metadata: &Metadata) -> bool {
        self == Self::of(metadata)
    }

    pub fn is_current(self, path: &Path) -> bool {
        path.metadata().is_ok_and(|metadata| self.fits(&metadata))
    }

    pub fn of(metadata: &Metadata) -> Self {
        Self(metadata.len(), changed_at(metadata).as_nanos() as u64)
    }
}

/// Unlike the time of modification, `cp -p` and `tar` cannot set this.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Duration {
    use std::os::unix::fs::MetadataExt;
    Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> Duration {
    metadata
        .modified()
        .ok()
        .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
        .unwrap_or_default()
}
