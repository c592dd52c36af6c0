//! A file in which a probe leaves its number. It is the user's, and is only ever read.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};

use super::text::Source;
use crate::cli::failure::refuse;

/// Tells what one probe wrote from what was there. Probes that run at once need a path each.
#[derive(Debug)]
pub(crate) struct MetricFile {
    path: PathBuf,
    /// A copy of what was there, and when that was written.
    earlier: Option<(File, SystemTime)>,
}

impl MetricFile {
    /// Call it just before the probe.
    pub(crate) fn watch(path: &Path) -> Result<Self> {
        // To open a pipe would wait for ever.
        if path.exists() && !path.is_file() {
            refuse!("--metric-file {} is not a plain file", path.display());
        }
        let earlier = path.exists().then(|| copy(path)).transpose();
        let earlier = earlier.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.into(), earlier })
    }

    /// What the probe appended, or else the whole file with what it replaced.
    pub(super) fn written(&self) -> Result<Source> {
        let name = self.path.display().to_string();
        if !self.path.is_file() {
            bail!("the probe wrote no file at {name}");
        }
        let file = File::open(&self.path).with_context(|| format!("cannot open {name}"))?;
        let whole = Source::new(&name, &file)?;
        let Some((earlier, modified)) = &self.earlier else { return Ok(whole) };

        let (mut old, mut new) = (BufReader::new(earlier).bytes(), BufReader::new(&file).bytes());
        let (mut start, mut last) = (0, b'\n');
        (&*earlier).rewind()?;
        while let Some(byte) = old.next().transpose()? {
            if new.next().transpose()? != Some(byte) {
                return Ok(Source { replaced: Some(earlier.try_clone()?), ..whole });
            }
            (start, last) = (start + 1, byte);
        }
        match new.next().transpose()? {
            None if file.metadata()?.modified()? == *modified => {
                bail!("the probe wrote nothing to {name}, which is as it was before")
            }
            None => Ok(whole),
            // 5 was replaced by 57.
            Some(b'0'..=b'9' | b'.') if last.is_ascii_digit() => Ok(whole),
            Some(_) => Ok(Source { name: format!("what was added to {name}"), start, ..whole }),
        }
    }
}

fn copy(path: &Path) -> io::Result<(File, SystemTime)> {
    let (mut file, mut copy) = (File::open(path)?, tempfile::tempfile()?);
    io::copy(&mut file, &mut copy)?;
    let modified = file.metadata()?.modified()?;
    // Only its time shows that a file was written with the same bytes, so let the file system's
    // clock tick first. One that keeps no fractions may count in twos of seconds.
    let is_coarse =
        modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
    let tick = Duration::from_millis(if is_coarse { 2_000 } else { 20 });
    std::thread::sleep(tick.saturating_sub(modified.elapsed().unwrap_or_default()));
    Ok((copy, modified))
}
