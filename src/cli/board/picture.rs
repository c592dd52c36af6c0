//! The flags that print a match.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::TypedValueParser;

use super::{Client, choice};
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
    #[arg(value_parser = choice(&["a4", "a3", "letter"], "PAPER", v1::Paper::from_str_name))]
    paper: Option<v1::Paper>,
    /// Leave out the key and the rules
    #[arg(long, requires = "svg")]
    no_legend: bool,
    /// What to draw over the board
    #[arg(long, requires = "svg", default_value = "none", value_parser = overlay())]
    overlay: v1::Overlay,
}

pub(super) fn overlay() -> impl TypedValueParser<Value = v1::Overlay> {
    choice(&["path", "levels", "visits", "none"], "OVERLAY", v1::Overlay::from_str_name)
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
        let request = v1::RenderMatchRequest {
            r#match: Some(game.clone()),
            pieces: pieces.into(),
            overlay: self.overlay.into(),
            title: self.title.as_deref().or(name).unwrap_or_default().into(),
            paper: self.paper.unwrap_or_default().into(),
            omit_legend: self.no_legend,
        };
        output::save(out, path, &waiting(client.render_match(request)).await?.svg)
    }
}
