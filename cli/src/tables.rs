//! Workers, graphs, jobs, watches and boards, as tables for a person and as JSON for a script.

use std::time::{Duration, SystemTime};

use bytesize::ByteSize;
use comfy_table::{Table, presets};
use groundswell_proto::v1::{Board, Graph, Job, JobProgress, JobState, Watch, Worker};
use groundswell_rpc::micros;
use prost::Message;
use prost_types::Timestamp;

use crate::Outcome;

/// A message of the public API in Protobuf's JSON form, with every field, named as in the .proto files.
pub(crate) fn json(name: &str, message: &impl Message) -> Outcome<String> {
    Ok(format!("{}\n", groundswell_coordinator::to_json(name, message)?))
}

pub(crate) fn boards(boards: &[Board]) -> String {
    let row = |board: &Board| {
        let counts = board.counts.unwrap_or_default();
        let [posts, active, alerts] =
            [counts.posts + counts.waiting_posts, counts.active_hashtags, counts.alerts]
                .map(groundswell_core::count);
        let as_of =
            board.as_of.map_or("-".into(), |it| groundswell_core::time_in_words(micros::of_timestamp(it)));
        let state = format!("{}{}", if board.stale { "stale; " } else { "" }, board.source_state);
        [board.name.clone(), board.job_id.clone(), board.source.clone(), as_of, posts, active, alerts, state]
    };
    table(
        ["BOARD", "JOB", "SOURCE", "AS OF", "POSTS", "ACTIVE", "ALERTS", ""],
        boards.iter().map(row),
        "No boards.",
    )
}

pub(crate) fn watches(watches: &[Watch]) -> String {
    let row = |watch: &Watch| {
        let alerts = groundswell_core::count(watch.alerts);
        [watch.id.clone(), watch.source.clone(), or_dash(&watch.graph), age(watch.start_time), alerts]
    };
    table(["WATCH", "SOURCE", "GRAPH", "AGE", "ALERTS"], watches.iter().map(row), "No watches.")
}

pub(crate) fn workers(workers: &[Worker]) -> String {
    let row = |worker: &Worker| {
        let state = if worker.up { "up" } else { "down" };
        let [stored, free] =
            [worker.stored_bytes, worker.free_bytes].map(|it| if worker.up { bytes(it) } else { "-".into() });
        [
            worker.address.clone(),
            state.into(),
            worker.shards.to_string(),
            stored,
            free,
            worker.problem.clone(),
        ]
    };
    table(["WORKER", "STATE", "SHARDS", "STORED", "DISK FREE", ""], workers.iter().map(row), "No workers.")
}

pub(crate) fn graphs(graphs: &[Graph]) -> String {
    let row = |graph: &Graph| {
        let [users, edges] = [graph.users, graph.edges].map(groundswell_core::count);
        let usable = if graph.usable { "yes" } else { "no" }.into();
        let loaded = age(graph.load_time) + " ago";
        [
            graph.name.clone(),
            users,
            edges,
            bytes(graph.bytes),
            graph.shards.to_string(),
            graph.copies.to_string(),
            usable,
            loaded,
            graph.version.to_string(),
        ]
    };
    let heading = ["GRAPH", "USERS", "EDGES", "SIZE", "SHARDS", "COPIES", "USABLE", "LOADED", "VERSION"];
    table(heading, graphs.iter().map(row), "No graphs.")
}

pub(crate) fn jobs(jobs: &[Job]) -> String {
    let row = |job: &Job| {
        let stage = job.stages.get(job.stages_done as usize);
        let stage = stage
            .map_or("-".into(), |stage| format!("{stage} ({}/{})", job.stages_done + 1, job.stages.len()));
        let detail = match (&job.failure, &job.progress) {
            (Some(failure), _) => failure.message.clone(),
            _ if !job.waiting_for.is_empty() => format!("waiting for {}", job.waiting_for),
            (None, Some(progress)) => format!("{} {}", progress.step, amount(progress)),
            (None, None) => String::new(),
        };
        let (age, duration) = (age(job.submit_time), duration(job).unwrap_or("-".into()));
        [
            job.id.clone(),
            job.kind.clone(),
            state(job.state()),
            stage,
            age,
            or_dash(&job.graph),
            duration,
            detail,
        ]
    };
    table(["JOB", "KIND", "STATE", "STAGE", "AGE", "GRAPH", "DURATION", ""], jobs.iter().map(row), "No jobs.")
}

/// From a job's first start to its end, or to now.
fn duration(job: &Job) -> Option<String> {
    let end = job.end_time.map_or(Ok(SystemTime::now()), SystemTime::try_from).ok()?;
    let duration = end.duration_since(job.start_time?.try_into().ok()?).unwrap_or_default();
    Some(if duration.as_secs() < 60 { format!("{:.1}s", duration.as_secs_f64()) } else { length(duration) })
}

fn or_dash(text: &str) -> String {
    if text.is_empty() { "-" } else { text }.into()
}

pub(crate) fn state(state: JobState) -> String {
    state.as_str_name().trim_start_matches("JOB_STATE_").to_lowercase()
}

/// How much of a step is done, and the time left.
pub(crate) fn amount(progress: &JobProgress) -> String {
    let done = match progress.total {
        Some(total) if progress.counts_bytes => format!("{} of {}", bytes(progress.done), bytes(total)),
        Some(total) => format!("{}%", progress.done * 100 / total.max(1)),
        None if progress.counts_bytes => bytes(progress.done),
        None => String::new(),
    };
    let left = progress.time_left.and_then(|left| Duration::try_from(left).ok());
    done + &left.map(|left| format!(", {} left", length(left))).unwrap_or_default()
}

pub(crate) fn bytes(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}

pub(crate) fn age(time: Option<Timestamp>) -> String {
    length(time.and_then(|time| SystemTime::try_from(time).ok()?.elapsed().ok()).unwrap_or_default())
}

fn length(length: Duration) -> String {
    format!("{:#}", indicatif::HumanDuration(length))
}

fn table<const COLUMNS: usize>(
    heading: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
    when_empty: &str,
) -> String {
    let mut table = Table::new();
    // A message may quote a client's file, whose control characters must not reach an operator's terminal.
    table
        .load_preset(presets::NOTHING)
        .set_header(heading)
        .add_rows(rows.map(|row| row.map(|cell| cell.replace(char::is_control, " "))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    format!("{}\n", if table.is_empty() { when_empty.into() } else { table.trim_fmt() })
}
