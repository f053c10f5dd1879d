//! `groundswell demo`: makes a world, then shows and runs the commands that a user would type.

use std::path::Path;

use clap::{Args, FromArgMatches, ValueEnum};
use groundswell_synth::{Size, World};

use super::predict::Predict;
use super::run::Run;
use super::synth::write_world;
use crate::world_files::WorldFile;
use crate::{Failure, Outcome, print};

#[derive(Args)]
pub(crate) struct Demo {
    /// The folder for the made-up input and the results
    #[arg(long, value_name = "DIR", default_value = "groundswell-demo")]
    out: String,
}

impl Demo {
    pub(super) async fn run(self) -> Outcome {
        let (world, out) = (World::of(Size::Demo), self.out.as_str());
        print(
            "This data is made up: a simulated world, to show what Groundswell does and what its input looks like.\n",
        );
        print(&write_world(world, WorldFile::value_variants().into(), out).await?);

        let path = |name: &str| Path::new(out).join(name).display().to_string();
        let [follows, users, posts] =
            [WorldFile::Follows, WorldFile::Users, WorldFile::Posts].map(|part| path(part.file()));

        let input = ["--follows", &follows, "--users", &users, "--posts", &posts];
        echo_and_parse::<Run>("run", &[&input[..], &["--out", out]].concat())?.run().await?;
        print(&format!("\nOpen {} for the whole study.\n", path("report.html")));
        echo_and_parse::<Predict>(
            "predict",
            &[&input[..], &["--model", &path("model.gsm"), "--out", out]].concat(),
        )?
        .run()
        .await
    }
}

/// Shows a command, and parses it.
fn echo_and_parse<Verb: Args + FromArgMatches>(verb: &'static str, arguments: &[&str]) -> Outcome<Verb> {
    print(&format!("\n$ groundswell {verb} {}\n\n", arguments.join(" ")));
    // The demo stays on this machine, whatever cluster the environment names.
    let command =
        Verb::augment_args(clap::Command::new(verb).no_binary_name(true)).mut_args(|arg| arg.env(None));
    command
        .try_get_matches_from(arguments)
        .and_then(|matches| Verb::from_arg_matches(&matches))
        .map_err(Failure::wrong_call)
}
