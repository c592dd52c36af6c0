//! A search with no command, which asks the user how each test went.

use anyhow::Result;

use super::probe::{Setup, Task, Tester};
use super::prompt;
use crate::cli::failure::Interrupted;
use crate::cli::output::tell;
use crate::cli::search::client::Client;
use crate::cli::search::ending::Ending;
use crate::cli::search::log::{Event, Log};
use crate::cli::search::report::Progress;
use crate::v1::SearchResponse;

/// Gives the last answer.
pub(super) async fn search(
    log: &mut Log,
    client: &mut Client,
    tester: &Tester,
) -> Result<SearchResponse> {
    let mut progress = Progress::new(log);
    let mut set_up_for = None;
    loop {
        let round = tester.interrupt.run_until_cancelled(client.round(log)).await;
        let (response, _) = round.ok_or(Interrupted)??;
        progress.tell_answer(log, &response);
        if response.next.is_empty() {
            return Ok(response);
        }
        progress.count_from(log);
        progress.tell_start(log, &response.next);
        for value in &response.next {
            log.record([Event::Begin { value: value.clone() }])?;
            let is_set_up = set_up_for.take().as_ref() == Some(value);
            let task = Task::new(&log.question, value, 0, is_set_up);
            let tested = test(&task, log, tester).await;
            let ending = tested.as_ref().ok().cloned().flatten();
            log.conclude(value, ending)?;
            let Some(ending) = tested? else {
                let undone =
                    log.undo(None)?.unwrap_or_else(|| "There is nothing to take back".into());
                tell(format_args!("  {undone}."));
                progress.count_from(log);
                break;
            };
            if !ending.ended_in_setup() {
                set_up_for = Some(value.clone());
            }
        }
    }
}

/// `None` to take back the last outcome instead.
async fn test(task: &Task, log: &Log, tester: &Tester) -> Result<Option<Ending>> {
    let checkout = match tester.make_ready(task).await? {
        Setup::Ready { checkout, .. } => checkout,
        Setup::Over(ending) => return Ok(ending),
    };
    let place = checkout.map(|it| format!(", in {}", it.folder.display())).unwrap_or_default();
    let lead = format!("Test {} now{place}.", task.label);
    prompt::outcome(&task.value, &lead, "undo", &log.question, &tester.interrupt).await
}
