//! Anchors, aliases and tags.

use std::collections::BTreeMap;

use super::tree::Id;
use super::{Parser, Result, Tag};
use crate::yaml::ErrorKind;

const CORE_PREFIX: &str = "tag:yaml.org,2002:";

/// The anchors so far. A name refers to its latest use, whose node is unknown until it is complete.
#[derive(Default)]
pub(super) struct Anchors<'a> {
    latest: BTreeMap<&'a str, usize>,
    nodes: Vec<Option<Id>>,
}

/// The anchor and the tag before a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties {
    anchor: Option<usize>,
    tag: Option<Tag>,
}

impl Properties {
    pub fn any(self) -> bool {
        self.anchor.is_some() || self.tag.is_some()
    }

    /// Both sets together; a node has at most one anchor and one tag.
    pub fn and(self, other: Self, at: usize) -> Result<Self> {
        match (self.anchor.and(other.anchor), self.tag.and(other.tag)) {
            (Some(_), _) => Err(ErrorKind::InvalidAnchor.at(at)),
            (_, Some(_)) => Err(ErrorKind::InvalidTag.at(at)),
            _ => Ok(Self { anchor: self.anchor.or(other.anchor), tag: self.tag.or(other.tag) }),
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_uri_byte(byte: u8) -> bool {
    is_name_byte(byte) || b";/?:@&=+$,.!~*'()[]%".contains(&byte)
}

impl<'a> Parser<'a> {
    /// Reads any properties and moves to the token after them.
    #[inline]
    pub(super) fn properties(&mut self, across_lines: bool) -> Result<Properties> {
        let (start, mut properties) = (self.cursor.at, Properties::default());
        while across_lines || self.cursor.line_start <= start {
            match self.cursor.peek() {
                b'&' if properties.anchor.is_none() => {
                    let name = self.anchor_name()?;
                    properties.anchor = Some(self.anchors.nodes.len());
                    self.anchors.latest.insert(name, self.anchors.nodes.len());
                    self.anchors.nodes.push(None);
                }
                b'!' if properties.tag.is_none() => properties.tag = Some(self.tag()?),
                _ => break,
            }
            self.cursor.entry_allowed = false;
            self.cursor.skip_to_token()?;
        }
        Ok(properties)
    }

    /// Gives a complete node its properties.
    #[inline]
    pub(super) fn apply(&mut self, properties: Properties, node: Id) -> Result<Id> {
        if properties.any() && self.builder.is_alias(node) {
            return Err(ErrorKind::InvalidAnchor.at(self.builder.span(node).start));
        }
        if let Some(anchor) = properties.anchor {
            self.anchors.nodes[anchor] = Some(node);
        }
        if let Some(tag) = properties.tag {
            self.builder.set_tag(node, tag);
        }
        Ok(node)
    }

    pub(super) fn alias(&mut self) -> Result<Id> {
        let start = self.cursor.at;
        let name = self.anchor_name()?;
        let anchor = *self.anchors.latest.get(name).ok_or(ErrorKind::UnknownAnchor.at(start))?;
        let target = self.anchors.nodes[anchor].ok_or(ErrorKind::RecursiveAlias.at(start))?;
        self.builder.alias(target, start..self.cursor.at)
    }

    /// Reads `&name` or `*name`.
    pub(super) fn anchor_name(&mut self) -> Result<&'a str> {
        let cursor = &mut self.cursor;
        let start = cursor.at;
        cursor.at += 1;
        cursor.skip_while(is_name_byte);
        let ends_well = cursor.is_separation(cursor.at) || b"?:,]}%@`".contains(&cursor.peek());
        if cursor.at == start + 1 || !ends_well {
            return Err(ErrorKind::InvalidAnchor.at(start));
        }
        Ok(&cursor.text[start + 1..cursor.at])
    }

    pub(super) fn tag(&mut self) -> Result<Tag> {
        let start = self.cursor.at;
        let name = self.tag_name().filter(|_| self.cursor.is_separation(self.cursor.at));
        let name = name.ok_or(ErrorKind::InvalidTag.at(start))?;
        let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        if !name.split('%').skip(1).all(is_escape) {
            return Err(ErrorKind::InvalidTag.at(start));
        }
        Ok(match name.strip_prefix(CORE_PREFIX) {
            Some("str") => Tag::Str,
            Some("int") => Tag::Int,
            Some("float") => Tag::Float,
            Some("bool") => Tag::Bool,
            Some("null") => Tag::Null,
            Some("binary") => Tag::Binary,
            Some("timestamp") => Tag::Timestamp,
            Some("merge") => Tag::Merge,
            _ if name == "!" => Tag::NonSpecific,
            _ => Tag::Other,
        })
    }

    /// Reads `!<name>`, `!handle!suffix` or `!suffix`, and gives the tag in full.
    fn tag_name(&mut self) -> Option<String> {
        let cursor = &mut self.cursor;
        let start = cursor.at;
        if cursor.byte(start + 1) == b'<' {
            cursor.at += 2;
            cursor.skip_while(is_uri_byte);
            let name = &cursor.text[start + 2..cursor.at];
            if name.is_empty() || cursor.peek() != b'>' {
                return None;
            }
            cursor.at += 1;
            return Some(name.to_owned());
        }
        cursor.at += 1;
        cursor.skip_while(is_name_byte);
        let handle_end = if cursor.peek() == b'!' { cursor.at + 1 } else { start + 1 };
        cursor.skip_while(is_uri_byte);
        let (handle, suffix) = (&cursor.text[start..handle_end], &cursor.text[handle_end..cursor.at]);
        if suffix.is_empty() {
            return (handle == "!").then(|| handle.to_owned());
        }
        let mut handles = self.tag_handles.iter().chain(&[("!", "!"), ("!!", CORE_PREFIX)]);
        handles.find(|(name, _)| *name == handle).map(|(_, prefix)| [prefix, suffix].concat())
    }
}
