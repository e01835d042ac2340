//! A model or a file of vectors that cannot be used costs the meaning, and nothing else.

use std::path::Path;

use insta::assert_snapshot;
use testkit::{Home, files_in, write};

use crate::{ABOUT_REFUND, REFUND, embed, home_with, search, texts};

const EMBEDDER: &str = "all-MiniLM-L6-v2.model";
const RERANKER: &str = "ms-marco-MiniLM-L6-v2.model";

type Fault = fn(&mut Vec<u8>);

fn change(path: &Path, edit: impl Fn(&mut Vec<u8>)) {
    let mut bytes = std::fs::read(path).unwrap();
    edit(&mut bytes);
    write(path, bytes);
}

#[test]
fn a_missing_damaged_or_wrong_model_gives_one_message_and_hits_by_words() {
    let home = home_with(&[REFUND]);
    let path = home.models().join(EMBEDDER);
    let whole = std::fs::read(&path).unwrap();
    let faults: [(&dyn Fn(), &str); 5] = [
        (&|| std::fs::remove_file(&path).unwrap(), "it is missing"),
        (&|| write(&path, ""), "its file is damaged"),
        (&|| change(&path, |bytes| bytes.truncate(1 << 20)), "its file is damaged"),
        (&|| change(&path, |bytes| bytes[9_000_000] ^= 1), "its file is damaged"),
        (
            &|| _ = std::fs::copy(home.models().join(RERANKER), &path).unwrap(),
            "its file holds another model or version",
        ),
    ];
    for (apply, cause) in faults {
        write(&path, &whole);
        apply();
        let output = home.cli(&["search", "--rerank", "returning a parcel"]);
        let message = format!(
            "claude-memory: this search used words only, because the model all-MiniLM-L6-v2 cannot be used ({cause}). \
             `claude-memory setup --semantic` fetches it.\n"
        );
        assert!(output.ok().contains(REFUND) && output.stderr == message, "{output}");
    }
}

#[test]
fn without_the_reranker_the_hits_are_still_by_meaning() {
    let home = home_with(&[REFUND]);
    write(home.models().join(RERANKER), "");
    assert_eq!(search(&home, &[ABOUT_REFUND]).get("warnings"), None);
    let found = search(&home, &["--rerank", ABOUT_REFUND]);
    assert_eq!(found["hits"][0]["text"], REFUND);
    assert_snapshot!(found["warnings"], @r#"["the hits are not reranked, because the model ms-marco-MiniLM-L6-v2 cannot be used (its file is damaged). `claude-memory setup --semantic` fetches it."]"#);
}

#[test]
fn everything_else_goes_on_and_names_the_model() {
    let home = Home::with_meaning();
    write(home.models().join(EMBEDDER), "");
    home.session().exchange(REFUND).end();
    home.settle();
    let notice = home.session().start().notice();
    home.settle();
    let doctor = home.cli(&["doctor"]).stdout;
    let finding =
        doctor.lines().skip_while(|line| !line.contains("meaning")).take(2).collect::<Vec<_>>().join("\n");
    let [indexed, remembered] = [&["index"][..], &["remember", "Use pnpm."]].map(|command| home.cli(command));
    assert!(indexed.ok().contains("The search index has") && remembered.ok().contains("added"));
    assert_snapshot!([notice, finding, indexed.stderr + &remembered.stderr].join("\n"), @r"
    memcore searches by words only, because the model all-MiniLM-L6-v2 cannot be used (its file is damaged). `claude-memory setup --semantic` fetches it.
    problem meaning       the model all-MiniLM-L6-v2 cannot be used (its file is damaged)
                     fix: `claude-memory setup --semantic` fetches it.
    claude-memory: nothing was embedded, because the model all-MiniLM-L6-v2 cannot be used (its file is damaged). `claude-memory setup --semantic` fetches it.
    claude-memory: similar entries were not looked for, because the model all-MiniLM-L6-v2 cannot be used (its file is damaged). `claude-memory setup --semantic` fetches it.
    ");
}

#[test]
fn damaged_vectors_are_passed_over_and_made_again() {
    let faults: [(&str, Fault); 5] = [
        ("keys", |bytes| bytes.fill(0xff)),
        ("keys", |bytes| bytes.truncate(70)),
        ("vectors", |bytes| bytes.truncate(400)),
        ("vectors", Vec::clear),
        ("vectors", |bytes| bytes.fill(0)),
    ];
    let home = home_with(&[REFUND]);
    for (extension, fault) in faults {
        let paths = files_in(&home.config.join("memcore/index/vectors"));
        paths
            .iter()
            .filter(|path| path.extension().unwrap() == extension)
            .for_each(|path| change(path, fault));
        assert!(embed(&home) > 0, "{extension}");
        assert_eq!((texts(&home, &[ABOUT_REFUND]), embed(&home)), (vec![REFUND.into()], 0), "{extension}");
    }
}

#[test]
fn turning_it_off_withdraws_the_complaint() {
    let home = Home::with_meaning();
    std::fs::remove_dir_all(home.models()).unwrap();
    home.session().exchange(REFUND).end();
    home.settle();
    assert!(home.log().contains("it is missing"));
    home.cli(&["config", "set", "semantic.enabled", "false"]).ok();
    assert_eq!(home.session().start().notice(), "");
}
