//! Shows what a value was and will be, so that the difference is in sight however long the two are.

use similar::{Algorithm, DiffTag};
use tenon_value::{Diagnostic, Value, json, yaml};

use super::phrase::{Excerpt, Phrase, Role, Sign, clipped, counted};
use crate::report::{self, inert};

/// The most characters of a value within a phrase, and of a line of an excerpt.
const INLINE_CHARS: usize = 72;
const LINE_CHARS: usize = 160;
const CONTEXT_LINES: usize = 2;
/// Aligning takes quadratic time, so longer stretches are shown as removed and added whole.
const ALIGNED_LINES: usize = 4000;

/// What there was and what there will be.
#[derive(Clone, Copy)]
pub struct Sides<'v>(pub Option<&'v Value>, pub Option<&'v Value>);

impl Sides<'_> {
    /// "a → b", or the one side that there is. None if it takes an excerpt.
    pub fn inline(self) -> Option<Phrase> {
        let fits = |value: &Value| match value {
            Value::String(text) => !text.trim_end().contains('\n'),
            _ => json::to_string(value).chars().count() <= INLINE_CHARS,
        };
        self.0.into_iter().chain(self.1).all(fits).then(|| self.squeezed())
    }

    /// As [`Self::inline`], whatever has to be left out for that.
    pub fn squeezed(self) -> Phrase {
        // Between two strings, quotes tell nothing. Elsewhere they tell `"1"` from `1`.
        let are_strings =
            [self.0, self.1].iter().all(|side| side.is_some_and(|side| side.as_str().is_some()));
        let is_plain = |text: &str| {
            !text.is_empty() && text.trim() == text && inert(text) == text && !text.starts_with('"')
        };
        let are_plain = self.0.into_iter().chain(self.1).filter_map(Value::as_str).all(is_plain);
        let spell = |value: &Value| match value.as_str() {
            Some(text) if are_plain && (are_strings || json::parse(text).is_err()) => text.to_owned(),
            _ => json::to_string(value),
        };
        let (old, new) = (self.0.map(spell), self.1.map(spell));
        let quoted = |role, text: &str, other: &Option<String>| {
            Phrase::default().quote(role, &around_difference(text, other.as_deref(), INLINE_CHARS))
        };
        match (&old, &new) {
            (Some(was), Some(is)) => {
                quoted(Role::Old, was, &new).words(" → ").then(quoted(Role::New, is, &old))
            }
            (Some(was), None) => quoted(Role::Old, was, &None),
            (None, Some(is)) => quoted(Role::New, is, &None),
            (None, None) => Phrase::default(),
        }
    }

    /// A line diff: of the texts themselves if they are strings, and else of their YAML.
    pub fn excerpt(self, most: usize) -> Excerpt {
        let are_strings = self.0.into_iter().chain(self.1).all(|side| side.as_str().is_some());
        let spell =
            |value: &Value| if are_strings { value.text().to_owned() } else { yaml::to_string(value) };
        let [old, new] = [self.0, self.1].map(|side| side.map(spell).unwrap_or_default());
        // Line ends are shown only if they are part of the change.
        let ends = |text: &str| (text.ends_with('\n'), text.contains("\r\n"));
        let shows_ends = !old.is_empty() && !new.is_empty() && ends(&old) != ends(&new);
        let [old, new] = [&old, &new].map(|text| -> Vec<_> {
            if shows_ends { text.split_inclusive('\n').collect() } else { text.lines().collect() }
        });
        shortened(line_diff(&old, &new), most)
    }
}

/// An error as a terminal would show it.
pub fn diagnostic(diagnostic: &Diagnostic, most: usize) -> Excerpt {
    let text = anstream::adapter::strip_str(&report::render(diagnostic)).to_string();
    // A second place is announced by what a CI runner would take for a command.
    let text = text.replace(" ::: ", " --> ");
    shortened(text.lines().map(|line| (Sign::Same, clipped(line, 3 * LINE_CHARS))).collect(), most)
}

fn line_diff(old: &[&str], new: &[&str]) -> Excerpt {
    let mut lines = Excerpt::new();
    for hunk in similar::group_diff_ops(alignment(old, new), CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push((Sign::Gap, String::new()));
        }
        for (tag, was, is) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            let mut show = |sign, own: &[&str], others: &[&str]| {
                lines.extend(own.iter().enumerate().map(|(index, line)| {
                    let shown = around_difference(line, others.get(index).copied(), LINE_CHARS);
                    (sign, inert(&shown.replace('\t', "    ")))
                }));
            };
            if tag == DiffTag::Equal {
                show(Sign::Same, &old[was], &[]);
            } else {
                show(Sign::Removed, &old[was.clone()], &new[is.clone()]);
                show(Sign::Added, &new[is], &old[was]);
            }
        }
    }
    lines
}

fn alignment(old: &[&str], new: &[&str]) -> Vec<similar::DiffOp> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_len, new_len) = (old.len() - start - end, new.len() - start - end);
    if old_len + new_len <= ALIGNED_LINES {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![similar::DiffOp::Replace { old_index: start, old_len, new_index: start, new_len }]
}

fn shortened(mut lines: Excerpt, most: usize) -> Excerpt {
    if lines.len() > most + 1 {
        let left_out = lines.split_off(most).len();
        lines.push((Sign::Gap, counted(left_out, "more line")));
    }
    lines
}

/// At most `most` characters of a text, from a little before the place where it departs from the other.
fn around_difference(text: &str, other: Option<&str>, most: usize) -> String {
    let length = text.chars().count();
    let shared = text.chars().zip(other.unwrap_or_default().chars()).take_while(|(a, b)| a == b).count();
    let start = if length <= most || shared < most * 2 / 3 { 0 } else { shared - most / 3 };
    let ellipsis = |is_cut: bool| is_cut.then_some('…');
    let shown = text.chars().skip(start).take(most);
    ellipsis(start > 0).into_iter().chain(shown).chain(ellipsis(start + most < length)).collect()
}
