//! The experiments of the hashtag virality paper.
