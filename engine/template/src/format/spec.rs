use tenon_value::go::text::runes;

use super::append;
use crate::limits::Limit;

/// One `%` directive.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub verb: char,
    pub plus: bool,
    pub left: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
    /// `%+v`: structs show the names of their fields.
    pub field_names: bool,
    /// `%#v`: values print as Go source.
    pub go_syntax: bool,
    /// Set inside a `%!verb(…)` complaint, where `String` methods are not used.
    pub raw: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Default for Spec {
    fn default() -> Self {
        let (plus, left, sharp, space, zero, field_names, go_syntax, raw) = Default::default();
        Self {
            verb: 'v',
            plus,
            left,
            sharp,
            space,
            zero,
            field_names,
            go_syntax,
            raw,
            width: 0,
            precision: None,
        }
    }
}

impl Spec {
    /// Appends text, filled out to the width.
    pub fn pad(&self, out: &mut Vec<u8>, text: &[u8]) -> Result<(), Limit> {
        let missing = if self.width == 0 { 0 } else { self.width.saturating_sub(runes(text).count()) };
        let filling = vec![if self.fills_with_zeros() { b'0' } else { b' ' }; missing];
        let (first, second) = if self.left { (text, &*filling) } else { (&*filling, text) };
        append(out, first)?;
        append(out, second)
    }

    pub fn pad_with_spaces(&self, out: &mut Vec<u8>, text: &str) -> Result<(), Limit> {
        Self { zero: false, ..*self }.pad(out, text.as_bytes())
    }

    pub fn fills_with_zeros(&self) -> bool {
        self.zero && !self.left
    }

    /// The text cut to the precision, in characters.
    pub fn truncate<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        self.precision
            .map_or(text, |count| &text[..runes(text).take(count).map(|(_, bytes)| bytes.len()).sum()])
    }

    pub fn sign(&self, negative: bool) -> &'static str {
        match () {
            () if negative => "-",
            () if self.plus => "+",
            () if self.space => " ",
            () => "",
        }
    }
}
