//! What is drawn over a board: a game, or a colour and a figure for each square.

use std::collections::{HashMap, HashSet};

use crate::solver::pace::Pace;
use crate::solver::snakes::levels::Levels;
use crate::solver::snakes::{Game, Move};
use crate::words::counted;

const ON_PATH: &str = "#bfe2f8";
pub(super) const TRAP: &str = "#6e6e6e";
/// From low to high. It darkens steadily, so it reads without colour too.
const RAMP: [[f64; 3]; 4] =
    [[255.0, 252.0, 214.0], [178.0, 224.0, 188.0], [86.0, 180.0, 213.0], [62.0, 132.0, 200.0]];
/// How strongly jumps are drawn when the game shown does not take them.
const FADED: f64 = 0.5;
/// The same under the figures of a heat map.
const FAINT: f64 = 0.22;
/// Neighbours differ in lightness as well as hue, and so do the last and the first.
const LEVELS: [&str; 6] = ["#fff3b0", "#7cc0ea", "#fbd9c4", "#6fcfa8", "#ecd9f2", "#eeb04a"];
const UNCOLOURED: &str =
    "A piece never rests on a plain square: it starts a jump, or cannot be reached.";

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
    /// The ramp from 0, with the figure at its end.
    Ramp(String),
    /// A swatch for each of so many levels.
    Levels(u32),
}

/// The default draws nothing.
#[derive(Default)]
pub(crate) struct Overlay {
    marks: HashMap<u32, Mark>,
    pub(super) moves: Vec<Move>,
    /// The sources of the jumps that stand out, or `None` if all do.
    featured: Option<HashSet<u32>>,
    /// Whether the marks have figures, which jumps must not hide.
    has_figures: bool,
    pub(super) key: Key,
    pub(super) caption: String,
    /// Sentences under the key.
    pub(super) remarks: Vec<String>,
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
            ..Self::default()
        }
    }

    /// The fewest throws to each square.
    pub(crate) async fn levels(game: &Game, pace: &mut Pace) -> Self {
        let mut levels = Levels::new(game);
        let mut throws = Vec::new();
        loop {
            throws.extend(levels.squares().map(|square| (square, levels.throws())));
            if !levels.advance(pace).await {
                break;
            }
        }
        let verdict = if levels.has_won() { "" } else { " This board cannot be won." };
        let count = throws.last().map_or(0, |&(_, level)| level + 1);
        let mark = |(square, level): (u32, u32)| {
            (square, Mark { fill: level_colour(level).into(), label: level.to_string() })
        };
        let caption = format!("The fewest throws to come to rest on each square.{verdict}");
        let mut overlay = Self::figures(throws.into_iter().map(mark).collect(), caption);
        overlay.key = Key::Levels(count);
        if count as usize > LEVELS.len() {
            overlay.remarks.push(format!("The colours repeat every {} levels.", LEVELS.len()));
        }
        overlay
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
        let throws = visits.throws.unwrap_or_default();
        // Throws that are wasted just before the finish would set the scale, and wash out the rest.
        let is_early = |square: u32| square + game.rules().dice.largest() <= game.board().squares();
        let most = |counts: &dyn Fn(u32) -> bool| {
            throws.iter().filter(|entry| counts(entry.0)).map(|entry| entry.1).fold(0.0, f64::max)
        };
        let highest = most(&|_| true);
        let usual = most(&|square| is_early(square) && square != game.board().start());
        let top = if usual > 0.0 { usual } else { highest };
        let mark = |&(square, visits): &(u32, f64)| {
            (square, Mark { fill: ramp((visits / top).min(1.0)), label: short_number(visits) })
        };
        let mut overlay = Self::figures(throws.iter().map(mark).collect(), caption);
        if top > 0.0 {
            overlay.key = Key::Ramp(short_number(top) + if highest > top { "+" } else { "" });
        }
        overlay.marks.extend(
            visits
                .traps
                .iter()
                .map(|&square| (square, Mark { fill: TRAP.into(), label: "trap".into() })),
        );
        overlay
    }

    /// A figure on each square, with the jumps faded so that they hide none.
    fn figures(marks: HashMap<u32, Mark>, caption: String) -> Self {
        Self {
            marks,
            caption,
            featured: Some(HashSet::new()),
            has_figures: true,
            remarks: vec![UNCOLOURED.into()],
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
        } else if self.has_figures {
            FAINT
        } else {
            FADED
        }
    }
}

pub(super) fn level_colour(level: u32) -> &'static str {
    LEVELS[level as usize % LEVELS.len()]
}

/// The colour at `part`, from 0 to 1.
pub(super) fn ramp(part: f64) -> String {
    let position = part * (RAMP.len() - 1) as f64;
    let stop = (position as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let low = RAMP[stop][channel];
        let high = RAMP[stop + 1][channel];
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
