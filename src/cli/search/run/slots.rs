//! The places in which probes run: what each is doing, what it is set up for, and when it may retry.

use anyhow::{Result, bail};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::probe::Task;
use crate::cli::search::args::Pauses;
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::question::Question;

/// How often the pause before a retry doubles.
const MOST_DOUBLINGS: u32 = 6;

pub(super) struct Slots {
    slots: Vec<Slot>,
    pauses: Pauses,
}

#[derive(Clone, Default)]
struct Slot {
    /// The value that it is testing, and the way to stop that.
    running: Option<(String, CancellationToken)>,
    set_up_for: Option<String>,
    /// These are counted for each slot, since a slot often stands for a machine.
    lost_in_a_row: u32,
    paused_until: Option<Instant>,
}

impl Slot {
    fn is_free(&self) -> bool {
        self.running.is_none() && self.paused_until.is_none()
    }
}

impl Slots {
    pub(super) fn new(count: usize, pauses: Pauses) -> Self {
        Self { slots: vec![Slot::default(); count], pauses }
    }

    /// Ends the pauses that are over, and says how many slots are not paused.
    pub(super) fn wake(&mut self) -> usize {
        for slot in &mut self.slots {
            slot.paused_until.take_if(|until| *until <= Instant::now());
        }
        self.slots.iter().filter(|slot| slot.paused_until.is_none()).count()
    }

    /// Pauses every slot for `--cooldown`, since they may all load one system.
    pub(super) fn cool_down(&mut self) {
        let until = self.pauses.cooldown.map(|rest| Instant::now() + rest.0);
        self.slots.iter_mut().for_each(|slot| slot.paused_until = slot.paused_until.max(until));
    }

    pub(super) fn next_wake(&self) -> Option<Instant> {
        self.slots.iter().filter_map(|slot| slot.paused_until).min()
    }

    /// Gives slots to as many of the values as there are free ones.
    pub(super) fn assign(&mut self, question: &Question, values: &[String]) -> Vec<Task> {
        let free = self.slots.iter().filter(|slot| slot.is_free()).count();
        let values = &values[..free.min(values.len())];
        let mut tasks: Vec<Option<Task>> = values.iter().map(|_| None).collect();
        // A value first gets a slot that is set up for it, and only then any.
        for must_be_set_up in [true, false] {
            for (value, task) in values.iter().zip(&mut tasks).filter(|(_, task)| task.is_none()) {
                let is_set_up = |slot: &Slot| slot.set_up_for.as_ref() == Some(value);
                let suits = |slot: &Slot| slot.is_free() && (is_set_up(slot) || !must_be_set_up);
                let Some(index) = self.slots.iter().position(suits) else { continue };
                let slot = &mut self.slots[index];
                let new = Task::new(question, value, index, is_set_up(slot));
                slot.running = Some((value.clone(), new.unwanted.clone()));
                *task = Some(new);
            }
        }
        tasks.into_iter().flatten().collect()
    }

    /// Stops one probe for each mention of its value. One that is already stopping counts first.
    pub(super) fn stop(&self, values: &[&str]) {
        let mut running: Vec<_> =
            self.slots.iter().filter_map(|slot| slot.running.as_ref()).collect();
        running.sort_by_key(|(_, unwanted)| !unwanted.is_cancelled());
        for value in values {
            if let Some(index) = running.iter().position(|(running, _)| running == value) {
                running.remove(index).1.cancel();
            }
        }
    }

    pub(super) fn stop_all(&self) {
        for (_, unwanted) in self.slots.iter().filter_map(|slot| slot.running.as_ref()) {
            unwanted.cancel();
        }
    }

    /// Frees a task's slot, at once or after a pause. It is an error if its retries are spent.
    pub(super) fn release(&mut self, task: &Task, ending: Option<&Ending>) -> Result<()> {
        let slot = &mut self.slots[task.slot];
        slot.running = None;
        slot.set_up_for = None;
        let Some(ending) = ending else { return Ok(()) };
        if ending.outcome != Verdict::Lost {
            slot.lost_in_a_row = 0;
            if !ending.ended_in_setup() {
                slot.set_up_for = Some(task.value.clone());
            }
            return Ok(());
        }
        if slot.lost_in_a_row == self.pauses.max_retries {
            bail!(
                "the probe of {} was lost ({}), and --max-retries {} is spent; no value is blamed, and with --log the same command resumes",
                task.label,
                ending.how(),
                self.pauses.max_retries
            );
        }
        let pause = self.pauses.retry_pause.0 * (1 << slot.lost_in_a_row.min(MOST_DOUBLINGS));
        slot.paused_until = slot.paused_until.max(Some(Instant::now() + pause));
        slot.lost_in_a_row += 1;
        Ok(())
    }
}
