//! Finds the references of a managed resource, and works out what each points at.

use tenon_value::{Map, Path, Segment, Str, Value};

use super::outputs::element;
use super::words::{last_word, singular, stem};

/// A field that takes its value from other resources: `vpcId`, with `vpcIdRef` and `vpcIdSelector`.
#[derive(Clone)]
pub struct Reference {
    /// The way from `spec` to the block that has these fields.
    pub block: Vec<Segment>,
    pub field: Str,
    pub ref_field: Str,
    /// The reference or the selector that counts: its name and its value.
    pub written: (Str, Value),
    pub is_list: bool,
    pub target: Target,
    /// Whether `status.atProvider` repeats the field.
    pub is_mirrored: bool,
}

#[derive(Clone)]
pub enum Target {
    /// From the CRD's prose: a kind, and perhaps the first label of its group.
    Described { kind: Str, service: Option<Str> },
    /// What the field's name suggests, in lower case: `noderole`.
    Suggested(Str),
}

impl Reference {
    pub fn path(&self) -> Path {
        Path::of(&["spec"]).join(&self.block.clone().into()).field(&self.written.0)
    }
}

/// `said` is what the user has given of `status.atProvider`, which no reference changes.
pub fn find(object: &Map, schema: Option<&Value>, said: &Value) -> Vec<Reference> {
    let mut search = Search { place: Vec::new(), found: Vec::new() };
    let part = |top: &str, name: &str| schema.map(|schema| &schema["properties"][top]["properties"][name]);
    for root in ["forProvider", "initProvider"] {
        search.place = vec![Segment::Field(root.into())];
        search.visit(&object["spec"][root], part("spec", root), part("status", "atProvider"));
    }
    for reference in search.found.iter_mut().filter(|_| !said.is_null()) {
        let block = Path::from(reference.block[1..].to_vec());
        reference.is_mirrored &= block.field(&reference.field).get(said).is_none();
    }
    search.found
}

struct Search {
    place: Vec<Segment>,
    found: Vec<Reference>,
}

impl Search {
    /// `input` and `observed` are the value's schemas in the spec and in the status, if there is a CRD.
    fn visit(&mut self, value: &Value, input: Option<&Value>, observed: Option<&Value>) {
        for (index, item) in value.items().iter().enumerate() {
            self.enter(Segment::Index(index), item, input, observed);
        }
        let Some(block) = value.as_map() else { return };
        let (inputs, outputs) = (input.map(properties), observed.map(properties));
        for (key, value) in block.iter().filter(|(_, value)| matches!(value, Value::Map(_) | Value::List(_)))
        {
            if let Some(reference) = read(block, key, inputs) {
                let is_mirrored = outputs.is_none_or(|outputs| outputs.get(&reference.field).is_some());
                self.found.push(Reference { block: self.place.clone(), is_mirrored, ..reference });
            } else if inputs
                .map_or(!matches!(key.as_str(), "manifest" | "values"), |inputs| inputs.get(key).is_some())
            {
                let (input, observed) =
                    (inputs.map(|all| &all[key.as_str()]), outputs.map(|all| &all[key.as_str()]));
                self.enter(Segment::Field(key.clone()), value, input, observed);
            }
        }
    }

    fn enter(&mut self, step: Segment, value: &Value, input: Option<&Value>, observed: Option<&Value>) {
        self.place.push(step);
        self.visit(value, input, observed);
        self.place.pop();
    }
}

fn properties(schema: &Value) -> &Value {
    &element(schema)["properties"]
}

/// The reference that `key` makes, unless it is none or a provider would not act on it.
fn read(block: &Map, key: &Str, schemas: Option<&Value>) -> Option<Reference> {
    let base = ["Ref", "Refs", "Selector"]
        .iter()
        .find_map(|end| key.strip_suffix(end))
        .filter(|base| !base.is_empty())?;
    let [one, many, selector] = ["Ref", "Refs", "Selector"].map(|end| Str::from([base, end].concat()));
    let (is_list, field, target) = match schemas {
        Some(schemas) => by_schema(base, schemas, [&one, &many, &selector])?,
        None if has_shape_of_reference(key, &block[key.as_str()]) => {
            let is_list = block.contains_key(&many) || (!block.contains_key(&one) && is_usually_list(base));
            (is_list, usual_field(base, is_list), suggested(base))
        }
        None => return None,
    };
    let ref_field = if is_list { many } else { one };
    let is_set =
        |name: &str| !block[name].is_null() && block[name].as_list().is_none_or(|items| !items.is_empty());
    let insists = |name: &str| block[name]["policy"]["resolve"].text() == "Always";
    let counts = if is_set(&ref_field) && !insists(&selector) { &ref_field } else { &selector };
    let is_due =
        key == counts && (!is_set(&field) || block[field.as_str()].as_str() == Some("") || insists(key));
    let written = (key.clone(), block[key.as_str()].clone());
    is_due.then(|| Reference {
        block: Vec::new(),
        field,
        ref_field,
        written,
        is_list,
        target,
        is_mirrored: false,
    })
}

