//! What goes wrong in a part of the input. The place is filled in on the way out, so success pays nothing.

use tenon_template::limits::{Limit, MAX_STEPS};
use tenon_template::standalone;
use tenon_value::{Diagnostic, Origin, Path, Severity, closest};

pub type Outcome<T> = Result<T, Fault>;

/// Its message quotes the input at most, never a value that was patched.
#[derive(Debug)]
pub struct Fault {
    pub cause: Cause,
    message: String,
    help: Option<String>,
    place: Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A field is not there, which a patch's policy may excuse.
    Missing,
    Invalid,
    Limit,
}

impl Fault {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), help: None, place: Path::default() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Cause::Invalid, message)
    }

    pub fn required(field: &str) -> Self {
        Self::invalid("this field is required").under(field)
    }

    /// A field holds none of the words that it may.
    pub fn not_among(field: &str, found: &str, known: &[&str]) -> Self {
        let problem = if found.is_empty() { "this field is required, and must be" } else { "expected" };
        let fault = Self::invalid(format!("{problem} one of {}", known.join(", ")));
        fault.under(field).suggest(found, known.iter().copied())
    }

    pub fn suggest<'a>(self, wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { help: closest(wrong, known).map(|name| format!("did you mean `{name}`?")), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn under(self, field: &str) -> Self {
        self.inside(&Path::of(&[field]))
    }

    pub fn under_item(self, list: &str, index: usize) -> Self {
        self.inside(&Path::of(&[list]).index(index))
    }

    pub fn inside(self, outer: &Path) -> Self {
        Self { place: outer.join(&self.place), ..self }
    }

    /// One line that names the place too, since the server knows no file.
    pub fn explain(&self, context: &str) -> String {
        format!("{context}: `{}`: {}", self.place, self.message)
    }

    pub fn into_error(self, code: &'static str, context: &str, origin: Option<&Origin>) -> Diagnostic {
        let code = if self.cause == Cause::Limit { "limit" } else { code };
        let message = self.explain(context);
        self.locate(Diagnostic::error(code, message), origin)
    }

    pub fn into_pitfall(self, origin: Option<&Origin>) -> Diagnostic {
        let warning = Diagnostic::new(Severity::Warning, "patch-pitfall", &self.message);
        self.locate(warning, origin)
    }

    fn locate(self, mut diagnostic: Diagnostic, origin: Option<&Origin>) -> Diagnostic {
        diagnostic.help = self.help;
        diagnostic.at(origin.map(|origin| origin.locate(&self.place)))
    }
}

impl From<standalone::Error> for Fault {
    fn from(fault: standalone::Error) -> Self {
        match fault {
            standalone::Error::Limit(Limit::Steps) => {
                Self::new(Cause::Limit, format!("the patches take more than the limit of {MAX_STEPS} steps"))
            }
            standalone::Error::Limit(limit) => Self::new(Cause::Limit, limit.to_string()),
            other => Self::invalid(other.to_string()),
        }
    }
}

/// Says in which part of the input a fault arose.
pub trait Within: Sized {
    fn within(self, field: &str) -> Self;
    fn within_item(self, list: &str, index: usize) -> Self;
}

impl<T> Within for Outcome<T> {
    fn within(self, field: &str) -> Self {
        self.map_err(|fault| fault.under(field))
    }

    fn within_item(self, list: &str, index: usize) -> Self {
        self.map_err(|fault| fault.under_item(list, index))
    }
}

/// A field that the type beside it calls for.
pub fn required<T>(value: Option<T>, field: &str) -> Outcome<T> {
    value.ok_or_else(|| Fault::required(field))
}

/// Likewise, where Go cannot tell an empty string from none.
pub fn filled<'t>(text: &'t str, field: &str) -> Outcome<&'t str> {
    required(Some(text).filter(|text| !text.is_empty()), field)
}

/// Checks each item of a list.
pub fn each<T>(list: &str, items: &[T], mut check: impl FnMut(&T) -> Outcome<()>) -> Outcome<()> {
    items.iter().enumerate().try_for_each(|(index, item)| check(item).within_item(list, index))
}

/// What the word in a field stands for.
pub fn choose<T: Copy>(field: &str, word: &str, choices: &[(&str, T)]) -> Outcome<T> {
    let chosen = choices.iter().find(|(name, _)| *name == word).map(|(_, choice)| *choice);
    chosen.ok_or_else(|| {
        Fault::not_among(field, word, &choices.iter().map(|(name, _)| *name).collect::<Vec<_>>())
    })
}
