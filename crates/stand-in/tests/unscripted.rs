//! `cargo test` builds a package's program only if the package has a test here, and every other test needs this one.

use std::process::Command;

#[test]
fn a_command_that_no_test_has_scripted_fails_by_its_name() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stand-in"));
    command.env_clear().envs(["HOME", "USERPROFILE"].map(|name| (name, env!("CARGO_TARGET_TMPDIR"))));
    let output = command.args(["auth", "status"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "no answer for `auth status`\n");
}
