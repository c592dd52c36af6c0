//! A match that is known to be valid.

use crate::solver::snakes::{Board, Game, Jump};

/// What the third roll-again total of one turn does, in place of its move. The turn then ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThirdRepeat {
    /// Nothing.
    Void,
    /// The whole turn is undone, captures too.
    UndoTurn,
    /// The piece goes home.
    GoHome,
}

/// The rules that families add. Start from the default, which has none. Home is the board's start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HouseRules {
    /// A piece at home moves only on one of these totals. Empty for any.
    pub enter_on: Vec<u32>,
    /// It needs [`Rules::roll_again_on`](crate::solver::snakes::Rules::roll_again_on).
    pub third_repeat: Option<ThirdRepeat>,
    /// Coming to rest here, after any jump, ends the turn and costs the next one.
    pub miss_turn_squares: Vec<u32>,
    /// Coming to rest, after any jump, sends every other piece on that square home. Home is safe.
    pub capture: bool,
}

/// Where a player stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// The square.
    pub square: u32,
    /// Whether the player must sit out their next turn.
    pub misses_turn: bool,
}

impl Piece {
    /// A piece that owes no turn.
    pub fn on(square: u32) -> Self {
        Self { square, misses_turn: false }
    }
}

/// Why a match cannot be played. Entries of a list are named by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The board is larger than [`Match::MAX_SQUARES`].
    #[error("a match has at most {} squares", Match::MAX_SQUARES)]
    Squares,
    /// The players are not from 1 to [`Match::MAX_PLAYERS`].
    #[error("a match has 1 to {} players", Match::MAX_PLAYERS)]
    Players,
    /// The dice never show this total of `enter_on`.
    #[error("the dice never show entry {0} of enter_on")]
    EnterOn(usize),
    /// `third_repeat` is set, but no total earns another throw.
    #[error("third_repeat needs a total that earns another throw")]
    ThirdRepeat,
    /// This entry of `miss_turn_squares` is home, the final square, a jump's source or off the board.
    #[error(
        "entry {0} of miss_turn_squares is home, the final square, a jump's source or off the board"
    )]
    MissTurnSquare(usize),
    /// There is not one piece for each player.
    #[error("there must be one piece for each player")]
    PieceCount,
    /// This piece is not before the final square.
    #[error("piece {0} is not before the final square")]
    Piece(usize),
}

/// A game, its house rules, and where its players stand.
#[derive(Clone, Debug)]
pub struct Match {
    game: Game,
    house_rules: HouseRules,
    pieces: Vec<Piece>,
}

impl Match {
    /// The most players.
    pub const MAX_PLAYERS: u32 = 16;
    /// The most squares.
    pub const MAX_SQUARES: u32 = 100_000;

    /// A match with every piece at home.
    pub fn new(game: Game, mut house_rules: HouseRules, players: u32) -> Result<Self, MatchError> {
        let board = game.board();
        let rules = game.rules();
        if board.squares() > Self::MAX_SQUARES {
            return Err(MatchError::Squares);
        }
        if !(1..=Self::MAX_PLAYERS).contains(&players) {
            return Err(MatchError::Players);
        }
        if let Some(index) = house_rules
            .enter_on
            .iter()
            .position(|&total| !rules.dice.totals().any(|shown| shown == total))
        {
            return Err(MatchError::EnterOn(index));
        }
        if house_rules.third_repeat.is_some() && rules.roll_again_on.is_none() {
            return Err(MatchError::ThirdRepeat);
        }
        let is_barred = |&square: &u32| {
            square == board.start()
                || square >= board.squares()
                || board.jump_from(square).is_some()
        };
        if let Some(index) = house_rules.miss_turn_squares.iter().position(is_barred) {
            return Err(MatchError::MissTurnSquare(index));
        }
        for list in [&mut house_rules.enter_on, &mut house_rules.miss_turn_squares] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(Self { pieces: vec![Piece::on(board.start()); players as usize], game, house_rules })
    }

    /// One player with no house rules, on a board of any size.
    pub(in crate::solver::snakes) fn alone(game: Game) -> Self {
        let pieces = vec![Piece::on(game.board().start())];
        Self { game, house_rules: HouseRules::default(), pieces }
    }

    /// The same match under way, with the next player to move first. Rounds count from now.
    ///
    /// If home is the final square, a piece that is sent there has not won: only a throw wins.
    pub fn from_position(self, pieces: Vec<Piece>) -> Result<Self, MatchError> {
        if pieces.len() != self.pieces.len() {
            return Err(MatchError::PieceCount);
        }
        match pieces.iter().position(|piece| piece.square >= self.game.board().squares()) {
            Some(index) => Err(MatchError::Piece(index)),
            None => Ok(Self { pieces, ..self }),
        }
    }

    /// The board and its rules.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The house rules, with their lists sorted.
    pub fn house_rules(&self) -> &HouseRules {
        &self.house_rules
    }

    /// One for each player, in the order of play.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub(crate) fn players_interact(&self) -> bool {
        self.house_rules.capture && self.pieces.len() > 1
    }

    /// Whether any house rule has an effect.
    pub(super) fn has_house_rules(&self) -> bool {
        let HouseRules { enter_on, third_repeat, miss_turn_squares, capture: _ } =
            &self.house_rules;
        self.players_interact()
            || !enter_on.is_empty()
            || third_repeat.is_some()
            || !miss_turn_squares.is_empty()
    }

    pub(super) fn home_is_final(&self) -> bool {
        self.game.board().start() == self.game.board().squares()
    }

    /// Whether the pieces begin on the final square, as they do if that is home and no position is given.
    pub(super) fn is_already_won(&self) -> bool {
        self.pieces[0].square == self.game.board().squares()
    }

    /// Whether a rule can send a piece home.
    pub(super) fn can_send_home(&self) -> bool {
        self.players_interact() || self.house_rules.third_repeat == Some(ThirdRepeat::GoHome)
    }

    /// The same match with other jumps, or `None` if those make no valid game.
    pub(in crate::solver::snakes) fn with_jumps(&self, jumps: &[Jump]) -> Option<Self> {
        let old = self.game.board();
        let board = Board::new(old.squares(), jumps)
            .and_then(|board| board.starting_on(old.start()))
            .ok()?;
        let game = Game::new(board, self.game.rules().clone()).ok()?;
        Some(Self { game, house_rules: self.house_rules.clone(), pieces: self.pieces.clone() })
    }

    /// The same match with one jump fewer.
    pub(super) fn without(&self, removed: Jump) -> Self {
        let others: Vec<_> =
            self.game.board().jumps().iter().copied().filter(|&jump| jump != removed).collect();
        self.with_jumps(&others).expect("a game with a jump fewer is valid too")
    }
}
