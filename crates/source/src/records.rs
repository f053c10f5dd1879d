//! Hands the records of a batch to the input crate.

use std::io::Cursor;

use groundswell_cascade::StreamPost;
use groundswell_core::{Progress, Result};
use groundswell_input::{Format, Options, Source, Tally, follow_posts};

use crate::event::Batch;

/// JSON records of one platform, one to a line.
#[derive(Default)]
pub(crate) struct Records {
    lines: Vec<u8>,
    /// The messages that were left out before parsing.
    pub tally: Tally,
}

impl Records {
    /// Adds a JSON object.
    pub fn push(&mut self, record: &[u8]) {
        self.lines.extend(as_line(record));
    }

    pub fn parse(self, format: Format, options: &Options, cursor: String) -> Batch {
        let recent_posts = options.recent_posts.clone();
        let options =
            Options { format: Some(format), skip_bad_rows: true, recent_posts, ..Options::default() };
        let mut batch = Batch { posts: Vec::new(), tally: self.tally, cursor };
        // The first records tell how the rest are read, so an odd one can get a whole batch refused.
        if !self.lines.is_empty() && read(&self.lines, &options, &mut batch).is_err() {
            for line in self.lines.split_inclusive(|&byte| byte == b'\n') {
                let is_bad = read(line, &options, &mut batch).is_err();
                batch.tally.bad_rows += u64::from(is_bad);
            }
        }
        batch
    }
}

/// A JSON object on one line. Its own line breaks can only lie between its tokens.
pub(crate) fn as_line(record: &[u8]) -> impl Iterator<Item = u8> {
    record.iter().map(|&byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }).chain([b'\n'])
}

/// Adds all the posts of some lines to a batch, or none.
fn read(lines: &[u8], options: &Options, batch: &mut Batch) -> Result<()> {
    let (source, mut posts) =
        (Source::stream("the source".into(), Box::new(Cursor::new(lines.to_vec()))), Vec::new());
    batch.tally += follow_posts(source, options, &Progress::default(), &mut |parsed, _| {
        posts.extend(StreamPost::all(parsed));
        Ok(())
    })?;
    batch.posts.append(&mut posts);
    Ok(())
}
