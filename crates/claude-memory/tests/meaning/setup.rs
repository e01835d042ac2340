//! `setup --semantic`, against a stand-in for Hugging Face on loopback.

use insta::assert_snapshot;
use memcore::settings::EmbeddingModel::English;
use serde_json::json;
use testkit::server::{Request, Response, Server};
use testkit::{Home, converted_models, files_in, published_models, write};

use crate::{ABOUT_REFUND, REFUND, embed, texts};

const CUT_AT: usize = 30_000_000;

/// Returns the whole file that is asked for, and where the request wants it to start.
fn asked_for(request: &Request) -> (Vec<u8>, usize) {
    let parts: Vec<&str> = request.target.split('/').collect();
    let bytes = std::fs::read(published_models(English).join(parts[2]).join(parts[5])).unwrap();
    let range = request.headers.lines().find_map(|line| line.strip_prefix("range: bytes="));
    (bytes, range.unwrap().trim_end_matches('-').parse().unwrap())
}

fn whole(request: &Request) -> Response {
    let (mut bytes, start) = asked_for(request);
    Response::Bytes(206, bytes.split_off(start), 0)
}

fn with_hub(respond: impl FnMut(&Request) -> Response + Send + 'static) -> (Home, Server) {
    published_models(English);
    let (home, hub) = (Home::new(), Server::start(respond));
    home.set("HF_ENDPOINT", &hub.url);
    (home, hub)
}

fn is_on(home: &Home) -> bool {
    home.cli(&["setup", "--json"]).json()["semantic"]["enabled"] == true
}

fn model_files(home: &Home) -> Vec<String> {
    files_in(&home.models()).iter().map(|path| testkit::relative(path, &home.models())).collect()
}

