//! Results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::FutureExt;
use prost::Name;
use same_file::Handle;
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

/// An output that would destroy an input. It is bad input.
#[derive(Debug, thiserror::Error)]
#[error("{output} {} would overwrite {input}, which is the same file; name another", path.display())]
pub(super) struct Overwrite {
    output: &'static str,
    path: PathBuf,
    input: &'static str,
}

/// Refuses to let the flag `output` write to `path` if that is one of `inputs`, by any name or link.
/// Each input comes with its flag. `-` is standard output or input.
pub(super) fn check_overwrite(
    output: &'static str,
    path: &Path,
    inputs: &[(&'static str, impl AsRef<Path>)],
) -> Result<(), Overwrite> {
    match inputs.iter().find(|(_, input)| path != "-" && is_same_file(path, input.as_ref())) {
        Some(&(input, _)) => Err(Overwrite { output, path: path.into(), input }),
        None => Ok(()),
    }
}

fn is_same_file(output: &Path, input: &Path) -> bool {
    if !output.exists() {
        // Such as a log that is about to be made.
        let place = |path: &Path| {
            let path = std::path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        return place(output).is_some_and(|output| place(input) == Some(output));
    }
    // Only plain files are opened, since to open a pipe may wait for ever.
    let open = |path: &Path| if path.is_file() { Handle::from_path(path).ok() } else { None };
    let input = if input == "-" { Handle::stdin().ok() } else { open(input) };
    input.is_some() && input == open(output)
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
