//! Macros, and files that are included or imported.

use minijinja::machinery::ast::{Expr, Macro};

use super::expressions::Arguments;
use super::{Tree, Variables, Walker};
use crate::Span;
use crate::analysis::text::Text;
use crate::analysis::tracer::{MAX_CALLS, Walk};
use crate::analysis::values::{Atom, Declared, Margin, Shape};
use crate::safe::resolve_path;

/// What a macro that is not followed gives.
pub fn unknown_output() -> Shape {
    Atom::Markup(Text::hole(None), Margin::Floating).into()
}

impl<'a> Walker<'a> {
    /// Runs the code at an address, in a file. Recursion is not followed: the data would end it, and shapes do not.
    fn enter<T>(
        &mut self,
        address: usize,
        file: usize,
        caller: Option<Span>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.running.len() >= MAX_CALLS || self.running.contains(&address) {
            return None;
        }
        let (outer_file, callers) = (std::mem::replace(&mut self.file, file), self.tracer.callers.len());
        self.running.push(address);
        self.tracer.callers.extend(caller);
        let result = self.optionally(false, work);
        self.tracer.callers.truncate(callers);
        self.running.pop();
        self.file = outer_file;
        Some(result)
    }

    /// Runs something that has variables of its own, and gives those too.
    fn enclosed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Variables<'a>) {
        let (outer, was_enclosed) = (std::mem::take(&mut self.variables), self.is_enclosed);
        self.is_enclosed = true;
        let result = work(self);
        self.is_enclosed = was_enclosed;
        (result, std::mem::replace(&mut self.variables, outer))
    }

    pub(super) fn run_file(&mut self, file: usize, caller: Option<Span>) -> Option<Text> {
        let Tree::Template(template) = &self.files[file].tree else { return None };
        self.enter(std::ptr::from_ref(template).addr(), file, caller, |walker| {
            walker.statement(&template.body)
        })?
    }

    /// The file that an expression names, if that is certain.
    fn file_named(&mut self, name: &'a Expr<'a>) -> Option<usize> {
        let path = resolve_path(&self.files[self.file].piece.path, self.expression(name).constant()?)?;
        self.tracer.budget.spend(self.files.len() / 8);
        self.files.iter().position(|file| file.piece.path == path)
    }

    pub(super) fn include(&mut self, name: &'a Expr<'a>) -> Shape {
        let (caller, before) = (self.extent(name), self.snapshot());
        let output = self.file_named(name).and_then(|file| self.run_file(file, Some(caller)));
        self.join(before);
        self.is_open |= output.is_none();
        Atom::Markup(output.unwrap_or_else(|| Text::hole(None)), Margin::Floating).into()
    }

    pub(super) fn import(&mut self, name: &'a Expr<'a>) -> Shape {
        let (caller, file) = (self.extent(name), self.file_named(name));
        match self.enclosed(|walker| walker.run_file(file?, Some(caller))) {
            (Some(_), exports) if !self.is_open => {
                let exports = exports.into_iter().map(|(name, value)| (name.into(), value));
                self.tracer.values.declared(Declared::Exports, exports)
            }
            _ => Shape::unknown(),
        }
    }

    pub(super) fn define(&mut self, definition: &'a Macro<'a>) -> Shape {
        self.tracer.budget.spend(self.macros.len() / 16);
        let known = self.macros.iter().position(|(each, _)| std::ptr::eq(*each, definition));
        let id = known.unwrap_or_else(|| {
            self.macros.push((definition, self.file));
            self.macros.len() - 1
        });
        Atom::Macro(id).into()
    }

    /// What calling a value gives.
    pub(super) fn invoke(&mut self, callee: &Shape, arguments: &Arguments<'a>, span: Span) -> Shape {
        let of_atom = |atom: &Atom| {
            let Atom::Macro(id) = *atom else { return unknown_output() };
            let (definition, file) = self.macros[id];
            let output = self.enter(std::ptr::from_ref(definition).addr(), file, Some(span), |walker| {
                walker.enclosed(|walker| walker.run_macro(definition, arguments)).0
            });
            Atom::Markup(output.unwrap_or_else(|| Text::hole(None)), Margin::Floating).into()
        };
        callee.atoms().iter().map(of_atom).collect()
    }

    fn run_macro(&mut self, definition: &'a Macro<'a>, arguments: &Arguments<'a>) -> Text {
        let without_default = definition.args.len().saturating_sub(definition.defaults.len());
        for (position, parameter) in definition.args.iter().enumerate() {
            let Expr::Var(parameter) = parameter else { continue };
            let default = position.checked_sub(without_default).map(|index| &definition.defaults[index]);
            let value = match (arguments.at(position, parameter.id), default) {
                _ if arguments.has_splat => Shape::unknown(),
                (Some(given), _) => given.shape.clone(),
                (None, Some(default)) => self.expression(default),
                (None, None) => Shape::absent(),
            };
            self.bind(parameter.id, value);
        }
        self.variables.extend(arguments.caller.clone().map(|caller| ("caller", caller)));
        self.block(&definition.body)
    }
}
