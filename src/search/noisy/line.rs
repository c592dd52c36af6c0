//! A range or a list as a [`Space`]. A position of the change is the last floor that passes, or 0.

use super::space::{Cell, Layout, Region, Sides, Space};
use crate::search::answer::Status;
use crate::search::exact::line::Situation;
use crate::search::finding::{Finding, Run};
use crate::solver::eggs::Bracket;
use crate::solver::first_where;
use crate::solver::pace::Pace;

/// The weight beforehand that all values fail, and that all pass, where the rest of the range has 1.
const END_PRIOR: f64 = 0.04;
/// A cell with more of the belief than this is halved, while there are fewer cells than below.
const HEAVY: f64 = 0.08;
const MOST_REFINED: usize = 1_500;
/// An answer's belief has at most so many runs.
const MOST_RUNS: usize = 1_000;

pub(in crate::search) struct Line<'a> {
    situation: &'a Situation<'a>,
    /// All the positions, with the floors that were skipped.
    whole: Bracket,
    /// The positions of each cell, and its region. They ascend.
    cells: Vec<(Region, Region)>,
}

impl<'a> Line<'a> {
    pub(in crate::search) fn new(situation: &'a Situation<'a>) -> Self {
        Self::over(situation, 0, situation.top())
    }

    fn over(situation: &'a Situation<'a>, low: u64, high: u64) -> Self {
        let all = Region { low, high };
        Self {
            situation,
            whole: Bracket::new(&situation.evidence.history, low, high),
            cells: vec![(all, all)],
        }
    }

    /// The weight beforehand of some positions. With no top each tenfold has as much, and a guess has as much
    /// around it as all the rest.
    fn prior(&self, Region { low, high }: Region) -> f64 {
        let Situation { values, guess, .. } = *self.situation;
        let count = (high - low + 1) as f64;
        let all = (self.whole.high - self.whole.low + 1) as f64;
        let spread = if values.is_open() {
            (count / (low + 1) as f64).ln_1p() / all.ln_1p()
        } else {
            count / all
        };
        let ends = u8::from(low == 0) + u8::from(high == values.top());
        let near_guess = guess.map_or(0.0, |guess| {
            let below = |position: u64| {
                let offset = (i128::from(position) - i128::from(guess)) as f64 - 0.5;
                0.5 * offset / (offset.abs() + 0.5 * self.precision())
            };
            (below(high + 1) - below(low)).max(0.0)
        });
        spread + END_PRIOR * f64::from(ends) + near_guess
    }

    /// Splits each cell for which `at` gives the first position of an upper part.
    fn split(&mut self, at: impl Fn(usize, Region) -> Option<u64>) -> Option<Layout> {
        let mut layout = Vec::new();
        let mut cells = Vec::new();
        for (index, &(cell, region)) in self.cells.iter().enumerate() {
            let Some(at) = at(index, cell).filter(|&at| cell.low < at && at <= cell.high) else {
                layout.push((index, 1.0));
                cells.push((cell, region));
                continue;
            };
            for part in [Region { high: at - 1, ..cell }, Region { low: at, ..cell }] {
                layout.push((index, self.prior(part) / self.prior(cell)));
                cells.push((part, region));
            }
        }
        let has_grown = cells.len() > self.cells.len();
        self.cells = cells;
        Some(layout).filter(|_| has_grown)
    }

    fn bracket(&self, region: Region) -> Bracket {
        self.whole.narrowed(region.low, region.high)
    }

    /// How far a place is beyond each edge of a cell.
    pub(super) fn offsets(&self, place: u64, cell: usize) -> [f64; 2] {
        let Region { low, high } = self.cells[cell].0;
        [low, high + 1].map(|edge| place.wrapping_sub(edge).cast_signed() as f64)
    }

    /// How many floors apart the two sides may be.
    pub(super) fn precision(&self) -> f64 {
        (self.situation.values.tolerance() + 1) as f64
    }

    /// The cell and the position below which the belief has this share.
    fn quantile(&self, cells: &[Cell], mut share: f64) -> (usize, u64) {
        let mut index = 0;
        while index + 1 < cells.len() && share > cells[index].chance {
            share -= cells[index].chance;
            index += 1;
        }
        let Region { low, high } = self.cells[index].0;
        (
            index,
            high.min(
                low + ((high - low + 1) as f64 * (share / cells[index].chance).min(1.0)) as u64,
            ),
        )
    }

