//! The operator's commands: `backup`, `restore` and `status`.

mod backup;
mod status;
