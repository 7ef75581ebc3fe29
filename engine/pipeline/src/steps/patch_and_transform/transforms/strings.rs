//! The `string` transforms. Most take any value, as Go's `%v` prints it.

use memchr::memmem;
use tenon_template::standalone::{Checksum, GoLibrary, GoValue};
use tenon_value::Value;
use tenon_value::go::base64;
use tenon_value::go::text::runes;

use super::super::fault::{Fault, Outcome, Within, choose, filled, required};
use super::super::input::{Regexp, Replace, StringTransform};
use super::super::work::Work;
use super::wrong_type;

const TYPES: [&str; 7] = ["Format", "Convert", "TrimPrefix", "TrimSuffix", "Regexp", "Join", "Replace"];

const AS_INTEGER: &str = "numbers arrive as floats: use `%.0f`, or first a `convert` with `toType: int64`";

enum Operation<'a> {
    Format(&'a str),
    Convert(&'a str),
    TrimPrefix(&'a str),
    TrimSuffix(&'a str),
    Regexp(&'a Regexp<'a>),
    Join(&'a str),
    Replace(&'a Replace<'a>),
}

#[derive(Clone, Copy)]
enum Conversion {
    Upper,
    Lower,
    Json,
    Encode,
    Decode,
    Digest(Checksum),
}

const CONVERSIONS: [(&str, Conversion); 9] = [
    ("ToUpper", Conversion::Upper),
    ("ToLower", Conversion::Lower),
    ("ToJson", Conversion::Json),
    ("ToBase64", Conversion::Encode),
    ("FromBase64", Conversion::Decode),
    ("ToSha1", Conversion::Digest(Checksum::Sha1)),
    ("ToSha256", Conversion::Digest(Checksum::Sha256)),
    ("ToSha512", Conversion::Digest(Checksum::Sha512)),
    ("ToAdler32", Conversion::Digest(Checksum::Adler32)),
];

impl StringTransform<'_> {
    fn operation(&self) -> Outcome<Operation<'_>> {
        Ok(match self.r#type {
            "Format" => Operation::Format(required(self.fmt, "fmt")?),
            "Convert" => Operation::Convert(required(self.convert, "convert")?),
            "TrimPrefix" => Operation::TrimPrefix(required(self.trim, "trim")?),
            "TrimSuffix" => Operation::TrimSuffix(required(self.trim, "trim")?),
            "Regexp" => Operation::Regexp(required(self.regexp.as_ref(), "regexp")?),
            "Join" => Operation::Join(required(self.join.as_ref(), "join")?.separator),
            "Replace" => Operation::Replace(required(self.replace.as_ref(), "replace")?),
            other => return Err(Fault::not_among("type", other, &TYPES)),
        })
    }

    pub(super) fn validate(&self, go: &GoLibrary) -> Outcome<()> {
        match self.operation()? {
            Operation::Regexp(regexp) => filled(regexp.r#match, "match")
                .and_then(|_| regexp.find(b"", 0, go))
                .map(drop)
                .within("regexp"),
            Operation::Replace(replace) => filled(replace.search, "search").map(drop).within("replace"),
            _ => Ok(()),
        }
    }

    pub(super) fn apply(&self, value: GoValue, work: &mut Work) -> Outcome<Vec<u8>> {
        match self.operation()? {
            Operation::Format(fmt) => {
                work.part(|fault| fault.under("fmt"), |work| format(fmt, &[value], work))
            }
            Operation::Convert(name) => convert(choose("convert", name, &CONVERSIONS)?, value, work),
            Operation::TrimPrefix(prefix) => {
                print(value, work).map(|text| text.strip_prefix(prefix.as_bytes()).unwrap_or(&text).to_vec())
            }
            Operation::TrimSuffix(suffix) => {
                print(value, work).map(|text| text.strip_suffix(suffix.as_bytes()).unwrap_or(&text).to_vec())
            }
            Operation::Regexp(regexp) => regexp.apply(&print(value, work)?, &work.go).within("regexp"),
            Operation::Join(separator) => join(&value, separator, work),
            Operation::Replace(replace) => replace.apply(&print(value, work)?, &work.go),
        }
    }
}

/// `fmt.Sprintf`, which writes its complaints into the text.
pub fn format(format: &str, values: &[GoValue], work: &mut Work) -> Outcome<Vec<u8>> {
    let text = work.go.sprintf(format, values)?;
    work.notice(|| {
        let has = |text: &[u8], mark: &str| memmem::find(text, mark.as_bytes()).is_some();
        let is_given =
            |mark| values.iter().any(|value| matches!(value, GoValue::Text(text) if has(text, mark)));
        let is_made = |mark| has(&text, mark) && !has(format.as_bytes(), mark) && !is_given(mark);
        let is_large = |value: &GoValue| matches!(value, GoValue::Float(number) if number.fract() == 0.0);
        let fault = Fault::invalid;
        if is_made("%!") {
            let fault =
                fault("the format does not fit its values, so the text holds a complaint such as `%!d(…)`");
            return Some(if is_made("(float64=") { fault.help(AS_INTEGER) } else { fault });
        }
        (values.iter().any(is_large) && format.contains("%v") && is_made("e+"))
            .then(|| fault("a whole number is printed with an exponent, as in `1e+06`").help(AS_INTEGER))
    });
    Ok(text)
}

fn print(value: GoValue, work: &mut Work) -> Outcome<Vec<u8>> {
    if let GoValue::Text(text) = value { Ok(text) } else { format("%v", &[value], work) }
}

fn convert(conversion: Conversion, value: GoValue, work: &mut Work) -> Outcome<Vec<u8>> {
    let text = match conversion {
        Conversion::Upper => print(value, work).map(|text| work.go.upper(&text))?,
        Conversion::Lower => print(value, work).map(|text| work.go.lower(&text))?,
        Conversion::Json => work.go.to_json(&value)?,
        Conversion::Encode => base64::encode(&print(value, work)?),
        Conversion::Decode => {
            return base64::decode(&print(value, work)?)
                .map_err(|_| Fault::invalid("the value is not base64"));
        }
        Conversion::Digest(algorithm) => match &value {
            GoValue::Text(text) => work.go.checksum(algorithm, text),
            other => work.go.checksum(algorithm, work.go.to_json(other)?.as_bytes()),
        },
    };
    Ok(text.into_bytes())
}

/// Upstream puts the separator after every item, and then takes one byte away.
fn join(value: &GoValue, separator: &str, work: &mut Work) -> Outcome<Vec<u8>> {
    let (items, numbers) = match value {
        GoValue::NilList => return Ok(Vec::new()),
        GoValue::Collection(Value::List(items), numbers) => (items, *numbers),
        other => return Err(wrong_type(other, "a list")),
    };
    let mut text = Vec::new();
    for item in items {
        let item = print(GoValue::new(item, numbers), work)?;
        work.go.allow_text(item.len() + separator.len())?;
        work.go.check_length(text.len() + item.len() + separator.len())?;
        text.extend(item.iter().chain(separator.as_bytes()));
    }
    text.truncate(text.len().saturating_sub(separator.len().min(1)));
    let message = "all of the separator but its last byte is left at the end of the text";
    let help = "follow it with a `TrimSuffix` transform, or join with one character";
    work.notice(|| (separator.len() > 1 && !items.is_empty()).then(|| Fault::invalid(message).help(help)));
    Ok(text)
}

impl Regexp<'_> {
    fn find(&self, text: &[u8], group: usize, go: &GoLibrary) -> Outcome<Option<String>> {
        go.find_group(self.r#match, text, group).map_err(Fault::from).within("match")
    }

    fn apply(&self, text: &[u8], go: &GoLibrary) -> Outcome<Vec<u8>> {
        let group = self.group.map_or(0, |group| group.0).try_into().unwrap_or(usize::MAX);
        match self.find(text, group, go)? {
            Some(found) => Ok(found.into_bytes()),
            None if self.find(text, 0, go)?.is_some() => {
                Err(Fault::invalid("the expression has no such group").under("group"))
            }
            None => Err(Fault::invalid("the value does not match").under("match")),
        }
    }
}

impl Replace<'_> {
    fn apply(&self, text: &[u8], go: &GoLibrary) -> Outcome<Vec<u8>> {
        // An empty search is found around each character.
        let starts: Vec<usize> = if self.search.is_empty() {
            let ends = runes(text).scan(0, |end, (_, bytes)| {
                *end += bytes.len();
                Some(*end)
            });
            std::iter::once(0).chain(ends).collect()
        } else {
            memmem::find_iter(text, self.search).collect()
        };
        go.work(starts.len() / 4)?;
        go.allow_text(text.len() - starts.len() * self.search.len() + starts.len() * self.replace.len())?;
        let (mut replaced, mut copied) = (Vec::with_capacity(text.len()), 0);
        for start in starts {
            replaced.extend(text[copied..start].iter().chain(self.replace.as_bytes()));
            copied = start + self.search.len();
        }
        replaced.extend(&text[copied..]);
        Ok(replaced)
    }
}
