use std::cmp::Ordering;

/// Orders keys as go-yaml does: runs of digits by their value, and letters after other characters.
pub fn compare_keys(a: &str, b: &str) -> Ordering {
    let differing = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y);
    let Some(((at, x), y)) = differing else { return a.len().cmp(&b.len()) };
    let shared = &a[..at];
    let digits_before = &shared[shared.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x.cmp(&y),
        (false, false) => {
            // Zeros count for something once the number has begun: 100 comes after 19.
            let begun = (x == '0' || y == '0') && digits_before.contains(|c| c != '0');
            let number = |rest: &str| {
                let digits = rest.bytes().take_while(u8::is_ascii_digit);
                digits.fold((i64::from(begun), 0), |(value, length), digit| {
                    (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), length + 1)
                })
            };
            number(&a[at..]).cmp(&number(&b[at..])).then(x.cmp(&y))
        }
        (x_is_letter, _) if x_is_letter == digits_before.is_empty() => Ordering::Greater,
        _ => Ordering::Less,
    }
}

/// Sorts by an order that need not be total, as go-yaml's is not. The standard sort may panic on one.
pub fn sort<T: Clone>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Copy) {
    if items.is_sorted_by(|a, b| compare(a, b).is_le()) {
        return;
    }
    let (left, right) = items.split_at_mut(items.len() / 2);
    sort(left, compare);
    sort(right, compare);
    let (left, mut from_right) = (left.to_vec(), left.len());
    let mut next = 0;
    for item in left {
        while from_right < items.len() && compare(&items[from_right], &item).is_lt() {
            items.swap(next, from_right);
            (next, from_right) = (next + 1, from_right + 1);
        }
        items[next] = item;
        next += 1;
    }
}
