//! Groundswell's command line.
