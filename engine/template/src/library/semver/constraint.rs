//! Constraints such as `>=1.29, <2 || 3.x`.

use super::version::{Parts, Version, is_number};

/// Whether a version meets a constraint; nothing if the constraint is malformed.
pub fn matches(constraint: &str, version: &Version) -> Option<bool> {
    let mut any = false;
    for alternative in constraint.split("||") {
        let terms = parse_terms(alternative)?;
        // A prerelease matches only where the constraint itself mentions one.
        let eligible =
            version.prerelease.is_empty() || terms.iter().any(|term| !term.bound.prerelease.is_empty());
        any |= eligible && terms.iter().all(|term| term.admits(version));
    }
    Some(any)
}

struct Term<'t> {
    operator: &'t str,
    bound: Version,
    /// How many of its numbers were given: 2 for `1.2` and `1.2.x`, 0 for `*`.
    given: usize,
}

/// Terms are separated by white space or one comma, and `a - b` is `>=a, <=b`.
fn parse_terms(text: &str) -> Option<Vec<Term<'_>>> {
    const OPERATORS: [&str; 12] = ["!=", ">=", "=>", "<=", "=<", "~>", "=", ">", "<", "~", "^", ""];
    let (mut terms, mut rest) = (Vec::<Term<'_>>::new(), text.trim_ascii());
    loop {
        let range_end =
            rest.strip_prefix('-').filter(|after| after.starts_with(|c: char| c.is_ascii_whitespace()));
        let (operator, after) = match (range_end, terms.last_mut()) {
            (Some(after), Some(start)) if start.operator.is_empty() => {
                start.operator = ">=";
                ("<=", after)
            }
            _ => OPERATORS.iter().find_map(|operator| Some((*operator, rest.strip_prefix(operator)?)))?,
        };
        let after = after.trim_ascii_start();
        let (version, after) =
            after.split_at(after.find(|c: char| c == ',' || c.is_ascii_whitespace()).unwrap_or(after.len()));
        terms.push(Term::new(operator, version)?);
        if after.is_empty() {
            return Some(terms);
        }
        let after = after.trim_ascii_start();
        rest = after.strip_prefix(',').unwrap_or(after).trim_ascii_start();
    }
}

impl<'t> Term<'t> {
    fn new(operator: &'t str, text: &str) -> Option<Self> {
        let parts = Parts::of(text)?;
        let is_pattern =
            |part: &&str| !part.is_empty() && part.bytes().all(|byte| b"0123456789xX*".contains(&byte));
        let given = parts.numbers.iter().take_while(|part| !matches!(**part, "x" | "X" | "*")).count();
        let mut numbers = [0; 3];
        for (number, digits) in numbers.iter_mut().zip(&parts.numbers[..given]) {
            *number = digits.parse().ok().filter(|_| is_number(digits))?;
        }
        let bound = Version::new(numbers, parts.prerelease, "", "");
        parts.numbers.iter().all(is_pattern).then_some(Self { operator, bound, given })
    }

    fn admits(&self, version: &Version) -> bool {
        let (bound, order) = (&self.bound, version.compare(&self.bound));
        let leading = |count: usize| version.numbers[..count].cmp(&bound.numbers[..count]);
        let is_partial = matches!(self.given, 1 | 2);
        match self.operator {
            "" | "=" if self.given == 3 => order.is_eq(),
            "" | "=" | "~" | "~>" => {
                let matches_all = bound.numbers == [0; 3] && !is_partial;
                order.is_ge() && (matches_all || leading(if self.given == 1 { 1 } else { 2 }).is_eq())
            }
            "^" => {
                let first_not_zero =
                    bound.numbers.iter().position(|&number| number > 0).map_or(3, |index| index + 1);
                order.is_ge()
                    && leading(if is_partial { first_not_zero.min(self.given) } else { first_not_zero })
                        .is_eq()
            }
            "!=" if self.given == 2 => leading(2).is_ne() || version.prerelease != bound.prerelease,
            "!=" if is_partial => leading(1).is_ne(),
            "!=" => order.is_ne(),
            ">" if is_partial => leading(self.given).is_gt(),
            ">" => order.is_gt(),
            "<" => order.is_lt(),
            ">=" | "=>" => order.is_ge(),
            _ if self.given == 3 => order.is_le(),
            _ => leading(if self.given == 1 { 1 } else { 2 }).is_le(),
        }
    }
}
