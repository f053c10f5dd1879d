//! When a watch or a board measures the memory of its counts. Measuring looks at every hashtag, so it cannot be done
//! after each batch of posts.

use groundswell_model::MOST_BYTES_OF_A_POST;

/// The counts are measured again once they may have filled this fraction of the free memory. The rest is a margin for
/// posts that are larger than usual.
const FREE_MEMORY_DIVISOR: usize = 4;
/// Near their limit, they are measured once they may have grown by this fraction of the limit.
const LIMIT_DIVISOR: usize = 20;

/// How many posts may be added to counts that now take `used` of their `limit` bytes.
pub(crate) fn posts_until_next_measurement(used: usize, limit: usize) -> usize {
    let growth = (limit.saturating_sub(used) / FREE_MEMORY_DIVISOR).max(limit / LIMIT_DIVISOR);
    growth / MOST_BYTES_OF_A_POST
}
