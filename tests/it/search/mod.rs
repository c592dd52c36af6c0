//! `Search`: the library type against slow models, and the RPC over a socket.

mod graphs;
mod noise;
mod numbers;
mod promises;
mod rpc;
mod values;
