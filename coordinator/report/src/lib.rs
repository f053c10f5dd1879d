//! Groundswell's self-contained HTML report.
