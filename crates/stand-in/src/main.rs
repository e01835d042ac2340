//! Stands in for `claude` in tests. Files in the home folder script it, and `testkit` writes them.
//!
//! | File | Effect |
//! |---|---|
//! | `model/TASK.json` | A model call prints it. The call is recorded in `model/calls/NUMBER/` |
//! | `model/TASK.hold` | A model call waits for as long as this file exists |
//! | `model/TASK.sh` | On Unix a model call runs it, with `$call` and `$number`. It may edit files, hang or exit |
//! | `client/ARGUMENTS` | Any other command prints it, and is recorded in `client/calls` |
//!
//! `--hold FILE` does nothing but wait in the same way.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

/// A word that only the schema of that task has. A call with none of them is a clean-up.
const TASKS: [(&str, &str); 5] = [
    ("\"goal\"", "notes"),
    ("\"replies\"", "condense"),
    ("\"journal\"", "learn"),
    ("\"steps\"", "skills"),
    ("\"retire\"", "summary"),
];

/// Longer than any wait of a test, so that a process which should have been ended fails the test.
const LONGEST_HOLD: Duration = Duration::from_secs(600);

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let home = std::env::home_dir().expect("the test sets the home folder");
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["-p", ..] => call_model(&home.join("model"), &arguments),
        ["--hold", file] => hold(file.as_ref()),
        ["--wait", file] => wait(file.as_ref()),
        ["--answer", file] => answer(file.as_ref()),
        _ => run_command(&home.join("client"), &arguments.join(" ")),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn call_model(model: &Path, arguments: &[String]) -> io::Result<ExitCode> {
    let line = arguments.join(" ");
    let task = TASKS.iter().find(|(word, _)| line.contains(word)).map_or("cleanup", |(_, task)| task);
    let call = record(&model.join("calls"), task, arguments)?;
    let file = |extension: &str| model.join(task).with_extension(extension);
    if file("hold").exists() {
        hold(&file("hold"))?;
    }
    if file("sh").exists() {
        return Err(become_shell(&file("sh"), &file("json"), &call, arguments));
    }
    answer(&file("json"))
}

/// Stores what the call was given in the first free folder, and returns that folder.
fn record(calls: &Path, task: &str, arguments: &[String]) -> io::Result<PathBuf> {
    let mut number = 1000;
    while let Err(error) = fs::create_dir(calls.join(number.to_string())) {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(error);
        }
        number += 1;
    }
    let call = calls.join(number.to_string());
    let value_of = |flag: &str| arguments.iter().skip_while(|argument| *argument != flag).nth(1);
    let system_prompt = match value_of("--system-prompt-file") {
        Some(path) => fs::read_to_string(path)?,
        None => value_of("--system-prompt").cloned().unwrap_or_default(),
    };
    let variables = std::env::vars().map(|(name, value)| format!("{name}={value}\n"));
    fs::write(call.join("arguments"), arguments.join("\0"))?;
    fs::write(call.join("environment"), variables.collect::<String>())?;
    fs::write(call.join("directory"), std::env::current_dir()?.as_os_str().as_encoded_bytes())?;
    fs::write(call.join("system-prompt"), system_prompt)?;
    fs::write(call.join("input"), io::read_to_string(io::stdin())?)?;
    // A call counts once it has this file.
    fs::write(call.join("task"), task)?;
    Ok(call)
}

/// Has a child wait, because the real programs have children too, and those must end with them.
fn hold(file: &Path) -> io::Result<ExitCode> {
    Command::new(std::env::current_exe()?).arg("--wait").arg(file).status().map(|_| ExitCode::SUCCESS)
}

fn wait(file: &Path) -> io::Result<ExitCode> {
    let started = Instant::now();
    while file.exists() && started.elapsed() < LONGEST_HOLD {
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces this process with a shell that runs the script and then answers.
#[cfg(unix)]
fn become_shell(script: &Path, answer: &Path, call: &Path, arguments: &[String]) -> io::Error {
    let code = r#"number=${call##*/}; . "$script"; exec "$0" --answer "$answer""#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", code]).arg(std::env::current_exe().expect("this program has a path")).args(arguments);
    shell.env("PATH", "/usr/bin:/bin").envs([("script", script), ("answer", answer), ("call", call)]);
    std::os::unix::process::CommandExt::exec(&mut shell)
}

#[cfg(not(unix))]
fn become_shell(script: &Path, _: &Path, _: &Path, _: &[String]) -> io::Error {
    io::Error::other(format!("{} needs sh", script.display()))
}

/// Prints the file, and fails if it reports an error, as the real client does.
fn answer(file: &Path) -> io::Result<ExitCode> {
    let text = fs::read_to_string(file)?;
    io::stdout().write_all(text.as_bytes())?;
    Ok(u8::from(text.replace(' ', "").contains("\"is_error\":true")).into())
}

fn run_command(client: &Path, line: &str) -> io::Result<ExitCode> {
    if client.exists() {
        writeln!(File::options().create(true).append(true).open(client.join("calls"))?, "{line}")?;
    }
    // The real client takes this variable for a login.
    if std::env::var_os("CLAUDE_CODE_OAUTH_TOKEN").is_some_and(|token| !token.is_empty()) {
        println!(r#"{{"loggedIn": true}}"#);
        return Ok(ExitCode::SUCCESS);
    }
    answer(&client.join(line)).map_err(|_| io::Error::other(format!("no answer for `{line}`")))
}
