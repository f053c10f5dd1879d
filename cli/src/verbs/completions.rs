//! `groundswell completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::{Outcome, print};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, mut command: Command) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "groundswell", &mut script);
        print(&String::from_utf8_lossy(&script));
        Ok(())
    }
}
