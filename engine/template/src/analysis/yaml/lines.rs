//! Where the lines of a macro or an included template end up in a `Template` step.

/// Says what becomes of each character. Lines are moved only once something is on them.
#[derive(Clone, Default, PartialEq)]
pub struct Lines {
    /// One for each fragment that is being printed.
    shifts: Vec<Shift>,
    is_started: bool,
    /// How many spaces and dashes the line starts with, and whether anything else has followed.
    margin: usize,
    is_past_margin: bool,
    /// How many more of the line's spaces are dropped.
    skipped: usize,
    /// Whether a line break is held back, since it may be a fragment's last.
    holds_break: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shift {
    By(isize),
    /// As [`Self::By`], less the spaces that the fragment starts with, which are still being counted.
    Pending(isize),
}

/// What to read in the place of a character or a value.
#[derive(Default)]
pub struct Laid {
    pub after_break: bool,
    pub padding: usize,
    pub is_kept: bool,
}

impl Lines {
    fn shift(&self) -> isize {
        self.shifts.last().map_or(0, |(Shift::By(columns) | Shift::Pending(columns))| *columns)
    }

    /// Says whether a line break was held back, which is now to be read.
    pub fn release(&mut self) -> bool {
        let was_held = std::mem::take(&mut self.holds_break);
        if was_held {
            self.break_line();
        }
        was_held
    }

    fn break_line(&mut self) {
        (self.is_started, self.margin, self.is_past_margin, self.skipped) = (false, 0, false, 0);
    }

    /// Starts a fragment that is indented by a width, or else follows the line that it is printed on.
    pub fn enter(&mut self, width: Option<usize>) {
        self.shifts.push(match width {
            None if self.is_started => Shift::Pending(self.margin.cast_signed()),
            _ => Shift::By(self.shift() + width.unwrap_or(0).cast_signed()),
        });
    }

    pub fn leave(&mut self, keeps_last_break: bool) {
        self.shifts.pop();
        self.holds_break &= keeps_last_break;
    }

    /// Takes a character, or else a value.
    pub fn take(&mut self, next: Option<char>) -> Laid {
        let mut laid = Laid { after_break: self.release(), ..Laid::default() };
        if self.settle(next) {
            return laid;
        }
        if next == Some('\n') {
            self.holds_break = !self.shifts.is_empty();
            laid.is_kept = !self.holds_break;
            if laid.is_kept {
                self.break_line();
            }
            return laid;
        }
        if !std::mem::replace(&mut self.is_started, true) {
            (laid.padding, self.skipped) =
                (self.shift().max(0).unsigned_abs(), self.shift().min(0).unsigned_abs());
            self.margin = laid.padding;
        }
        laid.is_kept = next != Some(' ') || self.skipped == 0;
        self.skipped = if laid.is_kept { 0 } else { self.skipped - 1 };
        self.is_past_margin |= !matches!(next, Some(' ' | '-'));
        self.margin += usize::from(laid.is_kept && !self.is_past_margin);
        laid
    }

    /// Goes on with the fragments that have only just started, and says whether they drop the character.
    fn settle(&mut self, next: Option<char>) -> bool {
        let (mut outer, mut is_dropped) = (0, false);
        for shift in &mut self.shifts {
            match (*shift, next) {
                (Shift::By(columns), _) => outer = columns,
                (Shift::Pending(columns), Some(' ')) => {
                    (*shift, is_dropped) = (Shift::Pending(columns - 1), true)
                }
                // One that starts with a line break is taken to be indented as it should be.
                (Shift::Pending(_), Some('\n')) => *shift = Shift::By(outer),
                (Shift::Pending(columns), _) => *shift = Shift::By(columns),
            }
        }
        is_dropped
    }
}
