//! Supplies a test that a commit lacks, since a test is often newer than the fault that it shows.
//!
//! A copy is put in the checkout for the time of the command. To run the user's own file would test
//! the user's own code, if the script starts with `cd "$(dirname "$0")"`.
//!
//! Not every file that a command names is lent. A built program would be the same at every commit,
//! and that a tracked file is missing may be the very thing that is tested.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use anyhow::{Context, Result};

use super::checkouts::{Checkout, Kind};
use super::own::Copies;
use super::{Repository, program};
use crate::cli::output::tell;
use crate::cli::search::settings::Settings;
use crate::formats::file;

/// A larger file is no script.
const LARGEST_MIB: u64 = 16;
/// Programs whose first argument is a script, less any version at the end of their names.
const INTERPRETERS: [&str; 11] =
    ["sh", "bash", "dash", "zsh", "python", "pytest", "node", "ruby", "perl", "php", "Rscript"];

/// The scripts that one command needs, as they were when the search began.
pub(crate) struct Scripts {
    scripts: Vec<Script>,
    /// Words such as `../test.sh` that lead out of the repository, and where they lead.
    outside: Vec<(String, PathBuf)>,
}

struct Script {
    /// From the top of a checkout.
    path: PathBuf,
    content: Vec<u8>,
    source: &'static str,
    told: Once,
}

/// A command that is set to run in a checkout.
pub(crate) struct Prepared {
    pub command: Command,
    /// Keep this until the command has ended.
    pub copies: Copies,
}

impl Scripts {
    /// Looks for the scripts among a command's words, in the user's checkout and then in the newer end.
    /// Call it before anything is checked out in place.
    pub(in crate::cli::search) fn of(
        repository: &Repository,
        settings: &Settings,
        words: &[String],
    ) -> Result<Self> {
        let place = |word: &str| within(&repository.prefix.join(word));
        let git = || repository.git().arg("--literal-pathspecs");
        let lists = |args: &[&str], word| {
            anyhow::Ok(
                git().args(args).args(["--", word]).answer()?.is_some_and(|it| !it.is_empty()),
            )
        };
        let output = settings.metric_file.as_deref().and_then(place);
        let to_run = scripts_to_run(words);
        let named: BTreeSet<_> = words.iter().map(String::as_str).chain(to_run.clone()).collect();

        let mut found = Self { scripts: Vec::new(), outside: Vec::new() };
        for word in named.into_iter().filter(|word| Path::new(word).is_relative()) {
            let users = repository.folder.join(word);
            let Some(path) = place(word) else {
                found.outside.extend(users.exists().then(|| (word.into(), users)));
                continue;
            };
            let is_lent = to_run.contains(word)
                || users.is_file() && lists(&["ls-files", "--others", "--exclude-standard"], word)?;
            if !is_lent || output.as_ref() == Some(&path) {
                continue;
            }
            let (content, source) = if users.is_file() {
                if lists(&["diff", "--name-only", "HEAD"], word)? {
                    tell(format_args!(
                        "Warning: commits that have {word} run their own, without your changes to it."
                    ));
                }
                (file::read(&users, LARGEST_MIB).ok(), "your checkout")
            } else {
                let newest = settings.new_end.as_deref().unwrap_or("HEAD");
                let name = format!("{newest}:{}", path.to_string_lossy().replace('\\', "/"));
                (git().args(["cat-file", "blob", &name]).attempt()?.ok(), "the newest end")
            };
            if let Some(content) = content.filter(|content| !content.contains(&0)) {
                found.scripts.push(Script { path, content, source, told: Once::new() });
            }
        }
        Ok(found)
    }

    /// The command for `words`, which are those given to [`of`](Self::of) with any placeholder
    /// filled in. It runs in the checkout, with a copy of each script that is missing there by now.
    pub(crate) fn prepare(&self, checkout: &Checkout, words: &[String]) -> Result<Prepared> {
        let mut copies = Copies::default();
        let is_missing = |it: &&Script| checkout.top.join(&it.path).symlink_metadata().is_err();
        for Script { path, content, source, told } in self.scripts.iter().filter(is_missing) {
            let name = path.display();
            if !matches!(checkout.kind, Kind::Empty) {
                let line =
                    format!("Commits that lack {name} are tested with a copy from {source}.");
                told.call_once(|| tell(line));
            }
            let added = copies.add(&checkout.top, path, content);
            added.with_context(|| format!("cannot copy {name} to the checkout"))?;
        }
        let mut words = words.iter().map(|word| {
            let outside = self.outside.iter().find(|(named, _)| named == word);
            outside.map_or_else(|| OsString::from(word), |(_, path)| path.into())
        });
        let mut program = PathBuf::from(words.next().context("the command is empty")?);
        // Systems differ on which folder a relative program is looked for in.
        if program.components().count() > 1 {
            program = checkout.folder.join(program).components().collect();
        }
        let mut command = Command::new(program);
        command.args(words).current_dir(&checkout.folder).env("PWD", &checkout.folder);
        if !matches!(checkout.kind, Kind::Users { .. }) {
            program::clear_repository_variables(&mut command);
        }
        Ok(Prepared { command, copies })
    }
}

/// The words that name something to run: `./test.sh`, alone or after a program such as `timeout`,
/// and `test.py` after `python3`. It looks in a shell's `-c` too, without regard to quotes.
pub(super) fn scripts_to_run(words: &[String]) -> BTreeSet<&str> {
    let is_interpreter = |word: &str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    };
    let mut commands = vec![words.iter().map(String::as_str).collect::<Vec<_>>()];
    for pair in words.windows(2).filter(|pair| pair[0].starts_with('-') && pair[0].ends_with('c')) {
        let parts = pair[1].split([';', '&', '|', '(', ')', '\n']);
        commands.extend(parts.map(|part| words_of(part).collect()));
    }
    let mut found = BTreeSet::new();
    for command in commands {
        let mut operands = command.into_iter().filter(|word| !is_preamble(word));
        match operands.next() {
            Some(program) if is_interpreter(program) => {
                // A flag may have a value, as in `-m unittest`, so a word like a file's name comes first.
                let like_a_file = operands.clone().find(|word| word.contains(['.', '/']));
                found.extend(like_a_file.or(operands.next()));
            }
            Some(program) if program.contains('/') => found.extend([program]),
            _ => {}
        }
    }
    found
}

fn words_of(command: &str) -> impl Iterator<Item = &str> {
    command.split_whitespace().map(|word| word.trim_matches(['"', '\'']))
}

/// Whether a word may come before the program that does the work, as in `timeout 60 env A=1 ./test`.
fn is_preamble(word: &str) -> bool {
    let is_number = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
    let is_wrapper = ["env", "exec", "nice", "time", "timeout", "sudo", "!"].contains(&word);
    let is_keyword = ["if", "then", "else", "while", "until", "do"].contains(&word);
    is_number || is_keyword || is_wrapper || word.starts_with('-') || word.contains('=')
}

/// The path without `.` and `..`, or `None` if it leads above its start.
fn within(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::Normal(name) => plain.push(name),
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}
