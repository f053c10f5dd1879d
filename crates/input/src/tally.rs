//! Counts of what was read and what was left out.

use std::ops::AddAssign;

/// The counts of one reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Follows, posts or users emitted. A mutual edge is two.
    pub rows: u64,
    /// Malformed rows skipped under `--skip-bad-rows`.
    pub bad_rows: u64,
    /// Records of a stream that are not what is being read: deletions, rate limits, likes.
    pub notices: u64,
    /// Reposts whose original is not in the input, so that their hashtags may be missing.
    pub unresolved_reposts: u64,
    /// Entries of Weng et al.'s retweet and mention files that match no post.
    pub unmatched: u64,
    /// Posts whose text was cut short, so that their last hashtags may be missing.
    pub cut_short: u64,
    /// Posts that were skipped because their author's account is deleted.
    pub without_author: u64,
    /// Posts that were skipped because their author's account is limited or suspended.
    pub restricted: u64,
    /// Posts that were skipped because the server sent them long after they were written.
    pub resent: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.bad_rows += other.bad_rows;
        self.notices += other.notices;
        self.unresolved_reposts += other.unresolved_reposts;
        self.unmatched += other.unmatched;
        self.cut_short += other.cut_short;
        self.without_author += other.without_author;
        self.restricted += other.restricted;
        self.resent += other.resent;
    }
}
