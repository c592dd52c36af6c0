//! Tests of the service over real sockets, and of the real binary. They make one program, since
//! linking takes longer than running them.

mod analysis;
#[cfg(unix)]
mod cli;
mod closing;
mod connect;
mod design;
mod eggs;
mod fairness;
mod fuzz;
mod lifecycle;
mod next_drop;
mod overload;
mod play;
mod protocol;
mod refusals;
mod render;
mod search;
mod shortest;
mod standard_services;
mod support;
