use tenon_value::closest;

use crate::error::{Error, ErrorKind, Fault, Span};
use crate::limits::Limit;

/// An error on its way to the operation that it belongs to, which gives it a position if it has none.
pub struct Problem(pub Box<Error>);

pub type Attempt<T> = Result<T, Problem>;

impl Problem {
    pub fn help(self, help: impl Into<String>) -> Self {
        Self(self.0.help(help.into()))
    }

    pub fn no_method<'a>(receiver: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let help = closest(name, known).map(|near| format!("did you mean `{near}`?"));
        Self(Self::from(format!("{receiver} has no method `{name}`")).0.help(help))
    }

    pub fn at(self, span: Span) -> Box<Error> {
        self.0.or_at(span)
    }

    /// Says which function it is that refuses.
    pub fn within(mut self, name: &str) -> Self {
        if self.0.kind == ErrorKind::Runtime && self.0.span == Span::default() {
            self.0.message = format!("`{name}`: {}", self.0.message);
        }
        self
    }
}

impl From<Box<Error>> for Problem {
    fn from(error: Box<Error>) -> Self {
        Self(error)
    }
}

impl From<Limit> for Problem {
    fn from(limit: Limit) -> Self {
        Self(Error::limit(limit, Span::default()))
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self(Error::runtime(message, Span::default()))
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self(fault.at(Span::default()))
    }
}

/// The beginnings of those of minijinja's messages that are known to hold no data.
const HARMLESS: &[&str] = &[
    "can only ",
    "cannot convert ",
    "cannot calculate length",
    "cannot get ",
    "cannot reverse",
    "cannot round",
    "cannot slice",
    "cannot super",
    "cannot recurse",
    "cannot create range",
    "count cannot be",
    "method must be",
    "no parent block",
    "Required block",
    "sequence of wrong length",
    "value is not iterable",
    "zip filter argument",
    "range has too many",
    "tried to extend",
];

impl From<minijinja::Error> for Problem {
    fn from(error: minijinja::Error) -> Self {
        Self::from(&error)
    }
}

impl From<&minijinja::Error> for Problem {
    fn from(error: &minijinja::Error) -> Self {
        use minijinja::ErrorKind as Kind;
        let detail = error.detail().unwrap_or_default();
        let starts = |start: &&str| detail.starts_with(start);
        match error.kind() {
            Kind::OutOfFuel => Limit::Steps.into(),
            _ if starts(&"recursion limit") => Limit::JinjaRecursion.into(),
            _ if starts(&"cycle in template") => "templates extend each other in a circle".into(),
            _ if starts(&"unable to calculate") => "this divides by zero, or the result is too large".into(),
            _ if starts(&"invalid float literal") || starts(&"cannot parse") => {
                "the text is not a number".into()
            }
            Kind::TooManyArguments if starts(&"unknown keyword") => "it has no argument of that name".into(),
            Kind::TooManyArguments if starts(&"duplicate") => "an argument is given twice".into(),
            Kind::TooManyArguments => "too many arguments".into(),
            Kind::MissingArgument => "an argument is missing".into(),
            Kind::UnknownFunction => "`loop(…)` stands outside a recursive loop".into(),
            Kind::UnknownBlock => "there is no such block".into(),
            _ if HARMLESS.iter().any(starts) => detail.into(),
            _ => "this does not work with these values".into(),
        }
    }
}
