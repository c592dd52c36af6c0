//! Supplies a test that a commit lacks, since a test is often newer than the fault that it shows.
//!
//! A copy is put in the checkout for the time of the command. To run the user's own file would test
//! the user's own code, if the script starts with `cd "$(dirname "$0")"`.
//!
//! Not every file that a command names is lent. A built program would be the same at every commit,
//! and that a tracked file is missing may be the very thing that is tested.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};

use super::{Checkout, Repository, program};
use crate::cli::output::tell;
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

/// The files and folders that were put in a checkout, which are removed on drop.
pub(crate) struct Copies(Vec<PathBuf>);

impl Scripts {
    /// Looks for the scripts among a command's words, in the user's checkout and then in the commit
    /// `newest`. Call it before anything is checked out in place.
    pub(crate) fn find(repository: &Repository, newest: &str, words: &[String]) -> Result<Self> {
        let mut found = Self { scripts: Vec::new(), outside: Vec::new() };
        let to_run = scripts_to_run(words);
        let named: BTreeSet<&str> =
            words.iter().map(String::as_str).chain(to_run.clone()).collect();
        for word in named.into_iter().filter(|word| Path::new(word).is_relative()) {
            let users = repository.folder.join(word);
            let Some(path) = within(&repository.prefix.join(word)) else {
                if users.exists() {
                    found.outside.push((word.into(), users));
                }
                continue;
            };
            let (content, source) = if users.is_file() {
                let others = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard"];
                let untracked = repository.git().args(others).args(["--", word]).attempt()?;
                if !to_run.contains(word) && untracked.unwrap_or_default().is_empty() {
                    continue;
                }
                let changes = ["--literal-pathspecs", "diff", "--name-only", "HEAD", "--", word];
                if !repository.git().args(changes).attempt()?.unwrap_or_default().is_empty() {
                    tell(format_args!(
                        "Warning: commits that have {word} run their own, without your changes to it."
                    ));
                }
                (file::read(&users, LARGEST_MIB).ok(), "your checkout")
            } else if to_run.contains(word) {
                let name = format!("{newest}:{}", path.to_string_lossy().replace('\\', "/"));
                (
                    repository.git().args(["cat-file", "blob", &name]).attempt()?.ok(),
                    "the newest end",
                )
            } else {
                continue;
            };
            if let Some(content) = content.filter(|content| !content.contains(&0)) {
                found.scripts.push(Script { path, content, source, told: Once::new() });
            }
        }
        Ok(found)
    }

    /// The command for `words`, which are those given to [`find`](Self::find) with any placeholder
    /// filled in. It runs in the checkout, with a copy of each script that is missing there by now.
    pub(crate) fn prepare(&self, checkout: &Checkout, words: &[String]) -> Result<Prepared> {
        let mut copies = Copies(Vec::new());
        for script in &self.scripts {
            let lent = script.lend(&checkout.top, &mut copies);
            lent.with_context(|| format!("cannot copy {} to the checkout", script.path.display()))?;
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
        if !checkout.is_users {
            program::clear_repository_variables(&mut command);
        }
        Ok(Prepared { command, copies })
    }
}

impl Script {
    fn lend(&self, top: &Path, copies: &mut Copies) -> Result<()> {
        let target = top.join(&self.path);
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        self.told.call_once(|| {
            let path = self.path.display();
            tell(format_args!(
                "Commits that lack {path} are tested with a copy from {}.",
                self.source
            ));
        });
        let missing: Vec<_> = target.ancestors().skip(1).take_while(|it| !it.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            copies.0.push(folder.into());
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
        let mut copy = options.write(true).create_new(true).open(&target)?;
        copies.0.push(target);
        copy.write_all(&self.content)?;
        // It may be a built file, which a build must then see as out of date.
        Ok(copy.set_modified(UNIX_EPOCH)?)
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            // A folder stays if the probe has put something in it.
            fs::remove_file(path).or_else(|_| fs::remove_dir(path)).ok();
        }
    }
}

/// The words that name something to run: `./test.sh`, alone or after a program such as `timeout`,
/// and `test.py` after `python3`. It looks in a shell's `-c` too, without regard to quotes.
fn scripts_to_run(words: &[String]) -> BTreeSet<&str> {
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
