//! `Search`: the library type against slow models, and the RPC over a socket.

mod exact;
mod graphs;
mod noise;
mod numbers;
mod promises;
mod rpc;
mod shifts;
mod values;
