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

#[cfg(windows)]
#[test]
fn variables_have_no_case_and_the_home_is_the_profile() {
    let environment = Environment::from_iter([("Path", "a"), ("UserProfile", r"C:\me"), ("HOME", "/h")]);
    assert_eq!(environment.text("PATH"), Some("a"));
    assert_eq!(environment.expand_home("~/a/b").to_str(), Some(r"C:\me\a\b"));
    assert_eq!(environment.expand_home("/d/a").to_str(), Some(r"D:\a"));
}
