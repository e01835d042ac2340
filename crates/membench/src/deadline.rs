//! Puts a deadline on every wait. A timed wait must not poll, so a watchdog thread kills a child that is late.

use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

/// The deadline only keeps a broken run from hanging. Indexing the largest history takes minutes.
pub const DEADLINE: Duration = Duration::from_secs(3600);

/// The child that is being waited for, and since when. The watchdog takes it out when it kills it.
static WATCHED: Mutex<Option<(u32, Instant)>> = Mutex::new(None);

/// Runs `wait`, which must return when the process `child` dies. Kills that process at the deadline.
pub fn wait_for<T>(command: &Command, child: u32, wait: impl FnOnce() -> T) -> Result<T> {
    static WATCHDOG: Once = Once::new();
    WATCHDOG.call_once(|| drop(std::thread::spawn(kill_late_children)));
    *WATCHED.lock().unwrap() = Some((child, Instant::now()));
    let result = wait();
    let is_in_time = WATCHED.lock().unwrap().take().is_some();
    ensure!(
        is_in_time,
        "gave up waiting for {:?} {:?}",
        command.get_program(),
        Vec::from_iter(command.get_args())
    );
    Ok(result)
}

/// Runs a command to its end, and captures what it prints.
pub fn output(command: &mut Command) -> Result<Output> {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    Ok(wait_for(command, child.id(), || child.wait_with_output())??)
}

/// Tries `attempt` until it gives a value. `what` completes the words "waiting until".
pub fn poll<T>(what: &str, attempt: impl Fn() -> std::io::Result<Option<T>>) -> Result<T> {
    let started = Instant::now();
    while started.elapsed() < DEADLINE {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    bail!("gave up waiting until {what}")
}

fn kill_late_children() {
    loop {
        std::thread::sleep(DEADLINE / 60);
        if let Some((child, _)) = WATCHED.lock().unwrap().take_if(|(_, since)| since.elapsed() > DEADLINE) {
            memcore::platform::kill(child);
        }
    }
}
