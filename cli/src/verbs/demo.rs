//! `groundswell demo`: makes a world, then types the commands that a user would.

use std::path::Path;

use clap::{Args, FromArgMatches, ValueEnum};
use groundswell_synth::{Size, World};

use super::predict::Predict;
use super::run::Run;
use super::synth::{Part, write_world};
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
        print(&write_world(world, Part::value_variants().into(), out).await?);

        let path = |name: &str| Path::new(out).join(name).display().to_string();
        let [follows, users, posts] = [Part::Follows, Part::Users, Part::Posts].map(|part| path(part.file()));

        let input = ["--follows", &follows, "--users", &users, "--posts", &posts];
        typed::<Run>("run", &[&input[..], &["--out", out]].concat())?.run().await?;
        print(&format!("\nOpen {} for the whole study.\n", path("report.html")));
        typed::<Predict>("predict", &[&input[..], &["--model", &path("model.gsm"), "--out", out]].concat())?
            .run()
            .await
    }
}

/// Shows a command, and parses it.
fn typed<Verb: Args + FromArgMatches>(verb: &'static str, arguments: &[&str]) -> Outcome<Verb> {
    print(&format!("\n$ groundswell {verb} {}\n\n", arguments.join(" ")));
    // The demo stays on this machine, whatever cluster the environment names.
    let command =
        Verb::augment_args(clap::Command::new(verb).no_binary_name(true)).mut_args(|arg| arg.env(None));
    command
        .try_get_matches_from(arguments)
        .and_then(|matches| Verb::from_arg_matches(&matches))
        .map_err(Failure::wrong_call)
}
