//! A made-up network, sped up. Each month of it is a world of the synth crate with a seed of its own.

use std::convert::Infallible;
use std::io::Cursor;
use std::time::Duration;

use groundswell_cascade::StreamPost;
use groundswell_core::{DAY, Micros, Progress, Result, SECOND};
use groundswell_input::{Options, Source, Tally, follow_posts};
use groundswell_synth::{Size, World};

use crate::event::{Batch, Event, Sink, decode_cursor, encode_cursor};
use crate::network::Network;

const WORLD_START: Micros = World::FIRST_SECOND as Micros * SECOND;
const WORLD_LENGTH: Micros = World::DAYS as Micros * DAY;

/// So much is sent at once, for a board to learn from. It ends in a morning, as the network gets busy.
const HISTORY: Micros = 23 * DAY + HISTORY_STEP;
const HISTORY_STEP: Micros = DAY / 4;

/// After the history, each pause is followed by one step of the network's time.
const STEP: Micros = 900 * SECOND;
const PAUSE: Duration = Duration::from_secs(1);

/// The horizon, n and M that give this network some take-offs every day.
pub(crate) const SETTINGS: (Micros, u32, u64) = (DAY / 4, 15, 60);

/// The cursor is how much of the network's time has been sent.
pub(crate) fn follow(cursor: &str, network: &Network, progress: &Progress, sink: Sink) -> Result<Infallible> {
    let mut sent: Micros = decode_cursor(cursor)?.unwrap_or(0);
    sink(Event::Connected { host: "a made-up network".into() })?;
    let mut waiting = Vec::new();
    for month in sent / WORLD_LENGTH.. {
        for_each_post(month, progress, &mut |post| {
            loop {
                let end = sent + if sent < HISTORY { HISTORY_STEP } else { STEP };
                if post.time - WORLD_START < end {
                    waiting.extend((post.time - WORLD_START >= sent).then_some(post));
                    return Ok(());
                }
                if sent >= HISTORY {
                    network.sleep(PAUSE)?;
                }
                sent = end;
                let tally = Tally { rows: waiting.len() as u64, ..Tally::default() };
                let posts = std::mem::take(&mut waiting);
                sink(Event::Posts(Batch { posts, tally, cursor: encode_cursor(&sent) }))?;
            }
        })?;
    }
    unreachable!("the months do not end")
}

/// Visits the posts of a month in time order.
fn for_each_post(
    month: i64,
    progress: &Progress,
    visit: &mut dyn FnMut(StreamPost) -> Result<()>,
) -> Result<()> {
    let mut table = Vec::new();
    World { seed: month as u64 + 1, ..World::of(Size::Demo) }
        .write_posts(&mut table, &Progress::default())?;
    let source = Source::stream("the demo".into(), Box::new(Cursor::new(table)));
    let read = follow_posts(source, &Options::default(), progress, &mut |batch, _| {
        StreamPost::all(batch).try_for_each(|mut post| {
            post.time += month * WORLD_LENGTH;
            visit(post)
        })
    });
    read.map(drop)
}
