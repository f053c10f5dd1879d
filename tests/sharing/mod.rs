//! A cluster that many people share: jobs that do not hurt each other, and that do not fail without need.

mod buckets;
mod jobs;
mod messages;
mod s3;
mod slow_link;
mod workers;
