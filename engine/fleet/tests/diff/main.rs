//! What a change to a small fleet is found to do.

mod dangers;
mod grouping;
mod support;
