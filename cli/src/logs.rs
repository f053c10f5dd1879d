//! Logs, on standard error.

use std::fmt::{self, Debug};
use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::{Args, ValueEnum};
use groundswell_core::printable;
use tracing::Level;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::prelude::*;

static IS_JSON: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub(crate) struct LogArgs {
    /// How to write log lines
    #[arg(
        long,
        global = true,
        env = "GROUNDSWELL_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    #[arg(help_heading = "Process")]
    log_format: LogFormat,

    /// The least that is logged: error, warn, info or debug [default: info for servers, otherwise warn]
    #[arg(
        long,
        global = true,
        env = "GROUNDSWELL_LOG_LEVEL",
        value_name = "LEVEL",
        help_heading = "Process"
    )]
    log_level: Option<Level>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogArgs {
    pub(crate) fn install(&self, is_server: bool) {
        let level = self.log_level.unwrap_or(if is_server { Level::INFO } else { Level::WARN });
        // Libraries stay quiet at any level: their debug logs would show the headers of requests.
        let filter = Targets::new().with_target("groundswell", level).with_default(LevelFilter::ERROR);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        let lines = match self.log_format {
            LogFormat::Text => lines
                .fmt_fields(debug_fn(write_field).delimited(" "))
                .with_ansi(std::io::stderr().is_terminal())
                .boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        IS_JSON.store(self.log_format == LogFormat::Json, Relaxed);
        tracing_subscriber::registry().with(lines.with_filter(filter)).init();
    }
}

/// Writes one field of a line of text. An error's message may quote a user's file.
fn write_field(line: &mut Writer, field: &Field, value: &dyn Debug) -> fmt::Result {
    let text = if field.name() == "message" { format!("{value:?}") } else { format!("{field}={value:?}") };
    line.write_str(&printable(&text))
}

/// Reports why the process is ending.
pub(crate) fn fatal(message: &str) {
    if IS_JSON.load(Relaxed) {
        tracing::error!("{message}");
    } else {
        crate::note(&format!("error: {message}"));
    }
}
