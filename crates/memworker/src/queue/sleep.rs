//! Lets an idle worker sleep until its time comes or one of our files changes.

use std::sync::mpsc;
use std::time::Duration;

use memcore::Time;
use memstore::Context;
use notify::{RecursiveMode, Watcher};

use crate::Result;

/// SQLite writes a transaction a moment before others can read it, so a change is looked at again.
const FIRST_SLEEP: Duration = Duration::from_millis(250);
const SLEEP_GROWTH: u32 = 16;
/// A sleep does not count the time for which the machine is suspended.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
/// This applies when the system will watch no more files.
const LONGEST_UNWATCHED_SLEEP: Duration = Duration::from_secs(2);

/// Returns at that time, when the clock is set back, or when `has_news` says so.
pub(super) fn until(context: &Context, time: Time, has_news: impl Fn() -> Result<bool>) -> Result<()> {
    let (sender, changes) = mpsc::sync_channel(1);
    let watcher = watch(context, sender.clone());
    let longest = if watcher.is_ok() { LONGEST_SLEEP } else { LONGEST_UNWATCHED_SLEEP };
    let (started, mut sleep) = (context.now(), FIRST_SLEEP);
    while (started..time).contains(&context.now()) && !has_news()? {
        let left = (time - context.now()).to_std().unwrap_or_default();
        sleep = match changes.recv_timeout(sleep.min(left)) {
            Ok(()) => FIRST_SLEEP,
            Err(_) => (sleep * SLEEP_GROWTH).min(longest),
        };
    }
    Ok(())
}

/// Watches our folder. Do not switch this to kqueue on macOS: that opens and closes `state.db`, which drops
/// SQLite's locks.
fn watch(context: &Context, sender: mpsc::SyncSender<()>) -> notify::Result<impl Watcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Our own look at the spool is an event too. When the channel is full, a wake-up is pending already.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = sender.try_send(());
        }
    })?;
    watcher.watch(&context.layout.data(), RecursiveMode::NonRecursive)?;
    watcher.watch(&context.layout.spool(), RecursiveMode::NonRecursive)?;
    Ok(watcher)
}
