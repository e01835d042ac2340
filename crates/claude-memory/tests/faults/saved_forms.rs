//! A memory file reads the same however it was saved, and stays in that form.

use testkit::Home;

const PLAIN: &str = "# Memory\n\n## Key Facts\n- Staging is on 8443.\n- 📌 Never touch vendor.\n";

/// The entries' ids and pins, and the file's bytes after one more is added.
fn outcome(saved: Vec<u8>) -> (Vec<String>, Vec<u8>) {
    let home = Home::new();
    home.write_memory_md(saved);
    let shown = home.cli(&["show", "project", "--json"]).json();
    let entries = shown["files"][0]["entries"].as_array().unwrap().iter();
    let entries = entries.map(|entry| format!("{} {}", entry["id"], entry["pinned"])).collect();
    home.cli(&["remember", "--kind", "fact", "Invoices are numbered by year."]).ok();
    (entries, std::fs::read(home.memory_md_path()).unwrap())
}

#[test]
fn line_endings_encodings_spaces_and_the_case_of_headings_do_not_matter() {
    let (entries, edited) = outcome(PLAIN.into());
    assert_eq!(entries.len(), 2);
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.replace("Facts\n", "Facts \t\n").replace("8443.", "8443.  ").into(),
        |text| text.replace("Key Facts", "KEY FACTS").into(),
    ];
    for (number, save) in forms.into_iter().enumerate() {
        assert_eq!(
            outcome(save(PLAIN)),
            (entries.clone(), save(str::from_utf8(&edited).unwrap())),
            "form {number}"
        );
    }
}
