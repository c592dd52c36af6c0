//! The service for the command line, when it is given no server.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use super::admission::caller::Holder;
use super::grpc::call::Connection;
use super::grpc::shared::Shared;
use super::{Config, Service};

/// The same service with no network, for a caller in this process. Nothing times out.
pub(crate) fn in_process() -> io::Result<Service> {
    let (threads, max_call_time) = (NonZeroUsize::MIN, Duration::MAX);
    let shared = Shared::new(Config { threads, max_call_time, ..Config::default() })?;
    let connection = Arc::new(Connection { holder: Holder::connection(&shared.config), shared });
    let call = move |request| Arc::clone(&connection).call(request).map(Ok);
    Ok(Service::new(tower::service_fn(call)))
}
