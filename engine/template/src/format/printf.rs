//! Reads a format string. Go never fails on a bad one: it prints a complaint in its place.

use tenon_value::go::text::runes;

use super::spec::Spec;
use super::value::write_argument;
use super::{append, write};
use crate::data::Val;
use crate::limits::Limit;
use crate::meter;

/// Go takes a larger width or precision for a mistake.
const MAX_WIDTH: usize = 1_000_000;

/// `fmt.Sprintf`.
pub fn sprintf(format: &[u8], arguments: &[Val]) -> Result<Vec<u8>, Limit> {
    let out = Vec::with_capacity(format.len() + 16 * arguments.len());
    let mut printer = Printer { out, rest: format, arguments, next: 0, indexed: false, bad_index: false };
    while let Some(percent) = memchr::memchr(b'%', printer.rest) {
        append(&mut printer.out, &printer.rest[..percent])?;
        printer.rest = &printer.rest[percent + 1..];
        printer.directive()?;
    }
    append(&mut printer.out, printer.rest)?;
    printer.complain_of_unused_arguments()?;
    Ok(printer.out)
}

struct Printer<'a> {
    out: Vec<u8>,
    rest: &'a [u8],
    arguments: &'a [Val],
    next: usize,
    /// Whether any directive chose its argument, as `%[2]d` does.
    indexed: bool,
    /// Whether this directive did so wrongly.
    bad_index: bool,
}

impl Printer<'_> {
    fn directive(&mut self) -> Result<(), Limit> {
        meter::work(1)?;
        self.bad_index = false;
        let mut spec = self.flags();
        let mut just_indexed = self.index();
        if self.take(b'*') {
            let width = self.number_from_argument();
            if width.is_none() {
                self.out.extend(b"%!(BADWIDTH)");
            }
            spec.left |= width.is_some_and(i64::is_negative);
            spec.width = width.unwrap_or(0).unsigned_abs() as usize;
            just_indexed = false;
        } else if let Some(width) = self.digits() {
            spec.width = width;
            self.bad_index |= just_indexed;
        }
        if self.rest.len() > 1 && self.take(b'.') {
            self.bad_index |= just_indexed;
            just_indexed = self.index();
            if self.take(b'*') {
                spec.precision = self.number_from_argument().and_then(|precision| precision.try_into().ok());
                if spec.precision.is_none() {
                    self.out.extend(b"%!(BADPREC)");
                }
                just_indexed = false;
            } else {
                spec.precision = Some(self.digits().unwrap_or(0));
            }
        }
        if !just_indexed {
            self.index();
        }
        self.verb(spec)
    }

    fn verb(&mut self, mut spec: Spec) -> Result<(), Limit> {
        let Some((verb, bytes)) = runes(&self.rest[..self.rest.len().min(4)]).next() else {
            return append(&mut self.out, b"%!(NOVERB)");
        };
        self.rest = &self.rest[bytes.len()..];
        spec.verb = verb;
        if matches!(verb, 'v' | 'w') {
            spec.go_syntax = std::mem::take(&mut spec.sharp);
            spec.field_names = std::mem::take(&mut spec.plus);
        }
        match self.arguments.get(self.next) {
            _ if verb == '%' => append(&mut self.out, b"%"),
            _ if self.bad_index => append(&mut self.out, format!("%!{verb}(BADINDEX)").as_bytes()),
            None => append(&mut self.out, format!("%!{verb}(MISSING)").as_bytes()),
            Some(argument) => {
                self.next += 1;
                write_argument(&mut self.out, &spec, argument)
            }
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn flags(&mut self) -> Spec {
        let mut spec = Spec::default();
        loop {
            match self.rest.first() {
                Some(b'#') => spec.sharp = true,
                Some(b'0') => spec.zero = true,
                Some(b'+') => spec.plus = true,
                Some(b'-') => spec.left = true,
                Some(b' ') => spec.space = true,
                _ => return spec,
            }
            self.rest = &self.rest[1..];
        }
    }

    /// Reads a width or precision. One that is far too large swallows the rest of the format.
    fn digits(&mut self) -> Option<usize> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = decimal(&self.rest[..length]);
        self.rest = if number.is_none() && length > 0 { &[] } else { &self.rest[length..] };
        number
    }

    /// Reads `[n]`, and says whether one was there and held a number.
    fn index(&mut self) -> bool {
        if !self.take(b'[') {
            return false;
        }
        self.indexed = true;
        let close = memchr::memchr(b']', self.rest).filter(|_| self.rest.len() > 1);
        let number = close.and_then(|close| decimal(&self.rest[..close]));
        self.rest = &self.rest[close.map_or(0, |close| close + 1)..];
        match number.filter(|number| (1..=self.arguments.len()).contains(number)) {
            Some(number) => self.next = number - 1,
            None => self.bad_index = true,
        }
        number.is_some()
    }

    fn number_from_argument(&mut self) -> Option<i64> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        argument
            .as_integer()
            .filter(|number| number.unsigned_abs() <= MAX_WIDTH as u128)
            .map(|number| number as i64)
    }

    fn complain_of_unused_arguments(&mut self) -> Result<(), Limit> {
        if self.indexed || self.next >= self.arguments.len() {
            return Ok(());
        }
        for (index, argument) in self.arguments[self.next..].iter().enumerate() {
            self.out.extend(if index == 0 { "%!(EXTRA " } else { ", " }.bytes());
            if !argument.is_nil() {
                self.out.extend(argument.type_name().bytes().chain(*b"="));
            }
            write(&mut self.out, argument)?;
        }
        append(&mut self.out, b")")
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    let add = |sum: usize, digit: &u8| {
        (digit.is_ascii_digit() && sum <= MAX_WIDTH).then(|| sum * 10 + usize::from(digit - b'0'))
    };
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}
