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
    /// Adds a JSON object. Its line breaks can only lie between its tokens.
    pub fn push(&mut self, record: &[u8]) {
        self.lines.extend(record.iter().map(|&byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }));
        self.lines.push(b'\n');
    }

    pub fn parse(self, format: Format, options: &Options, cursor: String) -> Result<Batch> {
        let recent_posts = options.recent_posts.clone();
        let options =
            Options { format: Some(format), skip_bad_rows: true, recent_posts, ..Options::default() };
        let (mut posts, mut tally) = (Vec::new(), self.tally);
        if !self.lines.is_empty() {
            let source = Source::stream("the source".into(), Box::new(Cursor::new(self.lines)));
            tally += follow_posts(source, &options, &Progress::default(), &mut |batch, _| {
                posts.extend(StreamPost::all(batch));
                Ok(())
            })?;
        }
        Ok(Batch { posts, tally, cursor })
    }
}
