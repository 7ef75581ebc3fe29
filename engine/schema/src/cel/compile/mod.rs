//! Turns text into a [`Node`], checking types on the way as the server does when it installs a CRD.

mod calls;
mod literals;
mod macros;

use cel::common::ast::{Expr, IdedExpr};
use cel::parser::PrattParser;
use tenon_value::closest;

use super::deeper;
use super::predicate::Declarations;
use super::protobuf::Message;
use super::shape::{Fields, escape, unescape};
use super::tree::{Access, Node, Op};
use super::types::{BOOL, INT, PLAIN_NAMES, Type};
use super::val::Val;

const MAX_CHARACTERS: usize = 100_000;
const MAX_DEPTH: u16 = 250;
/// The parser lets a chain such as `a + b + c` grow without bound. A little slack is for the balanced tree
/// that it makes of `&&` and `||`, which the server does not count.
const MAX_TREE_DEPTH: u16 = MAX_DEPTH + 16;

/// The parser recurses with large frames, and cannot be made to ask for more stack as it goes.
const PARSER_STACK_PER_LEVEL: usize = 64 << 10;
/// For dropping the syntax tree of a long chain.
const PARSER_STACK_PER_BYTE: usize = 512;

/// The names of types that an expression can use, besides the plain ones.
const TYPE_NAMES: [&str; 5] =
    ["list", "map", "null_type", "google.protobuf.Timestamp", "google.protobuf.Duration"];
const KUBERNETES_TYPE_NAMES: [&str; 3] = ["optional_type", "net.IP", "net.CIDR"];

/// Which libraries and settings an expression has.
#[derive(Clone, Copy)]
pub enum Dialect {
    Kubernetes,
    /// cel-go's defaults: no optionals or other extensions, literals of mixed types, and no work done ahead.
    Standard(&'static Declarations),
}

impl Dialect {
    fn is_kubernetes(self) -> bool {
        matches!(self, Self::Kubernetes)
    }

    /// The type, or the value of an enum, that has this name.
    fn constant<'s>(self, name: &str) -> Option<Typed<'s>> {
        let find = |names: &[&'static str]| names.iter().copied().find(|known| *known == name).map(Val::Type);
        let value = find(&PLAIN_NAMES).or_else(|| find(&TYPE_NAMES)).or_else(|| match self {
            Self::Kubernetes => find(&KUBERNETES_TYPE_NAMES),
            Self::Standard(Declarations { messages, constants, .. }) => {
                let constant = constants.iter().find(|(known, _)| *known == name);
                let message = messages.iter().find_map(|message| find(&[message.name]));
                message.or(constant.map(|(_, value)| Val::Int(*value)))
            }
        });
        value.map(Typed::constant)
    }
}

type Checked<T> = Result<T, String>;

pub struct Typed<'s> {
    pub node: Node,
    pub of: Type<'s>,
}

pub struct Compiled<'s> {
    pub root: Typed<'s>,
    /// For each variable, whether the expression names it.
    pub uses: Vec<bool>,
    /// The memory that its regular expressions take.
    pub pattern_bytes: usize,
}

pub fn compile<'s>(text: &str, variables: &[(&str, Type<'s>)]) -> Checked<Compiled<'s>> {
    compile_in(Dialect::Kubernetes, text, variables)
}

pub fn compile_in<'s>(dialect: Dialect, text: &str, variables: &[(&str, Type<'s>)]) -> Checked<Compiled<'s>> {
    if text.chars().count() > MAX_CHARACTERS {
        return Err(format!("it is longer than {MAX_CHARACTERS} characters"));
    }
    let levels = text.bytes().filter(u8::is_ascii_punctuation).count().min(MAX_DEPTH.into());
    let stack = (levels + 4) * PARSER_STACK_PER_LEVEL + text.len() * PARSER_STACK_PER_BYTE;
    stacker::maybe_grow(stack, stack, || {
        let syntax = parse(text, dialect)?;
        let scope = variables.iter().map(|(name, of)| ((*name).to_owned(), of.clone())).collect();
        let mut compiler = Compiler {
            dialect,
            has_exists_one: dialect.is_kubernetes() || text.contains("exists_one"),
            scope,
            uses: vec![false; variables.len()],
            mixes_types: !dialect.is_kubernetes(),
            last_list: Vec::new(),
            pattern_bytes: 0,
            depth: 0,
        };
        let root = compiler.expression(&syntax)?;
        Ok(Compiled { root, uses: compiler.uses, pattern_bytes: compiler.pattern_bytes })
    })
}

