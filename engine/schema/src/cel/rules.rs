//! `x-kubernetes-validations`: the rules of one place in a schema.

use tenon_value::{Path, Value};

use super::compile::{compile, is_syntax_error};
use super::evaluate::evaluate;
use super::field_path;
use super::meter::{Fault, MAX_WORK, Meter, Outcome};
use super::shape::Shape;
use super::tree::Node;
use super::types::{BOOL, STRING, Type};
use super::val::Val;

/// What all the rules of one object may cost together.
const OBJECT_COST: u64 = 10_000_000;
const OBJECT_WORK: u64 = 4 * MAX_WORK;
const MAX_MESSAGE_BYTES: usize = 5 << 10;

pub struct Rules {
    shape: Shape,
    rules: Vec<Rule>,
}

struct Rule {
    /// The rule on one line, to name it by.
    text: String,
    message: Option<String>,
    /// The program, or why there is none.
    program: Result<Program, String>,
}

struct Program {
    condition: Node,
    message: Option<Node>,
    field: Path,
    is_transition: bool,
    is_old_optional: bool,
}

/// A rule that does not compile.
pub struct Refusal<'r> {
    /// Its place in `x-kubernetes-validations`.
    pub rule: usize,
    pub why: &'r str,
    pub is_syntax_error: bool,
}

/// What is left for the rules of one object.
pub struct Budget {
    /// Nothing once a limit is passed, after which the server runs no more rules.
    cost: Option<u64>,
    work: u64,
}

/// A rule that did not pass.
#[derive(Debug)]
pub struct Verdict {
    /// Its place in `x-kubernetes-validations`.
    pub rule: usize,
    /// Whether it reads `oldSelf`.
    pub is_transition: bool,
    /// Its `fieldPath`, from the value that was checked.
    pub field: Path,
    pub kind: VerdictKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerdictKind {
    Failed,
    /// It ended in an error, for which the server refuses the object too.
    Error,
    Cost,
    NotChecked,
}

impl Default for Budget {
    fn default() -> Self {
        Self { cost: Some(OBJECT_COST), work: OBJECT_WORK }
    }
}

impl Budget {
    /// Whether a cost limit has been passed and reported.
    pub fn is_spent(&self) -> bool {
        self.cost.is_none()
    }

    fn pay(&mut self, meter: &Meter) -> Result<(), String> {
        self.work = self.work.saturating_sub(meter.work);
        self.cost = self.cost.and_then(|left| left.checked_sub(meter.cost));
        if self.is_spent() {
            return Err(format!("with it the rules of the object cost more than the limit of {OBJECT_COST}"));
        }
        Ok(())
    }
}

/// What a rule is run on.
#[derive(Clone, Copy)]
struct Subject<'a> {
    shape: &'a Shape,
    value: &'a Value,
    old: Option<&'a Value>,
}

impl Rules {
    pub fn compile(schema: &Value, is_resource_root: bool) -> Self {
        let shape = Shape::new(schema, is_resource_root);
        let rules = schema["x-kubernetes-validations"].items().iter().map(|rule| Rule {
            text: rule["rule"].text().trim().lines().map(str::trim).collect::<Vec<_>>().join(" "),
            message: Some(rule["message"].text().trim()).filter(|text| !text.is_empty()).map(str::to_owned),
            program: Program::compile(rule, schema, &shape),
        });
        Self { rules: rules.collect(), shape }
    }

    pub fn refusals(&self) -> impl Iterator<Item = Refusal<'_>> {
        self.rules.iter().enumerate().filter_map(|(index, rule)| {
            let why = rule.program.as_ref().err()?;
            Some(Refusal { rule: index, why, is_syntax_error: is_syntax_error(why) })
        })
    }

    /// The rules that do not pass. One that reads `oldSelf` needs an old value, unless that is optional.
    pub fn check(&self, value: &Value, old: Option<&Value>, budget: &mut Budget) -> Vec<Verdict> {
        let subject = Subject { shape: &self.shape, value, old: old.filter(|old| !old.is_null()) };
        let mut verdicts = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            if value.is_null() || budget.is_spent() {
                break;
            }
            let Err((kind, message)) = rule.check(subject, budget) else { continue };
            let program = rule.program.as_ref().ok();
            let field = program.filter(|_| kind == VerdictKind::Failed).map(|program| program.field.clone());
            let is_transition = program.is_some_and(|program| program.is_transition);
            verdicts.push(Verdict {
                rule: index,
                is_transition,
                field: field.unwrap_or_default(),
                kind,
                message,
            });
        }
        verdicts
    }
}

