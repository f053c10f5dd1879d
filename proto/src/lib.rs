//! Groundswell's gRPC API, and how its ends connect.