/// Whether the reason for which an expression was refused is its syntax, and not a limit of ours.
pub fn is_syntax_error(why: &str) -> bool {
    why.contains("it is malformed") && !why.to_lowercase().contains("recursion")
}

fn parse(text: &str, dialect: Dialect) -> Checked<IdedExpr> {
    let parser = PrattParser::new()
        .max_recursion_depth(MAX_DEPTH)
        .enable_optional_syntax(dialect.is_kubernetes())
        .enable_ident_escape_syntax(!dialect.is_kubernetes());
    parser.parse(text).map_err(|failure| match failure.errors.first() {
        Some(error) => format!("it is malformed at {}:{}: {}", error.pos.0, error.pos.1, error.msg),
        None => "it is malformed".to_owned(),
    })
}

struct Compiler<'s> {
    dialect: Dialect,
    /// The parser expands `existsOne` too, which standard CEL lacks; only the text tells the two apart.
    has_exists_one: bool,
    /// The variables, outermost first, as they will stand on the evaluator's stack.
    scope: Vec<(String, Type<'s>)>,
    uses: Vec<bool>,
    /// Whether literals may hold items of several types, as in Kubernetes they may only within a call of `format`.
    mixes_types: bool,
    /// The types of the items of the list literal that was compiled last.
    last_list: Vec<Type<'s>>,
    pattern_bytes: usize,
    depth: u16,
}

impl<'s> Typed<'s> {
    fn new(op: Op, of: Type<'s>) -> Self {
        Self { node: op.into(), of }
    }

    fn constant(value: Val<'static>) -> Self {
        let of = Type::Named(value.type_name());
        Self::new(Op::Constant(value), of)
    }
}

