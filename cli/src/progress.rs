//! Shows how work is going: a bar on a terminal, and plain lines anywhere else.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use groundswell_core::printable;
use groundswell_proto::v1::{Job, JobProgress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{note, tables};

/// How often a step that goes on and on gets another line.
const LINE_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Display {
    bar: Option<ProgressBar>,
    began: Instant,
    /// The last line's subject, and when it was written.
    last: (String, Instant),
}

impl Display {
    pub(crate) fn new() -> Self {
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| ProgressBar::no_length().with_finish(indicatif::ProgressFinish::AndClear));
        bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(100)));
        Self { bar, began: Instant::now(), last: (String::new(), Instant::now()) }
    }

    pub(crate) fn show_job(&mut self, job: &Job) {
        let progress = job.progress.clone().unwrap_or_default();
        if !job.waiting_for.is_empty() {
            self.show(&JobProgress {
                step: format!("waiting for {}", job.waiting_for),
                ..JobProgress::default()
            });
        } else if !progress.step.is_empty() {
            self.show(&progress);
        } else if let Some(stage) = job.stages.get(job.stages_done as usize).filter(|_| !job.has_ended()) {
            self.show(&JobProgress { step: format!("starting the {stage} stage"), ..progress });
        }
    }

    pub(crate) fn show(&mut self, progress: &JobProgress) {
        let is_new = self.last.0 != progress.step;
        let Some(bar) = &self.bar else {
            if is_new || self.last.1.elapsed() >= LINE_EVERY {
                let amount = if is_new { String::new() } else { format!(": {}", tables::amount(progress)) };
                note(&format!("[{:6.1} s] {}{amount}", self.began.elapsed().as_secs_f64(), progress.step));
                self.last = (progress.step.clone(), Instant::now());
            }
            return;
        };
        if is_new {
            let layout = match progress.total {
                Some(_) => "{spinner:.cyan} {prefix:28} {bar:30.cyan/blue} {wide_msg}",
                None => "{spinner:.cyan} {prefix} {wide_msg}",
            };
            bar.set_style(
                ProgressStyle::with_template(layout).expect("the layouts are valid").progress_chars("━╸─"),
            );
            bar.set_prefix(printable(&progress.step).into_owned());
            self.last.0 = progress.step.clone();
        }
        bar.set_length(progress.total.unwrap_or(0));
        bar.set_position(progress.done);
        bar.set_message(tables::amount(progress));
    }
}
