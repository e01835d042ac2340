//! Each scene is cut short at one of its calls that change a file: killed there, or out of disk space.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rustix::io::Errno;
use testkit::trace::{Action, Syscall, Verdict, trace};
use testkit::{Home, Output, copy_folder, files_in};

use crate::scenes::{SCENES, Scene, assert_is_in_order, assert_nothing_is_lost};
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
    run(&[Fault::Kill], points("MEMCORE_KILL_POINTS", 22));
}

#[test]
fn a_full_disk_at_any_write_loses_nothing_and_the_next_run_recovers() {
    run(&[Fault::FullDisk, Fault::BrieflyFullDisk], points("MEMCORE_FULL_DISK_POINTS", 11));
}

#[test]
fn a_move_survives_one_failed_write_at_each_step_in_the_memory_folder() {
    let stage = Stage::set(SCENES.iter().find(|scene| scene.name == "forget").unwrap());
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

fn points(variable: &str, short_form: usize) -> usize {
    std::env::var(variable).map_or(short_form, |count| count.parse().expect("a number of points"))
}

/// Shares `count` different points among the scenes, or takes them all if there are no more.
fn run(faults: &[Fault], count: usize) {
    let only = std::env::var("MEMCORE_FAULT_SCENE").ok();
    let scenes = SCENES.iter().filter(|scene| only.as_ref().is_none_or(|name| name == scene.name));
    let stages: Vec<Stage> = scenes.map(Stage::set).collect();
    let mut random = fastrand::Rng::with_seed(seed());
    let mut plan = Vec::new();
    for stage in &stages {
        let calls = stage.dry_run(faults[0]).len();
        assert!(calls > 10, "{} makes only {calls} calls", stage.scene.name);
        let mut points: Vec<_> =
            faults.iter().flat_map(|fault| (0..calls).map(|point| (*fault, point))).collect();
        random.shuffle(&mut points);
        plan.extend(points.into_iter().enumerate().map(|(turn, point)| (turn, stage, point)));
    }
    plan.sort_by_key(|(turn, ..)| *turn);
    let all = plan.len();
    let mut failures = Vec::new();
    let mut struck = BTreeMap::<_, usize>::new();
    for (_, stage, (fault, point)) in plan {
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

struct Stage {
    scene: &'static Scene,
    home: Home,
    arguments: Vec<String>,
}

impl Stage {
    fn set(scene: &'static Scene) -> Self {
        let home = Home::new();
        let arguments = (scene.prepare)(&home);
        home.settle();
        copy_folder(&home.config, &home.root.with_extension("start"));
        Self { scene, home, arguments }
    }

    fn dry_run(&self, fault: Fault) -> Vec<Syscall> {
        let (output, calls) = self.interrupt(fault, usize::MAX);
        output.ok();
        (self.scene.check)(&self.home);
        calls
    }

    /// Returns whether the fault struck. The index is written on threads, so a run may end a few calls early.
    fn play(&self, fault: Fault, point: usize) -> Result<bool, String> {
        let home = &self.home;
        let (output, calls) = self.interrupt(fault, point);
        let checked = catch_unwind(AssertUnwindSafe(|| {
            if fault == Fault::Kill {
                assert_eq!(output.code.is_none(), point < calls.len(), "{output}");
            } else if output.code != Some(0) {
                assert!(output.failure().contains("space"), "{output}");
            }
            assert_nothing_is_lost(home);
            // By then a job that failed is due again.
            home.shift_clock(if fault == Fault::Kill { 0 } else { 3600 });
            home.cli(&["worker"]).ok();
            assert_nothing_is_lost(home);
            (self.scene.check)(home);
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
        let (home, mut calls) = (&self.home, Vec::new());
        copy_folder(&home.root.with_extension("start"), &home.config);
        home.shift_clock(0);
        let judge = |call: Syscall| {
            let changes =
                call.action == Action::Write || call.action == Action::Remove && fault == Fault::Kill;
            if !changes || call.program != "claude-memory" || !call.path.starts_with(&home.config) {
                return Verdict::Allow;
            }
            calls.push(call);
            match (fault, (calls.len() - 1).checked_sub(point)) {
                (Fault::Kill, Some(0)) => Verdict::Kill,
                (Fault::FullDisk | Fault::Kill, Some(_)) | (Fault::BrieflyFullDisk, Some(0)) => {
                    Verdict::Fail(Errno::NOSPC)
                }
                _ => Verdict::Allow,
            }
        };
        let work = || {
            let output = home.run(home.command("claude-memory").args(&self.arguments), b"");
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
