//! A transcript that is truncated, replaced or moved after it has been read.

use testkit::{Home, Session, Task, read, write};

use crate::support::messages;

type Change = fn(&mut Session);

#[test]
fn old_words_stay_and_are_not_sent_again_and_new_ones_are_sent_once() {
    let changes: [(&str, Change); 4] = [
        ("emptied", |session| write(&session.transcript, "")),
        ("cut inside a line", |session| {
            let text = read(&session.transcript);
            write(&session.transcript, &text[..text.len() - 40]);
        }),
        ("rewritten", |session| {
            let text = read(&session.transcript);
            std::fs::remove_file(&session.transcript).unwrap();
            write(&session.transcript, text.replace("{\"parentUuid", "{ \"parentUuid"));
        }),
        ("moved", |session| {
            let name = session.transcript.file_name().unwrap();
            let moved = session.transcript.parent().unwrap().with_file_name("-elsewhere").join(name);
            write(&moved, read(&session.transcript));
            std::fs::remove_file(std::mem::replace(&mut session.transcript, moved)).unwrap();
        }),
    ];
    for (name, change) in changes {
        let home = Home::new();
        let mut session = home.hold_session("A first walrus.");
        home.settle();
        change(&mut session);
        session.exchange("A second walrus.").end();
        home.cli(&["flush"]).ok();
        let sent: String = home.calls(Task::Learn).into_iter().map(|call| call.input).collect();
        assert_eq!(
            ["first walrus", "second walrus"].map(|words| sent.matches(words).count()),
            [1, 1],
            "{name}"
        );
        assert_eq!(messages(&home, "walrus"), ["A first walrus.", "A second walrus."], "{name}");
        assert_eq!(session.recharged().matches("walrus").count(), 2, "{name}");
    }
}
