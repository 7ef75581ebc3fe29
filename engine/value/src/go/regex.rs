//! Rewrites Go's regular expressions as Rust's.
//!
//! In Go `\d`, `\w`, `\s` and `\b` know only ASCII, a stray `{` is a literal, `[` and `&&` mean nothing
//! inside a class, and `\Q…\E` quotes. Rust's additions, such as `(?x)` and `a**`, must stay errors.

use std::fmt::Write;

type Parsed<T> = Result<T, &'static str>;

const MAX_REPEAT: u32 = 1000;
const MAX_PATTERN_BYTES: usize = 64 << 10;

/// An expression for `regex-automata` that finds what the original finds in Go.
pub struct Translated {
    /// The expression in Rust's syntax.
    pub pattern: String,
    /// One for each capturing group; empty if it has no name.
    pub group_names: Vec<String>,
}

/// Translates an expression, or says what is wrong with it.
pub fn translate(pattern: &str) -> Result<Translated, &'static str> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err("it is longer than 64 KiB");
    }
    let mut translator = Translator { rest: pattern, out: String::new(), group_names: Vec::new() };
    let mut repeated = false;
    while let Some(c) = translator.next() {
        let repeats = translator.element(c)?;
        if repeats && repeated {
            return Err("a repetition is repeated");
        }
        repeated = repeats;
    }
    Ok(Translated { pattern: translator.out, group_names: translator.group_names })
}

struct Translator<'p> {
    rest: &'p str,
    out: String,
    group_names: Vec<String>,
}

