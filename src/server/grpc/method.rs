//! The methods that the server has, and how each is to be treated.

use Api::{EggDrop, Health, Reflection, ReflectionAlpha, SnakesLadders};
use Kind::{Batch, Conversation, Probe, Stream, Unary, Watch};

/// The service that a method belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    EggDrop,
    SnakesLadders,
    Health,
    Reflection,
    ReflectionAlpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unary,
    /// Unary, with items to count before they are decoded.
    Batch,
    /// Unary, and never refused for load.
    Probe,
    /// One request, and responses until the work is done.
    Stream,
    /// One request, and responses without end.
    Watch,
    /// Requests and responses without end.
    Conversation,
}

#[derive(Debug)]
pub(crate) struct Method {
    /// The request's path, less its first slash.
    pub name: &'static str,
    pub api: Api,
    pub kind: Kind,
}

const fn method(name: &'static str, api: Api, kind: Kind) -> Method {
    Method { name, api, kind }
}

static METHODS: [Method; 16] = [
    method("eggladder.v1.EggDrop/MinDrops", EggDrop, Unary),
    method("eggladder.v1.EggDrop/MaxFloors", EggDrop, Unary),
    method("eggladder.v1.EggDrop/MinEggs", EggDrop, Unary),
    method("eggladder.v1.EggDrop/BatchMinDrops", EggDrop, Batch),
    method("eggladder.v1.EggDrop/StreamTable", EggDrop, Stream),
    method("eggladder.v1.EggDrop/NextDrop", EggDrop, Unary),
    method("eggladder.v1.EggDrop/Strategy", EggDrop, Unary),
    method("eggladder.v1.SnakesLadders/MinThrows", SnakesLadders, Unary),
    method("eggladder.v1.SnakesLadders/BatchMinThrows", SnakesLadders, Batch),
    method("eggladder.v1.SnakesLadders/StreamLevels", SnakesLadders, Stream),
    method("eggladder.v1.SnakesLadders/Analyze", SnakesLadders, Unary),
    method("eggladder.v1.SnakesLadders/Render", SnakesLadders, Unary),
    method("grpc.health.v1.Health/Check", Health, Probe),
    method("grpc.health.v1.Health/Watch", Health, Watch),
    method("grpc.reflection.v1.ServerReflection/ServerReflectionInfo", Reflection, Conversation),
    method(
        "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        ReflectionAlpha,
        Conversation,
    ),
];

impl Method {
    pub(crate) fn at(path: &str) -> Option<&'static Self> {
        let name = path.strip_prefix('/')?;
        METHODS.iter().find(|method| method.name == name)
    }
}
