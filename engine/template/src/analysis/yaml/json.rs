//! Recognises JSON within a string, a character at a time.

use crate::analysis::budget::Budget;
use crate::analysis::text::{Piece, Text};
use crate::analysis::types::Types;

/// All that JSON has outside its strings, but for brackets and white space.
const BETWEEN_STRINGS: &str = ",:0123456789+-.eE true false null";

/// An object counts from `{"key":` on, anywhere in the string; a list only if the string starts with it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Json {
    /// Before anything but white space.
    #[default]
    Start,
    Outside,
    /// After the `[` that starts the string.
    Bracket,
    Brace {
        at_start: bool,
    },
    FirstKey,
    AfterFirstKey,
    Within {
        depth: u8,
        quotes: Quotes,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quotes {
    Closed,
    Open,
    AfterBackslash,
}

impl Json {
    pub fn take(&mut self, c: char) {
        let within = |depth, quotes| if depth == 0 { Self::Outside } else { Self::Within { depth, quotes } };
        *self = match (*self, c) {
            (Self::Within { depth, quotes }, _) => match (quotes, c) {
                (Quotes::Open, '\\') => within(depth, Quotes::AfterBackslash),
                (Quotes::Open, '"') => within(depth, Quotes::Closed),
                (Quotes::Open | Quotes::AfterBackslash, _) | (Quotes::Closed, '"') => {
                    within(depth, Quotes::Open)
                }
                (Quotes::Closed, '{' | '[') => within(depth.saturating_add(1), quotes),
                (Quotes::Closed, '}' | ']') => within(depth - 1, quotes),
                (Quotes::Closed, _) if c.is_whitespace() || BETWEEN_STRINGS.contains(c) => *self,
                (Quotes::Closed, _) => Self::Outside,
            },
            (Self::FirstKey, '"') => Self::AfterFirstKey,
            (Self::FirstKey, _) if c != '\n' => *self,
            // With a space, it may be a test in a shell script.
            (Self::Bracket, ' ') => Self::Outside,
            (Self::Bracket, '\n') => Self::Brace { at_start: true },
            (state, _) if c.is_whitespace() && state != Self::FirstKey => state,
            (Self::Start, '[') => Self::Bracket,
            (Self::Bracket | Self::Brace { at_start: true }, '"') => within(1, Quotes::Open),
            (Self::Brace { .. }, '"') => Self::FirstKey,
            (Self::AfterFirstKey, ':') => within(1, Quotes::Closed),
            (state, '{') => Self::Brace { at_start: state == Self::Start },
            _ => Self::Outside,
        };
    }

    /// Takes a value, and says whether it could break out of its place in some JSON.
    pub fn take_value(&mut self, types: Types, text: &Text, budget: &Budget) -> bool {
        let is_harmless = types.excludes(Types::STRING | Types::LIST | Types::MAP);
        let is_exposed = self.take_text(text, budget);
        is_exposed && !is_harmless
    }

    fn take_text(&mut self, text: &Text, budget: &Budget) -> bool {
        match text.piece() {
            _ if !budget.spend(1) => false,
            Piece::Literal(literal) => {
                budget.spend(literal.text.len() / 16);
                literal.text.chars().for_each(|c| self.take(c));
                false
            }
            Piece::Hole(_) | Piece::Json(_) => {
                let Self::Within { quotes, .. } = *self else {
                    *self = if *self == Self::FirstKey { *self } else { Self::Outside };
                    return false;
                };
                quotes != Quotes::Closed || matches!(text.piece(), Piece::Hole(_))
            }
            Piece::Sequence(parts) => {
                parts.iter().fold(false, |any, part| self.take_text(part, budget) | any)
            }
            Piece::Choice(alternatives) => {
                let before = *self;
                alternatives.iter().fold(false, |any, alternative| {
                    *self = before;
                    self.take_text(alternative, budget) | any
                })
            }
            Piece::Value(types, inner) => self.take_value(*types, inner, budget),
            Piece::Repeated(inner)
            | Piece::Floating(_, inner)
            | Piece::Indented(_, inner)
            | Piece::Trimmed(inner)
            | Piece::Printed(_, inner) => self.take_text(inner, budget),
        }
    }
}
