//! A Kubernetes quantity as a float, to the last bit: `100m` is 100 times 0.001, and `1.5Gi` is counted in
//! billionths and then multiplied by 1e-9.

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The finest power of ten that a quantity holds.
const NANO: i64 = -9;

/// More zeros than this make any float infinite.
const MAX_ZEROS: usize = 400;

pub fn approximate(text: &str) -> Option<f64> {
    let (written, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
    let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
    let whole = Some(written.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    let place = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    let (tens, twos) = match (place(&DECIMAL), place(&BINARY)) {
        (Some(place), _) => (3 * place as i64 + NANO, 0),
        (_, Some(place)) => (0, 10 * (place + 1)),
        _ => (i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32), 0),
    };
    let (all, scale) = (format!("{whole}{fraction}"), tens - fraction.len() as i64);
    let fits_64_bits = match twos {
        0 => all.len() <= 18 && scale >= NANO,
        _ => fraction.is_empty() && whole.len() + twos * 3 / 10 <= 14,
    };
    let size = match () {
        () if text.is_empty() => return None,
        () if fits_64_bits => (all.parse::<u64>().ok()? << twos) as f64 * power_of_ten(scale),
        () if written.is_empty() && fraction.is_empty() => return None,
        () => in_billionths(&times_power_of_two(&all, twos), scale, twos > 0)?,
    };
    Some(if text.starts_with('-') { 0.0 - size } else { size })
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// What is finer than a billionth is rounded up, and a binary quantity stops at the largest `int64`.
fn in_billionths(digits: &str, scale: i64, is_binary: bool) -> Option<f64> {
    let digits = digits.trim_start_matches('0');
    if digits.is_empty() {
        return Some(0.0 * power_of_ten(scale));
    }
    let billionths = match usize::try_from(scale - NANO) {
        Ok(zeros) => format!("{digits}{}", "0".repeat(zeros.min(MAX_ZEROS))),
        Err(_) => {
            let (kept, cut) = digits.split_at(digits.len().saturating_sub((NANO - scale) as usize));
            multiply_and_add(kept, 1, cut.bytes().any(|digit| digit != b'0').into())
        }
    };
    let is_too_large =
        !billionths.parse::<u128>().is_ok_and(|count| count <= i64::MAX as u128 * 1_000_000_000);
    if is_binary && is_too_large {
        return Some(i64::MAX as f64);
    }
    Some(billionths.parse::<f64>().ok()? * power_of_ten(NANO))
}

fn times_power_of_two(digits: &str, power: usize) -> String {
    multiply_and_add(digits, 1 << power, 0)
}

fn multiply_and_add(digits: &str, factor: u128, mut carry: u128) -> String {
    let mut reversed = Vec::with_capacity(digits.len());
    for digit in digits.bytes().rev() {
        carry += u128::from(digit - b'0') * factor;
        reversed.push(char::from(b'0' + (carry % 10) as u8));
        carry /= 10;
    }
    carry.to_string().chars().chain(reversed.into_iter().rev()).collect()
}

/// Go's `math.Pow10`, which works from two tables and so rounds twice.
fn power_of_ten(power: i64) -> f64 {
    let exact = |power: i64| format!("1e{power}").parse().unwrap_or(f64::NAN);
    let (coarse, fine) = (exact(power / 32 * 32), exact((power % 32).abs()));
    if power < 0 { coarse / fine } else { coarse * fine }
}
