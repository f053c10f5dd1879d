//! Reads files as a job would, and prints what they hold: `count follows|posts|users FILE…`.

use std::process::ExitCode;

use groundswell_core::Progress;
use groundswell_input::{Options, Source, read_follows, read_posts, read_users};

/// The same as the product's, since this is what the benchmark of formats times.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let kind = arguments.next().unwrap_or_default();
    let sources = arguments.map(|name| Source::file(name.clone(), name.into())).collect();
    let (options, progress) = (Options::default(), Progress::default());
    let tally = match kind.as_str() {
        "follows" => read_follows(sources, &options, &progress, &|_| Ok(())),
        "users" => read_users(sources, &options, &progress, &|_| Ok(())),
        _ => read_posts(sources, &options, &progress, &|_| Ok(())),
    };
    match tally {
        Ok(tally) => println!("{}", tally.rows),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
