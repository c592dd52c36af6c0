//! Reads files within a bound, since a path may name something huge or endless.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most that a file of certificates or keys may hold. A system's whole CA bundle is far less.
pub(crate) const PEM_MIB: u64 = 4;

pub(crate) fn read(path: &Path, most_mib: u64) -> io::Result<Vec<u8>> {
    read_from(File::open(path)?, most_mib)
}

pub(crate) fn read_from(source: impl Read, most_mib: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take((most_mib << 20) + 1).read_to_end(&mut bytes)? as u64 > most_mib << 20 {
        let message = format!("it may be at most {most_mib} MiB, and is larger");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}
