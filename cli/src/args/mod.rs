//! The groups of arguments that several verbs share, and how each becomes part of a job's spec.

mod board;
pub(crate) mod days;
mod extract;
mod files;
mod forecast;
mod learn;
mod secrets;
mod target;
pub(crate) mod values;

pub(crate) use board::BoardArgs;
pub(crate) use extract::ExtractArgs;
pub(crate) use files::{GraphArgs, ReadArgs, graph_files};
pub(crate) use forecast::{ForecastArgs, TrendArgs};
pub(crate) use learn::{FeaturesArg, LearnArgs, ModelArg, StudyArgs};
pub(crate) use secrets::{read_file, secret, token};
pub(crate) use target::{COORDINATOR_ADDRESS, ClusterArgs, SubmitArgs, TargetArgs};
