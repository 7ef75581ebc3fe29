use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use ecow::EcoBytes;
use tenon_value::Str;
use tenon_value::go::text::lossy;

use crate::meter::{self, Held};

/// A Go string: bytes that are usually, but not always, UTF-8.
#[derive(Clone)]
pub struct Text(Storage);

#[derive(Clone)]
enum Storage {
    /// Short, or shared with the data or the program: it costs the render nothing.
    Free(EcoBytes),
    Made(Rc<(Vec<u8>, Held)>),
}

impl Text {
    /// Shares bytes that outlive the render.
    pub fn shared(bytes: EcoBytes) -> Self {
        Self(Storage::Free(bytes))
    }

    /// The text, with U+FFFD for each byte that is not UTF-8. Whoever asks goes on to read it all, which counts.
    pub fn lossy(&self) -> Cow<'_, str> {
        meter::count(self.len() / 16);
        lossy(self)
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::shared(EcoBytes::new())
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Free(bytes) => bytes,
            Storage::Made(made) => &made.0,
        }
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        const OVERHEAD: usize = 64;
        EcoBytes::try_inline(&bytes).map(Self::shared).unwrap_or_else(|| {
            let held = Held::new(OVERHEAD + bytes.capacity());
            Self(Storage::Made(Rc::new((bytes, held))))
        })
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        EcoBytes::try_inline(bytes).map_or_else(|| bytes.to_vec().into(), Self::shared)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&Str> for Text {
    fn from(text: &Str) -> Self {
        Self::shared(text.clone().into())
    }
}

impl Borrow<[u8]> for Text {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lossy().fmt(f)
    }
}
