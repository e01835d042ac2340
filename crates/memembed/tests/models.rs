//! The real models give the results that they are known to give.

use memcore::settings::EmbeddingModel::{English, Multilingual};
use memembed::{Embedder, Model, Reranker, Threads};
use testkit::converted_models;

#[track_caller]
fn assert_close(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn cosines_are_those_of_the_unquantised_model_in_onnxruntime() {
    let embedder = Embedder::load(English, &converted_models(English), Threads::One).unwrap();
    let rule = embedder.embed_one("Run the tests before committing.");
    for (text, cosine) in [
        ("Always make sure the test suite passes before you commit.", 0.829),
        ("Tests live in the tests folder.", 0.499),
        ("The logo is blue.", -0.055),
    ] {
        assert_close(rule.cosine(&embedder.embed_one(text)), cosine, 0.02);
    }
}

#[test]
fn a_vector_does_not_depend_on_its_batch_or_on_the_threads() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = |length| {
        String::from_iter(
            (0..length).map(|_| random.choice("abcde fg, é".chars().collect::<Vec<_>>()).unwrap()),
        )
    };
    let texts = [0, 1, 9, 5_000, 40, 3, 150, 150, 20].map(&mut text);
    let [one, all] = [Threads::One, Threads::All]
        .map(|threads| Embedder::load(English, &converted_models(English), threads).unwrap());
    let together = all.embed(texts.iter().map(String::as_str));
    assert_eq!(together, texts.each_ref().map(|text| one.embed_one(text)));
    assert_eq!(all.embed([]), []);
}

#[test]
fn the_reranker_gives_the_logits_of_its_model_card() {
    let reranker =
        Reranker::load(Model::reranker(English).unwrap(), &converted_models(English), Threads::One).unwrap();
    let passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ];
    let logits = reranker.score("How many people live in Berlin?", passages);
    assert_close(logits[0], 8.607, 0.3);
    assert_close(logits[1], -4.320, 0.3);
}

#[test]
#[ignore = "downloads the multilingual model, which is 480 MB"]
fn the_multilingual_model_puts_translations_together() {
    let embedder = Embedder::load(Multilingual, &converted_models(Multilingual), Threads::One).unwrap();
    let english = embedder.embed_one("The database is too slow.");
    for translation in ["Die Datenbank ist zu langsam.", "数据库太慢了。", "База данных слишком медленная."]
    {
        assert!(english.cosine(&embedder.embed_one(translation)) > 0.8, "{translation}");
    }
    assert!(english.cosine(&embedder.embed_one("Das Logo ist blau.")) < 0.3);
}
