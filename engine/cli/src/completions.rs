use std::io::Write;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::report::Reporter;
use crate::{Cli, Status};

/// Print a script that completes tenon's commands and flags in a shell.
#[derive(Args)]
#[command(after_help = "Example:\n  source <(tenon completions bash)")]
pub struct CompletionsCommand {
    /// The shell.
    shell: Shell,
}

impl CompletionsCommand {
    pub fn run(&self) -> Status {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tenon", &mut script);
        Reporter::default().finish(std::io::stdout().write_all(&script))
    }
}
