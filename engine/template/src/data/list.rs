use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::{Element, Text, UintType, Val, teardown};
use crate::limits::Limit;
use crate::meter::{self, Held};

const OVERHEAD: usize = size_of::<Inner>() + 32;

/// A Go slice.
#[derive(Clone, Debug)]
pub struct List(Rc<Inner>);

#[derive(Debug)]
struct Inner {
    element: Element,
    nil: bool,
    /// What `items` is unpacked from when it is first read.
    source: tenon_value::List,
    items: OnceCell<Vec<Val>>,
    /// Takes the place of `items` once the list has been sorted in place: the only change Sprig can make.
    sorted: OnceCell<Box<List>>,
    held: Held,
}

impl List {
    pub fn new(element: Element, items: Vec<Val>) -> Self {
        let held = Held::new(OVERHEAD + items.capacity() * size_of::<Val>());
        let source = tenon_value::List::new();
        Self(Rc::new(Inner {
            element,
            nil: false,
            source,
            items: items.into(),
            sorted: OnceCell::new(),
            held,
        }))
    }

    pub fn nil(element: Element) -> Self {
        Self::lazy(element, true, tenon_value::List::new())
    }

    pub fn wrap(source: tenon_value::List) -> Self {
        Self::lazy(Element::Any, false, source)
    }

    fn lazy(element: Element, nil: bool, source: tenon_value::List) -> Self {
        let (items, sorted) = (OnceCell::new(), OnceCell::new());
        Self(Rc::new(Inner { element, nil, source, items, sorted, held: Held::new(OVERHEAD) }))
    }

    /// Collects items, and stops as soon as they pass the memory limit.
    pub fn collect(element: Element, items: impl IntoIterator<Item = Val>) -> Result<Self, Limit> {
        let items = items.into_iter();
        Self::allow(items.size_hint().0)?;
        let mut collected = Vec::with_capacity(items.size_hint().0);
        for item in items {
            if collected.len() % 1024 == 1023 {
                Self::allow(collected.len())?;
            }
            collected.push(item);
        }
        Ok(Self::new(element, collected))
    }

    /// A `[]string`.
    pub fn of_strings<T: Into<Text>>(items: impl IntoIterator<Item = T>) -> Result<Self, Limit> {
        Self::collect(Element::String, items.into_iter().map(|item| Val::String(item.into())))
    }

    /// A `[]byte`.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self, Limit> {
        Self::collect(Element::Byte, bytes.iter().map(|&byte| Val::Uint(byte.into(), UintType::Uint8)))
    }

    /// Fails if a list of this length may not be made.
    pub fn allow(length: usize) -> Result<(), Limit> {
        meter::allow_memory(length.saturating_mul(size_of::<Val>()))
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn is_nil(&self) -> bool {
        self.0.nil
    }

    pub fn len(&self) -> usize {
        self.0.items.get().map_or(self.0.source.len(), Vec::len)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The bytes of a `[]byte`.
    pub fn as_bytes(&self) -> Option<Vec<u8>> {
        (self.element() == Element::Byte)
            .then(|| self.iter().filter_map(Val::as_integer).map(|b| b as u8).collect())
    }

    /// The data that this wraps, as long as nothing has been taken out that could since have changed.
    pub fn untouched(&self) -> Option<&tenon_value::List> {
        (self.0.items.get().is_none() && !self.0.nil).then_some(&self.0.source)
    }

    /// Sorts a `[]string` for everyone who holds it.
    pub fn sort_strings(&self) {
        if self.0.sorted.get().is_none() {
            let mut items = self.to_vec();
            items.sort_by(|a, b| a.as_text().cmp(&b.as_text()));
            _ = self.0.sorted.set(Box::new(Self::new(self.element(), items)));
        }
    }
}

impl Deref for List {
    type Target = [Val];

    fn deref(&self) -> &[Val] {
        let Inner { source, items, sorted, held, .. } = &*self.0;
        if let Some(sorted) = sorted.get() {
            return sorted;
        }
        items.get_or_init(|| {
            held.add(source.len() * size_of::<Val>());
            source.iter().map(Val::wrap).collect()
        })
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let Some(items) = self.items.take() {
            teardown::drop_contents(items.into_iter());
        }
    }
}
