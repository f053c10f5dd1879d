//! The groups of arguments that several verbs share, and how each becomes part of a job's spec.

mod board;
pub(crate) mod days;
mod extract;
mod files;
mod forecast;
mod learn;
mod target;
pub(crate) mod values;

pub(crate) use board::BoardArgs;
pub(crate) use extract::ExtractArgs;
pub(crate) use files::{GraphArgs, ReadArgs};
pub(crate) use forecast::{ForecastArgs, TrendArgs};
pub(crate) use learn::{FeaturesArg, LearnArgs, ModelArg, StudyArgs};
pub(crate) use target::{COORDINATOR_ADDRESS, ClusterArgs, SubmitArgs, TargetArgs, read_file, secret, token};