impl<'p> Translator<'p> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, end: &str) -> Option<&'p str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn literal(&mut self, c: char) {
        _ = if c.is_ascii_alphanumeric() {
            self.out.write_char(c)
        } else {
            write!(self.out, "\\x{{{:x}}}", u32::from(c))
        };
    }

    /// Translates what starts with `c`, and says whether it was a repetition.
    fn element(&mut self, c: char) -> Parsed<bool> {
        let counts = if c == '{' { self.counts()? } else { None };
        if matches!(c, '*' | '+' | '?') || counts.is_some() {
            self.out.push(c);
            self.out.extend(counts.into_iter().flat_map(|counts| [counts, "}"]));
            if self.take("?") {
                self.out.push('?');
            }
            return Ok(true);
        }
        match c {
            '(' => self.group()?,
            '[' => self.class()?,
            ')' | '|' | '^' | '$' | '.' => self.out.push(c),
            '\\' if self.take("Q") => {
                let quoted = self.take_until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                quoted.chars().for_each(|c| self.literal(c));
            }
            '\\' if self.rest.starts_with(['A', 'z', 'b', 'B']) => {
                let letter = self.next().unwrap_or_default();
                _ = write!(self.out, "(?-u:\\{letter})");
            }
            '\\' if self.named_class()? => {}
            '\\' => self.escape().map(|c| self.literal(c))?,
            _ => self.literal(c),
        }
        Ok(false)
    }

    /// Reads the `2,5` of `{2,5}`, if that is what follows the brace.
    fn counts(&mut self) -> Parsed<Option<&'p str>> {
        let counts = &self.rest[..self.rest.find(|c: char| !c.is_ascii_digit() && c != ',').unwrap_or(0)];
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let is_count =
            |text: &str| !text.is_empty() && !text.contains(',') && (text == "0" || !text.starts_with('0'));
        if !self.rest[counts.len()..].starts_with('}')
            || !is_count(least)
            || !(most.is_empty() || is_count(most))
        {
            return Ok(None);
        }
        if [least, most]
            .iter()
            .any(|count| !count.is_empty() && !count.parse().is_ok_and(|n: u32| n <= MAX_REPEAT))
        {
            return Err("a repetition counts past 1000");
        }
        Ok(self.take_until("}"))
    }

    fn group(&mut self) -> Parsed<()> {
        let is_name = |name: &&str| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let name = if self.take("?P<") || self.take("?<") {
            self.take_until(">")
                .filter(is_name)
                .ok_or("a group's name is invalid, and look-behind is not supported")?
        } else if self.take("?") {
            return self.flags();
        } else {
            ""
        };
        self.group_names.push(name.to_owned());
        self.out.push('(');
        Ok(())
    }

    /// Reads `(?i)` or `(?i-s:`. Go lets a flag be repeated, and then the last word counts.
    fn flags(&mut self) -> Parsed<()> {
        const UNSUPPORTED: &str = "look-ahead and flags other than i, m, s and U are not supported";
        let (written, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(UNSUPPORTED)?);
        let (on, off) = written.split_once('-').unwrap_or((written, ""));
        if written.ends_with('-') || !on.chars().chain(off.chars()).all(|flag| "imsU".contains(flag)) {
            return Err(UNSUPPORTED);
        }
        // The Unicode flag is on already; naming it keeps the list from being empty.
        self.out.push_str("(?u");
        self.out.extend("imsU".chars().filter(|&flag| on.contains(flag) && !off.contains(flag)));
        self.out.extend(
            (!off.is_empty())
                .then_some('-')
                .into_iter()
                .chain("imsU".chars().filter(|&flag| off.contains(flag))),
        );
        self.out.push_str(&rest[..1]);
        self.rest = &rest[1..];
        Ok(())
    }

    fn class(&mut self) -> Parsed<()> {
        self.out.push('[');
        if self.take("^") {
            self.out.push('^');
        }
        let mut first = true;
        while std::mem::take(&mut first) || !self.take("]") {
            if self.rest.starts_with("[:") && self.rest[2..].contains(":]") {
                self.rest = &self.rest[2..];
                self.posix_class()?;
                continue;
            }
            let before = self.rest;
            if self.take("\\") && self.named_class()? {
                continue;
            }
            self.rest = before;
            self.class_character()?;
            if !self.rest.starts_with("-]") && self.take("-") {
                self.out.push('-');
                self.class_character()?;
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn posix_class(&mut self) -> Parsed<()> {
        const NAMES: &str =
            "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        let is_known =
            |name: &&str| NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
        let name = self.take_until(":]").filter(is_known).ok_or("a named class is unknown")?;
        self.out.extend(["[:", name, ":]"]);
        Ok(())
    }

    fn class_character(&mut self) -> Parsed<()> {
        let c = self.next().ok_or("a `[` is never closed")?;
        let c = if c == '\\' { self.escape()? } else { c };
        self.literal(c);
        Ok(())
    }

    /// Translates `\d`, `\pL` and the like, if one follows the backslash.
    fn named_class(&mut self) -> Parsed<bool> {
        let Some(letter) = self.rest.chars().next().filter(|&letter| "dswpDSWP".contains(letter)) else {
            return Ok(false);
        };
        self.next();
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r\x20".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let name = if self.take("{") {
                    self.take_until("}").map(str::to_owned)
                } else {
                    self.next().map(String::from)
                };
                let name =
                    name.filter(|name| !name.contains(['=', ':'])).ok_or("a Unicode class is malformed")?;
                negated ^= name.starts_with('^');
                format!("\\p{{{}}}", name.strip_prefix('^').unwrap_or(&name))
            }
        };
        self.out.extend([if negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    /// The character that an escape stands for.
    fn escape(&mut self) -> Parsed<char> {
        const UNKNOWN: &str = "an escape is unknown, and back-references are not supported";
        let octal = self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let (digits, radix) = match self.rest.as_bytes().first() {
            Some(&first) if octal > 1 || first == b'0' => (self.rest.get(..octal), 8),
            _ if self.take("x{") => {
                return self.take_until("}").and_then(|digits| code_point(digits, 16)).ok_or(UNKNOWN);
            }
            _ if self.take("x") => (self.rest.get(..2), 16),
            _ => {
                let c = self.next().ok_or("it ends in a backslash")?;
                let control = "afnrtv".find(c).map(|index| char::from(b"\x07\x0c\n\r\t\x0b"[index]));
                return control.or((c.is_ascii() && !c.is_ascii_alphanumeric()).then_some(c)).ok_or(UNKNOWN);
            }
        };
        let digits = digits.ok_or(UNKNOWN)?;
        self.rest = &self.rest[digits.len()..];
        code_point(digits, radix).ok_or(UNKNOWN)
    }
}

fn code_point(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?)
}
