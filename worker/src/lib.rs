//! Groundswell's worker: holds shards and answers boundary queries.
