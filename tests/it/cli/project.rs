//! A git repository to bisect.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::{Run, eggladder, read};

/// A scratch folder that holds the repository in `repo`, and its temporary files in `tmp`. Scripts
/// and probes find that folder in `$OUT`.
pub(super) struct Project {
    pub folder: TempDir,
}

impl Project {
    /// A repository whose history is made by a script for [`sh`](Self::sh).
    #[track_caller]
    pub(super) fn new(script: &str) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        for name in ["repo", "tmp"] {
            std::fs::create_dir(project.path(name)).unwrap();
        }
        project.sh(&format!("git init -qb main\n{script}"));
        project
    }

    /// ```text
    /// a - b - c ----- merge - d    main
    ///      \         /
    ///       s - t - u              side
    /// ```
    pub(super) fn with_branch() -> Self {
        Self::new(
            "add a b c; git checkout -qb side b; add s t u; git checkout -q main
             git merge -qm merge side; git tag merge; add d",
        )
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a script in the repository. In it, `add NAME...` makes a commit for each name, which is
    /// its subject, its tag and the file that it adds.
    #[track_caller]
    pub(super) fn sh(&self, script: &str) -> String {
        let add =
            "add() { for n; do echo $n >$n; git add -A; git commit -qm $n; git tag $n; done; }";
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("{add}\n{script}")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Run::of(self.inside(&mut command), "").ok().trim_end().into()
    }

    #[track_caller]
    pub(super) fn hash(&self, revision: &str) -> String {
        self.sh(&format!("git rev-parse {revision}"))
    }

    /// `eggladder bisect`, with arguments split at spaces.
    pub(super) fn bisect(&self, args: &str) -> Command {
        let mut command = eggladder(&format!("bisect {args}"));
        self.inside(&mut command);
        command
    }

    /// The same, with a script for its probe.
    pub(super) fn probing(&self, args: &str, script: &str) -> Command {
        let mut command = self.bisect(&format!("{args} -- sh -c"));
        command.arg(script);
        command
    }

    pub(super) fn run(&self, args: &str, script: &str) -> Run {
        Run::of(&mut self.probing(args, script), "")
    }

    #[track_caller]
    pub(super) fn report(&self, args: &str, script: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{args} --report json"), script).ok()).unwrap()
    }

    /// The subject of the commit that is blamed.
    #[track_caller]
    pub(super) fn culprit(&self, args: &str, script: &str) -> String {
        let report = self.report(args, script);
        assert_eq!(report["status"], "found", "{report:#}");
        self.sh(&format!("git log -1 --format=%s {}", report["firstFail"]))
    }

    /// The lines that probes have added to a file in `$OUT`, which is then emptied.
    pub(super) fn take_lines(&self, name: &str) -> Vec<String> {
        let lines = read(&self.folder, name).lines().map(Into::into).collect();
        std::fs::write(self.path(name), "").unwrap();
        lines
    }

    /// All that a search must leave as it was.
    pub(super) fn state(&self) -> String {
        self.sh("git status -sb --ignored; git diff; git diff --cached; git for-each-ref
                 git worktree list; git submodule status --recursive; cat .git/config; ls -A ../tmp")
    }

    /// Keeps out the settings of whoever runs the tests, and fixes all that a hash depends on.
    pub(super) fn inside<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@localhost");
            command.env(format!("GIT_{role}_DATE"), "2020-01-31T12:00:00Z");
        }
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env("GIT_CEILING_DIRECTORIES", self.folder.path())
            .env("LC_ALL", "C")
            .env("TZ", "UTC");
        command.env("OUT", self.folder.path()).env("TMPDIR", self.path("tmp"));
        command.current_dir(self.path("repo"))
    }
}

/// The full hashes of a report's suspects, sorted.
pub(super) fn suspects(report: &Value) -> Vec<String> {
    let suspects = report["suspects"].as_array().unwrap().iter();
    let mut hashes: Vec<String> = suspects.map(|it| it["value"].as_str().unwrap().into()).collect();
    hashes.sort();
    hashes
}
