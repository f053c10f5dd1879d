//! Shows how work is going: a bar on a terminal, and plain lines anywhere else.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use groundswell_core::{Progress, Unit, printable};
use groundswell_proto::v1::{Job, JobProgress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{note, tables};

/// How often a long step gets another line.
const LINE_EVERY: Duration = Duration::from_secs(10);

/// Runs work that blocks on a thread of its own, and shows its steps.
pub(crate) async fn with_progress<T: Send + 'static>(
    progress: Progress,
    work: impl FnOnce(&Progress) -> T + Send + 'static,
) -> T {
    let (of_work, mut display) = (progress.clone(), Display::new());
    let mut work = tokio::task::spawn_blocking(move || work(&of_work));
    loop {
        if let Ok(done) = tokio::time::timeout(Duration::from_millis(100), &mut work).await {
            return done.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()));
        }
        let step = progress.step();
        if !step.name.is_empty() {
            let (done, total, counts_bytes) = (step.done, step.total, step.unit == Unit::Bytes);
            display.show(&JobProgress { step: step.name.into(), done, total, counts_bytes, time_left: None });
        }
    }
}

pub(crate) struct Display {
    bar: Option<ProgressBar>,
    began: Instant,
    /// The step that was last shown, and when its last line was written.
    step: String,
    last_line_at: Instant,
}

impl Display {
    pub(crate) fn new() -> Self {
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| ProgressBar::no_length().with_finish(indicatif::ProgressFinish::AndClear));
        bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(100)));
        Self { bar, began: Instant::now(), step: String::new(), last_line_at: Instant::now() }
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
        let is_new = self.step != progress.step;
        let Some(bar) = &self.bar else {
            if is_new || self.last_line_at.elapsed() >= LINE_EVERY {
                let amount = if is_new { String::new() } else { format!(": {}", tables::amount(progress)) };
                note(&format!("[{:6.1} s] {}{amount}", self.began.elapsed().as_secs_f64(), progress.step));
                (self.step, self.last_line_at) = (progress.step.clone(), Instant::now());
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
            self.step = progress.step.clone();
        }
        bar.set_length(progress.total.unwrap_or(0));
        bar.set_position(progress.done);
        bar.set_message(tables::amount(progress));
    }
}
