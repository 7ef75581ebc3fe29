//! Blocks, branches, loops and assignments. Each gives all the text that it may print.

use minijinja::machinery::ast::{Expr, ForLoop, IfCond, Stmt};

use super::Walker;
use crate::analysis::text::{Piece, Text};
use crate::analysis::tracer::{Argument, MAX_ROUNDS, Walk};
use crate::analysis::types::Types;
use crate::analysis::values::{Atom, Margin, Shape};

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, statements: &'a [Stmt<'a>]) -> Text {
        self.descend(|walker| Text::sequence(statements.iter().filter_map(|each| walker.statement(each))))
            .unwrap_or_else(|| Text::hole(None))
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>) -> Option<Text> {
        if !self.tracer.budget.spend(2) {
            return None;
        }
        let compared = self.tracer.values.compared.len();
        let output = self.output_of(statement);
        self.tracer.values.compared.truncate(compared);
        output
    }

    fn output_of(&mut self, statement: &'a Stmt<'a>) -> Option<Text> {
        Some(match statement {
            Stmt::Template(template) => self.block(&template.children),
            Stmt::EmitRaw(text) => self.literal(text.raw)?,
            Stmt::EmitExpr(action) => {
                let has_asked = self.tracer.presence.has_asked;
                let Argument { shape, span } = self.argument(&action.expr);
                self.tracer.presence.has_asked = has_asked;
                self.print_action(&shape, span)
            }
            Stmt::IfCond(choice) => self.choice(choice),
            Stmt::ForLoop(each) => self.for_loop(each),
            Stmt::WithBlock(with) => self.scoped(|walker| {
                with.assignments.iter().for_each(|(target, value)| walker.set(target, value));
                walker.block(&with.body)
            }),
            Stmt::AutoEscape(block) => self.block(&block.body),
            Stmt::FilterBlock(block) => {
                let value = self.capture(&block.body, Some(&block.filter));
                self.print_filtered(&value, self.span(block.filter_span))
            }
            Stmt::CallBlock(block) => {
                let caller = self.define(&block.macro_decl);
                let value = self.call(&block.call, Some(caller));
                self.print_tag(&value, self.span(block.call_expr_span))
            }
            Stmt::Include(include) => {
                let value = self.include(&include.name);
                self.print_tag(&value, self.span(include.span()))
            }
            // Which blocks replace which is not followed.
            Stmt::Extends(_) | Stmt::Block(_) => {
                self.is_open = true;
                if let Stmt::Block(block) = statement {
                    self.conditionally(|walker| walker.scoped(|walker| walker.block(&block.body)));
                }
                Text::hole(None)
            }
            _ => {
                self.declare(statement);
                return None;
            }
        })
    }

    fn declare(&mut self, statement: &'a Stmt<'a>) {
        match statement {
            Stmt::Set(set) => self.set(&set.target, &set.expr),
            Stmt::SetBlock(set) => {
                let value = self.capture(&set.body, set.filter.as_ref());
                self.assign(&set.target, value);
            }
            Stmt::Macro(definition) => {
                let value = self.define(definition);
                self.bind(definition.name, value);
            }
            Stmt::Import(import) => {
                let module = self.import(&import.expr);
                self.assign(&import.name, module);
            }
            Stmt::FromImport(import) => {
                let module = self.import(&import.expr);
                for (name, alias) in &import.names {
                    let Expr::Var(exported) = name else { continue };
                    let value = self.tracer.read(&module, &[exported.id.into()], self.span_of(exported.id));
                    self.assign(alias.as_ref().unwrap_or(name), value);
                }
            }
            Stmt::Break(_) | Stmt::Continue(_) => self.tracer.presence.exit_early(),
            Stmt::Do(action) => _ = self.call(&action.call, None),
            _ => {}
        }
    }

    fn capture(&mut self, body: &'a [Stmt<'a>], filters: Option<&'a Expr<'a>>) -> Shape {
        let captured = Atom::Markup(self.block(body), Margin::Floating).into();
        match filters {
            Some(filters) => self.filter_captured(filters, captured),
            None => captured,
        }
    }

    fn set(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>) {
        let value = self.expression(value);
        self.assign(target, value);
    }

    fn assign(&mut self, target: &'a Expr<'a>, value: Shape) {
        let targets = match target {
            Expr::Var(variable) => return self.bind(variable.id, value),
            Expr::GetAttr(field) => {
                let namespace = self.expression(&field.expr);
                let key = Text::literal(field.name, self.span_of(field.name)).into();
                return self.tracer.values.set(&namespace, &key, &value);
            }
            Expr::List(list) => &list.items,
            Expr::Tuple(tuple) => &tuple.items,
            _ => return,
        };
        for (position, target) in targets.iter().enumerate() {
            let item = self.tracer.values.item_at(&value, position);
            self.descend(|walker| walker.assign(target, item));
        }
    }

    /// Whether a condition holds, if that is certain and it is no switch that the author flips by hand.
    pub(super) fn decide(&mut self, condition: &'a Expr<'a>) -> Option<bool> {
        let is_switch = match condition {
            Expr::Const(_) => true,
            Expr::Var(_) => self.tracer.callers.is_empty(),
            _ => false,
        };
        self.expression(condition).truth().filter(|_| !is_switch)
    }

    fn choice(&mut self, choice: &'a IfCond<'a>) -> Text {
        let compared = self.tracer.values.compared.len();
        let truth = self.decide(&choice.expr);
        self.conditionally(|walker| {
            if let Some(truth) = truth {
                return walker.block(if truth { &choice.true_body } else { &choice.false_body });
            }
            let before = walker.snapshot();
            let taken = walker.block(&choice.true_body);
            walker.tracer.values.compared.truncate(compared);
            let after = std::mem::replace(&mut walker.variables, before);
            let otherwise = walker.block(&choice.false_body);
            walker.join(after);
            Text::choice(vec![taken, otherwise])
        })
    }

    /// What a round sets ends with it, so only a namespace carries something to the next.
    fn for_loop(&mut self, each: &'a ForLoop<'a>) -> Text {
        let over = self.argument(&each.iter);
        let (mut repeated, findings) = (Text::hole(None), self.tracer.findings.len());
        for _ in 0..MAX_ROUNDS {
            // Only the last round knows all that a value may be.
            self.tracer.findings.truncate(findings);
            let moment = self.tracer.values.now();
            repeated = self.conditionally(|walker| walker.scoped(|walker| walker.round(each, &over)));
            if !self.tracer.values.changed_since(moment) {
                break;
            }
        }
        let repeated = Text::new(Piece::Repeated(repeated));
        if each.else_body.is_empty() {
            return repeated;
        }
        let before = self.snapshot();
        let instead = self.conditionally(|walker| walker.block(&each.else_body));
        self.join(before);
        Text::choice(vec![repeated, instead])
    }

    fn round(&mut self, each: &'a ForLoop<'a>, over: &Argument) -> Text {
        let item = self.tracer.values.iterated(&over.shape, over.span);
        // A recursive loop goes on to items of other shapes.
        self.assign(&each.target, if each.recursive { item.or(&Shape::unknown()) } else { item });
        each.filter_expr.iter().for_each(|condition| _ = self.expression(condition));
        let counters = ["index", "index0", "revindex", "revindex0", "length", "depth", "depth0"];
        let counters = counters.map(|name| (name, Atom::Of(Types::NUMBER).into()));
        let others = ["first", "last", "previtem", "nextitem"].map(|name| (name, Shape::unknown()));
        let fields = counters.into_iter().chain(others);
        let state = self
            .tracer
            .values
            .dict(fields.map(|(name, value)| (Text::literal(name, over.span).into(), value)));
        self.bind("loop", state);
        self.conditionally(|walker| walker.block(&each.body))
    }
}
