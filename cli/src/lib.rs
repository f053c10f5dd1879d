//! The command line: arguments in, tables and progress bars out.
//!
//! A verb turns its arguments into a call of the public API. Without `--coordinator`, it makes that call
//! to a coordinator and workers started inside this process.

mod args;
mod backup_store;
mod client;
mod failure;
mod health;
mod logs;
mod progress;
mod server;
mod signals;
mod tables;
mod terminal;
mod verbs;
mod world_files;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use failure::{Failure, Outcome};
use terminal::{note, print};

/// Predicts which hashtags will go viral, from their first posts and the follower graph.
#[derive(Parser)]
#[command(name = "groundswell", version, after_help = "Start with `groundswell demo`.", max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    verb: verbs::Verb,

    /// Threads for heavy work [default: one for each core]
    #[arg(long, global = true, env = "GROUNDSWELL_THREADS", value_name = "COUNT", help_heading = "Process")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    #[command(flatten)]
    logs: logs::LogArgs,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    match run(Cli::parse_from(args::days::arguments())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(cli: Cli) -> Outcome {
    cli.logs.install(cli.verb.is_server());
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.unwrap_or(0).into())
        .build_global()
        .map_err(Failure::other)?;
    let runtime = tokio::runtime::Runtime::new().map_err(Failure::other)?;
    let outcome = runtime.block_on(cli.verb.run(Cli::command));
    // The tasks end with the process. Shutting them down could wait on a pipe that will never close, and those that
    // went last would report the others as failed.
    std::mem::forget(runtime);
    outcome
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_do_not_clash() {
        super::Cli::command().debug_assert();
    }
}
