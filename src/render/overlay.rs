//! What is drawn over a board: a game, or a colour and a figure for each square.

use std::collections::{HashMap, HashSet};

use svg::Node;
use svg::node::element::Group;

use super::geometry::Grid;
use super::pieces;
use crate::solver::pace::Pace;
use crate::solver::snakes::levels::Levels;
use crate::solver::snakes::{Game, Move};
use crate::words::counted;

const ON_PATH: &str = "#bfe2f8";
const TRAP: &str = "#6e6e6e";
/// From low to high. It darkens steadily, so it reads without colour too.
const RAMP: [[f64; 3]; 4] =
    [[255.0, 252.0, 214.0], [178.0, 224.0, 188.0], [86.0, 180.0, 213.0], [62.0, 132.0, 200.0]];
/// How strongly jumps are drawn when the game shown does not take them.
const FADED: f64 = 0.5;

/// A square's colour, and its figure if it has one.
pub(super) struct Mark {
    pub fill: String,
    pub label: String,
}

/// What the legend shows for an overlay.
#[derive(Default)]
pub(super) enum Key {
    #[default]
    None,
    Throw,
    /// The ramp, with the figures at its ends.
    Ramp(String, String),
}

/// The default draws nothing.
#[derive(Default)]
pub(crate) struct Overlay {
    marks: HashMap<u32, Mark>,
    moves: Vec<Move>,
    /// The sources of the jumps that stand out, or `None` if all do.
    featured: Option<HashSet<u32>>,
    pub(super) key: Key,
    pub(super) caption: String,
}

impl Overlay {
    /// A shortest game.
    pub(crate) async fn path(game: &Game, pace: &mut Pace) -> Self {
        let Some(shortest) = game.paced_shortest(usize::MAX, pace).await else {
            return Self { caption: "This board cannot be won.".into(), ..Self::default() };
        };
        let mut taken = HashSet::new();
        for step in &shortest.moves {
            let mut at = step.landed;
            while at != step.square && taken.insert(at) {
                at = game.board().jump_from(at).unwrap_or(step.square);
            }
        }
        let visited = shortest
            .moves
            .iter()
            .flat_map(|step| [step.landed, step.square])
            .chain([game.board().start()]);
        Self {
            marks: visited
                .map(|square| (square, Mark { fill: ON_PATH.into(), label: String::new() }))
                .collect(),
            caption: format!(
                "A shortest game takes {}.",
                counted(shortest.throws as usize, "throw")
            ),
            key: if shortest.moves.is_empty() { Key::None } else { Key::Throw },
            moves: shortest.moves,
            featured: Some(taken),
        }
    }

    /// The fewest throws to each square.
    pub(crate) async fn levels(game: &Game, pace: &mut Pace) -> Self {
        let (mut levels, mut throws) = (Levels::new(game), Vec::new());
        loop {
            throws.extend(levels.squares().map(|square| (square, f64::from(levels.throws()))));
            if !levels.advance(pace).await {
                break;
            }
        }
        let verdict = if levels.has_won() { "" } else { " This board cannot be won." };
        Self::heat(
            &throws,
            |throws| throws.to_string(),
            format!("The fewest throws to come to rest on each square.{verdict}"),
        )
    }

    /// The mean number of throws made from each square.
    pub(crate) async fn visits(game: &Game, pace: &mut Pace) -> Self {
        let visits = game.visits(pace).await;
        let caption = match (&visits.throws, visits.traps.len()) {
            (None, _) => "Games last too long to count the visits to each square.".into(),
            (_, 0) => "The mean number of throws made from each square in a game.".into(),
            (_, traps) => format!(
                "Mean throws from each square, until a win or a trap ({}).",
                counted(traps, "grey square")
            ),
        };
        let mut overlay = Self::heat(&visits.throws.unwrap_or_default(), short_number, caption);
        overlay.marks.extend(
            visits
                .traps
                .iter()
                .map(|&square| (square, Mark { fill: TRAP.into(), label: "trap".into() })),
        );
        overlay
    }

    fn heat(values: &[(u32, f64)], label: impl Fn(f64) -> String, caption: String) -> Self {
        let highest = values.iter().map(|&(_, value)| value).fold(0.0, f64::max);
        let mark = |value: f64| Mark {
            fill: ramp(if highest > 0.0 { value / highest } else { 0.0 }),
            label: label(value),
        };
        Self {
            marks: values.iter().map(|&(square, value)| (square, mark(value))).collect(),
            key: if highest > 0.0 { Key::Ramp("0".into(), label(highest)) } else { Key::None },
            caption,
            ..Self::default()
        }
    }

    pub(super) fn mark(&self, square: u32) -> Option<&Mark> {
        self.marks.get(&square)
    }

    pub(super) fn touches_zero(&self) -> bool {
        self.marks.contains_key(&0)
    }

    pub(super) fn jump_opacity(&self, source: u32) -> f64 {
        if self.featured.as_ref().is_none_or(|featured| featured.contains(&source)) {
            1.0
        } else {
            FADED
        }
    }

    pub(super) fn draw_game(&self, start: u32, grid: &Grid) -> Group {
        let (mut group, mut from) = (Group::new(), start);
        for step in &self.moves {
            group.append(if from == step.landed {
                pieces::die(grid.centre(from), step.roll).set("class", "throw")
            } else {
                pieces::throw(grid.centre(from), grid.centre(step.landed), step.roll)
            });
            from = step.square;
        }
        group
    }
}

/// The colour at `part`, from 0 to 1.
pub(super) fn ramp(part: f64) -> String {
    let position = part * (RAMP.len() - 1) as f64;
    let stop = (position as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let (low, high) = (RAMP[stop][channel], RAMP[stop + 1][channel]);
        (low + (high - low) * (position - stop as f64)).round() as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A number that fits a square.
fn short_number(value: f64) -> String {
    match value {
        0.01..10.0 => format!("{value:.2}"),
        10.0..10_000.0 => format!("{value:.0}"),
        _ => format!("{value:.0e}"),
    }
}
