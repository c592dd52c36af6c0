//! The plans for a test that always gives the same outcome. They carry the bounds on the worst case, and a
//! checked search follows them too, for as long as its outcomes agree.

pub(super) mod graph;
pub(super) mod line;
