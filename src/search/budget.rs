//! The caps of a search.

use std::num::NonZeroU32;

use super::Search;
use super::evidence::Evidence;
use super::note::{Note, Reason};
use crate::solver::eggs::min_drops;
use crate::words::counted;

/// Where nothing else would end a search, it gives up after so many probes.
const USUAL_MAX_PROBES: u32 = 1_000;
/// The default of `max_skips`. More finds more of the testable values inside a stretch of untestable ones, and
/// wastes more probes where there are none. Most stretches take 30 skips in all, with the search for their edges.
const USUAL_MAX_SKIPS: u32 = 24;
/// So many lost probes in a row end the search, since the outage is then unlikely to be brief.
const MOST_LOST: u32 = 200;

pub(super) struct Budget {
    pub failures_left: Option<u32>,
    pub probes_left: Option<u32>,
    pub max_skips: u32,
    /// How many probes may begin now.
    pub places: u32,
    /// Why no more probes may ever begin, if that is so.
    pub halt: Option<Note>,
}

impl Budget {
    pub(super) fn new(search: &Search, evidence: &Evidence<'_>) -> Self {
        let question = &search.question;
        let is_endless = question.can_err() || search.values.is_open();
        // Few failures make the exact plan long, and its worst case is promised.
        let cap =
            question.max_failures.filter(|_| !search.values.is_open() && question.shift.is_none());
        let planned = cap.map_or(0, |eggs| min_drops(eggs, search.values.top()).drops);
        let planned = u32::try_from(planned).unwrap_or(u32::MAX);
        let max_probes = match question.max_probes {
            Some(most) => most.get(),
            None if is_endless => USUAL_MAX_PROBES.saturating_add(planned),
            None => u32::MAX,
        };
        let max_skips = question.max_skips.map_or(USUAL_MAX_SKIPS, NonZeroU32::get);
        let failures_left =
            question.max_failures.map(|it| it.get().saturating_sub(evidence.failures));
        let probes_left = max_probes.saturating_sub(evidence.spent);

        let halt = if evidence.skips_in_a_row >= max_skips {
            let skips = counted(evidence.skips_in_a_row, "probe");
            Some(Note::new(
                Reason::TooManySkips,
                format!("It gave up after skipping {skips} in a row."),
            ))
        } else if evidence.lost_in_a_row >= MOST_LOST {
            let message =
                format!("It gave up after losing {} probes in a row.", evidence.lost_in_a_row);
            Some(Note::new(Reason::TooManyLost, message))
        } else if probes_left == 0 {
            let message = format!("It reached its limit of {}.", counted(max_probes, "probe"));
            Some(Note::new(Reason::OutOfProbes, message))
        } else {
            None
        };
        // A prediction must see each number before it dares the next step.
        let parallel = if question.predicts() { 1 } else { question.parallel };
        let at_once = parallel.min(probes_left).min(failures_left.unwrap_or(u32::MAX));
        let running = u32::try_from(evidence.running.len()).unwrap_or(u32::MAX);
        let places = if halt.is_some() { 0 } else { at_once.saturating_sub(running) };
        let probes_left =
            Some(probes_left.saturating_sub(running)).filter(|_| max_probes < u32::MAX);
        Self { failures_left, probes_left, max_skips, places, halt }
    }
}
