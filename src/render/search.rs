//! A search as a picture: its probes in order, the belief about the threshold, and any numbers.

use svg::node::element::{Circle, Group, Line, Path, Text, Title};
use svg::{Document, Node};

use super::{INK, PAPER, rectangle, text};
use crate::solver::eggs::{Observation, Outcome};
use crate::words::figure;

/// It is narrow for its text, so that the labels can still be read on a phone.
const WIDTH: f64 = 480.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 36.0;
/// The top and the bottom of each panel.
const PROBES: (f64, f64) = (104.0, 284.0);
const BELIEF: (f64, f64) = (348.0, 438.0);
const NUMBERS: (f64, f64) = (502.0, 682.0);
const BLUE: &str = "#0072b2";
const VERMILION: &str = "#d55e00";
const GREY: &str = "#8a8f98";
const BAND: &str = "#fdf0c8";
/// A longer label is cut.
const LABEL_CHARACTERS: usize = 11;
/// A title of so many characters fills the width at the usual size. A longer one is set smaller,
const TITLE_CHARACTERS: usize = 52;
/// and one longer than this loses its middle.
const MOST_TITLE_CHARACTERS: usize = 72;
/// The sizes of only so many steps are written.
const MOST_LABELLED_STEPS: usize = 12;

/// What to draw. Everything is in floors.
pub(crate) struct SearchPlot<'a> {
    pub title: &'a str,
    pub probes: &'a [Observation],
    /// The number of the first of them, from 1.
    pub first_probe: usize,
    pub numbers: Option<NumbersPlot<'a>>,
    /// Runs of floors, each with its chance.
    pub belief: &'a [(u64, u64, f64)],
    pub belief_heading: &'a str,
    /// The highest floor.
    pub top: u64,
    /// The range that is the answer.
    pub range: Option<(u64, u64)>,
    /// The value at a floor.
    pub label: &'a dyn Fn(u64) -> String,
    /// Whether values fall as floors rise.
    pub mirrored: bool,
}

/// The numbers that probes gave, with the limit or the steps.
pub(crate) struct NumbersPlot<'a> {
    /// Each floor with its number, and whether that is past the limit.
    pub readings: Vec<(u64, f64, bool)>,
    pub limit: Option<f64>,
    /// The first floor after each step, and the levels on its two sides. A crash has none.
    pub steps: Vec<(u64, [Option<f64>; 2])>,
    pub unit: &'a str,
}

/// Text with a stand-in for each character that XML forbids or that cannot be seen.
fn legible(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
}

/// Places the floors from `first` to `last` across a panel, each with a slot of its own.
struct Axis {
    first: u64,
    last: u64,
    mirrored: bool,
}

impl Axis {
    /// The place of the start of a floor's slot, or of a point so far into it.
    fn x(&self, floor: u64, part: f64) -> f64 {
        let offset = (floor.cast_signed() - self.first.cast_signed()) as f64 + part;
        let share = (offset / ((self.last - self.first) as f64 + 1.0)).clamp(0.0, 1.0);
        let x = LEFT + (RIGHT - LEFT) * if self.mirrored { 1.0 - share } else { share };
        (10.0 * x).round() / 10.0
    }

    fn bar(&self, (low, high): (u64, u64), top: f64, bottom: f64) -> svg::node::element::Rectangle {
        let (from, to) = (self.x(low, 0.0), self.x(high, 1.0));
        rectangle(from.min(to), top, (to - from).abs().max(1.5), bottom - top)
    }

    fn draw(&self, plot: &SearchPlot<'_>, (top, bottom): (f64, f64), heading: &str) -> Group {
        let band = plot.range.map(|range| self.bar(range, top, bottom).set("fill", BAND));
        let mut group = band
            .into_iter()
            .fold(Group::new(), Group::add)
            .add(
                rectangle(LEFT, top, RIGHT - LEFT, bottom - top)
                    .set("fill", "none")
                    .set("stroke", GREY),
            )
            .add(text(heading, LEFT, top - 10.0).set("font-weight", "bold"));
        let span = self.last - self.first;
        let ticks = span.min(3);
        for tick in 0..=ticks {
            let floor = self.first
                + (u128::from(span) * u128::from(tick) / u128::from(ticks.max(1))) as u64;
            let x = self.x(floor, 0.5);
            let label = legible(&(plot.label)(floor));
            let cut = if label.chars().count() > LABEL_CHARACTERS { "…" } else { "" };
            let label: String = label.chars().take(LABEL_CHARACTERS).chain(cut.chars()).collect();
            group.append(
                Line::new()
                    .set("x1", x)
                    .set("x2", x)
                    .set("y1", bottom)
                    .set("y2", bottom + 5.0)
                    .set("stroke", GREY),
            );
            group.append(text(label, x, bottom + 20.0).set("text-anchor", "middle"));
        }
        group
    }
}

