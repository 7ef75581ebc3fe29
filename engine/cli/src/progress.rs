//! A bar on standard error that counts the claims of a long run, if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tenon_fleet::Fleet;

/// A run that is quicker shows nothing.
const DELAY: Duration = Duration::from_millis(500);

/// There is one standard error, and whoever writes to it must get the bar out of the way.
static BAR: OnceLock<ProgressBar> = OnceLock::new();

/// Counts a fleet's claims as they are done, until the last one.
pub fn follow(fleet: &mut Fleet, verb: &'static str) {
    if let Some(count) = counter(fleet.member_count(), verb) {
        fleet.after_each_member(count);
    }
}

/// What to call as each of `total` things is done, if there is anywhere to show that.
pub fn counter(total: usize, verb: &'static str) -> Option<impl Fn() + Send + Sync + 'static> {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return None;
    }
    let total = total as u64;
    let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
    let bar = BAR.get_or_init(|| bar.with_style(style()).with_prefix(verb));
    let (start, shown) = (Instant::now(), Once::new());
    Some(move || {
        bar.inc(1);
        if bar.position() == total {
            finish();
        } else if start.elapsed() >= DELAY {
            shown.call_once(|| {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.force_draw();
            });
        }
    })
}

/// Takes the bar away while something else is written to the terminal.
pub fn aside<T>(write: impl FnOnce() -> T) -> T {
    match BAR.get().filter(|bar| !bar.is_finished()) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// Takes the bar away for good.
pub fn finish() {
    BAR.get().into_iter().for_each(ProgressBar::finish_and_clear);
}

/// It has no colour, and so is the same with `NO_COLOR`.
fn style() -> ProgressStyle {
    let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {pos}/{len}, {eta} left");
    style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ")
}
