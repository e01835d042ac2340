//! Each scene is cut short at one of its calls that change a file: killed there, or out of disk space.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rustix::io::Errno;
use testkit::trace::{Action, Syscall, Verdict, trace};
use testkit::{Home, Output, Remote, copy_folder, files_in};

use crate::scenes::{self, Outcome, Scene, Step, assert_is_in_order, assert_nothing_is_lost};
use crate::support::seed;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Kill,
    /// Every write fails from that one on.
    FullDisk,
    /// Only that write fails, as when another program frees some room.
    BrieflyFullDisk,
}

#[test]
fn a_kill_at_any_point_loses_nothing_and_the_next_run_recovers() {
    run(&[Fault::Kill], points("MEMCORE_KILL_POINTS", 2));
}

#[test]
fn a_full_disk_at_any_write_loses_nothing_and_the_next_run_recovers() {
    run(&[Fault::FullDisk, Fault::BrieflyFullDisk], points("MEMCORE_FULL_DISK_POINTS", 1));
}

#[test]
fn a_move_survives_one_failed_write_at_each_step_in_the_memory_folder() {
    let stage = Stage::set(scenes::all().find(|scene| scene.name == "forget").unwrap());
    let calls = stage.dry_run(Fault::BrieflyFullDisk).into_iter().enumerate();
    let points: Vec<_> = calls.filter(|(_, call)| call.path == stage.home.memory).collect();
    assert!(points.len() > 3, "{points:?}");
    for (point, _) in points {
        stage.play(Fault::BrieflyFullDisk, point).unwrap();
    }
}

#[test]
fn what_kills_leave_in_a_folder_goes_with_the_next_write_there() {
    let home = Home::new();
    home.write_memory_md("- Old.\n");
    for _ in 0..3 {
        let at_rename = |call: Syscall| {
            if call.path == home.memory_md_path() && call.action == Action::Write {
                Verdict::Kill
            } else {
                Verdict::Allow
            }
        };
        assert_eq!(trace(|| home.cli(&["remember", "New."]), at_rename).code, None);
        assert_eq!(temporary_files(&home).len(), 1);
    }
    home.cli(&["remember", "New."]).ok();
    assert_eq!(files_in(&home.memory), [home.memory_md_path()]);
}

#[test]
fn git_that_cannot_write_our_copy_is_not_blamed_on_the_repository() {
    let remote = Remote::new();
    let home = remote.machine("");
    let is_full = |call: Syscall| match call.program == "git" && call.path.ends_with("sync/config.lock") {
        true => Verdict::Fail(Errno::NOSPC),
        false => Verdict::Allow,
    };
    let message = trace(|| home.cli(&["sync"]), is_full).failure();
    assert!(message.contains("free space") && !message.contains("sync.git_url"), "{message}");
}

/// Returns how many points to try in all. The short form tries this many in each scene.
fn points(variable: &str, short_form: usize) -> usize {
    let count = std::env::var(variable).map(|count| count.parse().expect("a number of points"));
    count.unwrap_or(short_form * chosen_scenes().count())
}

fn chosen_scenes() -> impl Iterator<Item = &'static Scene> {
    let only = std::env::var("MEMCORE_FAULT_SCENE").ok();
    scenes::all().filter(move |scene| {
        only.as_ref().is_none_or(|names| names.split(',').any(|name| name == scene.name))
    })
}

/// Shares `count` different points among the scenes, or takes them all if there are no more.
fn run(faults: &[Fault], count: usize) {
    let stages: Vec<Stage> = chosen_scenes().map(Stage::set).collect();
    assert!(!stages.is_empty(), "MEMCORE_FAULT_SCENE names no scene");
    let mut random = fastrand::Rng::with_seed(seed());
    let plan = take_turns(stages.iter().map(|stage| {
        Vec::from_iter(stage.points(faults, &mut random).into_iter().map(|point| (stage, point)))
    }));
    let all = plan.len();
    let mut failures = Vec::new();
    let mut struck = BTreeMap::<_, usize>::new();
    for (stage, (fault, point)) in plan {
        if struck.values().sum::<usize>() + failures.len() == count {
            break;
        }
        match stage.play(fault, point) {
            Ok(was_struck) => *struck.entry(stage.scene.name).or_default() += usize::from(was_struck),
            Err(failure) => failures.push(failure),
        }
    }
    println!("{faults:?} at {} of {all} points: {struck:?}", struck.values().sum::<usize>());
    assert!(failures.is_empty(), "with seed {}:\n{}", seed(), failures.join("\n"));
    assert!(struck.values().sum::<usize>() >= count.min(all / 2));
}

/// Takes the first of each list, then the second of each, and so on.
fn take_turns<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut all = Vec::from_iter(lists.into_iter().flat_map(|list| list.into_iter().enumerate()));
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, item)| item).collect()
}

struct Stage {
    scene: &'static Scene,
    home: Home,
    step: Step,
}

impl Stage {
    fn set(scene: &'static Scene) -> Self {
        let home = Home::new();
        let stage = Self { scene, step: (scene.prepare)(&home), home };
        stage.home.settle();
        stage.folders().for_each(|(folder, start)| copy_folder(&folder, &start));
        stage
    }

