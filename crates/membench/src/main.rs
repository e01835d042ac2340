//! Builds a seeded history, runs the real binaries on it, and prints what they cost as Markdown.

mod corpus;
mod deadline;
mod home;
mod meaning;
mod measure;
mod memsearch;
mod prose;
mod rules;
mod scenarios;
mod spend;
mod viewer;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

const MAX_RUNS_WITH_MODELS: usize = 50;

/// Measures memcore's hooks, search and index.
#[derive(Parser)]
struct Options {
    /// The folder with the binaries
    binaries: PathBuf,
    /// Multiples of the usual history: 1 GB of transcripts, 100,000 turns, 200 entries, a year of journals
    #[arg(long, value_delimiter = ',', default_value = "1,10")]
    scale: Vec<f64>,
    /// The plugin's bin/ folder, to also time each hook through its launcher
    #[arg(long, value_name = "DIR")]
    launcher: Option<PathBuf>,
    /// memsearch, to run it on the first history's journals
    #[arg(long, value_name = "PROGRAM")]
    memsearch: Option<PathBuf>,
    /// Download the models, and also measure search by meaning
    #[arg(long)]
    semantic: bool,
    /// Runs of each hook
    #[arg(long, default_value_t = 300)]
    runs: usize,
    /// Build each history under this folder and leave it there, for profiling
    #[arg(long)]
    keep: Option<PathBuf>,
}

fn main() -> Result<()> {
    if let [_, flag, program, arguments @ ..] = &std::env::args_os().collect::<Vec<_>>()[..]
        && flag == measure::PEAK_FLAG
    {
        return measure::print_peak(program, arguments);
    }
    let options = Options::parse();
    let launcher = options.launcher.map(std::path::absolute).transpose()?;
    let mut memsearch = options.memsearch;
    spend::session(&home::Home::new(&options.binaries, None)?)?;
    for &scale in &options.scale {
        let home = home::Home::new(&options.binaries, options.keep.as_deref())?;
        let corpus = corpus::build(&home, scale)?;
        println!("\n## {scale} × the usual history\n\n{corpus}\n");
        scenarios::indexing(&home, if scale > 1.0 { 1 } else { 3 })?;
        scenarios::transcript_reading(&home, &corpus)?;
        scenarios::hooks_and_commands(&home, &corpus, options.runs, launcher.as_deref())?;
        viewer::routes(&home, &corpus)?;
        if options.semantic {
            meaning::turn_on(&home)?;
            scenarios::with_meaning(&home, &corpus, options.runs.min(MAX_RUNS_WITH_MODELS))?;
        }
        memsearch.take().map_or(Ok(()), |program| memsearch::compare(&home, &corpus, &program))?;
    }
    Ok(())
}
