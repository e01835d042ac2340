//! Runs a child process. Every wait for it has a deadline, and it is killed if the test ends first.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::wait::{LONG_DEADLINE, poll};
use crate::{Output, workers};

/// Runs a command to its end, and captures what it prints.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    Process::start(command.stdout(Stdio::piped()).stderr(Stdio::piped())).finish()
}

/// A running program. Threads serve its pipes, so that a full pipe blocks neither it nor the test.
pub struct Process {
    child: Child,
    status: Option<ExitStatus>,
    description: String,
    deadline: Duration,
    input: Option<mpsc::Sender<Vec<u8>>>,
    stdout: Capture,
    stderr: Capture,
}

impl Process {
    /// Starts the command, and captures what it prints to pipes. `Home::program` sets those up.
    pub fn start(command: &mut Command) -> Self {
        let description = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        let spawned = workers::spawn(command);
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {description}: {error}"));
        let input = child.stdin.take().map(|mut stdin| {
            let (sender, receiver) = mpsc::channel::<Vec<u8>>();
            // A program may rightly exit before it has read all of its input.
            std::thread::spawn(move || receiver.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
            sender
        });
        let stdout = Capture::start(child.stdout.take());
        let stderr = Capture::start(child.stderr.take());
        Self { child, status: None, description, deadline: LONG_DEADLINE, input, stdout, stderr }
    }

    /// Writes to the program's input, and leaves it open.
    pub fn send(&mut self, bytes: impl Into<Vec<u8>>) -> &mut Self {
        let _ = self.input.as_ref().expect("the input is not an open pipe").send(bytes.into());
        self
    }

    /// Waits for the next line of standard output, and takes it.
    #[track_caller]
    pub fn read_line(&mut self) -> String {
        self.wait_until("prints a line", |process| process.stdout.has_or_has_ended("\n"));
        self.stdout
            .take_line()
            .unwrap_or_else(|| panic!("{} printed no line: {}", self.description, self.output()))
    }

    /// Waits until standard error has this text.
    #[track_caller]
    pub fn wait_for_stderr(&mut self, text: &str) {
        self.wait_until(&format!("prints {text:?}"), |process| process.stderr.has_or_has_ended(text));
        assert!(
            self.stderr.text().contains(text),
            "{} did not print {text:?}: {}",
            self.description,
            self.output()
        );
    }

    /// Waits for the program to exit while its input is still open.
    #[track_caller]
    pub fn wait(&mut self) -> Output {
        self.wait_until("exits", Self::has_exited);
        self.wait_until("and its children close their output", |process| {
            process.stdout.reader.is_finished() && process.stderr.reader.is_finished()
        });
        self.output()
    }

    /// Closes the program's input, and waits for it to exit.
    #[track_caller]
    pub fn finish(&mut self) -> Output {
        self.input = None;
        self.wait()
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, mut condition: impl FnMut(&mut Self) -> bool) {
        let is_in_time = poll(self.deadline, || condition(self));
        assert!(
            is_in_time,
            "gave up waiting until {} {what}. It printed:\n{}",
            self.description,
            self.output()
        );
    }

    fn has_exited(&mut self) -> bool {
        self.status = self.child.try_wait().unwrap();
        self.status.is_some()
    }

    fn output(&self) -> Output {
        let code = self.status.and_then(|status| status.code());
        Output { code, stdout: self.stdout.text(), stderr: self.stderr.text(), home: None }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = poll(self.deadline, || self.has_exited());
    }
}

/// Collects what comes out of a pipe.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn start(pipe: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let shared = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let Some(mut pipe) = pipe else { return };
            let mut chunk = vec![0; 1 << 16];
            loop {
                match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => return,
                    Ok(length) => shared.lock().unwrap().extend(&chunk[..length]),
                }
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    fn has_or_has_ended(&self, text: &str) -> bool {
        self.reader.is_finished() || self.text().contains(text)
    }

    fn take_line(&self) -> Option<String> {
        let mut bytes = self.bytes.lock().unwrap();
        let end = bytes.iter().position(|byte| *byte == b'\n')?;
        Some(String::from_utf8(bytes.drain(..=end).collect()).unwrap())
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn cat() -> Process {
        Process::start(Command::new("/bin/cat").stdin(Stdio::piped()).stdout(Stdio::piped()))
    }

    #[test]
    fn more_than_a_pipe_holds_goes_in_and_comes_out() {
        let (mut cat, text) = (cat(), "x".repeat(1 << 20));
        assert_eq!(cat.send("one\ntw").read_line(), "one\n");
        assert_eq!(cat.send("o\n").send(&*text).read_line(), "two\n");
        assert!(cat.finish().ok() == text);
    }

    #[test]
    #[should_panic = r#"gave up waiting until "/bin/cat" [] exits"#]
    fn a_program_that_does_not_exit_fails_the_test_by_its_name() {
        let mut cat = cat();
        cat.deadline = Duration::from_millis(50);
        cat.wait();
    }
}
