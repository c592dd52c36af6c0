//! The methods that the server has, and how each is to be treated. All comes from the descriptors.

use std::sync::LazyLock;

use prost_reflect::{MessageDescriptor, MethodDescriptor};

use super::descriptors::POOL;
use super::health;
use crate::wire::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unary,
    /// Unary, and never refused for load.
    Probe,
    /// One request, and responses until the work is done.
    Stream,
    /// One request, and responses without end.
    Watch,
    /// Requests and responses without end.
    Conversation,
}

impl Kind {
    pub(crate) fn is_endless(self) -> bool {
        matches!(self, Self::Watch | Self::Conversation)
    }

    pub(crate) fn streams(self) -> bool {
        !matches!(self, Self::Unary | Self::Probe)
    }
}

#[derive(Debug)]
pub(crate) struct Method {
    /// The request's path, less its first slash.
    pub name: String,
    pub service: String,
    pub kind: Kind,
    pub request: Shape,
    pub input: MessageDescriptor,
    pub output: MessageDescriptor,
}

static METHODS: LazyLock<Vec<Method>> = LazyLock::new(|| {
    POOL.services()
        .flat_map(|service| service.methods().map(Method::new).collect::<Vec<_>>())
        .collect()
});

impl Method {
    fn new(method: MethodDescriptor) -> Self {
        let service = method.parent_service().full_name().to_owned();
        let kind = match (service == health::SERVICE_NAME, method.is_server_streaming()) {
            _ if method.is_client_streaming() => Kind::Conversation,
            (true, true) => Kind::Watch,
            (true, false) => Kind::Probe,
            (false, true) => Kind::Stream,
            (false, false) => Kind::Unary,
        };
        let name = format!("{service}/{}", method.name());
        let (input, output) = (method.input(), method.output());
        Self { name, service, kind, request: Shape::of(&input), input, output }
    }

    pub(crate) fn at(path: &str) -> Option<&'static Self> {
        let name = path.strip_prefix('/')?;
        METHODS.iter().find(|method| method.name == name)
    }
}
