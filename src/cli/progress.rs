//! Progress bars, drawn on standard error when that is a terminal and the work proves long.

use std::io::{IsTerminal, stdout};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use tonic::{Response, Status};

/// Quicker work shows nothing.
const DELAY: Duration = Duration::from_millis(250);

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden())
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

/// Waits for a unary call, which cannot tell how far it has come.
pub(super) async fn waiting<T>(
    call: impl Future<Output = Result<Response<T>, Status>>,
) -> Result<T, Status> {
    let spinner = bar(0, "{spinner} working {elapsed}");
    let mut call = std::pin::pin!(call);
    let response = match tokio::time::timeout(DELAY, &mut call).await {
        Ok(response) => response,
        Err(_) => {
            spinner.set_draw_target(ProgressDrawTarget::stderr());
            spinner.enable_steady_tick(Duration::from_millis(100));
            call.await
        }
    };
    response.map(Response::into_inner)
}

/// The progress of a stream. It clears itself when dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    /// When to show the bar, if it is still to be shown.
    show_at: Option<Instant>,
}

impl Progress {
    pub(super) fn new(total: u64, unit: &'static str) -> Self {
        // Rows that scroll by on the terminal show their own progress, and a bar would garble them.
        let show_at = if stdout().is_terminal() { None } else { Some(Instant::now() + DELAY) };
        Self {
            bar: bar(total, "{wide_bar} {human_pos} of {human_len} {msg}, {eta} left")
                .with_message(unit),
            show_at,
        }
    }

    pub(super) fn advance(&mut self, count: usize) {
        if self.show_at.take_if(|at| Instant::now() >= *at).is_some() {
            self.bar.reset_eta();
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(count as u64);
    }
}
