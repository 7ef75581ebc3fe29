//! One way to read the output: a YAML scanner that takes a character or a hole at a time, and never fails.

mod typed;

use super::content::Content;
use super::documents::{Documents, History};
use super::json::Json;
use super::lines::Lines;
use super::scalar::{Last, Scalar, Source};
use super::structure::{Step, Structure};
use crate::analysis::Pattern;
use crate::analysis::types::Types;

/// Where computed text stands, if a newline in it would start a line of the manifest.
#[derive(Clone, Copy)]
pub enum Exposure {
    Plain,
    Block,
    Comment,
}

#[derive(Clone, Default, PartialEq)]
enum Mode {
    /// Before a node that starts its line or follows a dash, and so may be a key.
    #[default]
    Fresh,
    /// After a key, or within brackets.
    Value,
    /// After a dash that starts a node, at this column.
    Dash(usize),
    Scalar(Scalar),
    /// In an anchor or a tag.
    Property,
    Comment,
    BlockHeader,
    /// In a block scalar, and whether still in the indentation of a line.
    Block(bool),
}

/// What `trim` has yet to decide on.
#[derive(Clone, Default, PartialEq)]
struct Trimming {
    at_start: bool,
    held: Vec<(char, Source)>,
}

#[derive(Clone, Default)]
pub struct Reader {
    mode: Mode,
    /// Counted only while it matters, so that readers agree sooner.
    column: usize,
    /// How many dashes the line starts with, while it has nothing else.
    dashes: Option<u8>,
    trimming: Trimming,
    structure: Structure,
    history: History,
    /// How far the current string is JSON. Only where printed values keep their types.
    json: Option<Json>,
    /// Likewise only there.
    lines: Option<Lines>,
}

impl Reader {
    pub fn agrees_with(&self, other: &Self) -> bool {
        (self.column, self.dashes, self.json) == (other.column, other.dashes, other.json)
            && (&self.mode, &self.trimming, &self.structure, &self.lines)
                == (&other.mode, &other.trimming, &other.structure, &other.lines)
    }

    pub fn absorb(&mut self, other: &Self, documents: &mut Documents<'_>) {
        self.history = documents.join(self.history, other.history);
    }

    pub fn finish(&mut self, documents: &mut Documents<'_>) {
        self.end_scalar(documents);
        self.structure.finish(&mut self.history, documents);
    }

    /// Goes on knowing nothing of the document.
    pub fn give_up(&mut self, documents: &mut Documents<'_>) {
        self.blur_scalar();
        self.end_scalar(documents);
        self.structure.give_up(&mut self.history, documents);
        let (mode, column) = if self.column == 0 { (Mode::Fresh, 0) } else { (Mode::Comment, 1) };
        *self = Self {
            mode,
            column,
            structure: self.structure.clone(),
            json: self.json,
            lines: self.lines.take(),
            ..Self::default()
        };
    }

    /// Takes the rest of a value that is being kept as computed.
    pub fn blur_scalar(&mut self) {
        if let Mode::Scalar(scalar @ Scalar { wanted: true, .. }) = &mut self.mode {
            scalar.text.push_any();
        }
    }

    pub fn start_trimming(&mut self, documents: &mut Documents<'_>) {
        self.release(documents);
        self.trimming.at_start = true;
    }

    pub fn stop_trimming(&mut self) {
        self.trimming = Trimming::default();
    }

    fn release(&mut self, documents: &mut Documents<'_>) {
        for (c, source) in std::mem::take(&mut self.trimming).held {
            self.character(c, source, documents);
        }
    }

    pub fn take(&mut self, c: char, source: Source, trimmed: bool, documents: &mut Documents<'_>) {
        const MAX_HELD: usize = 256;
        if !(trimmed && c.is_whitespace() && self.trimming.held.len() < MAX_HELD) {
            self.release(documents);
            self.character(c, source, documents);
        } else if !self.trimming.at_start {
            self.trimming.held.push((c, source));
        }
    }

    fn character(&mut self, c: char, source: Source, documents: &mut Documents<'_>) {
        if self.lay(Some(c), source, documents) {
            self.laid_character(c, source, documents);
        }
    }

