//! Compares `search` with memsearch, on the same journals.

use std::path::Path;

use anyhow::Result;

use crate::corpus::Corpus;
use crate::home::Home;
use crate::measure::Samples;

const MODEL: [&str; 4] = ["--provider", "onnx", "--model", "Xenova/all-MiniLM-L6-v2"];
const RUNS: usize = 5;

/// Prints the time that each takes to search the journals.
pub fn compare(home: &Home, corpus: &Corpus, program: &Path) -> Result<()> {
    let command = |arguments: &[&str]| {
        let mut command = home.downloader(program);
        command.args(arguments).args(MODEL);
        command
    };
    let mut indexing = Samples::default();
    let mut theirs = Samples::default();
    let mut ours = Samples::default();
    indexing.run(command(&["index"]).arg(home.data.join("journal")), "")?;
    for prompt in corpus.prompts.iter().take(RUNS) {
        theirs.run(&mut command(&["search", prompt]), "")?;
        ours.run(home.binary("claude-memory").args(["search", "--kind", "journal", prompt]), "")?;
    }
    println!(
        "\nOn the journals alone, `search` takes {:.0} ms. memsearch takes {:.0} ms and {:.0} MB, after {:.0} s to index them.",
        ours.percentile(50),
        theirs.percentile(50),
        theirs.peak_megabytes(),
        indexing.percentile(50) / 1e3,
    );
    Ok(())
}
