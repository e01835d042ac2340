//! Files as people and editors really write them.

use testkit::{read, symlink, write};

use crate::support::*;

const AWKWARD: &str = "---\ntitle: notes\n---\n# Notes\n<!-- hidden -->\n\n## Key Facts\n* starred\n  * nested\n\
    * 日本語のメモ\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\n## not a heading\n```\n\n## Key Facts\n1) no final newline";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn edits_keep_the_encoding_the_line_endings_and_every_other_byte() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for save in forms {
        let home = home_with(save(AWKWARD));
        assert_undoable(&home, &["forget", &home.id_of("no final newline")]);
        home.cli(&["remember", "Café."]).ok();
        home.cli(&["pin", &home.id_of("日本語")]).ok();
        let expected = AWKWARD.replace("* 日本語のメモ\n", "* 📌 日本語のメモ\n* Café.\n");
        assert_eq!(std::fs::read(home.memory_md_path()).unwrap(), save(&expected));
    }
}

#[test]
fn removing_an_entry_does_not_run_its_neighbours_together() {
    for (before, after) in [
        ("Steps:\n1. gone\n2. two\n", "Steps:\n\n2. two\n"),
        ("- one\n```\ngone\n```\nProse.\n", "- one\n\nProse.\n"),
        ("Prose.\n- gone\n---\n", "Prose.\n\n---\n"),
        ("- one\n\ngone\n\n    code\n", "- one\n\n\n<!-- -->\n\n    code\n"),
    ] {
        let home = home_with(before);
        home.cli(&["forget", &home.id_of("gone")]).ok();
        assert_eq!(home.memory_md(), after);
        home.cli(&["undo"]).ok();
        assert_eq!(home.memory_md(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_and_its_targets_mode_stay() {
    use std::os::unix::fs::PermissionsExt;

    let home = testkit::Home::new();
    let target = home.root.join("dotfiles/memory.md");
    write(&target, "## Key Facts\n- One.\n");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o664)).unwrap();
    std::fs::create_dir_all(&home.memory).unwrap();
    symlink(&target, home.memory_md_path());
    home.cli(&["remember", "Two."]).ok();
    assert_eq!(read(&target), "## Key Facts\n- One.\n- Two.\n");
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_eq!(read(&target), "");
    assert!(home.memory_md_path().is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_topic_file_that_lives_elsewhere_is_never_taken() {
    let home = home_with("- [Guide](guide.md) — setup\n- [Same](docs/guide.md) — the linked folder\n");
    let guide = home.project.join("docs/guide.md");
    write(&guide, "The team's guide.\n");
    symlink(&guide, home.memory.join("guide.md"));
    symlink(home.project.join("docs"), home.memory.join("docs"));
    home.cli(&["forget", "--everything"]).ok();
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_eq!(read(home.memory.join("guide.md")), "The team's guide.\n");
}

#[test]
fn a_forgotten_topic_file_comes_back_in_its_own_encoding() {
    let home = home_with("- [Tax](tax.md) — rounding\n");
    let id = home.id_of("Tax");
    let bytes = utf16("\u{feff}Half to even.\r\n", u16::to_le_bytes);
    write(home.memory.join("tax.md"), &bytes);
    assert_undoable(&home, &["forget", &id]);
    home.cli(&["forget", &id]).ok();
    home.cli(&["restore", &id]).ok();
    assert_eq!(std::fs::read(home.memory.join("tax.md")).unwrap(), bytes);
}

#[test]
fn a_new_entry_is_loaded_in_an_overfull_file_and_pushes_out_no_pin() {
    let wide: String = (0..40).map(|number| format!("- {number} {}\n", "x".repeat(900))).collect();
    for rest in [format!("{}- 📌 On the last line.\n{}", notes(0..198), notes(200..230)), wide] {
        let home = home_with(format!("## Other\n{rest}"));
        assert!(home.cli(&["remember", "Use pnpm."]).ok().contains("longer than Claude Code loads"));
        assert!(loaded(&home).contains("- Use pnpm.\n"));
        assert_eq!(loaded(&home).contains('📌'), rest.contains('📌'));
        assert!(home.cli(&["show"]).ok().contains("Claude does not see the entries below"));
    }
}

#[test]
fn an_entry_pinned_by_its_heading_stays_pinned_when_it_is_moved_up() {
    let home = home_with(format!("{}# 📌 Rules\n- Never push to main.\n", notes(0..198)));
    home.cli(&["remember", "Use pnpm."]).ok();
    assert!(loaded(&home).contains("- 📌 Never push to main.\n"), "{}", home.memory_md());
}

#[test]
fn a_file_in_an_unknown_encoding_is_left_alone_and_the_other_still_works() {
    let home = home_with(b"# Notes\n- caf\xe9\n");
    write(home.global_path(), "- Be brief in replies.\n- Be brief in replies.\n");
    shows!(home.cli(&["remember", "Use pnpm."]), @"
    --- stderr
    claude-memory: ~/.claude/projects/-HOME-shop/memory/MEMORY.md is not UTF-8 (see line 2) and was left alone. Save it as UTF-8.
    --- exit 1
    ");
    for command in ["gc", "show"] {
        let output = home.cli(&[command]);
        assert!(output.failure().contains("MEMORY.md") && output.stdout.contains("lobal memory"), "{output}");
    }
    assert_eq!(read(home.global_path()), "- Be brief in replies.\n");
    assert_eq!(std::fs::read(home.memory_md_path()).unwrap(), b"# Notes\n- caf\xe9\n");
}

#[test]
fn utf_16_without_a_byte_order_mark_is_left_alone() {
    let bytes = utf16("- One.\n", u16::to_le_bytes);
    let home = home_with(&bytes);
    assert!(home.cli(&["remember", "Use pnpm."]).failure().contains("MEMORY.md is not UTF-8"));
    assert_eq!(std::fs::read(home.memory_md_path()).unwrap(), bytes);
}

#[test]
fn a_read_only_file_is_left_alone() {
    let home = home_with("- One.\n");
    testkit::make_read_only(home.memory_md_path());
    let before = markdown(&home);
    shows!(home.cli(&["forget", &home.id_of("One")]), @"
    --- stderr
    claude-memory: ~/.claude/projects/-HOME-shop/memory/MEMORY.md is read-only and was left alone. Make it writable to let memcore change it.
    --- exit 1
    ");
    assert_eq!(markdown(&home), before);
}

#[test]
fn a_topic_files_type_may_be_flat_or_nested() {
    let home = home_with("- [Tax](tax.md) — rounding\n");
    for field in ["type: feedback", "metadata:\n  type: \"feedback\""] {
        write(home.memory.join("tax.md"), format!("---\nname: tax\n{field}\n---\nBody.\n"));
        assert_eq!(home.cli(&["why", &home.id_of("Tax"), "--json"]).json()["topic_type"], "feedback");
    }
}
