//! Groundswell's models, and their backtest.