/// A dot, a cross or a ring, so that no meaning rests on colour.
fn mark(outcome: Outcome, x: f64, y: f64) -> Box<dyn Node> {
    let circle = Circle::new().set("cx", x).set("cy", y).set("r", 3.5);
    match outcome {
        Outcome::Survived => circle.set("fill", BLUE).into(),
        Outcome::Skipped => circle.set("fill", "none").set("stroke", GREY).into(),
        Outcome::Broken => Path::new()
            .set("d", format!("M{x} {y}m-4 -4l8 8m0 -8l-8 8"))
            .set("stroke", VERMILION)
            .set("stroke-width", 2)
            .into(),
    }
}

/// A step in percent, where that means something.
fn step_size(levels: [Option<f64>; 2]) -> String {
    let [Some(before), Some(after)] = levels else { return "crash".into() };
    let percent = 100.0 * (after - before) / before.abs();
    if percent.abs() < 1e6 { format!("{percent:+.1}%") } else { format!("to {}", figure(after)) }
}

/// Its end is always kept, since that says how far to trust it.
fn fitted_title(title: &str) -> Text {
    let mut characters: Vec<char> = title.chars().collect();
    if characters.len() > MOST_TITLE_CHARACTERS {
        let half = MOST_TITLE_CHARACTERS / 2;
        characters.splice(half..characters.len() - half, ['…']);
    }
    let size = 17 * TITLE_CHARACTERS / characters.len().max(TITLE_CHARACTERS);
    text(String::from_iter(characters), 16.0, 30.0).set("font-size", size)
}

