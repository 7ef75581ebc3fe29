//! The notation in which the library declares its functions: `list<A>.indexOf(A) -> int`.

use crate::cel::types::Type;

pub struct Signature<'t> {
    pub name: &'t str,
    pub is_method: bool,
    pub parameters: Vec<Type<'static>>,
    pub result: Type<'static>,
}

impl<'t> Signature<'t> {
    /// Panics on a malformed one: all are our own, and any test of an expression reads them all.
    pub fn parse(text: &'t str) -> Self {
        Self::read(text).unwrap_or_else(|| panic!("the signature `{text}` is malformed"))
    }

    fn read(text: &'t str) -> Option<Self> {
        let (name, rest) = text.split_once('(')?;
        let (parameters, result) = rest.split_once(") -> ")?;
        // What stands before a dot is the target if it is a type, and otherwise a namespace.
        let method = name.split_once('.').and_then(|(target, name)| Some((read_type(target)?, name)));
        let (target, name) = method.map_or((None, name), |(target, name)| (Some(target), name));
        let parameters = parameters.split_terminator(", ").map(read_type);
        Some(Self {
            name,
            is_method: target.is_some(),
            parameters: target.into_iter().map(Some).chain(parameters).collect::<Option<_>>()?,
            result: read_type(result)?,
        })
    }
}

fn read_type(text: &str) -> Option<Type<'static>> {
    match text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, "")) {
        ("A", "") => Some(Type::Parameter(0)),
        ("B", "") => Some(Type::Parameter(1)),
        ("dyn", "") => Some(Type::Dyn),
        ("list", item) => read_type(item).map(Type::list),
        ("optional", value) => read_type(value).map(Type::optional),
        ("map", entry) => {
            let (key, value) = entry.split_once(',')?;
            Some(Type::map(read_type(key)?, read_type(value)?))
        }
        (name, _) => Type::named(name),
    }
}
