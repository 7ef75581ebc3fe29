//! Composes one resource.

use tenon_template::standalone::Numbers;
use tenon_value::{Diagnostic, Path, Str, Value};

use super::super::connection::identify;
use super::super::draft::{Draft, Start};
use super::super::fault::{Cause, Fault, Outcome};
use super::super::patch::{Document, Kind, Route};
use super::super::readiness::{self, Verdict};
use super::Composer;
use crate::protocol::{FunctionResult, Ready, Resource, SecretData, Severity, Target};

impl Composer<'_, '_> {
    pub fn compose(&mut self, index: usize) -> Result<(), Diagnostic> {
        let name = self.plan.input.resources[index].name;
        self.try_compose(index, name).map_err(|fault| self.failed(fault, &format!("cannot compose `{name}`")))
    }

    fn try_compose(&mut self, index: usize, name: &str) -> Outcome<()> {
        let place = |fault: Fault| fault.under_item("resources", index);
        let base = &self.plan.text["resources"].items()[index]["base"];
        let origin = self.call.input_origin.filter(|_| self.call.findings.is_some());
        let mut draft = Draft::new(self.start(name, base).map_err(place)?, origin);
        let resource = self.request.observed.as_ref().and_then(|state| state.resources.get(name));
        let observed = resource.map(|resource| Document::received(resource.object.as_ref()));
        let ready = match observed.as_ref().zip(resource) {
            Some((observed, resource)) => {
                self.observe(index, &observed.root, &resource.connection_details, &mut draft)?
            }
            None => Ready::Unspecified,
        };
        for (at, check) in self.plan.input.resources[index].readiness_checks.iter().enumerate() {
            self.work.notice(|| Some(place(check.pitfall()?.under_item("readinessChecks", at))));
        }
        if self.patch_resource(index, observed.as_ref(), &mut draft)? {
            self.keep(index, draft, ready);
        } else {
            self.is_waiting = true;
        }
        Ok(())
    }

    fn keep(&mut self, index: usize, draft: Draft, ready: Ready) {
        let template = &self.plan.input.resources[index];
        let (name, has_base) = (template.name, template.base.is_some());
        let place = || Path::of(&["resources"]).index(index).field("name");
        if self.composed.insert(name, draft.document.numbers).is_some() && has_base {
            self.call.warn(|call| {
                Diagnostic::warning(
                    "duplicate-resource",
                    format!("this replaces the earlier resource `{name}`"),
                )
                .at(call.input_origin.map(|origin| origin.locate(&place())))
            });
        }
        let earlier = self.call.findings.as_mut().and_then(|findings| findings.authors.remove(name));
        let (object, author) =
            draft.finish(if has_base { Start::Base(index) } else { Start::Earlier(earlier) });
        if let (Some(findings), Some(author)) = (&mut self.call.findings, author) {
            findings.authors.insert(name.into(), author);
        }
        let replaced = self.resources.insert(name.into(), Resource { ready, ..object.into() });
        if !has_base
            && ready == Ready::Unspecified
            && replaced.is_some_and(|replaced| replaced.ready != ready)
        {
            let message = "patching this resource forgets what was said of its readiness before";
            self.work.notice(|| Some(Fault::invalid(message).inside(&place())));
        }
    }

    /// A resource is made from its `base`, or else from what is desired under its name already.
    fn start(&self, name: &str, base: &Value) -> Outcome<Document> {
        if base.is_null() {
            let message = "there is no `base`, and no earlier step composed a resource of this name";
            let missing = || Fault::invalid(message).suggest(name, self.resources.keys().map(Str::as_str));
            let earlier = Document::received(self.resources.get(name).ok_or_else(missing)?.object.as_ref());
            return Ok(Document {
                numbers: self.composed.get(name).copied().unwrap_or(earlier.numbers),
                ..earlier
            });
        }
        let document = Document { root: base.clone(), numbers: Numbers::Integers };
        let message = "it must be a manifest with a `kind`, and at most one `/` in its `apiVersion`";
        if document.has_kind() { Ok(document) } else { Err(Fault::invalid(message).under("base")) }
    }

    /// Takes the name, the connection details and the readiness from the observed resource.
    fn observe(
        &mut self,
        index: usize,
        object: &Value,
        secret: &SecretData,
        draft: &mut Draft,
    ) -> Outcome<Ready> {
        let (template, metadata) = (&self.plan.input.resources[index], &object["metadata"]);
        let place = |fault: Fault| fault.under_item("resources", index);
        identify(draft.document.root.make_map(), metadata["name"].text(), metadata["namespace"].text());
        for (at, detail) in template.connection_details.iter().enumerate() {
            let place = |fault: Fault| place(fault.under_item("connectionDetails", at));
            let found = self.work.part(place, |work| detail.extract(object, secret, work))?;
            self.details.0.extend(found.map(|bytes| (detail.name.into(), bytes)));
        }
        self.work
            .go
            .work(template.readiness_checks.len() * (1 + object["status"]["conditions"].items().len()))?;
        match readiness::judge(&template.readiness_checks, object).map_err(place)? {
            Verdict::Ready => return Ok(Ready::True),
            Verdict::Unready => {}
            Verdict::Unknown(fault) => {
                self.report(&place(fault), &format!("cannot tell whether `{}` is ready", template.name))?;
            }
        }
        Ok(Ready::Unspecified)
    }

    /// Says whether the resource is to be composed. A new one waits until its required fields are set.
    fn patch_resource(
        &mut self,
        index: usize,
        observed: Option<&Document>,
        draft: &mut Draft,
    ) -> Outcome<bool> {
        let name = self.plan.input.resources[index].name;
        for placed in self.plan.of_resource(index) {
            self.work.go.work(1).map_err(|fault| Fault::from(fault).inside(&placed.place.path()))?;
            let Kind::Copy(source, route) = placed.patch.kind()? else { continue };
            let outcome = match (route, observed) {
                (Route::FromComposite, _) => draft.patch(placed, source, &self.observed_xr, &mut self.work),
                (Route::FromEnvironment, _) => draft.patch(placed, source, &self.environment, &mut self.work),
                (_, Some(observed)) => self.patch_outward(placed, source, route, observed),
                (_, None) => continue,
            };
            match outcome {
                Ok(()) => {}
                Err(fault) if fault.cause != Cause::Missing => return Err(fault),
                Err(_) if !placed.patch.is_required() => {}
                Err(fault) if observed.is_some() => {
                    self.report(&fault, &format!("`{name}` exists, so it goes on without a required patch"))?;
                }
                Err(fault) => {
                    self.report(&fault, &format!("`{name}` is not composed until a required field is set"))?;
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Adds a warning to the results, which Crossplane turns into an event.
    fn report(&mut self, fault: &Fault, context: &str) -> Outcome<()> {
        let message = fault.explain(context);
        self.work.grow(8 + message.len() / 16)?;
        let (severity, target) = (Severity::Warning, Some(Target::Composite));
        self.response.results.push(FunctionResult { severity, message, reason: None, target });
        Ok(())
    }
}
