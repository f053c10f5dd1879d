//! One module for each verb.

mod backup;
mod completions;
mod coordinator;
mod demo;
mod evaluate;
mod explain;
mod extract;
mod graph;
mod inspect;
mod job_args;
mod jobs;
mod predict;
mod run;
mod serve;
mod status;
mod synth;
mod train;
mod watch;
mod worker;

use clap::{Command, Subcommand};

use crate::Outcome;
use job_args::JobArgs;

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Make a small world, then `run` and `predict` on it
    Demo(demo::Demo),
    /// Extract, evaluate and train
    Run(run::Run),
    /// Write features.csv: a row of features for each hashtag
    Extract(extract::Extract),
    /// Write metrics.json and report.html: how well virality can be predicted
    Evaluate(evaluate::Evaluate),
    /// Write model.gsm: a trend model with its backtest from --posts, or another kind from features
    Train(train::Train),
    /// Write predictions.csv: which hashtags are likeliest to take off next
    Predict(predict::Predict),
    /// Write explain.html: how a hashtag spread, and which adopters mattered
    Explain(explain::Explain),
    /// Follow a stream of posts, and print an alert whenever a hashtag looks set to take off
    Watch(watch::Watch),
    /// Run a live board: a page and an API of the hashtags that are rising now
    Serve(serve::Serve),
    /// Show how files will be read, and which thresholds would suit them
    Inspect(inspect::Inspect),
    /// Make up a world of any size
    Synth(synth::Synth),
    /// Load, update, roll back, list or delete named graphs
    #[command(subcommand)]
    Graph(graph::Graph),
    /// Show a cluster's workers, graphs, jobs, watches and boards, or one job
    Status(status::Status),
    /// Wait for a job, and fetch its results
    Fetch(jobs::Fetch),
    /// Stop a job or a board
    Cancel(jobs::OneJob),
    /// Forget a job that has ended, and remove its files
    Delete(jobs::OneJob),
    /// Copy a running coordinator's graphs, jobs and boards to a file in a folder or a bucket
    Backup(backup::Backup),
    /// Make a coordinator's folder from a backup
    Restore(backup::Restore),
    /// Serve clients: keep graphs and run jobs
    Coordinator(coordinator::Coordinator),
    /// Serve a coordinator: hold shards and answer for them
    Worker(worker::Worker),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Verb {
    pub(crate) fn is_server(&self) -> bool {
        matches!(self, Self::Coordinator(_) | Self::Worker(_) | Self::Serve(_))
    }

    /// `command` describes the whole command line.
    pub(crate) async fn run(self, command: fn() -> Command) -> Outcome {
        match self {
            Self::Demo(verb) => verb.run().await,
            Self::Run(verb) => verb.run().await,
            Self::Extract(verb) => verb.run().await,
            Self::Evaluate(verb) => verb.run().await,
            Self::Train(verb) => verb.run().await,
            Self::Predict(verb) => verb.run().await,
            Self::Explain(verb) => verb.run().await,
            Self::Watch(verb) => verb.run().await,
            Self::Serve(verb) => verb.run().await,
            Self::Inspect(verb) => verb.run().await,
            Self::Synth(verb) => verb.run().await,
            Self::Graph(verb) => verb.run().await,
            Self::Status(verb) => verb.run().await,
            Self::Fetch(verb) => verb.run().await,
            Self::Cancel(verb) => verb.cancel().await,
            Self::Delete(verb) => verb.delete().await,
            Self::Backup(verb) => verb.run().await,
            Self::Restore(verb) => verb.run().await,
            Self::Coordinator(verb) => verb.run().await,
            Self::Worker(verb) => verb.run().await,
            Self::Completions(verb) => verb.run(command()),
        }
    }
}