    fn laid_character(&mut self, c: char, source: Source, documents: &mut Documents<'_>) {
        let dashes = if self.column == 0 { Some(0) } else { self.dashes };
        self.dashes = dashes.filter(|_| c == '-').map(|dashes| dashes + 1);
        // Documents are split before they are parsed, so this ends even a quoted scalar.
        if self.dashes == Some(3) {
            if matches!(&self.mode, Mode::Scalar(scalar) if scalar.quote.is_none()) {
                self.mode = Mode::Fresh;
            }
            self.finish(documents);
            (self.mode, self.dashes) = (Mode::Comment, None);
        } else if c != '\r' {
            let is_escaped = matches!(self.mode, Mode::Scalar(Scalar { last: Last::Backslash, .. }));
            let was_scalar = matches!(self.mode, Mode::Scalar(_));
            self.scan(if c == '\t' { ' ' } else { c }, source, documents);
            self.follow_json(if is_escaped && matches!(c, 'n' | 'r' | 't') { ' ' } else { c }, was_scalar);
        }
        self.advance(c);
    }

    fn advance(&mut self, c: char) {
        self.column = match self.mode {
            _ if c == '\n' => 0,
            Mode::Fresh | Mode::Dash(_) | Mode::Block(true) => self.column + 1,
            _ => 1,
        };
    }

    fn scan(&mut self, c: char, source: Source, documents: &mut Documents<'_>) {
        match (&mut self.mode, c) {
            (Mode::Scalar(_), _) => self.scan_scalar(c, source, documents),
            (Mode::Dash(column), ' ' | '\n') => {
                let column = *column;
                if self.structure.enter_item(column) && self.json.is_some() {
                    self.structure.list(source.of_previous(), &mut self.history, documents);
                }
                self.mode = Mode::Fresh;
            }
            (&mut Mode::Dash(column), _) => {
                self.start_after_dash(column, Some(source));
                self.scan_scalar(c, source, documents);
            }
            (Mode::BlockHeader | Mode::Block(_), '\n') => self.mode = Mode::Block(true),
            (Mode::Block(true), _) if c != ' ' => {
                self.mode =
                    if self.structure.encloses(self.column) { Mode::Block(false) } else { Mode::Fresh };
                self.scan(c, source, documents);
            }
            (_, '\n') => self.mode = if self.structure.is_in_flow() { Mode::Value } else { Mode::Fresh },
            (Mode::Property, ' ') => self.mode = Mode::Value,
            (Mode::Fresh | Mode::Value, _) if c != ' ' => self.start_node(c, source, documents),
            _ => {}
        }
    }

    fn start_node(&mut self, c: char, source: Source, documents: &mut Documents<'_>) {
        let (fresh, in_flow) = (self.mode == Mode::Fresh, self.structure.is_in_flow());
        match c {
            '#' => self.mode = Mode::Comment,
            '-' if fresh => self.mode = Mode::Dash(self.column),
            '&' | '!' => {
                self.structure.fill(self.json.is_some());
                self.mode = Mode::Property;
            }
            '|' | '>' if !in_flow => {
                self.structure.value(&Pattern::any(), None, &mut self.history, documents);
                if self.json.is_some() {
                    self.structure.typed_value(Types::STRING, source, &mut self.history, documents);
                }
                self.mode = Mode::BlockHeader;
            }
            '{' | '[' => {
                self.structure.open_flow(c == '{', fresh.then_some(self.column));
                if c == '[' && self.json.is_some() {
                    self.structure.list(source, &mut self.history, documents);
                }
                self.mode = Mode::Value;
            }
            '}' | ']' if in_flow => self.structure.close_flow(),
            ',' if in_flow => self.structure.next_in_flow(),
            '"' | '\'' => self.start_scalar(
                self.key_column(),
                Some(source),
                Scalar { quote: Some(c), ..Scalar::default() },
            ),
            '*' | '?' => {
                self.start_scalar(self.key_column(), None, Scalar::starting(Pattern::any()));
                self.blur_type();
            }
            _ => {
                self.start_scalar(self.key_column(), Some(source), Scalar::default());
                self.scan_scalar(c, source, documents);
            }
        }
    }

    fn key_column(&self) -> Option<usize> {
        (self.mode == Mode::Fresh || self.structure.awaits_flow_key()).then_some(self.column)
    }

    fn start_scalar(&mut self, key_column: Option<usize>, source: Option<Source>, start: Scalar) {
        let wanted = self.structure.wants_value();
        let content = self.json.as_mut().map(|json| {
            *json = Json::Start;
            source.filter(|_| start.quote.is_some()).map(Content::quoted).unwrap_or_default()
        });
        let source = source.filter(|_| wanted || key_column.is_some());
        self.mode = Mode::Scalar(Scalar { key_column, wanted, source, content, ..start });
    }

    fn start_after_dash(&mut self, column: usize, source: Option<Source>) {
        self.start_scalar(Some(column), source, Scalar::starting("-".into()));
        self.blur_type();
    }

