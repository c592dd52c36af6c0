//! Gathers the numbers that a probe printed, or wrote to a file.

use anyhow::{Error, Result, bail};
use regex::Regex;

use super::text::{Source, quoted};
use super::tools::Tool;
use super::{MetricFile, Number, Reading, json, pattern};
use crate::cli::search::process::Output;

/// The most numbers that one probe may give, as in the `Search` RPC.
const MOST_NUMBERS: usize = 1_000;

type Named = Vec<(String, Number)>;

#[derive(Clone, Debug)]
pub(super) enum Printed {
    Tool(&'static Tool),
    Json(json::Path),
    Regex(Regex),
    LastLine,
}

impl Printed {
    /// Reads the file if there is one, and otherwise the first stream that has a number.
    pub(super) fn read(
        &self,
        output: Option<&Output>,
        file: Option<&MetricFile>,
    ) -> Result<Reading> {
        let mut sources = Vec::new();
        if let Some(output) = output {
            sources.push(Source::new("standard output", &output.stdout)?);
            sources.push(Source::new("standard error", &output.stderr)?);
        }
        let written = file.map(MetricFile::written);
        if let Self::Tool(tool) = self {
            // A tool that met errors may have written no file.
            for source in sources.iter().chain(written.iter().flatten()) {
                if let Some(why) = tool.errors(source)? {
                    return Ok(Reading::Failed(why));
                }
            }
        }
        if let Some(written) = written {
            sources = vec![written?];
        }
        let mut misses = Vec::new();
        for source in &sources {
            match self.find(source) {
                Err(error) => bail!("{error:#}; {}", source.story()?),
                Ok((found, _)) if !found.is_empty() => {
                    return self.of_one_thing(self.without_earlier(found, source)?);
                }
                Ok((_, Some(flaw))) => misses.push(format!("{} ({flaw})", source.story()?)),
                Ok((_, None)) => misses.push(source.story()?),
            }
        }
        let needs = if let Self::Tool(tool) = self { tool.needs } else { "" };
        bail!("there is no number{needs}: {}", misses.join(", and "))
    }

    /// The numbers, and what was wrong with any JSON that could not be read.
    fn find(&self, source: &Source) -> Result<(Named, Option<String>)> {
        let mut found = Vec::new();
        let take = &mut |name: &str, text: &str| {
            if found.len() == MOST_NUMBERS {
                bail!("more than {MOST_NUMBERS} numbers match, so narrow it down");
            }
            found.push((quoted(name), text.parse().map_err(Error::msg)?));
            Ok(())
        };
        let mut flaw = None;
        match self {
            Self::Tool(tool) => tool.scan(source, take)?,
            Self::Json(path) => flaw = json::scan(source, path, take)?,
            Self::Regex(regex) => pattern::scan(source, regex, take)?,
            Self::LastLine => match source.last_line()? {
                line if Number::is_meant_by(&line) => take("", &line)?,
                _ => {}
            },
        }
        Ok((found, flaw))
    }

    /// A probe may write a file anew with its earlier numbers and more, as it must to extend a JSON array.
    fn without_earlier(&self, found: Named, source: &Source) -> Result<Named> {
        let Some(replaced) = &source.replaced else { return Ok(found) };
        let (earlier, _) = self.find(&Source::new("", replaced)?).unwrap_or_default();
        let added = found.strip_prefix(&earlier[..]).or(found.strip_suffix(&earlier[..]));
        Ok(added.filter(|added| !added.is_empty()).unwrap_or(&found).to_vec())
    }

    /// The median of different things would mean nothing.
    fn of_one_thing(&self, found: Named) -> Result<Reading> {
        let (mut names, numbers): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        names.retain(|name| *name != quoted(""));
        names.sort();
        names.dedup();
        if names.len() < 2 {
            return Ok(Reading::Numbers(numbers));
        }
        let more = if names.len() > 5 { " and more" } else { "" };
        names.truncate(5);
        let mend = match self {
            Self::Regex(_) => "name one in the pattern, or start it with ^.*? if they are one",
            Self::Json(_) => "name one in the path",
            _ => "have the tool run only one",
        };
        bail!("the numbers are of different things, {}{more}: {mend}", names.join(", "))
    }
}
