//! The post log: an external sort by time, in which equal times keep their input order.
//!
//! Each batch is sorted into a run as it is read, and every 64th of its times is noted. Those samples
//! cut the whole log into windows of about equal size. A window is gathered from the runs, in input
//! order, and sorted in memory, which costs nothing more when the input was in order already.

use std::fs::File;
use std::io::{Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Zeroable;
use groundswell_core::{IoContext, Micros, Progress, Result, Unit, UserId};
use groundswell_input::Position;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::dates::{Dates, Period};
use crate::post::Post;
use crate::record::{HashtagId, LoggedPost, Record, count_hashtags};

const SAMPLE_EVERY: usize = 64;

/// A window holds this many records at least, and is as small as the next constant allows, to stay in cache.
const SMALLEST_WINDOW: usize = 1 << 16;
/// Records of a window for each run, so that shuffled input is not gathered in tiny reads.
const WINDOW_FOR_EACH_RUN: usize = 128;

/// Collects batches of records, from many threads at once.
pub struct LogWriter(Mutex<PostLog>);

/// Every post that was read.
pub struct PostLog {
    runs: Vec<Run>,
    /// The range of right dates, and how many posts lie outside it.
    dates: Dates,
    wrong_dates: u64,
    /// Each hashtag's records, at its number plus one.
    hashtag_counts: Vec<u32>,
    /// The number that each user is played under. Empty if it is the one that they were logged under.
    user_numbers: Vec<UserId>,
    memory: usize,
    held: usize,
    folder: PathBuf,
    spill: Option<File>,
}

struct Run {
    position: Position,
    length: usize,
    samples: Vec<Micros>,
    periods: Vec<Period>,
    records: Stored,
}

enum Stored {
    Held(Vec<Record>),
    SpilledAt(u64),
}

impl LogWriter {
    /// Starts a log that takes about `memory` bytes at most, and spills to a nameless file in `folder`.
    pub fn new(folder: &Path, memory: usize) -> Self {
        let folder = folder.to_owned();
        Self(Mutex::new(PostLog {
            runs: Vec::new(),
            dates: Dates::default(),
            wrong_dates: 0,
            hashtag_counts: Vec::new(),
            user_numbers: Vec::new(),
            memory,
            held: 0,
            folder,
            spill: None,
        }))
    }

    /// Adds the records of the batch at `position`.
    pub fn add(&self, position: Position, mut records: Vec<Record>) -> Result<()> {
        records.sort_by_key(|record| record.time);
        if records.is_empty() {
            return Ok(());
        }
        let periods = Period::join_close(LoggedPost::all(&records).map(|post| Period::of_post(post.time())));
        let samples = records.iter().step_by(SAMPLE_EVERY).map(|record| record.time).collect();
        let length = records.len();
        let log = &mut *self.0.lock();
        count_hashtags(&records, &mut log.hashtag_counts);
        let records = log.store(records, log.memory / 4 * 3)?;
        log.runs.push(Run { position, length, samples, periods, records });
        Ok(())
    }

    /// Ends the writing, and judges the dates beside those of `earlier` posts.
    pub fn finish(self, earlier: Dates) -> PostLog {
        let mut log = self.0.into_inner();
        log.runs.sort_unstable_by_key(|run| run.position);
        log.dates = earlier;
        log.wrong_dates = log.dates.extend(log.runs.iter().flat_map(|run| &run.periods).copied().collect());
        log
    }
}

impl PostLog {
    /// The range of right dates, those of earlier posts included.
    pub fn dates(&self) -> Dates {
        self.dates
    }

    /// How many posts have wrong dates. They are never played.
    pub fn wrong_dates(&self) -> u64 {
        self.wrong_dates
    }

    /// How many posts have right dates.
    pub fn posts(&self) -> u64 {
        self.runs.iter().flat_map(|run| &run.periods).map(|period| period.posts).sum::<u64>()
            - self.wrong_dates
    }

    /// How many records there are.
    pub fn records(&self) -> u64 {
        self.runs.iter().map(|run| run.length as u64).sum()
    }

    /// How often a hashtag occurs, counting repeats of a post too.
    pub fn occurrences(&self, hashtag: HashtagId) -> u32 {
        self.hashtag_counts.get(hashtag as usize + 1).copied().unwrap_or(0)
    }

    /// From now on, plays each user under the number in `numbers` at the one that they were logged under.
    pub fn renumber_users(&mut self, numbers: Vec<UserId>) {
        self.user_numbers = numbers;
    }

    /// Spills all but a quarter of its memory, to leave room for counts that are large themselves.
    pub fn shrink(&mut self) -> Result<()> {
        let mut runs = std::mem::take(&mut self.runs);
        self.held = 0;
        for run in &mut runs {
            if let Stored::Held(records) = &mut run.records {
                run.records = self.store(std::mem::take(records), self.memory / 4)?;
            }
        }
        self.runs = runs;
        Ok(())
    }

    /// Shows `visit` all records in order, some whole posts at a time, as one step of a job. While it has one window,
    /// another thread gathers the next.
    pub fn play(
        &self,
        step: &'static str,
        progress: &Progress,
        mut visit: impl FnMut(&[Record]) -> Result<()>,
    ) -> Result<()> {
        progress.begin(step, Unit::Items, Some(self.records()));
        let (first, last) = self.dates.span().unwrap_or_default();
        let (mut played, mut ends) = (vec![0; self.runs.len()], self.window_ends().into_iter());
        let mut gather =
            |window: &mut Vec<Record>| ends.next().map(|end| self.gather(end, &mut played, window));
        let (mut window, mut next_window) = (Vec::new(), Vec::new());
        let mut gathered = gather(&mut window);
        while gathered.take().transpose()?.is_some() {
            window.truncate(window.partition_point(|record| record.time <= last));
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| gathered = gather(&mut next_window));
                visit(&window[window.partition_point(|record| record.time < first)..])
            })?;
            progress.advance(window.len() as u64)?;
            std::mem::swap(&mut window, &mut next_window);
        }
        Ok(())
    }

    /// Fills `window` with the records up to `end`, in order. `played` is how many each run has given so far.
    fn gather(&self, end: (Micros, usize), played: &mut [usize], window: &mut Vec<Record>) -> Result<()> {
        window.clear();
        for (index, (run, played)) in self.runs.iter().zip(played).enumerate() {
            let is_due = |time: Micros| (time, index) <= end;
            if *played == run.length || !is_due(run.samples[*played / SAMPLE_EVERY]) {
                continue;
            }
            let beyond = run.length.min(run.samples.partition_point(|&time| is_due(time)) * SAMPLE_EVERY);
            let start = window.len();
            self.copy(run, *played..beyond, window)?;
            let due = window[start..].partition_point(|record| is_due(record.time));
            window.truncate(start + due);
            *played += due;
        }
        if !window.is_sorted_by_key(|record| record.time) {
            window.par_sort_by_key(|record| record.time);
        }
        if !self.user_numbers.is_empty() {
            window.iter_mut().for_each(|record| record.renumber_users(&self.user_numbers));
        }
        Ok(())
    }

    /// The last time and run of each window. The run lets a window end among many equal times.
    fn window_ends(&self) -> Vec<(Micros, usize)> {
        let mut samples = Vec::new();
        for (index, run) in self.runs.iter().enumerate() {
            samples.extend(run.samples.iter().map(|&time| (time, index)));
        }
        samples.par_sort_unstable();
        // A quarter of the memory, for two windows and the room to sort one.
        let largest = self.memory / 12 / size_of::<Record>();
        let records = (self.runs.len() * WINDOW_FOR_EACH_RUN).max(SMALLEST_WINDOW).min(largest);
        let step = records.div_ceil(SAMPLE_EVERY).max(1);
        samples.into_iter().skip(step).step_by(step).chain([(Micros::MAX, usize::MAX)]).collect()
    }

    fn store(&mut self, records: Vec<Record>, most_held: usize) -> Result<Stored> {
        self.held += records.capacity() * size_of::<Record>();
        if self.held <= most_held {
            return Ok(Stored::Held(records));
        }
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(tempfile::tempfile_in(&self.folder).at(&self.folder)?),
        };
        let offset = spill.stream_position().at(&self.folder)?;
        spill.write_all(bytemuck::cast_slice(&records)).at(&self.folder)?;
        Ok(Stored::SpilledAt(offset))
    }

    fn copy(&self, run: &Run, range: Range<usize>, window: &mut Vec<Record>) -> Result<()> {
        match &run.records {
            Stored::Held(records) => window.extend_from_slice(&records[range]),
            Stored::SpilledAt(offset) => {
                let spill = self.spill.as_ref().expect("a run was spilled");
                let start = window.len();
                window.resize(start + range.len(), Record::zeroed());
                let offset = offset + (range.start * size_of::<Record>()) as u64;
                spill
                    .read_exact_at(bytemuck::cast_slice_mut(&mut window[start..]), offset)
                    .at(&self.folder)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn playing_is_a_stable_sort_at_any_budget() {
        for (seed, memory) in (0..12).zip([1 << 30, 100_000, 0].into_iter().cycle()) {
            let mut rng = StdRng::seed_from_u64(seed);
            let distinct_times = [1, 5, 300, 1_000_000][seed as usize % 4];
            let mut record = |row: i64| bytemuck::cast([rng.random_range(0..distinct_times), row, 0, 0]);
            let mut records: Vec<Record> = (0..9_000).map(&mut record).collect();

            let mut batches: Vec<_> = (0..).zip(records.chunks(700)).collect();
            batches.shuffle(&mut rng);
            let writer = LogWriter::new(&std::env::temp_dir(), memory);
            for (batch, records) in batches {
                writer.add(Position { file: 0, batch }, records.to_vec()).unwrap();
            }
            records.sort_by_key(|record| record.time);
            let mut log = writer.finish(Dates::default());
            for shrinks in 0..2 {
                let mut played = Vec::new();
                let collect = |window: &[Record]| {
                    played.extend_from_slice(window);
                    Ok(())
                };
                log.play("playing", &Progress::default(), collect).unwrap();
                assert!(played == records, "seed {seed}, after {shrinks} shrinks");
                log.shrink().unwrap();
            }
        }
    }
}
