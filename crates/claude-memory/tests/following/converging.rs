//! Three machines with wrong clocks add, edit, forget and sync in a seeded order, and some syncs are killed.

use std::collections::BTreeSet;
use std::time::Duration;

use testkit::{Home, Process, read, write};

use crate::support::{Remote, entries, sync};

const STEPS: usize = 45;
const TOPICS: [&str; 2] = ["ports.md", "hosts.md"];

/// What the user has done on all machines together.
#[derive(Default)]
struct Model {
    written: BTreeSet<String>,
    removed: BTreeSet<String>,
}

impl Model {
    /// Makes a text that is like no other, so that no edit is taken for another's.
    fn write(&mut self, random: &mut fastrand::Rng) -> String {
        let mut word = || String::from_iter((0..6).map(|_| random.lowercase()));
        let text = format!("{} {} {}.", word(), word(), word());
        self.written.insert(text.clone());
        text
    }
}

fn paragraphs(home: &Home, topic: &str) -> Vec<String> {
    read(home.memory.join(topic)).lines().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

fn step(home: &Home, remote: &Remote, model: &mut Model, random: &mut fastrand::Rng) {
    let action = random.u8(..12);
    let old = (2..5).contains(&action).then(|| random.choice(entries(home))).flatten();
    match (action, old) {
        (2, Some(old)) => {
            let purge = if random.bool() { &["--purge", "--yes"][..] } else { &[] };
            home.cli(&[&["forget", &home.id_of(&old)], purge].concat()).ok();
            model.removed.insert(old);
        }
        (3 | 4, Some(old)) => {
            let new = format!(
                "{} {}",
                old.rsplit('.').nth(1).unwrap().trim().to_owned() + ".",
                model.write(random)
            );
            model.written.retain(|text| !new.ends_with(text));
            for path in
                [home.memory_md_path(), home.global_path()].iter().filter(|path| read(path).contains(&old))
            {
                write(path, read(path).replace(&format!("- {old}\n"), &format!("- {new}\n")));
            }
            model.written.insert(new);
            model.removed.insert(old);
        }
        (0..5, _) => {
            let scope = if random.u8(..3) == 0 { &["--global"][..] } else { &[] };
            home.cli(&[&["remember", &model.write(random)], scope].concat()).ok();
        }
        (5 | 6, _) => {
            let topic = TOPICS[random.usize(..TOPICS.len())];
            let mut texts = paragraphs(home, topic);
            if !texts.is_empty() && random.bool() {
                model.removed.insert(texts.remove(random.usize(..texts.len())));
            }
            texts.insert(random.usize(..=texts.len()), model.write(random));
            write(home.memory.join(topic), texts.join("\n\n") + "\n");
        }
        (7 | 8, _) => {
            let running = Process::start(home.command("claude-memory").arg("sync"));
            std::thread::sleep(Duration::from_millis(random.u64(..200)));
            drop(running);
            home.settle();
            remote.unlock();
            // A change that was cut short is finished before the user edits the files by hand.
            home.cli(&["history"]).ok();
        }
        _ => sync(&[home]),
    }
}

fn converges(seed: u64) {
    let (remote, mut random, mut model) = (Remote::new(), fastrand::Rng::with_seed(seed), Model::default());
    let machines = [(); 3].map(|()| remote.machine(""));
    for _ in 0..STEPS {
        let home = &machines[random.usize(..machines.len())];
        home.shift_clock(random.i64(-400..400) * 86_400);
        step(home, &remote, &mut model, &mut random);
    }
    let [one, two, three] = &machines;
    sync(&[one, two, three, one, two, three]);

    let expected = &model.written - &model.removed;
    for home in &machines {
        let mut found = entries(home);
        found.extend(TOPICS.iter().flat_map(|topic| paragraphs(home, topic)));
        assert_eq!(found, expected, "seed {seed}");
        assert_eq!(
            entries(home).len() + TOPICS.map(|topic| paragraphs(home, topic).len()).iter().sum::<usize>(),
            found.len()
        );
        assert_eq!(
            TOPICS.map(|topic| read(home.memory.join(topic))),
            TOPICS.map(|topic| read(one.memory.join(topic)))
        );
    }
    let commits = remote.commits();
    sync(&[three, two, one]);
    assert_eq!(remote.commits(), commits, "seed {seed}");
}

#[test]
fn machines_converge_and_nothing_is_lost_or_comes_back() {
    let seeds = std::env::var("MEMCORE_SYNC_SEEDS").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(converges);
}
