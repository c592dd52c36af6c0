//! Tests one value: checks it out, sets it up, runs the command, and reads its output.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use tokio_util::sync::CancellationToken;

use super::meaning;
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::git::{Checkout, Checkouts, Scripts, Trial};
use crate::cli::search::metric::{Gauge, MetricFile, Reading};
use crate::cli::search::process::{self, Finished, Options};
use crate::cli::search::question::Question;
use crate::cli::search::settings::{SLOT, Settings};

/// What all the probes of a search share.
pub(super) struct Tester {
    /// Cancelled by a signal.
    pub interrupt: CancellationToken,
    settings: Settings,
    gauge: Gauge,
    failure: Option<Regex>,
    git: Option<Git>,
}

struct Git {
    checkouts: Checkouts,
    for_setup: Scripts,
    for_command: Scripts,
    /// What each slot holds.
    last: RefCell<HashMap<usize, Checkout>>,
}

/// One test to make.
pub(super) struct Task {
    pub value: String,
    pub label: String,
    pub slot: usize,
    /// The slot's last setup was for this value.
    is_set_up: bool,
    /// Cancel this to stop it with no outcome.
    pub unwanted: CancellationToken,
}

pub(super) enum Setup {
    /// The test may go on. There is no time if no setup was needed.
    Ready { checkout: Option<Checkout>, millis: Option<u64> },
    /// The test ends here, with a skip or as lost. With no ending, it was stopped.
    Over(Option<Ending>),
}

impl Task {
    pub(super) fn new(question: &Question, value: &str, slot: usize, is_set_up: bool) -> Self {
        let label = question.values.label(value).into();
        Self { value: value.into(), label, slot, is_set_up, unwanted: CancellationToken::new() }
    }
}

impl Tester {
    pub(super) fn new(
        question: &Question,
        checkouts: Option<Checkouts>,
        interrupt: CancellationToken,
    ) -> Result<Self> {
        let settings = question.settings.clone();
        let mut git = None;
        if let Some((checkouts, commits)) = checkouts.zip(question.values.commits()) {
            let scripts = |words: &[String]| Scripts::of(&commits.repository, &settings, words);
            git = Some(Git {
                for_setup: scripts(&settings.setup.as_deref().map(in_shell).unwrap_or_default())?,
                for_command: scripts(&settings.command)?,
                checkouts,
                last: RefCell::default(),
            });
        }
        let failure = settings.failure_matches.as_deref().map(Regex::new).transpose()?;
        Ok(Self { interrupt, settings, gauge: question.gauge.clone(), failure, git })
    }

    /// `None` if it was stopped as unwanted. An error means that the value was not tested.
    pub(super) async fn test(&self, task: &Task) -> Result<Option<Ending>> {
        match self.make_ready(task).await? {
            Setup::Ready { checkout, millis } => {
                let (ending, _) = self.run_command(task, checkout.as_ref()).await?;
                Ok(ending.map(|ending| Ending { setup_millis: millis, ..ending }))
            }
            Setup::Over(ending) => Ok(ending),
        }
    }

    /// For `bisect`, stops with the cause if the command does not use the checkout that it runs in.
    pub(super) async fn check_use(&self, question: &Question) -> Result<()> {
        let Some(git) = &self.git else { return Ok(()) };
        let trial = async |checkout: &Checkout, value: &str| {
            let task = Task::new(question, value, 0, false);
            if let Setup::Over(_) = self.set_up(&task, Some(checkout.clone())).await? {
                return Ok(None);
            }
            let (ending, finished) = self.run_command(&task, Some(checkout)).await?;
            let numbers = ending.and_then(|it| question.numbers(&it).ok()).unwrap_or_default();
            Ok(Some(Trial { finished, numbers }))
        };
        git.checkouts.check_use(&self.settings, &self.interrupt, trial).await
    }

    /// Runs any setup, and for `bisect` first puts the commit in the task's slot.
    pub(super) async fn make_ready(&self, task: &Task) -> Result<Setup> {
        let Some(git) = &self.git else { return self.set_up(task, None).await };
        // To check it out again would undo whatever the setup changed.
        if task.is_set_up && self.settings.setup.is_some() {
            return Ok(Setup::Ready {
                checkout: git.last.borrow().get(&task.slot).cloned(),
                millis: None,
            });
        }
        let checkout = git.checkouts.check_out(task.slot, &task.value, &self.interrupt).await?;
        git.last.borrow_mut().insert(task.slot, checkout.clone());
        let setup = self.set_up(task, Some(checkout.clone())).await?;
        let has_failed = matches!(setup, Setup::Over(Some(Ending { outcome: Verdict::Skip, .. })));
        if has_failed && checkout.renew(&self.interrupt).await? {
            return self.set_up(task, Some(checkout)).await;
        }
        Ok(setup)
    }