impl Rule {
    fn check(&self, subject: Subject, budget: &mut Budget) -> Result<(), (VerdictKind, String)> {
        let text = &self.text;
        let not_checked =
            |why: &str| (VerdictKind::NotChecked, format!("the rule `{text}` is not checked: {why}"));
        let too_costly = |why: String| {
            (VerdictKind::Cost, format!("the rule `{text}` and those after it were not run: {why}"))
        };
        let program = self.program.as_ref().map_err(|why| not_checked(why))?;
        if program.is_transition && !program.is_old_optional && subject.old.is_none() {
            return Ok(());
        }
        let holds = subject.run(&program.condition, program.is_old_optional, budget).map_err(too_costly)?;
        match holds.and_then(|holds| holds.bool()) {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(Fault::Unsupported(why)) => return Err(not_checked(why)),
            Err(fault) => {
                return Err((VerdictKind::Error, format!("the rule `{text}` ends in an error: {fault}")));
            }
        }
        // The server gives a message the plain old value, even where it has typed that as optional.
        let computed = program.message.as_ref().map(|message| subject.run(message, false, budget));
        let computed =
            computed.transpose().map_err(too_costly)?.and_then(|message| usable_message(&message.ok()?));
        let message = computed.or_else(|| self.message.clone());
        Err((VerdictKind::Failed, message.unwrap_or_else(|| format!("failed rule: {text}"))))
    }
}

fn usable_message(message: &Val) -> Option<String> {
    let message = message.text().ok()?.trim();
    ((1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n')).then(|| message.to_owned())
}

impl<'a> Subject<'a> {
    /// The outer error says which cost limit was passed.
    fn run(
        self,
        node: &Node,
        is_old_optional: bool,
        budget: &mut Budget,
    ) -> Result<Outcome<Val<'a>>, String> {
        let mut meter = Meter::new(budget.work);
        let old = self.old.map(|old| self.shape.read(old, &mut meter));
        let old = if is_old_optional {
            old.transpose().map(Val::from)
        } else {
            old.unwrap_or(Err(Fault::Error("there is no old value")))
        };
        let result = evaluate(node, vec![self.shape.read(self.value, &mut meter), old], &mut meter);
        if matches!(result, Err(Fault::Cost)) {
            budget.cost = None;
            return Err(Fault::Cost.to_string());
        }
        budget.pay(&meter).map(|()| result)
    }
}

impl Program {
    fn compile(rule: &Value, schema: &Value, shape: &Shape) -> Result<Self, String> {
        let of = Type::of(shape).ok_or("the schema gives `self` no type")?;
        let is_old_optional = rule["optionalOldSelf"] == Value::Bool(true);
        let old = if is_old_optional { Type::optional(of.clone()) } else { of.clone() };
        let variables = [("self", of), ("oldSelf", old)];
        let compile_to = |text: &Value, expected: Type| {
            let compiled = compile(text.text(), &variables)?;
            if !compiled.root.of.is(&expected) {
                return Err(format!("it gives {}, not {expected}", compiled.root.of));
            }
            Ok((compiled.root.node, compiled.uses[1]))
        };
        let (condition, is_transition) = compile_to(&rule["rule"], BOOL)?;
        if !is_transition && !rule["optionalOldSelf"].is_null() {
            return Err("it sets `optionalOldSelf` but does not use `oldSelf`".to_owned());
        }
        let message = rule.get("messageExpression").filter(|text| !text.text().is_empty());
        let message = message.map(|text| compile_to(text, STRING)).transpose();
        let message = message.map_err(|why| format!("its `messageExpression` is invalid: {why}"))?;
        let field = field_path::parse(rule["fieldPath"].text(), schema);
        let field = field.ok_or("its `fieldPath` does not lead to a field of the schema")?;
        Ok(Self { condition, message: message.map(|(node, _)| node), field, is_transition, is_old_optional })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tenon_value::yaml;

    use super::*;

    fn yaml_files(folder: &std::path::Path) -> std::io::Result<Vec<std::path::PathBuf>> {
        let mut files = Vec::new();
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.is_dir() {
                files.extend(yaml_files(&path)?);
            } else if path.extension().is_some_and(|extension| extension == "yaml") {
                files.push(path);
            }
        }
        Ok(files)
    }

    fn collect_rules(schema: &Value, is_root: bool, found: &mut Vec<Rule>) {
        found.extend(Rules::compile(schema, is_root).rules);
        let properties = schema["properties"].entries().map(|(_, property)| property);
        for inner in properties.chain(schema.get("items")).chain(schema.get("additionalProperties")) {
            collect_rules(inner, false, found);
        }
    }

    #[test]
    fn the_rules_of_public_crds_and_xrds_compile() {
        let shared = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
        if !shared.exists() {
            // Not `eprintln!`, which the test harness would hide.
            writeln!(
                std::io::stderr(),
                "\nSKIPPED: the public CEL rules, since there is no ../shared folder\n"
            )
            .unwrap();
            return;
        }
        let mut files = yaml_files(&shared.join("conformance/render")).unwrap();
        files.retain(|file| file.ends_with("xrd.yaml"));
        files.extend(yaml_files(&shared.join("crds")).unwrap());
        let mut rules = Vec::new();
        for file in files {
            for document in yaml::documents(&std::fs::read(file).unwrap()) {
                for version in document.unwrap().value["spec"]["versions"].items() {
                    collect_rules(&version["schema"]["openAPIV3Schema"], true, &mut rules);
                }
            }
        }
        let refused: Vec<_> =
            rules.iter().filter_map(|rule| Some((&rule.text, rule.program.as_ref().err()?))).collect();
        println!("{} rules", rules.len());
        assert!(rules.len() > 100 && refused.is_empty(), "of {} rules: {refused:#?}", rules.len());
    }
}
