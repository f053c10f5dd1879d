//! A world's three files.

use std::io::Write;

use groundswell_core::{Progress, Result};

use crate::{World, follows, posts, users};

impl World {
    /// Writes `follower,followee`, in mixed order.
    pub fn write_follows(&self, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
        self.check()?;
        follows::write(self, out, progress)
    }

    /// Writes `user,geography`.
    pub fn write_users(&self, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
        self.check()?;
        users::write(self, out, progress)
    }

    /// Writes `time,user,hashtags,repost_of,mentions`, in time order.
    pub fn write_posts(&self, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
        self.check()?;
        posts::write(self, out, progress)
    }
}