    async fn set_up(&self, task: &Task, checkout: Option<Checkout>) -> Result<Setup> {
        let Some(script) = self.settings.setup_for(&task.value)?.filter(|_| !task.is_set_up) else {
            return Ok(Setup::Ready { checkout, millis: None });
        };
        let scripts = self.git.as_ref().map(|git| &git.for_setup);
        let (command, _copies) = command(&in_shell(&script), scripts.zip(checkout.as_ref()))?;
        let finished = self.run(command, task, Options::default()).await?;
        let millis = Some(finished.time.as_millis() as u64);
        let Some(ending) = meaning::ending(&task.value, &finished) else {
            return Ok(Setup::Over(None));
        };
        let outcome = match meaning::of_code(&self.settings, &ending, "--setup")? {
            Verdict::Pass => return Ok(Setup::Ready { checkout, millis }),
            Verdict::Lost => Verdict::Lost,
            _ => Verdict::Skip,
        };
        Ok(Setup::Over(Some(Ending { outcome, setup_millis: millis, ..ending })))
    }

    async fn run_command(
        &self,
        task: &Task,
        checkout: Option<&Checkout>,
    ) -> Result<(Option<Ending>, Finished)> {
        let fill = |word: &str| word.replace(self.settings.placeholder(), &task.value);
        let words: Vec<_> = self.settings.command.iter().map(|word| fill(word)).collect();
        let scripts = self.git.as_ref().map(|git| &git.for_command);
        let (mut command, _copies) = command(&words, scripts.zip(checkout))?;
        command.envs(self.gauge.environment());
        let folder = checkout.map_or(Path::new(""), |checkout| &checkout.folder);
        let watch = |name: &String| {
            MetricFile::watch(&folder.join(fill(&name.replace(SLOT, &task.slot.to_string()))))
        };
        let file = self.settings.metric_file.as_ref().map(watch).transpose()?;
        let timeout = self.settings.timeout_millis.map(Duration::from_millis);
        let finished = self
            .run(command, task, Options { timeout, ..self.gauge.options(file.is_some()) })
            .await?;
        let ending = meaning::ending(&task.value, &finished);
        let ending =
            ending.map(|it| self.judged(it, task, &finished, file.as_ref())).transpose()?;
        Ok((ending, finished))
    }

    /// Gives an ending its outcome, from the exit code and the output.
    fn judged(
        &self,
        mut ending: Ending,
        task: &Task,
        finished: &Finished,
        file: Option<&MetricFile>,
    ) -> Result<Ending> {
        ending.millis = Some(finished.time.as_millis() as u64);
        let output = finished.output.as_ref().context("the probe's output was not kept")?;
        let matches = self.failure.as_ref().map(|pattern| output.matches(pattern)).transpose()?;
        if matches != Some(true) {
            ending.outcome = meaning::of_code(&self.settings, &ending, &self.settings.command[0])?;
        }
        if ending.outcome == Verdict::Pass && self.settings.takes_numbers() {
            let reading = self.gauge.read(finished, file);
            match reading.with_context(|| format!("the probe of {} has no outcome", task.label))? {
                Reading::Numbers(numbers) => {
                    (ending.outcome, ending.measurements) = (Verdict::Measured, numbers)
                }
                Reading::Failed(why) => {
                    (ending.outcome, ending.reported) = (Verdict::Fail, Some(why))
                }
            }
        }
        match ending.outcome {
            Verdict::Fail if matches == Some(false) => ending.outcome = Verdict::Skip,
            Verdict::Fail => ending.last_lines = output.last_lines()?,
            _ => {}
        }
        Ok(ending)
    }

    async fn run(
        &self,
        mut command: Command,
        task: &Task,
        mut options: Options,
    ) -> Result<Finished> {
        command.env("EGGLADDER_VALUE", &task.value).env("EGGLADDER_SLOT", task.slot.to_string());
        if self.settings.jobs() > 1 {
            options.heading = Some(format!("{}, in slot {}", task.label, task.slot));
        }
        process::run(command, &options, &self.interrupt, &task.unwanted).await
    }
}

/// Any scripts that the commit lacks stay in its checkout for as long as the second value lives.
fn command(
    words: &[String],
    place: Option<(&Scripts, &Checkout)>,
) -> Result<(Command, Option<impl Sized + use<>>)> {
    if let Some((scripts, checkout)) = place {
        let prepared = scripts.prepare(checkout, words)?;
        return Ok((prepared.command, Some(prepared.copies)));
    }
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    Ok((command, None))
}

fn in_shell(script: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), script.into()]
}
