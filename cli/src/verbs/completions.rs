//! `groundswell completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Outcome, print};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "groundswell", &mut script);
        print(&String::from_utf8_lossy(&script));
        Ok(())
    }
}
