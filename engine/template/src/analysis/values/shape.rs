use std::rc::Rc;

use crate::analysis::text::Text;
use crate::analysis::types::Types;

/// A value that may be more things than this may be anything.
const MAX_ATOMS: usize = 48;

/// One thing that a value may be. The numbers are positions in [`Values`](super::Values).
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Unknown,
    /// Missing, or empty in a way that does not matter.
    Absent,
    Bool(bool),
    Integer(i64),
    Text(Text),
    /// What a macro or an included template prints in a `Template` step, which is YAML when printed again.
    Markup(Text, Margin),
    /// A number or a boolean of which only the type is known.
    Of(Types),
    /// A Jinja macro, by its position among those that the walker has met.
    Macro(usize),
    /// A part of the request that a schema describes.
    Place(usize),
    /// A map that the template made.
    Dict(usize),
    /// A list that the template made.
    List(usize),
}

/// Who decides how the lines of [`Atom::Markup`] are indented.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Margin {
    /// In Jinja, they follow the line that it is printed on.
    Floating,
    Fixed,
}

/// All that a value may be. With no atoms there is no such value, as with the items of an empty list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape(Rc<[Atom]>);

impl Shape {
    pub fn unknown() -> Self {
        Atom::Unknown.into()
    }

    pub fn absent() -> Self {
        Atom::Absent.into()
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.0
    }

    /// The one thing that it is, if there is just one.
    pub fn only(&self) -> Option<&Atom> {
        if let [only] = self.atoms() { Some(only) } else { None }
    }

    /// Whether it is certainly missing or empty.
    pub fn is_absent(&self) -> bool {
        self.only() == Some(&Atom::Absent)
    }

    /// The string that it is, if that is certain.
    pub fn constant(&self) -> Option<&str> {
        if let Atom::Text(text) = self.only()? { text.constant().map(|text| text.as_str()) } else { None }
    }

    /// This or that.
    pub fn or(&self, other: &Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            self.clone()
        } else {
            [self.clone(), other.clone()].into_iter().collect()
        }
    }

    /// This where it is present, and else that.
    pub fn or_else(&self, fallback: &Self) -> Self {
        let is_written = |atom: &Atom| matches!(atom, Atom::Bool(_) | Atom::Integer(_) | Atom::Text(_));
        if self.only().is_some_and(is_written) {
            return self.clone();
        }
        Self(self.0.iter().filter(|atom| **atom != Atom::Absent).cloned().collect()).or(fallback)
    }

    /// Whether it counts as true, if that is certain.
    pub fn truth(&self) -> Option<bool> {
        let first = truth(self.0.first()?)?;
        self.0.iter().all(|atom| truth(atom) == Some(first)).then_some(first)
    }

    /// What it may be where it counts as true.
    pub fn when_true(&self) -> Self {
        Self(self.0.iter().filter(|atom| truth(atom) != Some(false)).cloned().collect())
    }
}

fn truth(atom: &Atom) -> Option<bool> {
    match atom {
        Atom::Absent => Some(false),
        Atom::Bool(value) => Some(*value),
        Atom::Integer(value) => Some(*value != 0),
        Atom::Text(text) => text.constant().map(|text| !text.is_empty()),
        _ => None,
    }
}

impl From<Atom> for Shape {
    fn from(atom: Atom) -> Self {
        Self(Rc::new([atom]))
    }
}

impl From<Text> for Shape {
    fn from(text: Text) -> Self {
        Atom::Text(text).into()
    }
}

/// Any one of the shapes.
impl FromIterator<Self> for Shape {
    fn from_iter<I: IntoIterator<Item = Self>>(shapes: I) -> Self {
        let mut atoms = Vec::new();
        for shape in shapes {
            for atom in shape.atoms() {
                if atoms.len() <= MAX_ATOMS && !atoms.contains(atom) {
                    atoms.push(atom.clone());
                }
            }
        }
        if atoms.len() > MAX_ATOMS { Self::unknown() } else { Self(atoms.into()) }
    }
}
