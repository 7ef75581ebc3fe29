//! Numbers as Go's `strconv` reads and writes them.

/// Reads an integer literal: a sign, a base prefix (a bare `0` means octal), and `_` between digits.
///
/// The result covers both `int64` and `uint64`; callers narrow it.
pub fn parse_int(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', _, ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', _, ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        [b'1'..=b'9', ..] => (10, unsigned),
        _ => return None,
    };
    if digits.ends_with('_') || digits.contains("__") {
        return None;
    }
    let magnitude = digits.chars().filter(|&c| c != '_').try_fold(0u64, |sum, digit| {
        sum.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into())
    })?;
    match text.as_bytes()[0] {
        b'-' => i64::try_from(-i128::from(magnitude)).ok().map(i128::from),
        b'+' => i64::try_from(magnitude).ok().map(i128::from),
        _ => Some(magnitude.into()),
    }
}

/// Reads a float as `strconv.ParseFloat` does. A number too large for a double is refused.
pub fn parse_float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return text.parse::<f64>().ok().filter(|value| !value.is_nan() || unsigned.len() == text.len());
    }
    let hex = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X"));
    let is_digit = |byte: &u8| byte.is_ascii_digit() || (hex.is_some() && byte.is_ascii_hexdigit());
    let bytes = unsigned.as_bytes();
    let separates_digits = |at: usize| {
        at > 0
            && (is_digit(&bytes[at - 1]) || (hex.is_some() && at == 2))
            && bytes.get(at + 1).is_some_and(is_digit)
    };
    if !memchr::memchr_iter(b'_', bytes).all(separates_digits) {
        return None;
    }
    let value = match hex {
        Some(digits) if text.starts_with('-') => -parse_hex_float(&digits.replace('_', ""))?,
        Some(digits) => parse_hex_float(&digits.replace('_', ""))?,
        None if text.contains('_') => text.replace('_', "").parse().ok()?,
        None => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let mantissa = u128::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    // In two halves, since the power alone may be out of range where the product is not.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// The decimal digits of a finite number, and the power of ten of the first.
#[derive(Debug)]
pub struct Decimal {
    negative: bool,
    digits: String,
    exponent: i32,
}

impl Decimal {
    /// The fewest digits that read back as the same number.
    pub fn shortest(value: impl std::fmt::LowerExp) -> Self {
        Self::from_scientific(&format!("{value:e}"))
    }

    /// The number rounded to a count of significant digits.
    pub fn rounded(value: f64, digits: usize) -> Self {
        // A double has fewer than 800 significant digits, and Rust refuses a very large precision.
        let mut decimal = Self::from_scientific(&format!("{value:.*e}", digits.clamp(1, 800) - 1));
        decimal.digits.extend(std::iter::repeat_n('0', digits.saturating_sub(800)));
        decimal
    }

    fn from_scientific(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        Self {
            negative: mantissa.starts_with('-'),
            digits: mantissa.chars().filter(char::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// Without the zeros at the end of its digits.
    #[must_use]
    pub fn trimmed(mut self) -> Self {
        self.digits.truncate(self.digits.trim_end_matches('0').len().max(1));
        self
    }

    /// Written as `1.5e+06`.
    pub fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{}{first}{point}{rest}e{:+03}", self.sign(), self.exponent)
    }

    /// Written as `1500000`.
    pub fn positional(&self) -> String {
        let (sign, digits) = (self.sign(), &self.digits);
        match usize::try_from(self.exponent).map(|exponent| exponent + 1) {
            Err(_) => format!("{sign}0.{}{digits}", "0".repeat(self.exponent.unsigned_abs() as usize - 1)),
            Ok(whole) if whole >= digits.len() => {
                format!("{sign}{digits}{}", "0".repeat(whole - digits.len()))
            }
            Ok(whole) => format!("{sign}{}.{}", &digits[..whole], &digits[whole..]),
        }
    }

    /// Written as `%g` does: with an exponent when that is below -4, or `threshold` and above.
    pub fn general(&self, threshold: i32) -> String {
        if (-4..threshold).contains(&self.exponent) { self.positional() } else { self.scientific() }
    }

    fn sign(&self) -> &'static str {
        if self.negative { "-" } else { "" }
    }
}

/// The exponent from which the shortest `%g` form is scientific.
pub const SHORTEST_THRESHOLD: i32 = 6;

/// Writes a finite float as `strconv.FormatFloat(value, 'g', -1, bits)` does: `0.5`, `1e+06`.
pub fn format_general(value: impl std::fmt::LowerExp) -> String {
    Decimal::shortest(value).general(SHORTEST_THRESHOLD)
}

/// Writes a finite float as `encoding/json` does: `1000000`, `1e+21`, `1e-7`.
pub fn format_json(value: f64) -> String {
    let decimal = Decimal::shortest(value);
    if (-6..21).contains(&decimal.exponent) {
        decimal.positional()
    } else {
        decimal.scientific().replace("e-0", "e-")
    }
}
