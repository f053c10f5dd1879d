//! Loads a follower graph into shard files, without ever holding all of its edges.
//!
//! While the follows are read, each user gets a provisional number and each edge goes, bit-packed, to
//! one of 256 partitions chosen by the hash of the followee. Partitions spill to disk past the memory
//! budget. Users then get their final numbers, by partition and key, so that the stored graph is the
//! same whatever the threads did. Last, each partition is sorted on its own and packed into a shard.

mod component;
mod load;
mod numbering;
mod partition;
mod seal;
mod sort;
mod stored;
mod summary;
mod table;
mod users;

pub use component::largest_component;
pub use load::{Load, load};
pub use numbering::Numbering;
pub use stored::{Graph, Manifest, ShardFile, shard_path};
pub use summary::{FollowerBin, GraphSummary};
pub use users::{Users, geography_identity};

#[cfg(test)]
mod tests;