impl<'s> Compiler<'s> {
    fn expression(&mut self, syntax: &IdedExpr) -> Checked<Typed<'s>> {
        if self.depth == MAX_TREE_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
        }
        self.depth += 1;
        let compiled = deeper(|| self.any_kind(syntax));
        self.depth -= 1;
        compiled
    }

    fn any_kind(&mut self, syntax: &IdedExpr) -> Checked<Typed<'s>> {
        match &syntax.expr {
            Expr::Literal(literal) => Ok(Typed::constant(literals::scalar(literal))),
            Expr::Ident(name) => self.name(name),
            Expr::Select(select) => match dotted_name(syntax).and_then(|name| self.dialect.constant(&name)) {
                Some(named) => Ok(named),
                None => self.select(
                    &select.operand,
                    &select.field,
                    if select.test { Access::Test } else { Access::Plain },
                ),
            },
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(comprehension) => self.expanded_macro(comprehension),
            Expr::Struct(_) | Expr::Unspecified => Err("it builds a protobuf message".to_owned()),
        }
    }

    fn condition(&mut self, syntax: &IdedExpr) -> Checked<Node> {
        let Typed { node, of } = self.expression(syntax)?;
        of.common(&BOOL).map(|_| node).ok_or_else(|| format!("a condition is {of}, not bool"))
    }

    fn name(&mut self, name: &str) -> Checked<Typed<'s>> {
        let name = name.trim_start_matches('.');
        let Some(slot) = self.scope.iter().rposition(|(declared, _)| declared == name) else {
            let known = self.scope.iter().map(|(name, _)| name.as_str());
            return self
                .dialect
                .constant(name)
                .ok_or_else(|| format!("there is no variable `{name}`{}", hint(name, known)));
        };
        if let Some(is_used) = self.uses.get_mut(slot) {
            *is_used = true;
        }
        Ok(Typed::new(Op::Variable(slot), self.scope[slot].1.clone()))
    }

    fn select(&mut self, operand: &IdedExpr, name: &str, access: Access) -> Checked<Typed<'s>> {
        let operand = self.expression(operand)?;
        let property = unescape(name);
        let of = step(&operand.of, access, |container| match container {
            Type::Open if !self.dialect.is_kubernetes() => Ok(Type::Dyn),
            Type::Dyn | Type::Open => Ok(container.clone()),
            Type::Map(_, value) => Ok((**value).clone()),
            Type::Object(fields) => field_type(fields, name, &property),
            Type::Message(message) => message_field_type(message, name),
            _ => Err(format!("{container} has no fields, so none called `{name}`")),
        })?;
        let operand = Box::new(operand.node.within_path());
        Ok(Typed::new(Op::Select { operand, name: name.into(), property: (*property).into(), access }, of))
    }

    fn index(&mut self, operand: &IdedExpr, key: &IdedExpr, access: Access) -> Checked<Typed<'s>> {
        let (operand, key) = (self.expression(operand)?, self.expression(key)?);
        let of = step(&operand.of, access, |container| match container {
            // Only a map takes such a key, and cel-go leaves the type of its values for the next call to settle.
            Type::Dyn if !self.dialect.is_kubernetes() && key.of.common(&INT).is_none() => Ok(Type::Open),
            Type::Dyn | Type::Open => Ok(container.clone()),
            Type::List(item) if key.of.common(&INT).is_some() => Ok((**item).clone()),
            Type::Map(keys, value) if key.of.common(keys).is_some() => Ok((**value).clone()),
            _ => Err(format!("{container} cannot be indexed by {}", key.of)),
        })?;
        let operands = Box::new([operand.node.within_path(), key.node.within_path()]);
        Ok(Typed::new(Op::Index { operands, access }, of))
    }
}

/// The type of one step of a path, given how to look into a container.
fn step<'s>(
    operand: &Type<'s>,
    access: Access,
    look_into: impl FnOnce(&Type<'s>) -> Checked<Type<'s>>,
) -> Checked<Type<'s>> {
    let (found, is_optional) = match operand {
        Type::Optional(container) => (look_into(container)?, true),
        _ => (look_into(operand)?, access == Access::Optional),
    };
    Ok(match access {
        Access::Test => BOOL,
        _ if is_optional => Type::optional(found),
        _ => found,
    })
}

fn field_type<'s>(fields: &'s Fields, name: &str, property: &str) -> Checked<Type<'s>> {
    let is_well_written = !name.contains("__") || escape(property) == name;
    let Some(shape) = fields.get(property).filter(|_| is_well_written) else {
        let known: Vec<_> = fields.names().map(escape).collect();
        return Err(format!(
            "the schema has no field `{name}`{}",
            hint(name, known.iter().map(String::as_str))
        ));
    };
    Type::of(shape).ok_or_else(|| format!("the schema gives the field `{name}` no type"))
}

fn message_field_type<'s>(message: &Message, name: &str) -> Checked<Type<'s>> {
    message.field(name).map(|of| of.static_type()).ok_or_else(|| {
        let known = message.fields.iter().map(|(name, _)| *name);
        format!("{} has no field `{name}`{}", message.name, hint(name, known))
    })
}

fn hint<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> String {
    closest(name, known).map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default()
}

/// `a.b.c` as one name, which may be that of a type or of a function's namespace.
fn dotted_name(mut syntax: &IdedExpr) -> Option<String> {
    const MAX_PARTS: usize = 6;
    let mut name = String::new();
    for _ in 0..MAX_PARTS {
        match &syntax.expr {
            Expr::Ident(first) => return Some(first.trim_start_matches('.').to_owned() + &name),
            Expr::Select(select) if !select.test => {
                (name, syntax) = (format!(".{}{name}", select.field), &select.operand)
            }
            _ => break,
        }
    }
    None
}
