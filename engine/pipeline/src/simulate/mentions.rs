//! Which connection details a template reads, found without running it.

use std::collections::BTreeSet;

use tenon_value::Str;

const DETAILS: &str = "connectionDetails";

/// Parentheses within more than these are not followed.
const MAX_DEPTH: usize = 32;

/// The keys that a template reads from any resource's connection details, in order.
pub fn connection_keys_in(text: &str) -> Vec<Str> {
    let mut reader = Reader::default();
    if text.contains(&DETAILS[1..]) {
        for (open, close) in [("{{", "}}"), ("[[", "]]")] {
            let actions = text.split(open).skip(1).filter_map(|rest| Some(rest.split_once(close)?.0));
            actions.for_each(|action| reader.action(action.trim_matches('-')));
        }
    }
    reader.keys.into_iter().map(Str::from).collect()
}

/// All that matters here about a value.
#[derive(Clone, Copy, Default, PartialEq)]
enum Operand<'t> {
    Details,
    Text(&'t str),
    #[default]
    Other,
}

#[derive(Default)]
struct Reader<'t> {
    keys: BTreeSet<&'t str>,
    /// The variables that have held connection details.
    variables: BTreeSet<&'t str>,
    /// What `.` is in each open block.
    dots: Vec<Operand<'t>>,
    /// What is left of the current action.
    rest: &'t str,
}

impl<'t> Reader<'t> {
    fn dot(&self) -> Operand<'t> {
        self.dots.last().copied().unwrap_or_default()
    }

    fn action(&mut self, action: &'t str) {
        let action = action.trim();
        let (keyword, after) = action.split_once(char::is_whitespace).unwrap_or((action, ""));
        let is_block = matches!(keyword, "if" | "with" | "range" | "define" | "block");
        self.rest = if is_block { after.trim_start() } else { action };
        let assigned = self.rest.split_once('=').and_then(|(left, right)| {
            let variable = left.trim_end_matches(':').trim_end();
            (variable.starts_with('$') && !variable.contains(' ')).then_some((variable, right))
        });
        self.rest = assigned.map_or(self.rest, |(_, right)| right);
        let value = if action.starts_with("/*") { Operand::Other } else { self.pipeline(0) };
        if value == Operand::Details && keyword != "range" {
            self.variables.extend(assigned.map(|(variable, _)| variable));
        }
        match keyword {
            "end" => _ = self.dots.pop(),
            "if" => self.dots.push(self.dot()),
            "with" => self.dots.push(value),
            _ if is_block => self.dots.push(Operand::Other),
            _ => {}
        }
    }

    /// Reads up to a closing parenthesis.
    fn pipeline(&mut self, depth: usize) -> Operand<'t> {
        let (mut function, mut arguments, mut piped) = ("", Vec::new(), None);
        loop {
            self.rest = self.rest.trim_start();
            let first = self.rest.chars().next();
            let after = &self.rest[first.map_or(0, char::len_utf8)..];
            match first {
                None | Some(')' | '|') => {
                    self.rest = after;
                    arguments.extend(piped);
                    let value = self.call(std::mem::take(&mut function), &std::mem::take(&mut arguments));
                    if first != Some('|') {
                        return value;
                    }
                    piped = Some(value);
                }
                Some('(') if depth < MAX_DEPTH => {
                    self.rest = after;
                    let value = self.pipeline(depth + 1);
                    let fields = if self.rest.starts_with('.') { self.word() } else { "" };
                    arguments.push(self.fields(value, fields));
                }
                Some(quote @ ('"' | '`')) => {
                    let (text, rest) = after.split_once(quote).unwrap_or((after, ""));
                    self.rest = rest;
                    arguments.push(Operand::Text(text));
                }
                Some('.' | '$') => {
                    let word = self.word();
                    let (variable, fields) = word.split_once('.').unwrap_or((word, ""));
                    let held =
                        if self.variables.contains(variable) { Operand::Details } else { Operand::Other };
                    arguments.push(self.fields(if variable.is_empty() { self.dot() } else { held }, fields));
                }
                Some(letter) if letter.is_alphanumeric() => match self.word() {
                    name if arguments.is_empty() && matches!(function, "" | "else" | "if") => function = name,
                    _ => arguments.push(Operand::Other),
                },
                Some(_) => self.rest = after,
            }
        }
    }

    fn word(&mut self) -> &'t str {
        let end = self.rest.find(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn fields(&mut self, base: Operand<'t>, fields: &'t str) -> Operand<'t> {
        self.follow(base, fields.split('.').filter(|field| !field.is_empty()).map(Operand::Text))
    }

    fn follow(&mut self, base: Operand<'t>, keys: impl IntoIterator<Item = Operand<'t>>) -> Operand<'t> {
        keys.into_iter().fold(base, |value, key| match (value, key) {
            (Operand::Details, Operand::Text(key)) => {
                self.keys.insert(key);
                Operand::Other
            }
            (_, Operand::Text(DETAILS)) => Operand::Details,
            _ => Operand::Other,
        })
    }

    fn call(&mut self, function: &str, arguments: &[Operand<'t>]) -> Operand<'t> {
        match (function, arguments) {
            ("index" | "get" | "hasKey", [base, keys @ ..]) | ("dig", [keys @ .., _, base]) => {
                self.follow(*base, keys.iter().copied())
            }
            ("getComposedConnectionDetails", _) => Operand::Details,
            (
                "" | "and" | "coalesce" | "deepCopy" | "default" | "merge" | "or" | "required" | "ternary",
                _,
            ) if arguments.contains(&Operand::Details) => Operand::Details,
            _ => Operand::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_however_they_are_read() {
        for template in [
            r#"x: "{{ (index $.observed.resources "db").connectionDetails.key | b64dec }}""#,
            r#"[[ index .observed.resources.db.connectionDetails "key" ]]"#,
            r#"{{- index . "observed" "resources" $name "connectionDetails" "key" -}}"#,
            r#"{{ dig "db" "connectionDetails" "key" "none" .observed.resources }}"#,
            r#"{{ $db.connectionDetails | dig "key" "none" }}"#,
            r#"{{ ($db.connectionDetails | default dict).key }}"#,
            r#"{{ $all := dig "db" "connectionDetails" dict $r }}{{ $d := $all }}{{ $d.key }}{{ $db.other }}"#,
            r#"{{ with $db.connectionDetails }}{{ if true }}{{ end }}{{ .key }}{{ end }}{{ .other }}"#,
            r#"{{ if $a }}{{ else if hasKey $db.connectionDetails "key" }}{{ end }}"#,
            r#"{{/* $db.connectionDetails.other */}}{{ get (getComposedConnectionDetails . "db") "key" }}"#,
        ] {
            assert_eq!(connection_keys_in(template), ["key"], "{template}");
        }
    }

    #[test]
    fn malformed_text_is_read_to_its_end() {
        let text =
            format!("{{{{ {} é \" }}}}{{{{ ) }}}}{{{{ .connectionDetails.key }}}}{{{{", "(".repeat(100_000));
        assert_eq!(connection_keys_in(&text), ["key"]);
    }
}
