//! Times a process from its start to its exit, and reads its peak memory from the kernel.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::deadline;

pub const PEAK_FLAG: &str = "--print-peak-of";

/// The times and the peak memory of several runs.
#[derive(Default)]
pub struct Samples {
    milliseconds: Vec<f64>,
    peak_bytes: u64,
    /// The number of runs that printed something.
    pub with_output: usize,
}

impl Samples {
    /// Runs the command once with this input, and adds its figures.
    pub fn run(&mut self, command: &mut Command, input: &str) -> Result<()> {
        self.run_with_own_input(command.stdin(file_with(input)?))
    }

    fn run_with_own_input(&mut self, command: &mut Command) -> Result<()> {
        let mut stdout = tempfile::tempfile()?;
        command.stdout(stdout.try_clone()?).stderr(Stdio::inherit());
        let started = Instant::now();
        let child = command.spawn()?.id();
        let (status, peak_bytes) = deadline::wait_for(command, child, || wait(child))??;
        self.milliseconds.push(started.elapsed().as_secs_f64() * 1e3);
        ensure!(status == 0, "{command:?} failed");
        self.peak_bytes = self.peak_bytes.max(peak_bytes);
        stdout.rewind()?;
        self.with_output += stdout.read(&mut [0])?;
        Ok(())
    }

    /// Measures one run's peak memory. The kernel counts the parent's memory in it, so a new, small parent is used.
    pub fn peak_megabytes_of(command: &Command, input: &str) -> Result<f64> {
        let mut parent = Command::new(std::env::current_exe()?);
        parent.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        parent.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        parent.arg(PEAK_FLAG).arg(command.get_program()).args(command.get_args()).stdin(file_with(input)?);
        Ok(String::from_utf8(deadline::output(&mut parent)?.stdout)?.trim().parse()?)
    }

    pub fn is_empty(&self) -> bool {
        self.milliseconds.is_empty()
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.milliseconds.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) * percent / 100]
    }

    pub fn peak_megabytes(&self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }
}

/// Waits for a child, and returns its status and its peak memory in bytes.
#[cfg(unix)]
fn wait(child: u32) -> Result<(i32, u64)> {
    // SAFETY: all zeroes is a valid `rusage`, and `wait4` writes only to the two places that it is given.
    #[expect(unsafe_code)]
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed());
        libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage);
        (status, usage)
    };
    Ok((status, usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }))
}

#[cfg(not(unix))]
fn wait(_child: u32) -> Result<(i32, u64)> {
    anyhow::bail!("the benchmark runs only on Linux and macOS")
}

/// Runs a program and prints its peak memory. This is the small parent of `peak_megabytes_of`.
pub fn print_peak(program: &OsString, arguments: &[OsString]) -> Result<()> {
    let mut samples = Samples::default();
    samples.run_with_own_input(Command::new(program).args(arguments))?;
    println!("{}", samples.peak_megabytes());
    Ok(())
}

fn file_with(input: &str) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    Ok(file)
}
