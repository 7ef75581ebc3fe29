//! The words in a field's name, which is often all that says what the field holds.

use tenon_value::Str;

/// The words of `clusterARN`, `subnetIDs` or `attribute.secret_key`, in lower case.
pub fn words(name: &str) -> impl Iterator<Item = Str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let ends_word = |&at: &usize| {
            !bytes[at].is_ascii_alphanumeric()
                || (bytes[at].is_ascii_uppercase() && !bytes[at - 1].is_ascii_uppercase())
        };
        let (word, after) = rest.split_at((1..bytes.len()).find(ends_word).unwrap_or(bytes.len()));
        rest = after;
        (!word.is_empty()).then(|| Str::from(word).to_ascii_lowercase())
    })
}

pub fn last_word(name: &str) -> Str {
    words(name).last().unwrap_or_default()
}

/// What one item of a list of this name is called.
pub fn singular(name: &str) -> &str {
    match name {
        _ if name.ends_with("sses") => &name[..name.len() - 2],
        _ if name.ends_with("ss") || name.ends_with("us") => name,
        _ => name.strip_suffix('s').unwrap_or(name),
    }
}

/// A name without its last word: the `vpc` of `vpcId`.
pub fn stem(name: &str) -> &str {
    name.get(..name.len() - last_word(name).len()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_at_capitals_and_punctuation() {
        assert_eq!(Vec::from_iter(words("ipv6CidrARN")), ["ipv6", "cidr", "arn"]);
        assert_eq!(Vec::from_iter(words("attribute.secret_key")), ["attribute", "secret", "key"]);
        assert_eq!(Vec::from_iter(words("größe-é")), ["gr", "e"]);
        assert_eq!((stem("vpcId"), stem("é"), stem("aé")), ("vpc", "é", ""));
    }
}
