use tenon_value::Diagnostic;

/// Why nothing can be rendered.
#[derive(Debug)]
pub enum LoadError {
    /// A path cannot be read, or there is nothing to read: the command was not used as it must be.
    Unusable(Diagnostic),
    /// What was read has errors.
    Invalid(Vec<Diagnostic>),
}

impl From<Diagnostic> for LoadError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

impl LoadError {
    /// The first thing to tell the user, where there is room for only one.
    pub(crate) fn into_first(self) -> Diagnostic {
        self.into_diagnostics().remove(0)
    }

    /// What to tell the user.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        match self {
            Self::Unusable(diagnostic) => vec![diagnostic],
            Self::Invalid(diagnostics) => diagnostics,
        }
    }
}
