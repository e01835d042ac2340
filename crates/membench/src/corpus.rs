//! Writes the history: transcripts in the client's form, memory, topic files and journals.

use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use memcore::{SessionId, Time};
use serde_json::{Value, json};

use crate::home::Home;
use crate::prose::Prose;

const SESSIONS: f64 = 690.0;
const EXCHANGES_PER_SESSION: usize = 42;
const LONG_SESSION_BYTES: f64 = 100e6;
/// The size of the memory folder, and below it of the journal, at scale 1.
const ENTRIES: f64 = 200.0;
const JOURNAL_DAYS: f64 = 365.0;
pub const ERROR: &str = "Exit code 1\nError: Cannot find module 'left-pad' from index.js";

#[derive(Default)]
pub struct Corpus {
    pub bytes: u64,
    prose_bytes: u64,
    turns: u64,
    pub sessions: Vec<SessionId>,
    /// The prompts to search for. Half are a few words from some reply, and half are about nothing in the history.
    pub prompts: Vec<String>,
}

struct CorpusWriter<'a> {
    home: &'a Home,
    prose: Prose,
    /// Source code to cut tool output from.
    output: String,
    corpus: Corpus,
}

/// Writes a history of `scale` times the usual size. Its last session is the long one.
pub fn build(home: &Home, scale: f64) -> Result<Corpus> {
    let mut prose = Prose::new(1);
    let output = (0..40_000)
        .map(|line| format!("{line:6}\t    let value = call(\"{}\");\n", prose.words(2)))
        .collect();
    let mut writer = CorpusWriter { home, prose, output, corpus: Corpus::default() };
    let sessions = ((SESSIONS * scale) as i32).max(2);
    for number in (1..sessions).rev() {
        let start = Utc::now() - TimeDelta::days(365) * number / sessions - TimeDelta::days(1);
        writer.session(start, |exchanges, _| exchanges < EXCHANGES_PER_SESSION)?;
    }
    writer.session(Utc::now() - TimeDelta::days(1), |_, bytes| {
        (bytes as f64) < LONG_SESSION_BYTES * scale.min(1.0)
    })?;
    writer.memory(scale)?;
    writer.prose.random.shuffle(&mut writer.corpus.prompts);
    Ok(writer.corpus)
}

impl CorpusWriter<'_> {
    fn session(&mut self, mut time: Time, should_continue: impl Fn(usize, u64) -> bool) -> Result<()> {
        let id: SessionId = self.prose.uuid().parse()?;
        let mut file = BufWriter::new(File::create(self.home.transcript(&id))?);
        let (mut parent, mut exchanges, mut bytes) = (None, 0, 0);
        while should_continue(exchanges, bytes) {
            for (role, content, result) in self.exchange() {
                let uuid = self.prose.uuid();
                time += TimeDelta::seconds(2);
                let mut record = json!({"parentUuid": parent.replace(uuid.clone()), "isSidechain": false, "type": role,
                    "message": {"role": role, "content": content}, "uuid": uuid, "timestamp": time, "cwd": self.home.project,
                    "sessionId": id, "version": "2.1.358", "gitBranch": "main"});
                if let Some(result) = result {
                    record["toolUseResult"] = json!({"stdout": result});
                }
                let line = format!("{record}\n");
                file.write_all(line.as_bytes())?;
                bytes += line.len() as u64;
            }
            exchanges += 1;
        }
        self.corpus.bytes += bytes;
        self.corpus.sessions.push(id);
        Ok(file.flush()?)
    }

    /// Makes the records of one exchange. Each has a role, its content, and perhaps a copy of a tool's output.
    fn exchange(&mut self) -> Vec<(&'static str, Value, Option<String>)> {
        let lengths = [self.prose.random.usize(4..40), self.prose.random.usize(10..120)];
        let [prompt, reply] = lengths.map(|words| self.prose.words(words));
        self.corpus.prose_bytes += (prompt.len() + reply.len()) as u64;
        self.corpus.turns += 2;
        if self.prose.random.u8(..50) == 0 {
            let quoted = reply.split(' ').take(14).collect::<Vec<_>>().join(" ");
            self.corpus.prompts.extend([quoted + "?", self.prose.words(14)]);
        }
        let mut records = vec![("user", json!(prompt), None)];
        for _ in 0..self.prose.random.usize(1..=4) {
            let (name, input) = match self.prose.random.u8(..4) {
                0 => ("Bash", json!({"command": format!("cargo test {}", self.prose.word())})),
                1 => (
                    "Edit",
                    json!({"file_path": self.home.project.join(self.prose.path()), "new_string": self.tool_output(1_500)}),
                ),
                _ => ("Read", json!({"file_path": self.home.project.join(self.prose.path())})),
            };
            self.corpus.turns += u64::from(name != "Read");
            let has_failed = name == "Bash" && self.prose.random.u8(..20) == 0;
            // The client stores most output twice, so the longest lines come to 1 MB.
            let most = if self.prose.random.u16(..300) == 0 { 460_000 } else { 8_000 };
            let id = self.prose.uuid();
            let output = if has_failed { ERROR.into() } else { self.tool_output(most) };
            records.push((
                "assistant",
                json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
                None,
            ));
            records.push(("user", json!([{"tool_use_id": id, "type": "tool_result", "content": output, "is_error": has_failed}]), Some(output)));
        }
        records.push(("assistant", json!([{"type": "text", "text": reply}]), None));
        records
    }

    fn tool_output(&mut self, most: usize) -> String {
        let start = self.prose.random.usize(..self.output.len() - most);
        self.output[start..start + self.prose.random.usize(..most)].to_owned()
    }

    fn memory(&mut self, scale: f64) -> Result<()> {
        let folder = self.home.transcripts.join("memory");
        let mut memory_md = String::new();
        std::fs::create_dir_all(&folder)?;
        for number in 0..(ENTRIES * scale) as usize {
            let text = self.prose.words(14);
            if number % 4 == 0 {
                let topic = format!(
                    "---\nname: topic-{number}\ndescription: {text}\ntype: project\n---\n\n{}\n",
                    self.prose.words(200)
                );
                std::fs::write(folder.join(format!("topic-{number}.md")), topic)?;
                memory_md += &format!("- [Topic {number}](topic-{number}.md) — {text}\n");
            } else {
                memory_md += &format!("- {text}\n");
            }
        }
        std::fs::write(folder.join("MEMORY.md"), memory_md)?;

        let journal = self.home.data.join("journal").join(memcore::encode_path(&self.home.project));
        std::fs::create_dir_all(&journal)?;
        for days in 1..=(JOURNAL_DAYS * scale) as i64 {
            let mut block = |hour| {
                format!(
                    "\n## Session {hour}:00\n\n### {hour}:00\n- {}\n- {}\n",
                    self.prose.words(16),
                    self.prose.words(16)
                )
            };
            let day = (Utc::now() - TimeDelta::days(days)).date_naive();
            std::fs::write(journal.join(format!("{day}.md")), [10, 14, 17].map(&mut block).concat())?;
        }
        Ok(())
    }
}

impl fmt::Display for Corpus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let gigabytes = self.bytes as f64 / 1e9;
        let prose = 100.0 * self.prose_bytes as f64 / self.bytes as f64;
        write!(
            formatter,
            "{gigabytes:.2} GB in {} transcripts, {} turns, {prose:.1}% prose.",
            self.sessions.len(),
            self.turns
        )
    }
}
