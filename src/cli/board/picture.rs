//! The flags that print a match.

use std::path::PathBuf;

use anyhow::Result;

use super::Client;
use crate::cli::output::{self, Out};
use crate::cli::progress::waiting;
use crate::v1;

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
#[group(skip)]
pub(super) struct Args {
    /// Write a picture to print and play; - for standard output, with nothing else
    #[arg(long, value_name = "FILE", value_parser = output::svg_path)]
    pub svg: Option<PathBuf>,
    /// The board's name, and the picture's title [default: the file's]
    #[arg(long, value_name = "TEXT", visible_alias = "name")]
    pub title: Option<String>,
    /// Fit it to this page
    #[arg(long, requires = "svg", ignore_case = true)]
    paper: Option<Paper>,
    /// Leave out the key and the rules
    #[arg(long, requires = "svg")]
    no_legend: bool,
    /// What to draw over the board
    #[arg(long, requires = "svg", default_value = "none")]
    overlay: Overlay,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Paper {
    A4,
    A3,
    Letter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Overlay {
    Path,
    Levels,
    Visits,
    None,
}

impl From<Overlay> for v1::Overlay {
    fn from(overlay: Overlay) -> Self {
        match overlay {
            Overlay::Path => Self::Path,
            Overlay::Levels => Self::Levels,
            Overlay::Visits => Self::Visits,
            Overlay::None => Self::None,
        }
    }
}

impl Args {
    pub(super) fn takes_stdout(&self) -> bool {
        self.svg.as_ref().is_some_and(|path| path == "-")
    }

    /// Writes the picture, if one is asked for.
    pub(super) async fn save(
        &self,
        game: &v1::Match,
        pieces: &[v1::Piece],
        name: Option<&str>,
        client: &mut Client,
        out: &mut Out,
    ) -> Result<()> {
        let Some(path) = &self.svg else { return Ok(()) };
        let paper = self.paper.map_or(v1::Paper::Unspecified, |paper| match paper {
            Paper::A4 => v1::Paper::A4,
            Paper::A3 => v1::Paper::A3,
            Paper::Letter => v1::Paper::Letter,
        });
        let request = v1::RenderMatchRequest {
            r#match: Some(game.clone()),
            pieces: pieces.into(),
            overlay: v1::Overlay::from(self.overlay).into(),
            title: self.title.as_deref().or(name).unwrap_or_default().into(),
            paper: paper.into(),
            omit_legend: self.no_legend,
        };
        output::save(out, path, &waiting(client.render_match(request)).await?.svg)
    }
}
