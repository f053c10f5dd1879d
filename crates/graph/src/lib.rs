//! Loads a follower graph into shard files, without ever holding all of its edges.
//!
//! While the follows are read, each user gets a provisional number and each edge goes, bit-packed, to
//! one of 256 partitions chosen by the hash of the followee. Partitions spill to disk past the memory
//! budget. Users then get their final numbers, by partition and key, so that the stored graph is the
//! same whatever the threads did. Last, each partition is sorted on its own and packed into a shard.
//!
//! Unfollows, record keys and deleted accounts have an order, so they are kept apart. They wait by the partition
//! of their follower, are played in order, and come out as edits to the sorted lists. An update is the same,
//! with the lists of a stored graph in place of sorted partitions: it parses and sorts only the changes.

mod base;
mod changes;
mod communities;
mod component;
mod edit;
mod history;
mod intake;
mod load;
mod numbering;
mod partition;
mod records;
mod resolve;
mod seal;
mod sort;
mod stored;
mod summary;
mod table;
mod users;

pub use communities::{Communities, CommunitiesSummary, find_communities};
pub use component::largest_component;
pub use load::{Load, load, load_batches, update};
pub use numbering::Numbering;
pub use stored::{Graph, Manifest, ShardFile, shard_path};
pub use summary::{FollowerBin, GraphSummary};
pub use users::{Users, geography_identity};

#[cfg(test)]
mod tests;
