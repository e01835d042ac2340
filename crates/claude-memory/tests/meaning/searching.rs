//! What a search finds with the models, and what it must not lose to them.

use insta::assert_snapshot;
use testkit::Home;

use crate::{ABOUT_REFUND, REFUND, add_backlog, embed, home_with, search, texts};

#[test]
fn a_question_in_other_words_finds_its_answer_only_while_meaning_is_on() {
    let home = home_with(&[REFUND]);
    assert_eq!(texts(&home, &[ABOUT_REFUND]), [REFUND]);
    assert_eq!(texts(&home, &["--rerank", ABOUT_REFUND]), [REFUND]);
    assert_eq!(texts(&home, &["penguins swimming under antarctic ice"]), [""; 0]);
    home.cli(&["config", "set", "semantic.enabled", "false"]).ok();
    assert_snapshot!(home.cli(&["search", "--rerank", ABOUT_REFUND]), @r"
    Nothing found in this project. --all searches every project.
    --- stderr
    claude-memory: this search used words only, and the hits are not reranked. `claude-memory setup --semantic` turns on search by meaning.
    ");
}

#[test]
fn identifiers_phrases_and_exact_text_give_what_they_give_by_words() {
    let home = home_with(&[
        "The call failed with ECONNRESET in retry_policy.rs, far down in a long log about fonts and colours.",
        "The policy is to retry a request when the connection is reset.",
        "We try again when the network drops, up to three times.",
    ]);
    let queries: [&[&str]; 5] = [
        &["retry_policy.rs"],
        &["retryPolicy"],
        &["\"connection is reset\""],
        &["\"connection is reset\" network"],
        &["--exact", "retry a request"],
    ];
    let all =
        |options: &[&str]| queries.map(|query| search(&home, &[options, query].concat())["hits"].take());
    let (fused, reranked) = (all(&[]), all(&["--rerank"]));
    assert!(texts(&home, &["ECONNRESET"])[0].contains("ECONNRESET"));
    assert!(texts(&home, &["--rerank", "ECONNRESET"])[0].contains("ECONNRESET"));
    home.configure("");
    assert!(fused.iter().all(|hits| hits[0].is_object()));
    assert_eq!([&fused, &reranked], [&all(&[]); 2]);
}

#[test]
fn a_quotation_and_a_keyword_come_before_what_only_means_the_same() {
    let quoted = "Unrelated notes on fonts, kerning and print margins. We return the money after a week. More on \
        colour profiles, paper weight, a refund and the binding of brochures.";
    let home = home_with(&[REFUND, quoted, "After a week we return the money."]);
    for options in [&[][..], &["--rerank"]] {
        for query in ["we return the money after a week", "refund"] {
            let found = texts(&home, &[options, &[query]].concat());
            assert!(found[0] == quoted && found.len() > 1, "{options:?} {query}: {found:?}");
        }
    }
}

#[test]
fn the_filters_hold_for_hits_by_meaning() {
    let home = Home::with_meaning();
    home.session_in(home.root.join("other")).claude(REFUND);
    embed(&home);
    assert_eq!(texts(&home, &["--all", ABOUT_REFUND]), [REFUND]);
    home.shift_clock(3 * 24 * 3600);
    for options in [&[][..], &["--all", "--kind", "memory"], &["--all", "--since", "today"]] {
        assert_eq!(texts(&home, &[options, &[ABOUT_REFUND]].concat()), [""; 0], "{options:?}");
    }
}

#[test]
fn the_snippet_is_from_the_part_that_is_closest() {
    let long = format!("{}\n\n{REFUND}", "The header uses a serif font with wide spacing. ".repeat(14));
    assert_eq!(search(&home_with(&[&long]), &[ABOUT_REFUND])["hits"][0]["snippet"], REFUND);
}

#[test]
fn reranking_puts_the_answer_before_the_complaint() {
    let [complaint, answer] = [
        "The export is slow, and nobody knows why.",
        "The export is slow because it loads every order into memory.",
    ];
    let home = home_with(&[complaint, answer]);
    let first =
        |options: &[&str]| texts(&home, &[options, &["--limit", "1", "what makes the export slow"]].concat());
    assert_eq!([first(&[]), first(&["--rerank"])], [[complaint], [answer]]);
}

#[test]
fn a_rare_name_or_a_pasted_line_keeps_its_place_though_it_stands_in_code() {
    let config = "Here is the whole file.\n```\nWEBHOOK_SIGNING_TTL = 900\nthread panicked: lease renewal refused by coordinator\n```";
    let home = home_with(&[
        config,
        "The signing token of a webhook has a TTL, and its value is set to one hour.",
        "The coordinator refused the lease because the renewal came late.",
    ]);
    for options in [&[][..], &["--rerank"]] {
        for query in ["what is WEBHOOK_SIGNING_TTL here", "lease renewal refused by coordinator"] {
            assert_eq!(texts(&home, &[options, &[query]].concat())[0], config, "{options:?} {query}");
        }
    }
}

#[test]
fn the_english_model_finds_nothing_alike_in_other_scripts() {
    let home =
        home_with(&["ขอบคุณมากครับ ทุกอย่างเรียบร้อย", "🎉🎉🎉🎉🎉🎉🎉🎉", "Спасибо, всё работает отлично."]);
    for query in ["数据库连接池", "пул соединений базы"] {
        let found = search(&home, &[query]);
        assert!(
            found["hits"][0].is_null() && found["warnings"][0].as_str().unwrap().contains("multilingual"),
            "{found}"
        );
    }
    home.cli(&["remember", "永远不要删除生产数据库"]).ok();
    assert_eq!(home.cli(&["remember", "--json", "提交之前先跑测试"]).json().get("similar"), None);
}

#[test]
fn a_typo_still_gets_its_spelling_beside_hits_by_meaning() {
    let found = search(&home_with(&[]), &["pasword"]);
    assert_eq!(found["suggestion"], "passwords");
}

#[test]
fn what_is_not_embedded_yet_keeps_its_place_by_words() {
    let home =
        home_with(&[REFUND, "The courier collects each parcel at noon from the back door of the warehouse."]);
    let new = "A lost parcel is replaced once the courier confirms the loss.";
    add_backlog(&home, 20);
    home.session().claude(new);
    assert_eq!(texts(&home, &["what happens when the courier has lost a parcel"])[0], new);
    assert_eq!(texts(&home, &[ABOUT_REFUND])[0], REFUND);
    assert_eq!(embed(&home), 21);
}

#[test]
fn a_search_embeds_the_few_items_that_are_new() {
    let home = home_with(&[]);
    home.write_memory_md(format!("- {REFUND}\n"));
    assert_eq!(texts(&home, &[ABOUT_REFUND]), [REFUND]);
    assert_eq!(embed(&home), 0);
}
