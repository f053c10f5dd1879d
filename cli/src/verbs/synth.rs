//! `groundswell synth`.

use clap::Args;
use groundswell_core::{Error, Progress, Result};
use groundswell_synth::{IdStyle, Size, World};

use crate::client::Destination;
use crate::progress::with_progress;
use crate::signals::Signals;
use crate::world_files::{self, MARKER, WorldFile};
use crate::{Failure, Outcome, print};

#[derive(Args)]
pub(crate) struct Synth {
    /// The folder for follows.csv, users.csv and posts.csv, or - to write one of them to standard output
    #[arg(long, value_name = "DIR")]
    out: String,

    /// tiny, demo, medium (2.6 GB), large (26 GB) or paper (3.5 billion follows)
    #[arg(long, default_value = "demo")]
    size: Size,

    /// This many users, with follows and posts to match, in place of --size
    #[arg(long, value_name = "COUNT", conflicts_with = "size")]
    users: Option<u64>,

    /// This many rows of follows
    #[arg(long, value_name = "COUNT")]
    follows: Option<u64>,

    /// This many posts
    #[arg(long, value_name = "COUNT")]
    posts: Option<u64>,

    /// What user ids look like: 10-digit, 19-digit or did
    #[arg(long, value_name = "STYLE", default_value_t)]
    ids: IdStyle,

    /// Another seed gives another world
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Write only these files
    #[arg(long, value_name = "FILE,…", value_delimiter = ',', default_value = "follows,users,posts")]
    only: Vec<WorldFile>,
}

impl Synth {
    pub(super) async fn run(self) -> Outcome {
        let base = self.users.map_or(World::of(self.size), World::scaled);
        let (follows, posts) = (self.follows.unwrap_or(base.follows), self.posts.unwrap_or(base.posts));
        let world = World { follows, posts, ids: self.ids, seed: self.seed, ..base };
        world.check()?;
        match (self.out.as_str(), &self.only[..]) {
            ("-", &[part]) => {
                run_interruptibly(move |progress| write_to_stdout(&world, part, progress)).await
            }
            ("-", _) => {
                Err(Failure::wrong_call("standard output takes one file; add --only follows, users or posts"))
            }
            (out, parts) => {
                let written = write_world(world, parts.to_vec(), out).await?;
                let (n, m) = world.suited_thresholds();
                print(&format!(
                    "{}This world is made up. Give `extract` --predict-at {n} --viral-at {m}; `run` chooses its own.\n",
                    written.trim_start()
                ));
                Ok(())
            }
        }
    }
}

fn write_to_stdout(world: &World, part: WorldFile, progress: &Progress) -> Result<()> {
    match part.write(world, &mut std::io::stdout(), progress) {
        // The reader has closed the pipe, as `head` does, which is no failure.
        Err(Error::Cancelled) => Ok(()),
        written => written,
    }
}

/// Writes some of a world's files to a folder, unless that would overwrite real data.
pub(super) async fn write_world(world: World, parts: Vec<WorldFile>, out: &str) -> Outcome<String> {
    let names = Vec::from_iter(parts.iter().map(|part| part.file()).chain([MARKER]).map(String::from));
    let destination = Destination::check(out)?;
    let staging = destination.staging()?;
    let (from, to) = (staging.path().to_owned(), destination.path().to_owned());
    run_interruptibly(move |progress| world_files::stage(&world, &parts, &from, &to, progress)).await?;
    destination.move_in(&staging, &names)
}

/// Does some work on a thread, showing its progress, until it ends or a signal comes.
async fn run_interruptibly(work: impl FnOnce(&Progress) -> Result<()> + Send + 'static) -> Outcome {
    let (mut signals, progress) = (Signals::catch()?, Progress::default());
    tokio::select! {
        done = with_progress(progress.clone(), work) => Ok(done?),
        signal = signals.next() => {
            progress.cancel();
            Err(Failure::signalled(signal, "interrupted"))
        }
    }
}
