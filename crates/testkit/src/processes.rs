//! Finds the workers that a test has caused. They are not its children, and hold none of its files open.

/// The ids of the running `claude-memory` processes that have this `NAME=value` in their environment.
#[cfg(target_os = "linux")]
pub(crate) fn with_variable(variable: &str) -> Vec<u32> {
    let ids = std::fs::read_dir("/proc").unwrap().flatten();
    let ids = ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_wanted = |id: &u32| {
        crate::read(format!("/proc/{id}/comm")) == "claude-memory\n"
            && crate::read(format!("/proc/{id}/environ")).split('\0').any(|pair| pair == variable)
    };
    ids.filter(is_wanted).collect()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn with_variable(variable: &str) -> Vec<u32> {
    let output = |program: &str, arguments: &[&str]| {
        let output = std::process::Command::new(program).args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let is_wanted =
        |id: &&str| output("/bin/ps", &["-Eww", "-p", id]).split_whitespace().any(|pair| pair == variable);
    let ids = output("/usr/bin/pgrep", &["-x", "claude-memory"]);
    ids.lines().filter(is_wanted).filter_map(|id| id.parse().ok()).collect()
}
