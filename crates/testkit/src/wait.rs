//! Waits with a deadline. A deadline only keeps a broken test from hanging, so each is generous.

use std::time::{Duration, Instant, SystemTime};

/// The deadline for something that needs no retry.
pub const SHORT_DEADLINE: Duration = Duration::from_secs(60);
/// The deadline for a program to exit. A worker may rightly wait two minutes for a retry.
pub(crate) const LONG_DEADLINE: Duration = Duration::from_secs(300);

/// Waits until the condition holds, or fails the test. `what` completes the words "waiting until".
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(poll(SHORT_DEADLINE, condition), "gave up waiting until {what}");
}

/// Waits until a file that is written gets a later time than now. File times advance only every few milliseconds.
#[track_caller]
pub fn wait_for_later_file_time() {
    let now = SystemTime::now();
    wait_until("file times advance", || {
        tempfile::tempfile().unwrap().metadata().unwrap().modified().unwrap() > now
    });
}

/// Returns shell code that waits until the shell command `condition` succeeds, or exits with an error.
#[cfg(unix)]
pub fn shell_wait_until(condition: &str) -> String {
    let most = SHORT_DEADLINE.as_millis() / 20;
    format!(
        "tries=0; until {condition}; do\n\
         [ $((tries += 1)) -lt {most} ] || {{ echo 'gave up waiting until' '{}' >&2; exit 1; }}\n\
         sleep 0.02; done",
        condition.replace('\'', r"'\''")
    )
}

/// Tries the condition until it holds, and returns whether it did before the deadline.
#[must_use]
pub(crate) fn poll(deadline: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() > deadline {
            return false;
        }
        // Most programs exit within milliseconds, so the pauses start short.
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(20)),
        );
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_ends_when_the_condition_holds_or_at_the_deadline() {
        let mut answers = [false, false, true].into_iter();
        assert!(poll(SHORT_DEADLINE, || answers.next().unwrap()));
        assert!(!poll(Duration::from_millis(5), || false));
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_wait_that_gives_up_names_its_condition() {
        let script = format!("sleep() {{ :; }}; {}; echo went on", shell_wait_until("[ 'a' = b ]"));
        let output = crate::run(std::process::Command::new("/bin/sh").args(["-c", &script]));
        assert_eq!(output.to_string(), "--- stderr\ngave up waiting until [ 'a' = b ]\n--- exit 1\n");
    }
}
