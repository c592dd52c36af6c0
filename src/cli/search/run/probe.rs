//! Tests one value: checks it out, sets it up, runs the command, and reads its output.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use tokio_util::sync::CancellationToken;

use super::meaning;
use crate::cli::output::check_overwrite;
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::git::{Checkout, Checkouts, Scripts};
use crate::cli::search::metric::{Gauge, MetricFile};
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
    /// The files that a metric file must not be, each with its flag.
    inputs: Vec<(&'static str, PathBuf)>,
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
    Ready { millis: Option<u64> },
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
        inputs: Vec<(&'static str, PathBuf)>,
        interrupt: CancellationToken,
    ) -> Result<Self> {
        let settings = question.settings.clone();
        let mut git = None;
        if let (Some(checkouts), Some(commits), Some(newest)) =
            (checkouts, question.values.commits(), &settings.new_end)
        {
            let find = |words: &[String]| Scripts::find(&commits.repository, newest, words);
            git = Some(Git {
                for_setup: find(&settings.setup.as_deref().map(in_shell).unwrap_or_default())?,
                for_command: find(&settings.command)?,
                checkouts,
                last: RefCell::default(),
            });
        }
        let failure = settings.failure_matches.as_deref().map(Regex::new).transpose()?;
        Ok(Self { interrupt, settings, gauge: question.gauge.clone(), failure, git, inputs })
    }

    /// `None` if it was stopped as unwanted. An error means that the value was not tested.
    pub(super) async fn test(&self, task: &Task) -> Result<Option<Ending>> {
        let checkout = self.check_out(task).await?;
        let setup_millis = match self.set_up(task, checkout.as_ref()).await? {
            Setup::Ready { millis } => millis,
            Setup::Over(ending) => return Ok(ending),
        };
        let fill = |word: &String| word.replace(self.settings.placeholder(), &task.value);
        let words: Vec<_> = self.settings.command.iter().map(fill).collect();
        let metric_file = self.metric_file(task, checkout.as_ref())?;
        let mut options = self.gauge.options(metric_file.is_some());
        options.timeout = self.settings.timeout_millis.map(Duration::from_millis);
        let place = self.git.as_ref().map(|git| &git.for_command).zip(checkout.as_ref());
        let finished = self.run(&words, task, place, options).await?;

        let Some(mut ending) = meaning::ending(&task.value, &finished) else { return Ok(None) };
        let output = finished.output.as_ref().context("the probe's output was not kept")?;
        let matches = self.failure.as_ref().map(|pattern| output.matches(pattern)).transpose()?;
        if matches != Some(true) {
            ending.outcome = match meaning::of_code(&self.settings, &ending, &words[0])? {
                Verdict::Fail if matches.is_some() => Verdict::Skip,
                verdict => verdict,
            };
        }
        ending.millis = Some(finished.time.as_millis() as u64);
        ending.setup_millis = setup_millis;
        if ending.outcome == Verdict::Pass && self.settings.takes_numbers() {
            let numbers = self.gauge.measure(&finished, metric_file.as_ref());
            ending.measurements =
                numbers.with_context(|| format!("the probe of {} has no outcome", task.label))?;
            ending.outcome = Verdict::Measured;
        }
        if ending.outcome == Verdict::Fail {
            ending.last_lines = output.last_lines()?;
        }
        Ok(Some(ending))
    }

    /// For `bisect`, puts the commit in the task's slot.
    pub(super) async fn check_out(&self, task: &Task) -> Result<Option<Checkout>> {
        let Some(git) = &self.git else { return Ok(None) };
        // To check it out again would undo whatever the setup changed.
        if task.is_set_up && self.settings.setup.is_some() {
            return Ok(git.last.borrow().get(&task.slot).cloned());
        }
        let checkout = git.checkouts.check_out(task.slot, &task.value, &self.interrupt).await?;
        git.last.borrow_mut().insert(task.slot, checkout.clone());
        Ok(Some(checkout))
    }

    pub(super) async fn set_up(&self, task: &Task, checkout: Option<&Checkout>) -> Result<Setup> {
        let Some(script) = self.settings.setup_for(&task.value)?.filter(|_| !task.is_set_up) else {
            return Ok(Setup::Ready { millis: None });
        };
        let place = self.git.as_ref().map(|git| &git.for_setup).zip(checkout);
        let finished = self.run(&in_shell(&script), task, place, Options::default()).await?;
        let setup_millis = Some(finished.time.as_millis() as u64);
        let Some(ending) = meaning::ending(&task.value, &finished) else {
            return Ok(Setup::Over(None));
        };
        let outcome = match meaning::of_code(&self.settings, &ending, "--setup")? {
            Verdict::Pass => return Ok(Setup::Ready { millis: setup_millis }),
            Verdict::Lost => Verdict::Lost,
            _ => Verdict::Skip,
        };
        Ok(Setup::Over(Some(Ending { outcome, setup_millis, ..ending })))
    }

    fn metric_file(&self, task: &Task, checkout: Option<&Checkout>) -> Result<Option<MetricFile>> {
        let Some(name) = &self.settings.metric_file else { return Ok(None) };
        let name = name.replace(SLOT, &task.slot.to_string());
        let name = name.replace(self.settings.placeholder(), &task.value);
        let path = checkout.map_or(Path::new(""), |checkout| &checkout.folder).join(name);
        check_overwrite("--metric-file", &path, &self.inputs)?;
        MetricFile::clear(&path).map(Some)
    }

    async fn run(
        &self,
        words: &[String],
        task: &Task,
        place: Option<(&Scripts, &Checkout)>,
        mut options: Options,
    ) -> Result<Finished> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        // Any scripts that the commit lacks stay in its checkout for as long as this lives.
        let mut _copies = None;
        if let Some((scripts, checkout)) = place {
            let prepared = scripts.prepare(checkout, words)?;
            command = prepared.command;
            _copies = Some(prepared.copies);
        }
        command.env("EGGLADDER_VALUE", &task.value).env("EGGLADDER_SLOT", task.slot.to_string());
        if self.settings.jobs() > 1 {
            options.heading = Some(format!("{}, in slot {}", task.label, task.slot));
        }
        process::run(command, &options, &self.interrupt, &task.unwanted).await
    }
}

fn in_shell(script: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), script.into()]
}
