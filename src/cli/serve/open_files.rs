//! The system's limit on open files, of which each connection takes one.

/// Files that the server needs besides its connections: listeners, threads' event queues and probes.
const SPARE: u64 = 24;

/// Raises the soft limit as far as the hard one allows, and warns if that is too few.
#[cfg(unix)]
pub(super) fn make_room_for(connections: u32) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let needed = u64::from(connections) + SPARE;
    // Displaced connections take a moment to close, and many threads need more files.
    let ample = 2 * needed + 4_096;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let raised = maximum.map_or(ample, |hard| hard.min(ample));
    if current.is_some_and(|soft| soft < raised) {
        // The warning below covers a failure.
        setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum }).ok();
    }
    if let Some(limit) = getrlimit(Resource::Nofile).current.filter(|&limit| limit < needed) {
        tracing::warn!(
            limit,
            needed,
            "too few open files are allowed for --max-connections; raise ulimit -n"
        );
    }
}

#[cfg(not(unix))]
pub(super) fn make_room_for(_connections: u32) {}