    fn scan_scalar(&mut self, c: char, source: Source, documents: &mut Documents<'_>) {
        let in_flow = self.structure.is_in_flow();
        let Mode::Scalar(scalar) = &mut self.mode else {
            return;
        };
        let last = std::mem::take(&mut scalar.last);
        let ends_flow_node = in_flow && matches!(c, ',' | '}' | ']');
        match (scalar.quote, last, c) {
            (Some(_), Last::Backslash, _) => scalar.push(None),
            (Some('"'), _, '\\') => scalar.last = Last::Backslash,
            (Some(quote), ..) if c == quote => {
                scalar.extend_to(source);
                (scalar.quote, scalar.last) = (None, Last::ClosingQuote(quote));
            }
            (Some(_), ..) => scalar.push(Some((c, source))),
            (None, Last::ClosingQuote('\''), '\'') => {
                scalar.quote = Some(c);
                scalar.push(Some((c, source)));
            }
            (None, Last::ClosingQuote(_), ':') if in_flow && scalar.key_column.is_some() => {
                self.end_key(documents)
            }
            (None, Last::Colon, _)
                if scalar.key_column.is_some() && (matches!(c, ' ' | '\n') || ends_flow_node) =>
            {
                self.end_key(documents);
                self.scan(c, source, documents);
            }
            (None, ..) if c == '\n' || ends_flow_node || (c, last) == ('#', Last::Space) => {
                self.end_scalar(documents);
                self.scan(c, source, documents);
            }
            (None, ..) => scalar.push_plain(last, c, source),
        }
    }

    fn end_key(&mut self, documents: &mut Documents<'_>) {
        if let Mode::Scalar(Scalar { key_column: Some(column), text, source, .. }) =
            std::mem::replace(&mut self.mode, Mode::Value)
        {
            let is_merge = self.json.is_some() && text.trimmed().exact() == Some("<<");
            let key = if is_merge { Step::Merge } else { Step::key(text.trimmed()) };
            self.structure.enter_key(column, key, source, &mut self.history, documents);
        }
    }

    fn end_scalar(&mut self, documents: &mut Documents<'_>) {
        let Mode::Scalar(scalar) = std::mem::replace(&mut self.mode, Mode::Value) else {
            return;
        };
        let text = scalar.text.trimmed();
        if let Some(column) = scalar.key_column {
            self.structure.leave(column);
        }
        if scalar.quote.is_some() {
            // The quote was never closed, so it may have hidden anything.
            self.structure.give_up(&mut self.history, documents);
        }
        self.structure.value(&text, scalar.source, &mut self.history, documents);
        if let Some((types, source)) = scalar.content.as_ref().and_then(Content::conclude) {
            self.structure.typed_value(types, source, &mut self.history, documents);
        }
        if text.exact().is_none() && (scalar.key_column.is_some() || text.parts().next() == Some("")) {
            self.structure.computed_node(scalar.key_column, &mut self.history, documents);
        }
    }

    /// Starts a scalar, unless what comes next continues one.
    fn expect_content(&mut self, source: Option<Source>, documents: &mut Documents<'_>) {
        self.release(documents);
        self.lay(None, source.unwrap_or_default(), documents);
        if self.mode == Mode::Block(true) {
            self.mode = if self.structure.encloses(self.column) { Mode::Block(false) } else { Mode::Fresh };
        }
        match self.mode {
            Mode::Fresh | Mode::Value => self.start_scalar(self.key_column(), source, Scalar::default()),
            Mode::Dash(column) => self.start_after_dash(column, None),
            _ => {}
        }
    }

    /// Takes computed text whose newlines are followed by `indent` spaces.
    pub fn take_hole(&mut self, indent: usize, documents: &mut Documents<'_>) -> Option<Exposure> {
        self.expect_content(None, documents);
        self.blur_type();
        let (exposure, column) = match &mut self.mode {
            Mode::Scalar(scalar) => {
                scalar.last = Last::Other;
                scalar.push(None);
                (scalar.quote.is_none().then_some(Exposure::Plain), scalar.key_column)
            }
            Mode::Comment => (Some(Exposure::Comment), None),
            Mode::Block(_) => (Some(Exposure::Block), None),
            _ => (None, None),
        };
        (self.column, self.dashes) = (1, None);
        // Text that is indented as far as it starts is meant as YAML, and stays below its parent.
        let is_contained =
            indent > 0 && column.map_or(self.structure.encloses(indent), |column| indent >= column);
        exposure.filter(|_| !is_contained && !self.structure.is_given_up())
    }
}
