//! The places at which rewritten templates call back into this crate.

use tenon_value::Str;

use super::filters::Filter;
use crate::Span;

/// The filter, and the function, through which they call: `subject|__tenon(site, arguments…)`.
pub const HOOK: &str = "__tenon";

/// One operation of the author's template.
pub struct Site {
    pub operation: Operation,
    pub span: Span,
    pub want: Want,
    /// Where its value goes, if not to the code around it.
    pub sink: Option<Sink>,
}

#[derive(Clone, Copy)]
pub enum Sink {
    Print(Placement),
    /// It is the result of a piece that is an expression.
    Result,
}

/// What the code around an expression can take from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    /// Data: a fragment becomes plain text.
    Data,
    /// Data or a fragment.
    Defined,
    /// Those, or nothing: the operand of `default`, `required` and `is defined`.
    Anything,
}

pub enum Operation {
    /// Template text. It calls nothing: the template writes the site's number.
    Literal,
    /// Gives its subject, to a [`Sink`] or as what is wanted.
    Pass,
    /// Turns what a block wrote into a fragment, less this much indentation.
    Capture(usize),
    /// Follows keys from a variable, or from the value of another expression.
    Path {
        variable: Option<Str>,
        root_end: usize,
        steps: Vec<Step>,
    },
    /// The condition of an `if`.
    Decide,
    /// What a `for` goes through.
    OpenLoop,
    /// What `loop(…)` goes through.
    Recurse,
    /// The start of a loop's body.
    Turn,
    /// Whether the loop had no items. minijinja's own `else` also runs after a `break` on the first.
    CloseLoop,
    /// Whether `default` keeps its operand, which then waits for [`Self::Recall`].
    Keep,
    Recall,
    /// An inline `if` without `else`, whose condition is false.
    Nothing,
    /// Checks a list, map or slice that minijinja has built.
    Build,
    /// Checks what is about to be sliced.
    Sliced,
    /// Checks a value for a namespace.
    Store,
    /// Checks the operand of an operator that only takes numbers.
    Number(&'static str),
    Add,
    Multiply,
    Concatenate,
    /// Checks that two values have an order, and compares them with `<`, `<=`, `>` or `>=`.
    Order(&'static str),
    Filter(Filter),
    Test(Str),
    /// Calls a macro, or else the function of this name.
    Call(Str),
    Method(Str),
    /// Finds the file that an `import`, `include` or `extends` of the file `from` names.
    File {
        from: Str,
        may_be_missing: bool,
    },
}

/// What stands around a value that is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// The author's text follows at once, or the template ends.
    BeforeText,
    /// Another tag follows.
    BeforeTag,
    /// It is the output of a tag that stands on a line of its own, at this column.
    OwnLine(usize),
}

/// `.key` or `[key]`.
pub struct Step {
    /// If there is none, it is the next argument.
    pub key: Option<Str>,
    /// Where it ends in the source.
    pub end: usize,
}
