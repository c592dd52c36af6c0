//! Answers what users of `git bisect` type from habit with the command line that they want.

use std::env;
use std::fs::Metadata;
use std::path::Path;

use anyhow::Result;
use clap::Args as _;

use crate::cli::failure::refuse;
use crate::cli::search::git::Repository;

/// Refuses a habit. `words` are the arguments that were taken for the range and the paths.
pub(super) fn check(repository: &Repository, words: &[String], has_command: bool) -> Result<()> {
    let typed: Vec<_> =
        env::args_os().skip(2).map(|it| it.to_string_lossy().into_owned()).collect();
    let split_at = |word| typed.split_at(typed.iter().position(|it| it == word).unwrap_or(0));
    let is_revision = |word: &String| !Path::new(word).exists() && repository.resolve(word).is_ok();
    let Some(first) = words.first() else { return Ok(()) };
    let (before, after) = split_at(first);
    let is_step = repository.resolve(first).is_err() && !Path::new(first).exists();
    let (is_start, ends) = match first.as_str() {
        "start" if is_step => (true, &words[1..]),
        "run" if is_step => {
            let command = after[1..].strip_prefix(&["--".into()]).unwrap_or(&after[1..]);
            refuse!(
                "the command goes last: {}",
                line(&[before, &["GOOD..BAD".into(), "--".into()], command])
            )
        }
        "log" | "view" | "visualize" if is_step => refuse!(
            "a search that was given --log FILE is shown by: eggladder bisect status --log FILE --report markdown"
        ),
        "reset" if is_step => refuse!(
            "there is nothing to reset, since a search clears up as it ends. To start afresh, name a new log: eggladder bisect GOOD..BAD --log FILE"
        ),
        "good" | "bad" | "old" | "new" | "skip" if is_step => {
            let revision = words.get(1).map_or("HEAD", String::as_str);
            refuse!("an outcome is given by: eggladder bisect record {revision} {first} --log FILE")
        }
        _ => (false, words),
    };
    if let [one, other, ..] = ends
        && is_revision(one)
        && is_revision(other)
    {
        // Git takes the bad end first, and others may put the older one there.
        let [a, b] = [repository.resolve(one)?, repository.resolve(other)?];
        let is_older = repository.between(&b, &a)?.is_empty();
        let range = if is_older { format!("{one}..{other}") } else { format!("{other}..{one}") };
        let mut replaced = words[..usize::from(is_start) + 2].iter().peekable();
        let mut rest = after.to_vec();
        rest.retain(|word| replaced.next_if_eq(&word).is_none());
        refuse!("the ends are one range, the older first: {}", line(&[before, &[range], &rest]));
    }
    if is_start {
        refuse!(
            "a search needs no start: eggladder bisect GOOD..BAD -- COMMAND, or by steps: eggladder bisect next GOOD..BAD --log FILE"
        );
    }
    if !has_command
        && let Some(program) = words.iter().find(|it| is_program(it) && !is_revision(it))
    {
        let (flags, command) = split_at(program);
        refuse!(
            "a path like {program} goes after --path, and a command goes last: {}",
            line(&[flags, &["--".into()], command])
        );
    }
    Ok(())
}

/// The same, for a command line that could not be parsed, since the command's own flags were taken for ours.
pub(in crate::cli) fn reply_to_unknown_flag() -> Result<()> {
    let mut typed = env::args_os().skip(1).peekable();
    if typed.peek().is_none_or(|first| first != "bisect") {
        return Ok(());
    }
    let command = super::Args::augment_args(clap::Command::new("bisect")).ignore_errors(true);
    let (Ok(found), Ok(repository)) = (command.try_get_matches_from(typed), Repository::open())
    else {
        return Ok(());
    };
    let words = ["range", "paths"].into_iter().filter_map(|id| found.get_many::<String>(id));
    check(&repository, &words.flatten().cloned().collect::<Vec<_>>(), false)
}

/// Whether a word is more like a program to run than a path of the project.
fn is_program(word: &str) -> bool {
    let path = Path::new(word);
    if word.starts_with("./") || word.starts_with("../") || path.is_absolute() {
        return is_executable(path);
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    !path.exists() && env::split_paths(&folders).any(|folder| is_executable(&folder.join(word)))
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |it: Metadata| std::os::unix::fs::MetadataExt::mode(&it) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_: Metadata| true;
    path.is_file() && path.metadata().is_ok_and(may_run)
}

/// A command line of `bisect`, to paste into a shell.
fn line(parts: &[&[String]]) -> String {
    let words = shlex::try_join(parts.iter().copied().flatten().map(String::as_str));
    format!("eggladder bisect {}", words.unwrap_or_default())
}