    /// The regions that hold the change with this chance, with equal tails left out.
    pub(super) fn credible(&self, cells: &[Cell], chance: f64) -> Region {
        let region = |share| self.cells[self.quantile(cells, share).0].1;
        Region { low: region((1.0 - chance) / 2.0).low, high: region((1.0 + chance) / 2.0).high }
    }

    /// Whether the positions that hold the change with this chance are within the precision.
    pub(super) fn is_narrow(&self, cells: &[Cell], chance: f64) -> bool {
        let [low, high] =
            [1.0 - chance, 1.0 + chance].map(|share| self.quantile(cells, share / 2.0).1);
        self.situation.values.is_close(low, high)
    }

    /// The place nearest to an end that is not known to be untestable. Skips come in stretches, so it steps in by
    /// doubling distances, and once a place has worked, bisects back for the stretch's edge.
    fn first_testable(&self, most: u64, at: impl Fn(u64) -> u64) -> Option<u64> {
        let is_skipped = |distance| self.whole.run_at(at(distance)).is_some();
        let has_worked = |distance| {
            self.situation
                .evidence
                .marks
                .iter()
                .any(|it| it.floor == at(distance) && it.failed.is_some())
        };
        let mut open =
            (0..63).map(|power| ((1u64 << power) - 1).min(most)).find(|&it| !is_skipped(it))?;
        let mut skipped = open / 2;
        while open - skipped > 1 && has_worked(open) {
            let middle = skipped.midpoint(open);
            if is_skipped(middle) { skipped = middle } else { open = middle }
        }
        Some(at(open))
    }

    fn can_probe(&self, place: u64) -> bool {
        let most = self.situation.ceiling.unwrap_or(self.situation.values.top());
        (1..=most).contains(&place) && self.whole.run_at(place).is_none()
    }

    /// Places spread through the belief. Where there are skips, or nothing is to gain, the exact plan chooses.
    pub(super) fn spread(&self, cells: &[Cell], is_sharp: bool) -> Vec<u64> {
        let place = |share| {
            let (cell, position) = self.quantile(cells, share);
            let bracket = self.bracket(self.cells[cell].1);
            let is_open =
                bracket.skipped() == 0 && !(is_sharp && self.situation.is_settled(&bracket));
            Some(position.min(self.situation.ceiling.unwrap_or(position)))
                .filter(|&it| is_open && self.can_probe(it))
        };
        [0.01, 0.05, 0.12, 0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.95]
            .into_iter()
            .filter_map(place)
            .collect()
    }

    /// Whether a region is within the precision, or has at most `width` positions.
    pub(super) fn spans(&self, region: Region, width: u64) -> bool {
        region.high - region.low < width || self.situation.values.is_close(region.low, region.high)
    }

    /// Pairs of sides that are as far apart as [`spans`](Self::spans) allows, and probably have the change
    /// between them: around the middle of the belief, or with a side that has been probed.
    pub(super) fn windows(&self, cells: &[Cell], width: u64) -> Vec<Sides> {
        let top = self.whole.high;
        let from = |low| Region {
            low,
            high: first_where(low, top + 1, |high| !self.spans(Region { low, high }, width)) - 1,
        };
        let to = |high| Region {
            low: first_where(0, high, |low| self.spans(Region { low, high }, width)),
            high,
        };
        let middle = self.quantile(cells, 0.5).1;
        let earliest = to(middle).low;
        let latest = from(middle).high;
        let mut windows = vec![from(earliest.midpoint(middle)), to(middle.midpoint(latest))];
        for run in self.cells.chunk_by(|a, b| a.1 == b.1) {
            let Region { low, high } = run[0].1;
            windows.extend(Some(low).filter(|low| (earliest..=middle).contains(low)).map(from));
            windows.extend(Some(high).filter(|high| (middle..=latest).contains(high)).map(to));
        }
        let chance = |window: &Region| {
            let share = |(cell, _): &(Region, Region)| {
                let overlap =
                    (cell.high.min(window.high) + 1).saturating_sub(cell.low.max(window.low));
                overlap as f64 / (cell.high - cell.low + 1) as f64
            };
            self.cells.iter().zip(cells).map(|(span, cell)| share(span) * cell.chance).sum::<f64>()
        };
        windows.retain(|window| chance(window) >= 0.6);
        let can_probe = |sides: &Sides| {
            sides.before.iter().chain(&sides.after).all(|&place| self.can_probe(place))
        };
        windows.into_iter().map(|window| self.sides(window)).filter(can_probe).collect()
    }

