//! What `status --check` finds wrong with a cluster.

use groundswell_proto::v1::GetStatusResponse;

/// A sentence for each problem.
pub(crate) fn problems(status: &GetStatusResponse) -> Vec<String> {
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
    let boards = status.jobs.iter().filter(|job| !job.board.is_empty() && !job.has_ended());
    for job in boards.filter(|job| status.boards.iter().all(|board| board.name != job.board)) {
        problems.push(format!("board {} is not serving", job.board));
    }
    problems
}
