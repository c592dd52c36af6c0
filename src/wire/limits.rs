//! The contract's limits. Input past one is refused with `LIMIT_EXCEEDED`, unless said otherwise.

/// The size of a request, after any decompression. A larger one gets `RESOURCE_EXHAUSTED`.
pub(crate) const REQUEST_BYTES: usize = 4 << 20;
/// What most clients accept by default. The other limits keep every response under it.
pub(crate) const RESPONSE_BYTES: usize = 4 << 20;
/// A longer row or level is split into chunks.
pub(crate) const CHUNK_VALUES: usize = 16_384;
pub(crate) const BATCH_ITEMS: u64 = 10_000;

pub(crate) const TABLE_EGGS: u64 = 1_000;
pub(crate) const TABLE_FLOORS: u64 = 100_000_000;
pub(crate) const TABLE_CELLS: u64 = 2_000_000_000;
/// eggs x floors² for the classic table, and 3^floors for the recursion, over a whole call.
pub(crate) const CLASSIC_WORK: u64 = 1_000_000_000;
pub(crate) const RECURSION_FLOORS: u64 = 16;
pub(crate) const COST: u64 = 1_000_000;
pub(crate) const HISTORY_ENTRIES: u64 = 100_000;
pub(crate) const SEARCH_PARALLEL: u32 = crate::search::MOST_PARALLEL;
pub(crate) const SEARCH_PROBES: u64 = HISTORY_ENTRIES;
/// For a search on a graph or with a shift, where each probe costs more to play again.
pub(crate) const FITTED_PROBES: u64 = 2_000;
pub(crate) const RUNNING_PROBES: u64 = 128;
/// The values of a list that a request has, or the commits of a graph.
pub(crate) const SEARCH_CANDIDATES: u64 = 250_000;
pub(crate) const GOOD_COMMITS: u64 = 100;
pub(crate) const STRATEGY_FLOORS: u64 = 100_000;

pub(crate) const JUMPS: u64 = crate::formats::board::MOST_JUMPS as u64;
pub(crate) const FACES: u64 = 1_000;
/// A longer game, or the games of a batch together, are cut and marked `moves_truncated`.
pub(crate) const MOVES: usize = 65_536;
/// For a search that visits every square: `StreamLevels`, and `MinThrows` with unusual dice.
pub(crate) const SEARCHED_SQUARES: u64 = 100_000_000;
pub(crate) const ANALYZE_SQUARES: u64 = 10_000;
pub(crate) const ANALYZE_JUMPS: u64 = 2_000;
pub(crate) const EXACT_SQUARES: u64 = 400;
pub(crate) const PLAYERS: u8 = 16;
pub(crate) const RENDER_SQUARES: u64 = 2_500;
pub(crate) const TITLE_CHARACTERS: u64 = 80;
pub(crate) const DESIGN_SQUARES: u64 = 1_000;
pub(crate) const DESIGN_JUMPS: u64 = 200;
pub(crate) const BOARD_FILE_BYTES: u64 = 1 << 20;
