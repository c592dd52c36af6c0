//! Whole-game figures, from the Markov chain.

mod distribution;
mod exact;
mod gth;
mod moments;
mod report;
mod system;

use distribution::{Distribution, NEGLIGIBLE_TAIL};
pub use report::{Analysis, AnalysisOptions, Note, SquareAnalysis};
use system::System;

use super::play::chain::Chain;
use super::turn::WON;
use super::{Game, chance};
use crate::solver::pace::{Demand, Pace, finish};

/// Underflow on the way may have cost a smaller expectation its digits.
const LEAST_ACCURATE: f64 = 1e-300;
/// The most memory that an analysis may need. This also keeps the chain's edges within a `u32`.
const MAX_BYTES: u64 = 16 << 30;
/// So little memory is assumed to be available, without a trial allocation.
const SURE_BYTES: u64 = 256 << 20;

/// Where a piece spends its time until it wins or is trapped.
#[derive(Debug)]
pub(crate) struct Visits {
    /// Each square's mean number of throws, or `None` if they are past a double's range.
    pub throws: Option<Vec<(u32, f64)>>,
    pub traps: Vec<u32>,
}

impl Game {
    /// The mean number of throws in a game. `None` if some games never end, if it is past a
    /// double's range, or if the board is too large: it may need more memory than the system
    /// grants, or than 16 GiB. With one six-sided die that is 50 million squares, or 46,000 snakes.
    ///
    /// Time is O(squares x totals x snakes + snakes³), and memory O(squares x totals + snakes²).
    pub fn expected_throws(&self) -> Option<f64> {
        if !can_allocate(self.analysis_demand().bytes) {
            return None;
        }
        finish(async {
            let pace = &mut Pace::default();
            let chain = Chain::of_game(self, pace).await;
            if !chain.traps().is_empty() {
                return None;
            }
            Some(throws_left(&mut System::new(&chain), pace).await?[chain.starts[0]])
        })
    }

    /// Every figure of the game. It costs as much as [`expected_throws`](Self::expected_throws),
    /// plus up to a few seconds for the list of turns. A board that is too large gets no figures,
    /// and [`Note::TooLarge`].
    ///
    /// ```
    /// # use eggladder::solver::snakes::{AnalysisOptions, Board, Game, Rules};
    /// let game = Game::new(Board::chutes_and_ladders(), Rules::default())?;
    /// let analysis = game.analyze(AnalysisOptions::default());
    /// assert_eq!((analysis.median_turns, analysis.mode_turns), (Some(32), Some(22)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn analyze(&self, options: AnalysisOptions) -> Analysis {
        finish(self.paced_analyze(options, &mut Pace::default()))
    }

    pub(crate) async fn paced_analyze(
        &self,
        options: AnalysisOptions,
        pace: &mut Pace,
    ) -> Analysis {
        if !can_allocate(self.analysis_demand().bytes) {
            return Analysis { notes: vec![Note::TooLarge], ..Analysis::default() };
        }
        let chain = Chain::of_game(self, pace).await;
        let system = &mut System::new(&chain);
        let mut analysis = Analysis { trap_squares: chain.trap_squares(), ..Analysis::default() };
        let always_ends = chain.traps().is_empty();
        let throws = throws_left(system, pace).await;
        if throws.is_none() {
            analysis.notes.push(Note::Overflow);
        }

        let mut finishing = Some(vec![1.0; chain.len()]);
        if !always_ends {
            analysis.notes.push(Note::Traps);
            let winning = |state| {
                let wins = chain.turn.outcomes(state).filter(|&(to, ..)| to == WON);
                wins.map(|(_, chance, _)| chance).sum()
            };
            finishing =
                if throws.is_some() { Some(system.expect(winning, pace).await) } else { None };
        }
        let throws = throws.filter(|_| always_ends);
        if let Some(throws) = &throws {
            let turns = match self.rules().roll_again_on {
                Some(_) => &moments::turns_left(&chain, system, pace).await,
                None => throws,
            };
            analysis.expected_throws = Some(throws[chain.starts[0]]);
            analysis.expected_turns = Some(turns[chain.starts[0]]);
            let std_dev = moments::std_dev(&chain, system, turns, pace).await;
            analysis.turns_std_dev = analysis.or_note(std_dev, Note::NoStdDev);
        }
        if options.squares {
            analysis.add_squares(&chain, system, throws.as_deref(), pace).await;
        }
        analysis.add_distribution(&chain, finishing.as_deref(), options.players, pace).await;

        if options.exact && always_ends {
            if !can_allocate(8 * (chain.len() as u64).pow(2)) {
                analysis.notes.push(Note::TooLarge);
            } else if let Some(ways) = self.rules().dice.ways(exact::MAX_OUTCOMES) {
                let (numerator, denominator) = exact::expected_throws(&chain, &ways, pace).await;
                analysis.exact_expected_throws = Some(format!("{numerator}/{denominator}"));
            } else {
                analysis.notes.push(Note::NoExact);
            }
        }
        analysis
    }

    pub(crate) async fn visits(&self, pace: &mut Pace) -> Visits {
        let chain = Chain::of_game(self, pace).await;
        let visits = all_finite(System::new(&chain).visits(pace).await);
        let by_square = |visits: Vec<f64>| {
            chain.live.clone().map(|state| (chain.square(state), visits[state])).collect()
        };
        Visits { throws: visits.map(by_square), traps: chain.trap_squares() }
    }

    pub(crate) fn analysis_demand(&self) -> Demand {
        let squares = u64::from(self.board().squares());
        let dice = &self.rules().dice;
        let edges = squares * dice.totals().count() as u64;
        let snakes = self.board().jumps().iter().filter(|jump| jump.target < jump.source).count();
        // The squares that a throw can lead back to: the size of the dense part of the equations.
        let hubs = squares.min(snakes as u64 + u64::from(dice.largest()));
        // Even a tiny board can need the longest list of turns, and the largest exact factors.
        Demand {
            steps: 100_000 * (edges + 10),
            bytes: 12 * edges + 256 * squares + 8 * hubs.min(1 << 24).pow(2) + (4 << 20),
        }
    }
}

