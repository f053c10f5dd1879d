//! Groundswell's coordinator: jobs, graphs, replay and the public API.