    /// The ends of the range and the gate's floor, where a region leaves it open whether they pass.
    pub(super) fn open_landmarks(&self, region: Region) -> Vec<u64> {
        let is_open =
            |&floor: &u64| region.low < floor && floor <= region.high && self.can_probe(floor);
        self.situation.landmarks.iter().copied().filter(is_open).collect()
    }
}

impl Space for Line<'_> {
    fn region(&self, cell: usize) -> Region {
        self.cells[cell].1
    }

    async fn cut(&mut self, place: u64, _: &mut Pace) -> Option<Layout> {
        let layout = self.split(|_, _| Some(place));
        for (cell, region) in &mut self.cells {
            if cell.low < place {
                region.high = region.high.min(place - 1)
            } else {
                region.low = region.low.max(place)
            }
        }
        layout
    }

    fn is_beyond(&self, place: u64, cell: usize) -> bool {
        place > self.cells[cell].0.high
    }

    async fn shares(&self, place: u64, _: &mut Pace) -> Vec<f64> {
        let share = |&(cell, _): &(Region, Region)| match place {
            _ if place <= cell.low => 0.0,
            _ if place > cell.high => 1.0,
            _ => self.prior(Region { high: place - 1, ..cell }) / self.prior(cell),
        };
        self.cells.iter().map(share).collect()
    }

    async fn is_settled(&mut self, region: Region, _: &mut Pace) -> bool {
        self.situation.is_settled(&self.bracket(region))
    }

    async fn inside(&self, region: Region, _: &mut Pace) -> Option<u64> {
        self.situation.cut(self.bracket(region)).map(|place| place.min(self.situation.values.top()))
    }

    fn sides(&self, region: Region) -> Sides {
        Sides {
            before: Vec::from_iter(Some(region.low).filter(|&low| low > 0)),
            after: Some(region.high + 1).filter(|&after| after <= self.situation.values.top()),
        }
    }

    fn size(&self, region: Region) -> f64 {
        (region.high - region.low + 1) as f64 / self.situation.top() as f64
    }

    fn finding(&self, region: Region) -> Finding {
        Finding { worst_case: None, ..self.situation.finding(&self.bracket(region)) }
    }

    fn doubting(&self, cells: &[Cell], chance: f64) -> Finding {
        let top = self.situation.values.top();
        let size = cells.len().div_ceil(MOST_RUNS);
        let mut belief: Vec<Run> = Vec::new();
        for (spans, cells) in self.cells.chunks(size).zip(cells.chunks(size)) {
            let run = Run {
                low: spans[0].0.low,
                high: spans[spans.len() - 1].0.high.min(top),
                chance: cells.iter().map(|cell| cell.chance).sum(),
            };
            match belief.last_mut().filter(|_| run.low > top) {
                Some(last) => last.chance += run.chance,
                None => belief.push(run),
            }
        }
        Finding {
            status: Status::Searching,
            notes: Vec::new(),
            likeliest: Some(self.quantile(cells, 0.5).1.min(top)),
            belief,
            ..self.finding(self.credible(cells, chance))
        }
    }

    fn ends(&self) -> Vec<[u64; 2]> {
        let values = self.situation.values;
        let top = values.top();
        // With no top, or a gentle climb, it goes up a doubling at a time.
        let climbs = self.situation.ceiling.is_some();
        let mut stops = vec![1];
        while let Some(&stop) = stops.last().filter(|&&stop| stop < top) {
            stops.push(if climbs { values.doubled(stop) } else { top });
        }
        let part = |pair: &[u64]| {
            let first = self.first_testable(pair[1] - pair[0], |distance| pair[0] + distance)?;
            let last = self.first_testable(pair[1] - pair[0], |distance| pair[1] - distance)?;
            Some([first, last]).filter(|_| first < last)
        };
        stops.windows(2).filter_map(part).collect()
    }

    fn between(&self, [first, last]: [u64; 2]) -> Option<Self> {
        (first < last).then(|| Self::over(self.situation, first, last - 1))
    }

    fn holds(&self, place: u64) -> bool {
        (self.whole.low..=self.whole.high + 1).contains(&place)
    }

    fn follows(&self, place: u64, first_after: u64) -> bool {
        place >= first_after
    }

    fn as_line(&self) -> Option<&Line<'_>> {
        Some(self)
    }

    fn refine(&mut self, cells: &[Cell]) -> Option<Layout> {
        let has_room = cells.len() < MOST_REFINED;
        self.split(|index, cell| {
            Some(cell.low.midpoint(cell.high) + 1)
                .filter(|_| has_room && cells[index].chance > HEAVY)
        })
    }
}
