//! What `status --check` finds wrong with a cluster.

use std::collections::HashSet;

use groundswell_proto::v1::{GetStatusResponse, Job};

/// A sentence for each problem. `jobs` are all of the coordinator's, newest first.
pub(crate) fn problems(status: &GetStatusResponse, jobs: &[Job]) -> Vec<String> {
    let mut problems = Vec::new();
    if status.workers.is_empty() {
        problems.push("there are no workers".into());
    }
    for worker in status.workers.iter().filter(|worker| !worker.up) {
        problems.push(format!("worker {} is down", worker.address));
    }
    for graph in status.graphs.iter().filter(|graph| graph.copies < status.replicas) {
        problems.push(format!("graph {} has {} of {} copies", graph.name, graph.copies, status.replicas));
    }
    for board in status.boards.iter().filter(|board| board.stale) {
        problems.push(format!("board {} is stale", board.name));
    }
    // A board that is not serving is judged by its newest job. One that was cancelled is no problem.
    let mut judged: HashSet<&str> = status.boards.iter().map(|board| board.name.as_str()).collect();
    for job in jobs.iter().filter(|job| !job.board.is_empty() && judged.insert(&job.board)) {
        let Job { board, id, .. } = job;
        if let Some(failure) = &job.failure {
            problems.push(format!(
                "board {board} has failed ({}); serve it again, or run `groundswell delete {id}`",
                failure.message
            ));
        } else if !job.has_ended() {
            problems.push(format!("board {board} is not serving"));
        }
    }
    problems
}