    /// Lists the folders that a run or its check may change, each with its copy from the start.
    fn folders(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let own = [self.home.config.clone(), self.home.project.clone()];
        let others =
            self.step.sync.iter().flat_map(|(remote, other)| [remote.url().into(), other.config.clone()]);
        let start = self.home.root.with_extension("start");
        own.into_iter().chain(others).zip((0..).map(move |number| start.join(number.to_string())))
    }

    /// Lists every point in a random order. Most calls are on the database and the index, so each path that the scene
    /// is about takes turns with all the rest.
    fn points(&self, faults: &[Fault], random: &mut fastrand::Rng) -> Vec<(Fault, usize)> {
        let (Scene { name, writes, .. }, calls) = (self.scene, self.dry_run(faults[0]));
        let mut groups = vec![Vec::new(); writes.len() + 1];
        for (point, call) in calls.iter().enumerate() {
            let group = writes.iter().position(|part| call.path.to_str().unwrap().contains(part));
            groups[group.unwrap_or(writes.len())].extend(faults.iter().map(|fault| (*fault, point)));
        }
        writes
            .iter()
            .zip(&groups)
            .for_each(|(part, group)| assert!(!group.is_empty(), "{name} writes no {part}"));
        for group in &mut groups {
            random.shuffle(group);
            // A fault in the middle of a run of like calls does much the same as one at its start.
            group.sort_by_key(|&(_, point)| point > 0 && calls[point] == calls[point - 1]);
        }
        random.shuffle(&mut groups[..writes.len()]);
        take_turns(groups)
    }

    fn dry_run(&self, fault: Fault) -> Vec<Syscall> {
        let (output, calls) = self.interrupt(fault, usize::MAX);
        output.ok();
        (self.scene.check)(&self.home, &Outcome { step: &self.step, output });
        calls
    }

    /// Returns whether the fault struck. The index is written on threads, so a run may end a few calls early.
    fn play(&self, fault: Fault, point: usize) -> Result<bool, String> {
        let home = &self.home;
        let (output, calls) = self.interrupt(fault, point);
        let checked = catch_unwind(AssertUnwindSafe(|| {
            if fault == Fault::Kill {
                assert_eq!(output.code.is_none(), point < calls.len(), "{output}");
                self.step.sync.iter().for_each(|(remote, _)| remote.unlock());
            } else if output.code != Some(0) {
                // Git does not always pass the cause on from its children, or from the repository.
                let causes = ["space", "git fetch failed", "git push failed", "git ls-remote failed"];
                assert!(causes.iter().any(|cause| output.failure().contains(cause)), "{output}");
            }
            assert_nothing_is_lost(home);
            // By then a job that failed is due again.
            home.shift_clock(if fault == Fault::Kill { 0 } else { 3600 });
            home.cli(&["worker"]).ok();
            assert_nothing_is_lost(home);
            (self.scene.check)(home, &Outcome { step: &self.step, output });
            assert_is_in_order(home);
            // One may wait for the next write in its folder.
            assert!(temporary_files(home).len() <= 1, "{:?}", temporary_files(home));
        }));
        let place = || {
            format!("{}: {fault:?} at call {point}, {:?}\n{}", self.scene.name, calls.get(point), home.log())
        };
        checked.map(|()| point < calls.len()).map_err(|_| place())
    }

    fn interrupt(&self, fault: Fault, point: usize) -> (Output, Vec<Syscall>) {
        let (home, mut calls) = (&self.home, Vec::<Syscall>::new());
        home.settle();
        let folders = Vec::from_iter(self.folders());
        folders.iter().for_each(|(folder, start)| copy_folder(start, folder));
        home.shift_clock(0);
        let judge = |call: Syscall| {
            let changes = call.action == Action::Write && !call.only_opens()
                || call.action == Action::Remove && fault == Fault::Kill;
            let is_ours = call.program == self.step.program || call.program.starts_with("git");
            if !changes || !is_ours || !folders.iter().any(|(folder, _)| call.path.starts_with(folder)) {
                return Verdict::Allow;
            }
            let is_killed = calls.iter().skip(point).any(|earlier| earlier.program == call.program);
            calls.push(call);
            match (fault, (calls.len() - 1).checked_sub(point)) {
                // A kill at one of git's calls ends the command too, before it can write anything more.
                (Fault::Kill, Some(_)) if !is_killed => Verdict::Kill,
                (Fault::FullDisk | Fault::Kill, Some(_)) | (Fault::BrieflyFullDisk, Some(0)) => {
                    Verdict::Fail(Errno::NOSPC)
                }
                _ => Verdict::Allow,
            }
        };
        let work = || {
            let output = self.step.run(home);
            home.settle();
            output
        };
        (trace(work, judge), calls)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(self.home.root.with_extension("start"));
    }
}

fn temporary_files(home: &Home) -> Vec<PathBuf> {
    let is_temporary = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        [".tmp", ".rescu", ".suspect"].iter().any(|part| name.contains(part))
    };
    files_in(&home.config).into_iter().filter(is_temporary).collect()
}
