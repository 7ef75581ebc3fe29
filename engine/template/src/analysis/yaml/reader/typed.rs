//! What a reader does besides where printed values keep their types: in a `Template` step.

use super::{Mode, Reader};
use crate::analysis::Pattern;
use crate::analysis::types::Types;
use crate::analysis::yaml::documents::Documents;
use crate::analysis::yaml::json::Json;
use crate::analysis::yaml::lines::Lines;
use crate::analysis::yaml::scalar::{Last, Scalar, Source};

impl Reader {
    /// A reader of text in which printed values keep their types.
    pub fn typed() -> Self {
        Self { json: Some(Json::Start), lines: Some(Lines::default()), ..Self::default() }
    }

    pub fn enter_fragment(&mut self, width: Option<usize>, documents: &mut Documents<'_>) {
        self.release(documents);
        if self.lines.as_mut().is_some_and(Lines::release) {
            self.laid_character('\n', Source::default(), documents);
        }
        self.lines.iter_mut().for_each(|lines| lines.enter(width));
    }

    pub fn leave_fragment(&mut self, keeps_last_break: bool) {
        self.lines.iter_mut().for_each(|lines| lines.leave(keeps_last_break));
    }

    /// Reads what comes before a character or a value once its line is moved, and says whether that is kept.
    pub(super) fn lay(&mut self, next: Option<char>, source: Source, documents: &mut Documents<'_>) -> bool {
        let Some(laid) = self.lines.as_mut().map(|lines| lines.take(next)) else {
            return true;
        };
        documents.spend(laid.padding / 16);
        for c in laid.after_break.then_some('\n').into_iter().chain(std::iter::repeat_n(' ', laid.padding)) {
            self.laid_character(c, source, documents);
        }
        laid.is_kept
    }

    /// Takes a character that was just scanned, unless it is a quote or an escape of YAML's own.
    pub(super) fn follow_json(&mut self, c: char, was_scalar: bool) {
        let Some(json) = &mut self.json else { return };
        match &self.mode {
            Mode::Scalar(Scalar { last: Last::Backslash | Last::ClosingQuote(_), .. }) => {}
            Mode::Scalar(scalar) if !was_scalar && scalar.quote.is_some() => {}
            Mode::Scalar(_) | Mode::Block(_) => json.take(c),
            _ => *json = Json::Start,
        }
    }

    pub(super) fn blur_type(&mut self) {
        if let Mode::Scalar(Scalar { content: Some(content), .. }) = &mut self.mode {
            content.blur();
        }
    }

    /// Takes a value that stays one, with a text that it may have. Gives the state of the JSON that it is in.
    pub fn take_value(
        &mut self,
        types: Types,
        text: &Pattern,
        source: Source,
        documents: &mut Documents<'_>,
    ) -> Option<&mut Json> {
        self.expect_content(Some(source), documents);
        (self.column, self.dashes) = (1, None);
        match &mut self.mode {
            Mode::Scalar(scalar) => scalar.push_value(types, text, source),
            Mode::Block(_) => {}
            _ => return None,
        }
        self.json.as_mut()
    }
}
