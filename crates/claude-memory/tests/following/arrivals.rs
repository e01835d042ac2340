use std::path::Path;

use serde_json::{Value, json};
use testkit::{files_in, fixture, read, write};

use crate::support::{Remote, entries, hits_in, sync, talk_in};

#[test]
fn a_newer_or_damaged_file_is_left_alone_and_the_rest_arrives() {
    let escape = |file: &mut Value| {
        file["files"]
            .as_object_mut()
            .unwrap()
            .values_mut()
            .for_each(|file| file["content"]["name"] = "../../x.md".into())
    };
    let cases: [(fn(&mut Value), _); 4] = [
        (|file| file["version"] = 2.into(), "a newer memcore wrote it"),
        (|file| *file = json!([]), "it is damaged"),
        (|file| file["entries"][0]["markdown"] = "- One.\n- Two.\n".into(), "not one entry"),
        (escape, "not that of a Markdown file inside the folder"),
    ];
    for (change, cause) in cases {
        let remote = Remote::new();
        let (laptop, desktop) = (remote.machine(""), remote.machine(""));
        laptop.cli(&["remember", "Use pnpm."]).ok();
        laptop.cli(&["remember", "Ask first.", "--global"]).ok();
        write(laptop.memory.join("ports.md"), "8443\n");
        sync(&[&laptop]);
        remote.edit("memory-", change);
        let planted = remote.git(&["grep", "", "memcore", "--", "*memory-*"]);

        let synced = desktop.cli(&["sync"]);
        assert!(synced.stderr.contains(cause) && synced.stdout.contains("Partly in sync"), "{synced}");
        assert_eq!(Vec::from_iter(entries(&desktop)), ["Ask first."]);
        assert!(files_in(&desktop.root).iter().all(|path| !path.ends_with("x.md")));
        // Its own machine repairs a damaged file, and keeps a newer one.
        laptop.cli(&["sync"]);
        assert_eq!(remote.latest().contains(&planted), cause.contains("newer"));
    }
}

#[test]
fn what_arrives_is_redacted_and_takes_no_path_that_holds_something_else() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(""), remote.machine(""));
    laptop.cli(&["remember", "Staging has no password."]).ok();
    write(laptop.memory.join("ports.md"), "8443\n");
    sync(&[&laptop]);
    remote.edit("memory-", |file| {
        file["entries"][0]["markdown"] = "- Staging has DB_PASSWORD=Zx81kQp27L now.\n".into()
    });
    write(desktop.root.join("own.md"), "My own notes.\n");
    std::fs::create_dir_all(&desktop.memory).unwrap();
    testkit::symlink(desktop.root.join("own.md"), desktop.memory.join("ports.md"));

    sync(&[&desktop, &desktop]);
    assert!(desktop.memory_md().contains("Staging has") && !desktop.memory_md().contains("Zx81"));
    assert_eq!(read(desktop.root.join("own.md")), "My own notes.\n");
}

/// `fixtures/synced/vN` holds the files that a machine published in that version of the format.
#[test]
fn every_published_format_is_read() {
    if let Some(version) = std::env::var_os("MEMCORE_WRITE_FIXTURE") {
        record(&fixture("synced").join(version));
    }
    let versions = memcore::files::list(&fixture("synced")).unwrap();
    assert!(!versions.is_empty());
    for version in versions {
        let remote = Remote::new();
        let (url, tree) =
            (format!("--git-dir={}", remote.url()), format!("--work-tree={}", version.display()));
        remote.git(&["symbolic-ref", "HEAD", "refs/heads/memcore"]);
        remote.0.git(&[&url, &tree, "add", "--all"]);
        remote.0.git(&[&url, &tree, "commit", "-q", "-m", "fixture"]);

        let home = remote.machine("history = true\n");
        home.cli(&["remember", "Deploys go out on Tuesdays."]).ok();
        sync(&[&home]);
        assert_eq!(Vec::from_iter(entries(&home)), ["Use pnpm.", "📌 Ask first."]);
        assert_eq!(read(home.memory.join("ports.md")), "8443\n");
        assert!(home.cli(&["rules"]).ok().contains("npm install"));
        assert_eq!(hits_in(&home, &home.project, "redis"), ["We dropped Redis."]);
    }
}

fn record(version: &Path) {
    let remote = Remote::new();
    let home = remote.machine("history = true\n");
    talk_in(&home, &home.project, "We dropped Redis.");
    home.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    home.cli(&["remember", "Ask first.", "--global", "--pin"]).ok();
    home.cli(&["remember", "Deploys go out on Tuesdays."]).ok();
    home.cli(&["forget", &home.id_of("Tuesdays")]).ok();
    write(home.memory.join("ports.md"), "8443\n");
    sync(&[&home]);
    for path in remote.git(&["ls-tree", "-r", "--name-only", "memcore"]).lines() {
        let text = remote.git(&["show", &format!("memcore:{path}")]);
        write(version.join(path), text.replace(home.root.to_str().unwrap(), "/home/user"));
    }
}
