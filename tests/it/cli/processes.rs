//! Probes as processes: signals, the terminal's keys, and the time to clean up.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::search::search;
use super::{Run, read, signal};
use crate::support::eventually;

/// Waits for a whole line in a file, and gives it.
async fn line_in(folder: &TempDir, name: &str) -> String {
    eventually(name, async || read(folder, name).ends_with('\n')).await;
    read(folder, name).trim().into()
}

/// The letter for a process's state, as `ps` shows it, or none once it has ended.
fn state(id: &str) -> Option<char> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.chars().next().filter(|&state| state != 'Z')
}

#[track_caller]
fn assert_no_outcome(folder: &TempDir) {
    let log = read(folder, "log");
    assert!(log.contains(r#""abandon""#) && !log.contains(r#""outcome""#), "{log}");
}

/// An interactive shell on a terminal of its own, in which a search of one value has been started.
struct Terminal {
    folder: TempDir,
    script: Child,
}

impl Terminal {
    /// The probe is the script `probe`, after the words of `wrapper`.
    fn searching(wrapper: &str, probe: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("probe"), probe).unwrap();
        // The test itself may run with some signals ignored.
        let shell = "exec env --default-signal HISTFILE= bash --norc --noediting -i";
        let mut script = Command::new("script");
        script.args(["-qec", shell, "/dev/null"]).current_dir(&folder);
        let script = script.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut terminal = Self { folder, script };
        let program = env!("CARGO_BIN_EXE_eggladder");
        terminal.press(&format!(
            "PROMPT_COMMAND='echo $? >code'; '{program}' search --values 1 --noise none --log log -- {wrapper} sh probe\n"
        ));
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.script.stdin.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for the shell's next prompt, and gives the exit code before it.
    async fn code(&self) -> String {
        let code = line_in(&self.folder, "code").await;
        std::fs::remove_file(self.folder.path().join("code")).unwrap();
        code
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // The terminal then hangs up on all that runs in it.
        self.script.kill().and_then(|()| self.script.wait()).unwrap();
    }
}

#[tokio::test]
async fn a_signal_that_reaches_the_probe_first_is_no_outcome() {
    for trap in ["", "trap 'exit 255' TERM;", "trap 'exit 143' TERM;"] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("{trap} echo $$ >id; while :; do sleep 0.1; done");
        let child = search(&folder, "--values 1 --log log", &script).spawn().unwrap();
        let id = line_in(&folder, "id").await;
        kill_process_group(Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::TERM).unwrap();
        eventually("the probe ends", async || state(&id).is_none()).await;
        signal(&child, Signal::TERM);
        Run::ending(child).fails(130, "interrupted");
        assert_no_outcome(&folder);
    }
}

#[test]
fn a_signal_to_the_probe_alone_is_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let found = Run::of(&mut search(&folder, "--values 1", "kill $$"), "").ok();
    assert!(found.contains(r#""failures":1"#), "{found}");
}

#[tokio::test]
async fn every_child_has_time_to_clean_up_and_none_outlives_it() {
    // `timeout` moves its command to a new process group.
    for wrapper in ["", "timeout 1000"] {
        let folder = tempfile::tempdir().unwrap();
        let tidy = "trap 'trap \"\" TERM; sleep 0.1; echo >cleaned; exit' TERM; echo >ready
                    while :; do sleep 0.1; done";
        let stubborn = "trap '' TERM; echo $$ >id; exec sleep 1000";
        std::fs::write(folder.path().join("tidy"), tidy).unwrap();
        std::fs::write(folder.path().join("stubborn"), stubborn).unwrap();
        let script = format!("{wrapper} sh tidy & {wrapper} sh stubborn & wait");
        let child = search(&folder, "--values 1", &script).spawn().unwrap();
        line_in(&folder, "ready").await;
        let id = line_in(&folder, "id").await;
        signal(&child, Signal::TERM);
        Run::ending(child).fails(130, "interrupted");
        assert_eq!(read(&folder, "cleaned"), "\n", "{wrapper}");
        assert_eq!(state(&id), None, "{wrapper}");
    }
}

#[tokio::test]
async fn ctrl_c_and_ctrl_backslash_end_the_probe_with_no_outcome() {
    // Like `ssh`, it turns any signal into exit 255, and may have asked for a password.
    for asks in ["", "read password </dev/tty;"] {
        for key in ["\x03", "\x1c"] {
            let probe = format!(
                "ulimit -c 0; trap 'exit 255' INT QUIT TERM; echo >began; {asks} echo $$ >id
                 while :; do sleep 0.1; done"
            );
            let mut terminal = Terminal::searching("", &probe);
            line_in(&terminal.folder, "began").await;
            terminal.press("secret\n");
            let id = line_in(&terminal.folder, "id").await;
            terminal.press(key);
            assert_eq!(terminal.code().await, "130", "{asks} {key:?}");
            assert_no_outcome(&terminal.folder);
            assert_eq!(state(&id), None);
        }
    }
}

#[tokio::test]
async fn ctrl_z_suspends_the_probe_until_the_search_goes_on() {
    for asks in ["", "read password </dev/tty;"] {
        let probe = format!("mkfifo go; echo >began; {asks} echo $$ >id; read line <go");
        let mut terminal = Terminal::searching("", &probe);
        line_in(&terminal.folder, "began").await;
        terminal.press("secret\n");
        let id = line_in(&terminal.folder, "id").await;
        terminal.press("\x1a");
        terminal.code().await;
        eventually("the probe stops", async || state(&id) == Some('T')).await;
        terminal.press("(echo >go &); fg\n");
        assert_eq!(terminal.code().await, "0", "{asks}");
        assert!(read(&terminal.folder, "log").contains(r#""outcome":"pass""#));
    }
}

#[tokio::test]
async fn a_probe_under_timeout_is_lent_the_terminal() {
    for wrapper in ["timeout 1000", r#"sh -c 'timeout 1000 "$@"; exit' outer"#] {
        let probe = "echo >began; read answer </dev/tty; [ $answer = yes ]";
        let mut terminal = Terminal::searching(wrapper, probe);
        line_in(&terminal.folder, "began").await;
        terminal.press("yes\n");
        assert_eq!(terminal.code().await, "0", "{wrapper}");
        assert!(read(&terminal.folder, "log").contains(r#""outcome":"pass""#));
    }
}
