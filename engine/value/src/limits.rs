//! Bounds on data read from outside. `docs/limits.md` explains them to users.

/// How deeply lists and maps may nest. Code may recurse over a decoded value without further checks.
pub const MAX_DEPTH: usize = 256;

/// How many values one document may hold once its aliases are expanded.
pub const MAX_VALUES: usize = 1_000_000;

/// A string counts as one more value for each this many bytes, so that aliases cannot multiply long text.
pub const BYTES_PER_VALUE: usize = 64;

/// How many values one protobuf message may hold, in all of its objects together.
pub const MAX_MESSAGE_VALUES: usize = 4 * MAX_VALUES;
