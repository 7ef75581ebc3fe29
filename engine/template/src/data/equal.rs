use super::Val;
use crate::limits::Limit;
use crate::meter::{self, BYTES_PER_STEP};

/// Go's `reflect.DeepEqual`: the types must be the same too, so `1` is not an `int64` 1 from the data.
pub fn deep_equal(a: &Val, b: &Val) -> Result<bool, Limit> {
    equal_at(a, b, 0)
}

fn equal_at(a: &Val, b: &Val, depth: usize) -> Result<bool, Limit> {
    meter::visit(depth)?;
    let all_equal = |pairs: &mut dyn Iterator<Item = (&Val, &Val)>| {
        for (a, b) in pairs {
            if !equal_at(a, b, depth + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    Ok(match (a, b) {
        (Val::Missing | Val::Nil, Val::Missing | Val::Nil) => true,
        (Val::Bool(a), Val::Bool(b)) => a == b,
        (Val::Int(a, a_type), Val::Int(b, b_type)) => a == b && a_type == b_type,
        (Val::Uint(a, a_type), Val::Uint(b, b_type)) => a == b && a_type == b_type,
        (Val::Float(a), Val::Float(b)) => a == b,
        (Val::Complex(a, a_imaginary), Val::Complex(b, b_imaginary)) => a == b && a_imaginary == b_imaginary,
        (Val::String(a), Val::String(b)) => {
            meter::work(a.len().min(b.len()) / (4 * BYTES_PER_STEP))?;
            a == b
        }
        (Val::Named(a), Val::Named(b)) => a == b,
        (Val::List(a), Val::List(b)) | (Val::Pairs(a), Val::Pairs(b)) => {
            let alike = (a.element(), a.is_nil(), a.len()) == (b.element(), b.is_nil(), b.len());
            a.is_same(b) || (alike && all_equal(&mut a.iter().zip(b.iter()))?)
        }
        (Val::Dict(a), Val::Dict(b)) if a.is_same(b) => true,
        (Val::Dict(a), Val::Dict(b))
            if (a.element(), a.is_nil(), a.len()) == (b.element(), b.is_nil(), b.len()) =>
        {
            meter::work(a.len())?;
            let (a, b) = (a.entries(), b.entries());
            a.iter().zip(&b).all(|(a, b)| a.0 == b.0)
                && all_equal(&mut a.iter().zip(&b).map(|(a, b)| (&a.1, &b.1)))?
        }
        (Val::Object(a), Val::Object(b)) if a.type_name() == b.type_name() => {
            all_equal(&mut a.fields().iter().zip(&b.fields()).map(|(a, b)| (&a.1, &b.1)))?
        }
        _ => false,
    })
}
