//! `tenon review`.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal, Write};

use clap::Args;
use tenon_fleet::testing::{Change, ChangeKind, Mode, group};
use tenon_value::Diagnostic;

use crate::Status;
use crate::report::{Reporter, inert};
use crate::test::diff::{self, BOLD, Group};
use crate::test::suites::Suites;
use crate::test::summary::changes;

/// Go through the snapshots that differ, and accept or reject each change.
///
/// Changes that are identical, or differ only by the tenant's own name, are decided together. Each answer is a
/// line of standard input, and takes effect at once.
#[derive(Args)]
pub struct ReviewCommand {
    #[command(flatten)]
    suites: Suites,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Accept,
    Reject,
    Skip,
    AcceptAll,
    List,
    OneByOne,
    Quit,
}

impl Answer {
    fn parse(line: &str) -> Option<Self> {
        Some(match line.trim() {
            "a" | "accept" => Self::Accept,
            "r" | "reject" => Self::Reject,
            "s" | "skip" => Self::Skip,
            "A" | "accept all" => Self::AcceptAll,
            "l" | "list" => Self::List,
            "o" | "one by one" => Self::OneByOne,
            "q" | "quit" => Self::Quit,
            _ => return None,
        })
    }
}

/// How many snapshots were decided in which way.
#[derive(Default)]
struct Decided {
    accepted: usize,
    rejected: usize,
}

impl ReviewCommand {
    pub fn run(&self) -> Status {
        let mut reporter = Reporter::default();
        let runs = match self.suites.run(Mode::Compare, false, &mut reporter) {
            Ok(runs) => runs,
            Err(error) => return reporter.abort(error),
        };
        let (groups, total) = (group(changes(&runs)), changes(&runs).count());
        let (out, mut decided) = (&mut anstream::stdout(), Decided::default());
        let written = step_through(&groups, out, &mut decided, &mut reporter).and_then(|()| {
            let Decided { accepted, rejected } = decided;
            match total {
                0 => writeln!(out, "no snapshot to review"),
                _ => writeln!(
                    out,
                    "{accepted} accepted, {rejected} rejected, {} skipped",
                    total - accepted - rejected
                ),
            }
        });
        match reporter.finish(written) {
            Status::Fine if decided.accepted < total => Status::Errors,
            status => status,
        }
    }
}

fn step_through(
    groups: &[Vec<(&str, &Change)>],
    out: &mut impl Write,
    decided: &mut Decided,
    reporter: &mut Reporter,
) -> io::Result<()> {
    let (mut waiting, mut done, mut answer) =
        (VecDeque::from_iter(groups.iter().map(Vec::as_slice)), 0, Answer::Skip);
    while let Some(group) = waiting.pop_front() {
        done += 1;
        if answer != Answer::AcceptAll {
            write!(out, "[{done}/{}] {}", done + waiting.len(), diff::heading(group))?;
            if group[0].1.kind() != ChangeKind::Orphaned {
                diff::lines(group[0].1).iter().try_for_each(|line| writeln!(out, "{line}"))?;
            }
            answer = ask(group, out, reporter)?;
            writeln!(out)?;
        }
        match answer {
            Answer::Accept | Answer::AcceptAll => {
                for (_, change) in group {
                    change.accept().map_or_else(|error| reporter.report(&error), |()| decided.accepted += 1);
                }
            }
            Answer::Reject => decided.rejected += group.len(),
            Answer::OneByOne => {
                group.chunks(1).rev().for_each(|one| waiting.push_front(one));
                done -= 1;
            }
            Answer::Skip | Answer::List => {}
            Answer::Quit => break,
        }
    }
    Ok(())
}

/// A person is asked again after a slip. A script is not, since its other answers would go to the wrong changes.
fn ask(group: &Group<'_>, out: &mut impl Write, reporter: &mut Reporter) -> io::Result<Answer> {
    let is_person = io::stdin().is_terminal();
    loop {
        let list = if group.len() > 1 { "[l]ist, [o]ne by one, " } else { "" };
        write!(out, "{BOLD}[a]ccept, [r]eject, [s]kip, accept [A]ll, {list}[q]uit?{BOLD:#} ")?;
        out.flush()?;
        let mut line = Vec::new();
        let has_ended = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
        if has_ended || !is_person {
            writeln!(out)?;
        }
        match Answer::parse(&String::from_utf8_lossy(&line)) {
            Some(Answer::List) => {
                group.iter().try_for_each(|(name, _)| writeln!(out, "  {}", inert(name)))?
            }
            Some(answer) => return Ok(answer),
            None if is_person && !has_ended => {}
            None => {
                if !is_person {
                    reporter.report(&no_answer(has_ended));
                }
                return Ok(Answer::Quit);
            }
        }
    }
}

fn no_answer(has_ended: bool) -> Diagnostic {
    let problem = if has_ended { "has no answer left" } else { "has a line that is no answer" };
    Diagnostic::error("no-answer", format!("standard input is no terminal, and {problem}")).help(
        "run this in a terminal, give a line for each change (a, r, s, A or q), or run `tenon test --update`",
    )
}
