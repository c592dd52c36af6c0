//! Finds all of a probe's processes. Its group is not enough: `timeout` and shells make new ones.

use std::collections::HashSet;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// A probe, its descendants, and whatever shares a process group with one of them.
pub(super) struct Family {
    /// `None` where the system does not list its processes.
    system: Option<System>,
    /// Kept between looks, since a process whose parent has ended is no longer a descendant.
    members: HashSet<Pid>,
    groups: HashSet<u32>,
}

impl Family {
    /// The family of a probe that leads a process group.
    pub(super) fn of(probe: u32) -> Self {
        Self {
            system: System::new().ok(),
            members: HashSet::from([Pid::from_u32(probe)]),
            groups: HashSet::from([probe]),
        }
    }

    /// Reads the system's table of processes again, and gives the members that have not ended.
    pub(super) fn living(&mut self) -> Vec<&Process> {
        let Some(system) = &mut self.system else { return Vec::new() };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let table = system.processes();
        let groups: Vec<_> = table.values().map(|process| (process, group_of(process))).collect();
        // A number that is out of use may be given to a stranger.
        self.members.retain(|member| table.contains_key(member));
        self.groups.retain(|ours| groups.iter().any(|(_, group)| *group == Some(*ours)));
        let own_group = table.get(&Pid::from_u32(std::process::id())).and_then(group_of);
        loop {
            let known = self.members.len();
            for &(process, group) in &groups {
                let is_child = process.parent().is_some_and(|id| self.members.contains(&id));
                if is_child || group.is_some_and(|group| self.groups.contains(&group)) {
                    self.members.insert(process.pid());
                    self.groups.extend(group.filter(|&group| Some(group) != own_group));
                }
            }
            if self.members.len() == known {
                break;
            }
        }
        let members = self.members.iter().map(|member| &table[member]);
        members.filter(|process| process.status() != ProcessStatus::Zombie).collect()
    }

    /// Signals each of the family's groups.
    #[cfg(unix)]
    pub(super) fn signal(&mut self, signals: &[rustix::process::Signal]) {
        self.living();
        for &group in &self.groups {
            signals.iter().for_each(|&signal| signal_group(group, signal));
        }
    }

    pub(super) fn kill(&mut self) {
        #[cfg(unix)]
        self.signal(&[rustix::process::Signal::KILL]);
        #[cfg(not(unix))]
        for process in self.living() {
            process.kill();
        }
    }
}

#[cfg(unix)]
pub(super) fn pid(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(id.cast_signed())
}

/// Does nothing to a group that is gone, or is another user's.
#[cfg(unix)]
pub(super) fn signal_group(group: u32, signal: rustix::process::Signal) {
    if let Some(group) = pid(group) {
        rustix::process::kill_process_group(group, signal).ok();
    }
}

#[cfg(unix)]
pub(super) fn group_of(process: &Process) -> Option<u32> {
    // Unlike rustix, nix allows for the group 0 that the kernel's threads have.
    let id = nix::unistd::Pid::from_raw(process.pid().as_u32().cast_signed());
    let group = nix::unistd::getpgid(Some(id)).ok()?.as_raw();
    u32::try_from(group).ok().filter(|&group| group > 1)
}

#[cfg(not(unix))]
fn group_of(_process: &Process) -> Option<u32> {
    None
}