/// Tries an allocation before the work begins, since one that failed later would end the process.
fn can_allocate(bytes: u64) -> bool {
    let is_granted = |bytes| {
        let mut block = Vec::<u8>::new();
        // `black_box` keeps the compiler from removing an allocation that is never used.
        block.try_reserve_exact(bytes).is_ok() && std::hint::black_box(block).is_empty()
    };
    bytes <= SURE_BYTES || bytes <= MAX_BYTES && usize::try_from(bytes).is_ok_and(is_granted)
}

/// The mean number of throws until each state is absorbed.
///
/// If they are all finite, whatever underflowed on the way was too small to matter to any figure.
async fn throws_left(system: &mut System<'_>, pace: &mut Pace) -> Option<Vec<f64>> {
    all_finite(system.expect(|_| 1.0, pace).await)
}

fn all_finite(values: Vec<f64>) -> Option<Vec<f64>> {
    if values.iter().all(|value| value.is_finite()) { Some(values) } else { None }
}

impl Analysis {
    async fn add_squares(
        &mut self,
        chain: &Chain,
        system: &mut System<'_>,
        throws: Option<&[f64]>,
        pace: &mut Pace,
    ) {
        let bare = |state| SquareAnalysis {
            square: chain.square(state),
            expected_throws_left: None,
            expected_visits: None,
        };
        self.squares = (chain.live.start..chain.len()).map(bare).collect();
        self.squares.sort_by_key(|figures| figures.square);
        let Some(throws) = throws else { return };
        let visits = system.visits(pace).await;
        for (figures, state) in self.squares.iter_mut().zip(chain.live.clone()) {
            figures.expected_throws_left = Some(throws[state]);
            figures.expected_visits = Some(visits[state]).filter(|&mean| mean >= LEAST_ACCURATE);
        }
        if self.squares.iter().any(|figures| figures.expected_visits.is_none()) {
            self.notes.push(Note::RareSquares);
        }
    }

    /// `finishing` is each state's chance of ever finishing, if that is known.
    async fn add_distribution(
        &mut self,
        chain: &Chain,
        finishing: Option<&[f64]>,
        players: u8,
        pace: &mut Pace,
    ) {
        // If `finishing` is unknown, every state is taken to finish. That only overstates the tail,
        // which is then not reported. The chance of each turn does not depend on it.
        let turns =
            Distribution::new(chain, finishing.unwrap_or(&vec![1.0; chain.len()]), pace).await;
        if turns.tail >= NEGLIGIBLE_TAIL {
            self.notes.push(Note::CutAt(turns.chances.len() as u32 - 1));
        }
        self.median_turns = self.or_note(turns.median(), Note::NoMedian);
        self.mode_turns = self.or_note(turns.mode(), Note::NoMode);
        if let Some(finishing) = finishing {
            self.finish_probability = Some(chance::clamped(finishing[chain.starts[0]]));
            self.tail_probability = Some(turns.tail);
            if players > 0 {
                self.seat_win_probabilities =
                    self.or_note(turns.seats(players.into()), Note::NoSeats).unwrap_or_default();
            }
        }
        self.turn_probabilities = turns.chances;
    }

    fn or_note<T>(&mut self, figure: Option<T>, note: Note) -> Option<T> {
        if figure.is_none() {
            self.notes.push(note);
        }
        figure
    }
}
