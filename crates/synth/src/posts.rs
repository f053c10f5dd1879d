//! The posts file.
//!
//! Time is cut into periods. The hashtags born in a period are simulated to their end, and their posts wait
//! in the periods that they fall in. Chatter then tops the period up, and it is sorted and written. Only the
//! posts of hashtags still alive are in memory.

use std::f64::consts::TAU;
use std::io::Write;

use groundswell_core::{Progress, Result};
use rayon::prelude::*;

use crate::ids::Ids;
use crate::network::Network;
use crate::output::{Output, PIECE_ROWS, push_number};
use crate::post::{DAY, Millis, Post, SPAN};
use crate::{World, chatter, contagion};

pub fn write(world: &World, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
    let (network, ids) = (Network::new(world), Ids::new(world));
    let period_length = SPAN.div_ceil((world.posts / 100_000).max(30));
    let periods = SPAN.div_ceil(period_length);
    let births = contagion::births(world);
    let birth_gap = (SPAN / births).max(1);
    let born_before = |time: Millis| time.div_ceil(birth_gap).min(births);

    let header = "time,user,hashtags,repost_of,mentions";
    let mut output = Output::begin("writing posts", header, world.posts, out, progress);
    let mut waiting: Vec<Vec<Post>> = (0..periods).map(|_| Vec::new()).collect();
    let mut written = 0;
    for index in 0..periods {
        let period = index * period_length..SPAN.min((index + 1) * period_length);
        let born = (born_before(period.start)..born_before(period.end)).into_par_iter();
        let cascades = born.map(|number| contagion::spread(world, &network, number, number * birth_gap));
        for post in cascades.collect::<Vec<_>>().into_iter().flatten() {
            waiting[(post.time / period_length) as usize].push(post);
        }

        let mut posts = std::mem::take(&mut waiting[index as usize]);
        let left = world.posts - written;
        let due = left / (periods - index);
        let chatter = written..written + due.saturating_sub(posts.len() as u64).max(due / 4);
        let chatter = chatter.into_par_iter().map(|number| chatter::post(world, &network, number, &period));
        posts.par_extend(chatter);
        posts.par_sort_by_key(|post| post.time);
        posts.truncate(left as usize);
        written += posts.len() as u64;

        let pieces: Vec<&[Post]> = posts.chunks(PIECE_ROWS as usize).collect();
        output.add(pieces.len() as u64, |piece, text| {
            pieces[piece as usize].iter().for_each(|post| post.push(&ids, text));
            pieces[piece as usize].len()
        })?;
    }
    output.finish()
}

impl Post {
    fn push(&self, ids: &Ids, text: &mut Vec<u8>) {
        push_number(unix_seconds(self.time), text);
        text.push(b',');
        ids.push(self.user, text);
        text.push(b',');
        for (position, hashtag) in self.hashtags.iter().flatten().enumerate() {
            if position > 0 {
                text.push(b' ');
            }
            hashtag.push(text);
        }
        for user in [self.repost_of, self.mention] {
            text.push(b',');
            if let Some(user) = user {
                ids.push(user, text);
            }
        }
        text.push(b'\n');
    }
}

/// Applies the daily rhythm, in which noon is three times as busy as midnight.
fn unix_seconds(time: Millis) -> u64 {
    let day = DAY as f64;
    let shift = 0.5 * day / TAU * (TAU * (time % DAY) as f64 / day).sin();
    World::FIRST_SECOND + (time as f64 + shift) as u64 / 1000
}
