//! A file in which a probe leaves its number.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use crate::cli::failure::refuse;

/// A path at which anything found is this probe's own. Probes that run at once need one each.
#[derive(Debug)]
pub(crate) struct MetricFile {
    path: PathBuf,
    /// What was there before. It is put back if the probe writes nothing, since the path may be
    /// mistyped, and name something of value.
    earlier: Option<TempPath>,
}

impl MetricFile {
    /// Moves aside any file at `path`. Call it just before the probe, and keep it until that is read.
    pub(crate) fn clear(path: &Path) -> Result<Self> {
        let failure = || format!("cannot move the earlier {} aside", path.display());
        let earlier = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error).with_context(failure),
            Ok(found) if !found.is_file() => {
                refuse!("--metric-file {} is not a plain file", path.display())
            }
            Ok(_) => {
                let folder = path.parent().unwrap_or(path);
                let aside = tempfile::Builder::new().prefix(".eggladder-").tempfile_in(folder);
                let aside = aside.with_context(failure)?.into_temp_path();
                fs::rename(path, &aside).with_context(failure)?;
                Some(aside)
            }
        };
        Ok(Self { path: path.into(), earlier })
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub(super) fn open(&self) -> Result<File> {
        // To open a pipe would wait for ever.
        if !self.path.is_file() {
            bail!("the probe wrote no file at {}", self.name());
        }
        File::open(&self.path).with_context(|| format!("cannot open {}", self.name()))
    }
}

impl Drop for MetricFile {
    fn drop(&mut self) {
        if let Some(earlier) = self.earlier.take() {
            earlier.persist_noclobber(&self.path).ok();
        }
    }
}
