//! Those who hold room: a connection, and each of its calls.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, SetOnce};
use tokio::time::Instant;

use crate::server::{Config, lock};

/// A call is long once it has run this many slices: about 50 ms. No estimate could tell sooner,
/// since the work of a game shows only as it is done.
pub(super) const LONG_SLICES: u32 = 100;
/// A long call makes its connection as busy as this many short ones.
pub(super) const LONG_WEIGHT: i32 = 100;
/// How long the retries of a call that had to give way are held back. They would otherwise take the
/// room again, and each waste another's work.
const HELD_BACK: Duration = Duration::from_secs(30);

/// What the calls of one connection share. A connection is the unit of fairness.
pub(super) struct Caller {
    /// One for each of its calls that may be on the pool, or in line for it.
    pub(super) turns: Semaphore,
    state: Mutex<State>,
}

struct State {
    /// Endless and stalled calls do not count, or they could keep a connection's place for ever.
    calls: i32,
    long_calls: i32,
    /// When `calls` last fell to 0.
    idle_since: Instant,
    /// When a call last gave way, and the amount that it held, by which its retries are known.
    gave_way: Option<(Instant, u64)>,
}

impl Caller {
    /// How busy it is.
    pub(super) fn load(&self) -> i32 {
        let state = lock(&self.state);
        state.calls + LONG_WEIGHT * state.long_calls
    }

    pub(super) fn hold_back(&self, amount: u64) {
        lock(&self.state).gave_way = Some((Instant::now(), amount));
    }

    pub(super) fn holds_back(&self, amount: u64) -> bool {
        let gave_way = lock(&self.state).gave_way;
        gave_way.is_some_and(|(when, lost)| lost == amount && when.elapsed() < HELD_BACK)
    }

    fn add(&self, calls: i32, long_calls: i32) {
        let mut state = lock(&self.state);
        state.calls += calls;
        state.long_calls += long_calls;
        if calls < 0 && state.calls == 0 {
            state.idle_since = Instant::now();
        }
    }
}

/// A connection or a call, as a gate sees it.
pub(crate) struct Holder {
    pub(super) caller: Arc<Caller>,
    /// Set when its room has gone to another. It must then end.
    pub evicted: SetOnce<()>,
    /// Decoding cannot be stopped, so to end the call meanwhile would free nothing.
    pub is_decoding: AtomicBool,
    role: Role,
    waiting_since: Mutex<Option<Instant>>,
    slices: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Connection,
    /// It counts towards its connection's load for as long as it lives.
    Call,
    /// Its client may have forgotten it, so it is idle from its start.
    Endless(Instant),
}

impl Holder {
    pub(crate) fn connection(config: &Config) -> Arc<Self> {
        let state = State { calls: 0, long_calls: 0, idle_since: Instant::now(), gave_way: None };
        let turns = Semaphore::new(config.threads.get());
        Self::new(Arc::new(Caller { turns, state: Mutex::new(state) }), Role::Connection)
    }

    /// A new call on this connection.
    pub(crate) fn call(&self, is_endless: bool) -> Arc<Self> {
        let role = if is_endless { Role::Endless(Instant::now()) } else { Role::Call };
        Self::new(Arc::clone(&self.caller), role)
    }

    fn new(caller: Arc<Caller>, role: Role) -> Arc<Self> {
        caller.add((role == Role::Call).into(), 0);
        let (evicted, is_decoding, waiting_since, slices) = Default::default();
        Arc::new(Self { caller, evicted, is_decoding, role, waiting_since, slices })
    }

    /// Since when it has made no progress, if it makes none.
    pub(crate) fn idle_since(&self) -> Option<Instant> {
        match self.role {
            Role::Connection => {
                let state = lock(&self.caller.state);
                (state.calls == 0).then_some(state.idle_since)
            }
            Role::Call => *lock(&self.waiting_since),
            Role::Endless(start) => Some(start),
        }
    }

    pub(super) fn is_long(&self) -> bool {
        self.slices.load(Relaxed) >= LONG_SLICES
    }

    pub(super) fn count_slice(&self) {
        if !self.is_long() && self.slices.fetch_add(1, Relaxed) + 1 == LONG_SLICES {
            self.caller.add(0, 1);
        }
    }

    /// Counts it as waiting for its client to send or to read, until the result is dropped.
    pub(crate) fn waiting_for_client(&self) -> impl Drop {
        *lock(&self.waiting_since) = Some(Instant::now());
        OnDrop(|| *lock(&self.waiting_since) = None)
    }

    /// Lets its connection count as idle, until the result is dropped.
    pub(super) fn stalled(&self) -> impl Drop {
        let calls = i32::from(self.role == Role::Call);
        self.caller.add(-calls, 0);
        OnDrop(move || self.caller.add(calls, 0))
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        self.caller.add(-i32::from(self.role == Role::Call), -i32::from(self.is_long()));
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
