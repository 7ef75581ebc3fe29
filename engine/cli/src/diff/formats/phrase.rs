//! Lines of a report, in which the project's text is kept apart from our words and cannot do harm.

use crate::report::inert;

/// The most characters shown of a name or a field, and of a sentence.
const NAME_CHARS: usize = 160;
const PROSE_CHARS: usize = 500;

/// What a piece of a phrase is. All but `Words` come from the project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Words,
    /// A reason or a message, which may quote the project.
    Prose,
    Name,
    Field,
    Old,
    New,
}

/// One line. Its texts are short and have no control characters.
#[derive(Clone, Default)]
pub struct Phrase(pub Vec<(Role, String)>);

impl Phrase {
    pub fn of(words: impl Into<String>) -> Self {
        Self::default().words(words)
    }

    pub fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push((Role::Words, words.into()));
        self
    }

    pub fn quote(mut self, role: Role, text: &str) -> Self {
        self.0.push((role, clipped(text, if role == Role::Prose { PROSE_CHARS } else { NAME_CHARS })));
        self
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    /// Adds "a, b and 5 more".
    pub fn list(mut self, items: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        // "And 1 more" is no shorter than the one.
        let (all, shown) =
            (items.len(), if items.len() <= most.saturating_add(1) { items.len() } else { most });
        for (index, item) in items.take(shown).enumerate() {
            self = if index == 0 { self } else { self.words(", ") }.then(item);
        }
        if shown < all { self.words(format!(" and {} more", number(all - shown))) } else { self }
    }

    pub fn spell(&self, piece: impl Fn(Role, &str) -> String) -> String {
        self.0.iter().map(|(role, text)| piece(*role, text)).collect()
    }
}

/// What a line of an excerpt is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Same,
    Removed,
    Added,
    /// It stands for lines that are not shown.
    Gap,
}

impl Sign {
    pub fn symbol(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Gap => '…',
        }
    }
}

/// Lines that are shown as they are, such as a line diff. They are short and have no control characters.
pub type Excerpt = Vec<(Sign, String)>;

/// Harmless, and without its middle if it is too long: both ends of a name or a field tell which it is.
pub fn clipped(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return inert(text);
    }
    let (start, end) = (text.chars().take(most - most / 3), text.chars().skip(length + 1 - most / 3));
    inert(&String::from_iter(start.chain(['…']).chain(end)))
}

/// With commas: "1,000".
pub fn number(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// "1 tenant", "2 tenants", "2 entries".
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", number(count)),
        (_, None) => format!("{} {noun}s", number(count)),
    }
}
