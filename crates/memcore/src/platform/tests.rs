use std::process::Stdio;

use crate::{Environment, client_process};

#[test]
fn the_system_tells_how_a_process_was_started() {
    let session = Environment::from_iter([("CLAUDE_PID", std::process::id().to_string())]);
    assert_eq!(client_process::arguments(&session), Some(std::env::args().skip(1).collect()));
    assert_eq!(
        client_process::environment(&session).unwrap().path("PATH").unwrap(),
        std::env::var_os("PATH").unwrap()
    );
    let program = super::process_info(std::process::id(), super::ProcessInfo::Program).unwrap();
    let real = |path: &std::ffi::OsStr| crate::files::real_path(path).unwrap();
    assert_eq!(real(super::os_str(&program)), real(std::env::current_exe().unwrap().as_ref()));
}

#[test]
fn a_locked_temporary_file_can_be_read_but_not_locked_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "text").unwrap();
    super::try_lock_readable(file.as_file()).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "text");
    let again = super::try_lock_readable(&std::fs::File::open(&file).unwrap());
    assert!(matches!(again, Err(std::fs::TryLockError::WouldBlock)), "{again:?}");
}

#[test]
fn a_process_ends_with_its_group() {
    // Either program would wait for ever for its input to end.
    let mut command = std::process::Command::new(if cfg!(windows) { "cmd" } else { "cat" });
    let group = super::ProcessGroup::start().unwrap();
    let mut child = group.prepare(&mut command).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    group.adopt(child.id());
    let _input = child.stdin.take();
    assert_eq!(child.try_wait().unwrap(), None);
    drop(group);
    child.wait().unwrap();
}

#[test]
fn no_topic_file_gets_the_name_of_a_device() {
    let names = ["Aux", "COM1", "aux port"].map(|title| crate::memory::topic::free_name(title, |_| false));
    assert_eq!(names, ["note-aux.md", "note-com1.md", "aux-port.md"]);
}

#[cfg(windows)]
#[test]
fn variables_have_no_case_and_the_home_is_the_profile() {
    let environment = Environment::from_iter([("Path", "a"), ("UserProfile", r"C:\me"), ("HOME", "/h")]);
    assert_eq!(environment.text("PATH"), Some("a"));
    assert_eq!(environment.expand_home("~/a/b").to_str(), Some(r"C:\me\a\b"));
    assert_eq!(environment.expand_home("/d/a").to_str(), Some(r"D:\a"));
}
