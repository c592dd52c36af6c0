//! Results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::FutureExt;
use prost::Name;
use tonic::Streaming;

use crate::formats::proto_json;

/// Standard output. It must be flushed, so that a failed write is not lost.
pub(super) type Out = BufWriter<Stdout>;

pub(super) fn stdout() -> Out {
    BufWriter::with_capacity(64 << 10, io::stdout())
}

/// Prints a line on standard error, which nothing depends on.
pub(super) fn tell(line: impl Display) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}

/// Text with its control characters escaped, so that none from a file or a peer reaches a terminal.
pub(super) fn printable(text: impl Display) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.to_string().chars().map(escape).collect()
}

/// Prints a message as one line of canonical ProtoJSON.
pub(super) fn json<M: Name>(out: &mut Out, message: &M) -> Result<()> {
    Ok(writeln!(out, "{}", proto_json::to_string(message)?)?)
}

/// Parses the name of a file that is to hold SVG, and so must not claim another format.
pub(super) fn svg_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some(
            other @ ("pdf" | "png" | "ps" | "eps" | "jpg" | "jpeg" | "gif" | "webp" | "bmp" | "tif"
            | "tiff"),
        ) => {
            let format = if matches!(other, "pdf" | "ps" | "eps") { other } else { "png" };
            Err(format!(
                "the picture is SVG, so name it .svg; then convert it, as with `rsvg-convert -f {format} -o out.{format} out.svg`"
            ))
        }
        _ => Ok(path),
    }
}

/// Writes a document to a file, or to standard output for `-`.
pub(super) fn save(out: &mut Out, path: &Path, document: &str) -> Result<()> {
    if path == "-" {
        return Ok(writeln!(out, "{document}")?);
    }
    std::fs::write(path, format!("{document}\n"))
        .with_context(|| format!("cannot write {}", path.display()))?;
    tell(format_args!("Wrote {}.", path.display()));
    Ok(())
}

/// The next message of a stream that still owes its summary. Output is flushed before any wait.
pub(super) async fn next_message<M>(stream: &mut Streaming<M>, out: &mut Out) -> Result<M> {
    let message = match stream.message().now_or_never() {
        Some(message) => message,
        None => {
            out.flush()?;
            stream.message().await
        }
    };
    message?.context("the stream ended with no summary, so the output is incomplete")
}
