use std::fmt;

/// What a function returns.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a function failed. Text and any [`std::error::Error`] convert to it through [`Error::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    path: String,
    message: String,
}

impl Error {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { path: String::new(), message: message.to_string() }
    }

    /// Says in which field the fault is. Each call names a field further out.
    #[must_use]
    pub fn within(mut self, field: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = [field, dot, &self.path].concat();
        self
    }
}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! fail {
    ($($message:tt)+) => { return Err($crate::Error::new(format_args!($($message)+))) };
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "`{}`: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
