use std::collections::HashMap;

use tenon_value::{Diagnostic, Severity};

/// After so many wordings of a fault in one place, only the first claim that has it adds more.
const MAX_WORDINGS: usize = 3;

/// Recognises one fault in many claims, also where its message names something of each claim's own.
#[derive(Debug, Default)]
pub struct Repeats(HashMap<(&'static str, String), Place>);

#[derive(Debug)]
struct Place {
    first_claim: String,
    wordings: Vec<String>,
}

impl Repeats {
    /// The same text for all diagnostics that are to be shown as one.
    pub fn key(&mut self, claim: &str, diagnostic: &Diagnostic) -> String {
        let text = diagnostic.to_string();
        let Some(location) = diagnostic.location() else {
            // A report has its content in its notes.
            return if diagnostic.severity == Severity::Note {
                text + &diagnostic.notes.concat()
            } else {
                text
            };
        };
        let place = self.0.entry((diagnostic.code, location.to_string()));
        let Place { first_claim, wordings } =
            place.or_insert_with(|| Place { first_claim: claim.to_owned(), wordings: Vec::new() });
        match wordings.last() {
            _ if wordings.contains(&text) => text,
            Some(last) if wordings.len() >= MAX_WORDINGS && first_claim != claim => last.clone(),
            _ => {
                wordings.push(text.clone());
                text
            }
        }
    }
}
