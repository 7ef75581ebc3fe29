//! The values of a running expression. They borrow from the object and from its schema.

use std::net::IpAddr;
use std::sync::Arc;

use tenon_value::go::url::Url;
use tenon_value::{Map, Str};

use super::collections::{List, Mapping};
use super::library::formats::Format;
use super::library::network::Cidr;
use super::library::quantity::Quantity;
use super::library::regex::Pattern;
use super::library::semver::Version;
use super::library::time::Time;
use super::meter::{Fault, Outcome};
use super::protobuf::Message;

#[derive(Clone, Default)]
pub enum Val<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Str),
    Bytes(Arc<[u8]>),
    Timestamp(Time),
    /// In nanoseconds.
    Duration(i64),
    Type(&'static str),
    List(List<'a>),
    Map(Mapping<'a>),
    /// The fields that are set, and the message's type.
    Message(&'a Map, &'static Message),
    Optional(Option<Arc<Val<'a>>>),
    Url(Arc<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    Quantity(Arc<Quantity>),
    Semver(Arc<Version>),
    Format(&'static Format),
    /// A literal string that was compiled along with the call that takes it.
    Pattern(Arc<Pattern>),
}

macro_rules! accessors {
    ($($name:ident: $variant:ident($value:ident) -> $result:ty = $get:expr;)*) => {$(
        pub fn $name(&self) -> Outcome<$result> {
            if let Self::$variant($value) = self { Ok($get) } else { Err(Fault::WrongType) }
        }
    )*};
}

impl<'a> Val<'a> {
    accessors! {
        bool: Bool(value) -> bool = *value;
        int: Int(value) -> i64 = *value;
        double: Double(value) -> f64 = *value;
        text: String(value) -> &str = value;
        bytes: Bytes(value) -> &[u8] = value;
        time: Timestamp(value) -> Time = *value;
        duration: Duration(value) -> i64 = *value;
        list: List(value) -> &List<'a> = value;
        map: Map(value) -> &Mapping<'a> = value;
        optional: Optional(value) -> Option<&Self> = value.as_deref();
        url: Url(value) -> &Url = value;
        ip: Ip(value) -> IpAddr = *value;
        cidr: Cidr(value) -> Cidr = *value;
        quantity: Quantity(value) -> &Quantity = value;
        semver: Semver(value) -> &Version = value;
        format: Format(value) -> &'static Format = value;
    }

    /// The size by which the server prices a call.
    pub fn size(&self) -> usize {
        match self {
            Self::String(text) => text.chars().count(),
            Self::Pattern(pattern) => pattern.size,
            Self::Bytes(bytes) => bytes.len(),
            Self::List(list) => list.len(),
            Self::Map(map) => map.len(),
            Self::Optional(Some(value)) => value.size(),
            Self::Ip(address) => {
                if address.is_ipv4() {
                    4
                } else {
                    16
                }
            }
            Self::Cidr(cidr) => usize::from(cidr.length).div_ceil(8),
            _ => 1,
        }
    }

    /// How much text there is to read in the value itself.
    pub fn byte_count(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Optional(Some(value)) => value.byte_count(),
            Self::Url(url) => [&url.opaque, &url.user, &url.host, &url.path, &url.query, &url.fragment]
                .map(Vec::len)
                .iter()
                .sum(),
            Self::Semver(version) => version.prerelease.len(),
            _ => 0,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) | Self::Pattern(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Type(_) => "type",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Message(_, message) => message.name,
            Self::Optional(_) => "optional_type",
            Self::Url(_) => "kubernetes.URL",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
        }
    }
}

macro_rules! conversions {
    ($($source:ty: |$value:ident| $val:expr;)*) => {$(
        impl<'a> From<$source> for Val<'a> {
            fn from($value: $source) -> Self {
                $val
            }
        }
    )*};
}

conversions! {
    bool: |value| Self::Bool(value);
    i64: |value| Self::Int(value);
    usize: |value| Self::Int(value as i64);
    &str: |value| Self::String(value.into());
    String: |value| Self::String(value.into());
    List<'a>: |value| Self::List(value);
    Vec<Val<'a>>: |value| Self::List(value.into());
    Option<Val<'a>>: |value| Self::Optional(value.map(Arc::new));
}
