//! Checks the database, the index, the work that waits in them and the disk that they are on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use memagents::Agent;
use memapi::{Memory, QueuedJob, Stats};
use memcore::text::count;
use memcore::{Layout, Project, files};
use memindex::Error::{Damaged, Unwritable};
use memindex::Reader;
use memstore::ingest::held;
use memstore::{Context, db};

use super::report::Report;
use crate::Result;

const FLUSH: &str = "Fix that, then run `claude-memory flush`.";
/// Each is opened, so a folder with thousands would make `doctor` slow.
const NEWEST_TRANSCRIPTS: usize = 200;
/// Where SQLite's shared log and file locks are not safe, as Linux and macOS name them without `fuse.`.
const NETWORK_FILE_SYSTEMS: &str = "9p afpfs afs beegfs ceph ceph-fuse cifs davfs gcsfuse glusterfs gpfs juicefs \
    lustre nfs nfs4 rclone s3fs smb3 smbfs sshfs vboxsf webdav";

pub fn check(report: &mut Report, memory: &Memory) {
    if let Some(damage) = db::database_damage(&memory.layout) {
        let fix = "Run `claude-memory flush`, which keeps a copy of it and recovers everything that can be read. Memory files are not affected.";
        report.problem("state", format!("state.db is damaged ({damage})"), fix);
    } else {
        let checked = database(report, memory);
        report.or_problem("state", checked);
    }
    index(report, &memory.layout);
    file_system(report, &memory.layout);
}

fn database(report: &mut Report, memory: &Memory) -> Result<()> {
    let context = memory.context()?;
    collisions(report, context, &memory.project)?;
    if let Some(old) = memory.moved_from()? {
        let detail = format!(
            "this project was in {}, which is gone, and its memory is still stored under that name",
            old.root.display()
        );
        report.warning("moved", detail, "Run `claude-memory relink`.");
    }
    let stats = memory.stats()?;
    queue(report, &stats);
    spend(report, &stats);
    accounts(report, &stats);
    if let held @ 1.. = held::waiting(&memory.layout)?.len() {
        let detail = format!("{} from before memcore was ready, not processed yet", count(held, "event"));
        report.warning("queue", detail, "Run `claude-memory setup`.");
    }
    let access = if context.is_read_only() { ", but read-only here, as in the Bash sandbox" } else { "" };
    report.ok("state", format!("state.db is healthy{access}"));
    Ok(())
}

/// Looks for other projects that have this project's memory folder.
fn collisions(report: &mut Report, context: &Context, project: &Project) -> Result<()> {
    // Transcripts also name the projects that we keep nothing of.
    let mut transcripts = files::list(&context.layout.projects().join(memcore::encode_path(&project.root)))?;
    transcripts.retain(|path| files::has_extension(path, "jsonl") && path.is_file());
    transcripts.sort_by_cached_key(|path| files::modified(path));
    let newest = transcripts.iter().rev().take(NEWEST_TRANSCRIPTS);
    let started_in = newest.filter_map(|path| Some(Agent::ClaudeCode.transcripts().header(path)?.cwd));
    let known = context.store.projects()?.into_iter().map(|known| known.directory);
    let directories: BTreeSet<PathBuf> = started_in.chain(known).filter(|folder| folder.is_dir()).collect();
    let others: BTreeSet<String> = (directories.iter())
        .map(|folder| Project::resolve(folder, &context.layout, &context.environment))
        .filter(|other| other.memory == project.memory && other.root != project.root)
        .map(|other| other.root.display().to_string())
        .collect();
    if others.is_empty() {
        report.ok("collisions", "no other project has this memory folder");
    } else {
        let detail =
            format!("this project shares its memory folder with {}", Vec::from_iter(others).join(", "));
        let fix =
            "Rename one of them, or give each its own autoMemoryDirectory in .claude/settings.local.json.";
        report.warning("collisions", detail, fix);
    }
    Ok(())
}

fn queue(report: &mut Report, stats: &Stats) {
    let (failed, waiting): (Vec<_>, Vec<_>) = stats.queue.iter().partition(|job| job.set_aside);
    let error = |job: &QueuedJob| job.last_error.iter().map(|error| format!(": {error}")).collect::<String>();
    if let Some(pause) = &stats.paused {
        let until = pause.until.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M");
        report.warning("queue", format!("model calls are paused until {until}: {}", pause.reason), FLUSH);
    } else if let Some(job) = waiting.iter().find(|job| job.last_error.is_some()).or(waiting.first()) {
        let detail = format!("{} (one of them: {}){}", count(waiting.len(), "job"), job.status, error(job));
        let fix = "`claude-memory stats` lists them, and `claude-memory flush` runs them now.";
        report.warning("queue", detail, fix);
    } else {
        report.ok("queue", "empty");
    }
    let Some(job) = failed.last() else { return report.ok("set aside", "no jobs") };
    let detail = format!("{} failed too often{}", count(failed.len(), "job"), error(job));
    report.problem("set aside", detail, FLUSH);
}

fn spend(report: &mut Report, Stats { spend, .. }: &Stats) {
    let usd = format!("${:.2} of ${:.2}", spend.today.usd, spend.usd_per_day);
    let today = format!("{usd} and {} of {} calls today", spend.today.calls, spend.calls_per_day);
    match &spend.cap_reached {
        None => report.ok("spend", today),
        Some(cap) => report.warning("spend", format!("{today}: {cap}"), cap.advice()),
    }
}

/// Adds one finding for each reason why jobs wait for an account.
fn accounts(report: &mut Report, stats: &Stats) {
    let mut waiting = BTreeMap::new();
    for reason in stats.queue.iter().filter_map(|job| Some((&job.status, job.account_advice.as_ref()?))) {
        *waiting.entry(reason).or_default() += 1;
    }
    for ((status, advice), jobs) in waiting {
        report.warning("account", format!("{} {status}", count(jobs, "job")), advice);
    }
}

/// Verifies every file of the search index.
fn index(report: &mut Report, layout: &Layout) {
    let verify = |reader: Reader| reader.verify().map(|()| reader.item_count());
    match Reader::open(&layout.search_index()).and_then(|reader| reader.map(verify).transpose()) {
        Ok(Some(items)) => report.ok("index", count(items as usize, "item")),
        Ok(None) => report.ok("index", "not built yet; your next session builds it"),
        Err(Damaged(cause) | Unwritable(cause)) => {
            let fix = "`claude-memory index --rebuild` builds it again.";
            report.problem("index", format!("the search index cannot be used ({cause})"), fix);
        }
    }
}

fn file_system(report: &mut Report, layout: &Layout) {
    let data = layout.data();
    let folder = data.ancestors().find_map(|folder| files::real_path(folder).ok());
    let Some(kind) = folder.and_then(|folder| memcore::platform::file_system_kind(&folder)) else { return };
    if NETWORK_FILE_SYSTEMS.split(' ').any(|known| known == kind.trim_start_matches("fuse.")) {
        let risk = "where state.db can be damaged, above all if two machines use it";
        let detail = format!("{} is on a network file system ({kind}), {risk}", data.display());
        let fix = "Move that folder to a local disk and leave a link in its place, or set CLAUDE_CONFIG_DIR to a local folder.";
        report.warning("file system", detail, fix);
    }
}
