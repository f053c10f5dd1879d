//! The crate as its callers see it: bytes in, batches out.

mod bad_input;
mod cases;
mod containers;
mod delimited;
mod every_format;
mod fields;
mod fixture;
mod graphs;
mod parquet_types;
mod platforms;
mod samples;
mod spellings;
mod streams;
mod world;
