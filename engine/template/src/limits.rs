//! Bounds on one render. `docs/limits.md` explains them to users.

use tenon_value::limits::{MAX_DEPTH, MAX_VALUES};

/// The size of a template's source.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// How deeply blocks and parentheses may nest in the source.
pub const MAX_NESTING: usize = 256;

/// How deeply template calls, blocks and parentheses together may nest while running.
pub const MAX_CALL_DEPTH: usize = 10_000;

/// How often `include` may nest the same template. The number is upstream's.
pub const MAX_INCLUDE_RECURSION: usize = 1_001;

/// How deeply Jinja's macros and included files may nest while running. The number is minijinja's, for which a
/// macro counts six times, a file ten times and a loop once.
pub const MAX_JINJA_RECURSION: usize = 500;

/// How much work a render may do. An action, a function call and a visited value are each one step.
pub const MAX_STEPS: u64 = 10_000_000;

/// The size of the output, and of any one string.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// The size of all strings, lists and maps that a template has made and still holds.
pub const MAX_MEMORY_BYTES: usize = 64 << 20;

/// How much of the text given to `fail` is kept.
pub const MAX_MESSAGE_BYTES: usize = 32 << 10;

/// How long a secret from `generatedSecret` may be.
pub const MAX_SECRET_LENGTH: usize = 4096;

/// How many different secrets a step may ask `generatedSecret` for.
pub const MAX_GENERATED_SECRETS: usize = 1_000;

/// How deeply `tpl` may run within `tpl`.
pub const MAX_TPL_DEPTH: usize = 16;

/// How much work the analysis of a Composition's templates may do. A visited action or line is a few steps.
pub const MAX_ANALYSIS_STEPS: usize = 4_000_000;

/// How many findings of one template are reported.
pub const MAX_FINDINGS: usize = 1_000;

/// A limit that a template ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the variants mean")]
pub enum Limit {
    #[error("the template is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    Source,
    #[error("blocks and parentheses nest deeper than the limit of {MAX_NESTING}")]
    Nesting,
    #[error("templates call each other deeper than the limit of {MAX_CALL_DEPTH}; is the recursion endless?")]
    CallDepth,
    #[error(
        "a template includes itself more than the limit of {MAX_INCLUDE_RECURSION} times; is the recursion endless?"
    )]
    IncludeRecursion,
    #[error("blocks, brackets or operators nest deeper than Jinja's limit")]
    JinjaNesting,
    #[error("macros or files use each other deeper than Jinja's limit; is the recursion endless?")]
    JinjaRecursion,
    #[error("`tpl` runs within `tpl` deeper than the limit of {MAX_TPL_DEPTH}; is the recursion endless?")]
    Tpl,
    #[error("a value nests deeper than the limit of {MAX_DEPTH}; does a map contain itself?")]
    ValueDepth,
    #[error("the template takes more than the limit of {MAX_STEPS} steps")]
    Steps,
    #[error("text grows past the limit of {} MiB", MAX_TEXT_BYTES >> 20)]
    Text,
    #[error("the template's values grow past the limit of {} MiB", MAX_MEMORY_BYTES >> 20)]
    Memory,
    #[error(
        "the text to decode holds more than {MAX_VALUES} values, nests deeper than {MAX_DEPTH}, or is nearly all aliases"
    )]
    Decoded,
    #[error("the regular expression takes more than the limit of 4 MiB once compiled")]
    Regex,
    #[error("the time for rendering ran out")]
    Deadline,
}
