//! A `Template` step as a whole: its pieces are followed in the order in which it runs them.

mod layout;
mod run;

use super::text::Text;
use super::tracer::{Rules, Tracer, Walk};
use super::values::Shape;
use super::{Analysis, Setting, finding, go, jinja};
use crate::Error;
use crate::safe::{Dialect, Piece, Sources};
pub use layout::{Body, Expression, Layout, Lookup, Name, Part};

/// The walker of a dialect. `names` is a map of the top-level names.
pub(super) trait Language<'a>: Walk<'a> {
    /// What a piece that is an expression gives.
    fn evaluate(&mut self, piece: usize, names: &Shape) -> Shape;

    /// What a piece that is a template prints.
    fn render(&mut self, piece: usize, names: &Shape) -> Text;
}

/// Finds the faults of a step whose pieces compile, and what it composes and looks up.
///
/// Spans are those of [`Suite::compile`](crate::safe::Suite::compile).
pub fn analyse(
    dialect: Dialect,
    pieces: &[Piece],
    layout: &Layout,
    setting: Setting<'_>,
) -> Result<Analysis, Box<Error>> {
    let sources = Sources::new(pieces)?;
    let tracer = Tracer::new(setting, Rules::Safe);
    let mut analysis = match dialect {
        Dialect::Jinja => {
            let files = jinja::parse(&sources)?;
            run::run(jinja::Walker::new(&files, tracer), pieces, layout, setting)
        }
        Dialect::Go => {
            let parsed = go::Pieces::parse(&sources)?;
            let mut analysis = run::run(parsed.walker(tracer), pieces, layout, setting);
            analysis.findings.extend(parsed.check_calls());
            analysis
        }
    };
    analysis.findings = finding::tidy(analysis.findings);
    Ok(analysis)
}