fn by_schema(base: &str, schemas: &Value, [one, many, selector]: [&str; 3]) -> Option<(bool, Str, Target)> {
    let is_list = schemas.get(many).is_some();
    let prose = [if is_list { many } else { one }, selector].map(|name| schemas[name]["description"].text());
    let described = prose.iter().find_map(|text| described_target(text));
    // References to Secrets have no selector, and selectors of Pods have no reference.
    let has_both = schemas.get(selector).is_some() && (is_list || schemas.get(one).is_some());
    let is_crossplane_s = prose.iter().any(|text| text.contains("to populate"))
        || properties(&schemas[selector]).get("matchControllerRef").is_some();
    if !has_both && !is_crossplane_s {
        return None;
    }
    let usual = usual_field(base, is_list);
    let mut names = prose.iter().filter_map(|text| described_field(text)).chain([usual.as_str(), base]);
    let (field, _) =
        names.find_map(|name| schemas.entries().find(|(field, _)| field.eq_ignore_ascii_case(name)))?;
    Some((is_list, field.clone(), described.unwrap_or_else(|| suggested(base))))
}

/// The words of the first sentence.
fn sentence(text: &str) -> impl Iterator<Item = &str> {
    text.split('.').next().unwrap_or_default().split_whitespace()
}

/// Reads "Reference to a VPC in ec2 to populate vpcId" and "ServerRef is a reference to Cluster used to set Server".
fn described_target(text: &str) -> Option<Target> {
    let introduces = |word: &str| {
        ["reference", "references", "selector", "selects"].iter().any(|verb| word.eq_ignore_ascii_case(verb))
    };
    let mut rest = sentence(text).skip_while(|word| !introduces(word)).skip(1);
    let kind = rest.find(|word| word.starts_with(|letter: char| letter.is_ascii_uppercase()))?;
    let service = rest.next().filter(|word| *word == "in").and_then(|_| rest.next());
    Some(Target::Described { kind: kind.trim_end_matches(',').into(), service: service.map(Str::from) })
}

fn described_field(text: &str) -> Option<&str> {
    sentence(text).skip_while(|word| !matches!(*word, "populate" | "set")).skip(1).find(|word| *word != "the")
}

fn suggested(base: &str) -> Target {
    let base = singular(base);
    let says_what =
        matches!(last_word(base).as_str(), "id" | "arn" | "name" | "identifier") && !stem(base).is_empty();
    Target::Suggested(Str::from(if says_what { stem(base) } else { base }).to_ascii_lowercase())
}

fn usual_field(base: &str, is_list: bool) -> Str {
    if is_list && !base.ends_with('s') { format!("{base}s").into() } else { base.into() }
}

fn is_usually_list(base: &str) -> bool {
    singular(base) != base || base == "vpcSecurityGroupId"
}

fn has_shape_of_reference(key: &str, value: &Value) -> bool {
    let has_only = |value: &Value, own: &[&str]| {
        value.as_map().is_some_and(|fields| {
            fields.keys().any(|key| own.contains(&key.as_str()))
                && fields
                    .keys()
                    .all(|key| own.contains(&key.as_str()) || key == "namespace" || key == "policy")
        })
    };
    match last_word(key).as_str() {
        "selector" => has_only(value, &["matchLabels", "matchControllerRef"]),
        _ if matches!(last_word(stem(key)).as_str(), "secret" | "map") => false,
        "refs" => value.items().iter().all(|item| has_only(item, &["name"])),
        _ => has_only(value, &["name"]),
    }
}