#[test]
fn it_says_what_it_fetches_and_fetches_it_once_and_only_when_asked() {
    let (home, hub) = with_hub(whole);
    home.session().claude(REFUND);
    let offers = [&["setup", "--yes"][..], &["doctor"]].map(|command| home.cli(command).stdout);
    assert!(
        offers.iter().all(|text| text.contains("setup --semantic") && text.contains("182 MB")),
        "{offers:?}"
    );
    assert_eq!(
        (embed(&home), texts(&home, &["--rerank", ABOUT_REFUND]).len(), hub.requests().len()),
        (0, 0, 0)
    );

    let output = home.cli(&["setup", "--semantic"]).to_string().replace(&hub.url, "HUB");
    assert_snapshot!(output.split("\n\n").next().unwrap(), @"
    Downloading 182 MB from HUB to ~/.claude/memcore/models:
      sentence-transformers/all-MiniLM-L6-v2, revision 1110a243, 91 MB
      cross-encoder/ms-marco-MiniLM-L6-v2, revision 233902d2, 91 MB
    The models run on this machine, and none of your text leaves it.
    From the next session on, your stored conversations are prepared for this in the background. `claude-memory index` does it now.
    ");
    assert_snapshot!(Vec::from_iter(hub.requests().into_iter().map(|request| request.target)).join("\n"), @r"
    GET /sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/model.safetensors
    GET /sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/tokenizer.json
    GET /cross-encoder/ms-marco-MiniLM-L6-v2/resolve/233902d25c440f23af6f7d6e94d2946bac0bee0a/model.safetensors
    GET /cross-encoder/ms-marco-MiniLM-L6-v2/resolve/233902d25c440f23af6f7d6e94d2946bac0bee0a/tokenizer.json
    ");
    assert_eq!(model_files(&home), ["all-MiniLM-L6-v2.model", "ms-marco-MiniLM-L6-v2.model"]);
    assert_eq!((embed(&home), texts(&home, &[ABOUT_REFUND])), (1, vec![REFUND.into()]));

    assert_eq!(home.cli(&["setup", "--semantic", "--json"]).json()["semantic"]["download_bytes"], 0);
    assert_eq!(hub.requests().len(), 4);
    write(home.models().join("ms-marco-MiniLM-L6-v2.model"), "damaged");
    home.cli(&["setup", "--semantic"]).ok();
    assert!(hub.requests().len() == 6 && hub.requests()[4].target.contains("ms-marco"));
}

#[test]
fn an_interrupted_download_goes_on_from_where_it_stopped() {
    let mut requests = 0;
    let (home, hub) = with_hub(move |request| {
        requests += 1;
        match requests {
            1 => {
                let (bytes, _) = asked_for(request);
                Response::Bytes(206, bytes[..CUT_AT].to_vec(), bytes.len() - CUT_AT)
            }
            2..=4 => Response::HangUp,
            _ => whole(request),
        }
    });
    assert!(home.cli(&["setup", "--semantic"]).failure().contains("Run this again to continue"));
    assert!(!is_on(&home));
    home.cli(&["setup", "--semantic"]).ok();
    assert!(is_on(&home) && hub.requests()[4].headers.contains(&format!("range: bytes={CUT_AT}-")));
}

#[test]
fn a_redirect_is_followed_and_a_server_without_ranges_starts_over() {
    let store = Server::start(|request| Response::Bytes(200, asked_for(request).0, 0));
    let store_url = store.url.clone();
    let (home, _hub) = with_hub(move |request| {
        Response::WithHeader(
            302,
            format!("location: {store_url}{}", request.target.trim_start_matches("GET ")),
            json!(""),
        )
    });
    write(home.models().join("downloads/all-MiniLM-L6-v2/model.safetensors"), "the start");
    home.cli(&["setup", "--semantic"]).ok();
    assert!(is_on(&home) && store.requests()[0].headers.contains("range: bytes=9-"));
}

#[test]
fn a_wrong_file_or_a_refusal_is_named_and_nothing_is_turned_on() {
    let wrong = |request: &Request| Response::Bytes(206, vec![0; asked_for(request).0.len()], 0);
    let refusal = |_: &Request| Response::Json(404, json!("no"));
    let login_page = |_: &Request| Response::Json(200, json!("Log in"));
    let fail = |respond: fn(&Request) -> Response| {
        let (home, hub) = with_hub(respond);
        let message = home.cli(&["setup", "--semantic"]).failure().replace(&hub.url, "HUB");
        assert!(
            !is_on(&home) && files_in(&home.models()).iter().all(|path| path.metadata().unwrap().len() == 0)
        );
        message
    };
    assert_snapshot!([wrong, refusal, login_page].map(fail).concat(), @r"
    claude-memory: model.safetensors of all-MiniLM-L6-v2 could not be downloaded from HUB (it does not match its checksum). It was deleted. Run this again.
    claude-memory: model.safetensors of all-MiniLM-L6-v2 could not be downloaded from HUB (the server answered 404 Not Found). Check your proxy and HF_ENDPOINT, or try again later. Without a network, use --from.
    claude-memory: model.safetensors of all-MiniLM-L6-v2 could not be downloaded from HUB (the server offered a file of another size). Check your proxy and HF_ENDPOINT, or try again later. Without a network, use --from.
    ");
}

#[test]
fn a_folder_of_converted_or_of_published_models_serves_with_no_network() {
    for folder in [converted_models(English), published_models(English)] {
        let (home, hub) = with_hub(whole);
        home.session().claude(REFUND);
        home.cli(&["setup", "--semantic", "--from", folder.to_str().unwrap()]).ok();
        assert_eq!(
            (texts(&home, &["--rerank", ABOUT_REFUND]), hub.requests().len()),
            (vec![REFUND.into()], 0)
        );
    }
}

#[test]
fn a_folder_that_will_not_do_is_refused_with_what_it_needs() {
    let home = Home::new();
    write(home.root.join("empty/notes.txt"), "");
    write(home.root.join("damaged/all-MiniLM-L6-v2.model"), "damaged");
    write(home.root.join("changed/all-MiniLM-L6-v2/model.safetensors"), "changed");
    let fail = |name| home.cli(&["setup", "--semantic", "--from", &format!("../{name}")]).failure();
    assert_snapshot!(["nowhere", "empty", "damaged", "changed"].map(fail).concat(), @r"
    claude-memory: ../nowhere is not a folder. Give a copy of memcore/models from a machine that has run `setup --semantic`.
    claude-memory: ../empty does not have the model all-MiniLM-L6-v2. Copy all-MiniLM-L6-v2.model from memcore/models on a machine that has run `setup --semantic`, or put model.safetensors and tokenizer.json of sentence-transformers/all-MiniLM-L6-v2 (revision 1110a243fdf4706b3f48f1d95db1a4f5529b4d41) in ../empty/all-MiniLM-L6-v2.
    claude-memory: in ../damaged, the model all-MiniLM-L6-v2 cannot be used (its file is damaged). Copy all-MiniLM-L6-v2.model from memcore/models on a machine that has run `setup --semantic`, or put model.safetensors and tokenizer.json of sentence-transformers/all-MiniLM-L6-v2 (revision 1110a243fdf4706b3f48f1d95db1a4f5529b4d41) in ../damaged/all-MiniLM-L6-v2.
    claude-memory: ../changed/all-MiniLM-L6-v2/model.safetensors does not match its checksum. Copy all-MiniLM-L6-v2.model from memcore/models on a machine that has run `setup --semantic`, or put model.safetensors and tokenizer.json of sentence-transformers/all-MiniLM-L6-v2 (revision 1110a243fdf4706b3f48f1d95db1a4f5529b4d41) in ../changed/all-MiniLM-L6-v2.
    ");
    assert!(!is_on(&home));
}

#[test]
fn a_project_cannot_turn_it_on() {
    let home = Home::with_meaning();
    home.configure("");
    write(home.project.join(".claude/memcore.toml"), "[semantic]\nenabled = true\n");
    home.session().claude(REFUND);
    assert_eq!((embed(&home), texts(&home, &[ABOUT_REFUND])), (0, vec![]));
}
