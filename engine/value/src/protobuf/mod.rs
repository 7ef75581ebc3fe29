//! Protobuf's wire format, and `google.protobuf.Struct` as a [`Map`](crate::Map).
//!
//! A `Struct` is checked once and then kept as its bytes. Each level is decoded when it is first read, and one
//! that was never changed is written out again by copying. So a function pays for what it looks at.

mod read;
mod structs;
mod write;

pub use read::{Error, Field, Fields, fields};
pub use structs::{Decoder, peek_text};
pub(crate) use structs::{decode_entries, decode_entry};
pub use write::Writer;

/// The field numbers of a map's entries and of `google.protobuf.Value`.
mod number {
    pub const ENTRIES: u32 = 1;
    pub const ITEMS: u32 = 1;
    pub const KEY: u32 = 1;
    pub const VALUE: u32 = 2;

    pub const NULL: u32 = 1;
    pub const NUMBER: u32 = 2;
    pub const STRING: u32 = 3;
    pub const BOOL: u32 = 4;
    pub const STRUCT: u32 = 5;
    pub const LIST: u32 = 6;
}