impl SearchPlot<'_> {
    pub(crate) fn draw(&self) -> String {
        let height = if self.numbers.is_some() { NUMBERS.1 } else { BELIEF.1 } + 40.0;
        let title = legible(self.title);
        let mut document = Document::new()
            .set("viewBox", format!("0 0 {WIDTH} {height}"))
            .set("width", WIDTH)
            .set("height", height)
            .set("role", "img")
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", 14)
            .set("fill", INK)
            .add(Title::new(&title))
            .add(rectangle(0.0, 0.0, WIDTH, height).set("fill", PAPER))
            .add(fitted_title(&title))
            .add(self.probes_panel())
            .add(self.belief_panel());
        if let Some(numbers) = &self.numbers {
            document.append(self.numbers_panel(numbers));
        }
        document.to_string()
    }

    fn axis_over(&self, floors: impl Iterator<Item = u64> + Clone) -> Axis {
        let first = floors.clone().min().unwrap_or(1);
        Axis { first, last: floors.max().unwrap_or(1), mirrored: self.mirrored }
    }

    fn probes_panel(&self) -> Group {
        let axis = self.axis_over(self.probes.iter().map(|probe| probe.floor));
        let mut group = axis.draw(self, PROBES, "Probes, first to last");
        let top = PROBES.0 + 10.0;
        let bottom = PROBES.1 - 10.0;
        for (index, probe) in self.probes.iter().enumerate() {
            let y = (top + (bottom - top) * index as f64 / (self.probes.len().max(2) - 1) as f64)
                .round();
            group.append(Group::new().set("class", "probe").add(mark(
                probe.outcome,
                axis.x(probe.floor, 0.5),
                y,
            )));
            if index == 0 || index + 1 == self.probes.len() {
                group.append(
                    text((self.first_probe + index).to_string(), LEFT - 8.0, y + 4.0)
                        .set("text-anchor", "end"),
                );
            }
        }
        let key =
            [(Outcome::Survived, "pass"), (Outcome::Broken, "fail"), (Outcome::Skipped, "skip")];
        for ((outcome, word), x) in key.into_iter().zip([LEFT + 4.0, LEFT + 68.0, LEFT + 122.0]) {
            group.append(mark(outcome, x, 56.0));
            group.append(text(word, x + 9.0, 60.0));
        }
        group.add(rectangle(LEFT + 176.0, 49.0, 14.0, 14.0).set("fill", BAND)).add(text(
            "the answer",
            LEFT + 196.0,
            60.0,
        ))
    }

    /// Shows the answer's range, and as much again on each side.
    fn belief_panel(&self) -> Group {
        let (low, high) = self.range.unwrap_or((0, self.top));
        let margin = (high - low).max(4);
        let axis = Axis {
            first: low.saturating_sub(margin),
            last: self.top.min(high.saturating_add(margin)),
            mirrored: self.mirrored,
        };
        let mut group = axis.draw(self, BELIEF, self.belief_heading);
        let visible =
            || self.belief.iter().filter(|&&(low, high, _)| high >= axis.first && low <= axis.last);
        let density = |&(low, high, chance): &(u64, u64, f64)| chance / ((high - low) as f64 + 1.0);
        let peak = visible().map(density).fold(f64::MIN_POSITIVE, f64::max);
        for run in visible().filter(|run| density(run) > peak / 500.0) {
            let bar_top = BELIEF.1 - (BELIEF.1 - BELIEF.0 - 8.0) * density(run) / peak;
            group.append(
                axis.bar((run.0, run.1), bar_top, BELIEF.1)
                    .set("class", "belief")
                    .set("fill", BLUE),
            );
        }
        if self.belief.is_empty() {
            return group;
        }
        let label = |chance: f64| {
            if chance < 0.001 { format!("{chance:.0e}") } else { format!("{:.1}%", 100.0 * chance) }
        };
        group.add(text(label(peak), LEFT - 8.0, BELIEF.0 + 12.0).set("text-anchor", "end"))
    }

    /// Each number as a dot, and the limit or the levels as dashed lines.
    fn numbers_panel(&self, numbers: &NumbersPlot<'_>) -> Group {
        let axis = self.axis_over(numbers.readings.iter().map(|reading| reading.0));
        let unit = legible(numbers.unit);
        let mut heading = "The numbers".to_string();
        let mut lines = Vec::new();
        if let Some(limit) = numbers.limit {
            heading += &format!(", and the limit of {}{unit}", figure(limit));
            lines.push((limit, LEFT, RIGHT));
        }
        let places: Vec<f64> = numbers.steps.iter().map(|step| axis.x(step.0, 0.0)).collect();
        for (index, (_, [before, after])) in numbers.steps.iter().enumerate() {
            let from = index
                .checked_sub(1)
                .map_or(LEFT, |earlier| places[earlier].midpoint(places[index]));
            let to = places.get(index + 1).map_or(RIGHT, |later| later.midpoint(places[index]));
            lines.extend(before.map(|level| (level, from, places[index])));
            lines.extend(after.map(|level| (level, places[index], to)));
        }

        let readings = numbers.readings.iter().map(|reading| reading.1);
        let all = readings.chain(lines.iter().map(|line| line.0));
        let least = all.clone().fold(f64::INFINITY, f64::min);
        let most = all.fold(f64::NEG_INFINITY, f64::max);
        // Numbers that span a factor of 20, as a queue's delays do, would hide the limit on an even scale.
        let is_logarithmic = least > 0.0 && most > 20.0 * least;
        if is_logarithmic {
            heading += " (log scale)";
        }
        let mut group = axis.draw(self, NUMBERS, &heading);
        // Halves, so that the difference of two numbers cannot overflow.
        let scaled = |number: f64| if is_logarithmic { number.ln() } else { number / 2.0 };
        let y = |number| {
            let share = (scaled(number) - scaled(least)) / (scaled(most) - scaled(least));
            let share = if share.is_finite() { share } else { 0.5 };
            (NUMBERS.1 - 10.0 - (NUMBERS.1 - NUMBERS.0 - 20.0) * share).round()
        };
        for number in [least, most] {
            group.append(
                text(figure(number), LEFT - 8.0, y(number) + 4.0).set("text-anchor", "end"),
            );
        }
        for &(number, from, to) in &lines {
            let line = Path::new().set("d", format!("M{from} {}H{to}", y(number)));
            group.append(
                line.set("stroke", VERMILION).set("stroke-width", 2).set("stroke-dasharray", "6 4"),
            );
        }
        for (index, (step, x)) in
            numbers.steps.iter().zip(places).take(MOST_LABELLED_STEPS).enumerate()
        {
            // The labels take three rows in turn, so that near ones do not overlap.
            let label = text(
                step_size(step.1),
                x.clamp(LEFT + 30.0, RIGHT - 30.0),
                NUMBERS.0 + 16.0 * (1 + index % 3) as f64,
            );
            group.append(
                label.set("class", "step").set("text-anchor", "middle").set("font-weight", "bold"),
            );
        }
        for &(floor, number, is_past) in &numbers.readings {
            let outcome = if is_past { Outcome::Broken } else { Outcome::Survived };
            let dot = mark(outcome, axis.x(floor, 0.5), y(number));
            group.append(Group::new().set("class", "number").add(dot));
        }
        group
    }
}
