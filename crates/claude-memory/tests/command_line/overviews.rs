//! What `stats`, `config list` and `doctor` lead with.

use insta::assert_snapshot;
use memcore::settings::KEYS;
use testkit::Home;

#[test]
fn stats_in_an_empty_home_says_how_to_start() {
    assert_snapshot!(Home::new().cli(&["stats"]), @"
    Project      ~/shop
    Searchable   no sessions yet. `claude-memory index` reads any earlier ones.
    Rules        none yet. `claude-memory rules suggest` proposes some.
    Notes given  none in the last 30 days
    Spend today  $0.00 of $2.00, 0 of 60 calls

    Memory       no entries yet
                 ~/.claude/projects/-HOME-shop/memory/MEMORY.md
    Global       no entries yet
                 ~/.claude/rules/global-memory.md
    Queue        empty
    ");
}

#[test]
fn stats_counts_what_was_done_and_an_ordinary_limit_is_no_warning() {
    let home = Home::new();
    home.configure("learning.enabled = false\npreferences.max_sessions = 1\n");
    let sessions = ["Amounts are cents.", "Dates are in UTC.", "Names are lower case."].map(|words| {
        let mut session = home.session();
        session.start();
        session.exchange(words).end();
        home.settle();
        session.id.to_string()
    });
    home.cli(&["forget", "--session", &sessions[0]]).ok();
    let stats = home.cli(&["stats", "--json"]).json();
    assert_eq!((&stats["searchable_sessions"], &stats["recent"]["briefs"]), (&2.into(), &3.into()));
    assert!(home.cli(&["stats"]).ok().contains("Notes given  3 at a session's start\n"));
    assert_eq!(stats["warnings"], serde_json::json!([]));
    assert!(home.cli(&["preferences"]).stderr.contains("preferences.max_sessions = 1"));

    home.shift_clock(31 * 24 * 3600);
    assert!(home.cli(&["stats"]).ok().contains("none in the last 30 days"));
}

#[test]
fn config_list_leads_with_what_was_changed_and_its_json_is_whole() {
    let home = Home::new();
    assert!(home.cli(&["config"]).ok().starts_with("# You have changed no settings."));
    home.configure("git.days = 3\nspend.usd_per_day = 5\n");
    assert_snapshot!(home.cli(&["config", "list"]), @r#"
    # Changed
    git.days = 3                                       # global file ~/.claude/memcore/config.toml
    spend.usd_per_day = 5.0                            # global file ~/.claude/memcore/config.toml

    # Main settings, at their defaults
    learning.enabled = true          # Have a model learn entries from your sessions
    learning.review = false          # Make each learnt entry wait until you accept it
    learning.model = "sonnet"        # The model for this task, such as `sonnet`
    session_start.max_tokens = 750   # The size limit of the brief
    recall.enabled = true            # Add notes from earlier work to a prompt that they help with
    rules.enabled = true             # Let rules and lessons hold tool calls
    semantic.enabled = false         # Search by meaning as well as by words
    history.enabled = true           # Store conversations, so that they can be searched
    privacy.excluded_projects = []   # Store and send nothing from the projects in these folders

    # `claude-memory config set KEY VALUE` changes one, and --all lists every setting.
    "#);
    assert_eq!(home.cli(&["config", "list", "--all"]).ok().lines().count(), KEYS.len());
    assert_eq!(
        home.cli(&["config", "list", "--json"]).json()["settings"].as_array().unwrap().len(),
        KEYS.len()
    );
}

#[test]
fn doctor_shows_real_paths_unless_the_report_is_to_be_shared() {
    let home = Home::new();
    let folder = |arguments: &[&str]| {
        let report: serde_json::Value = serde_json::from_str(&home.cli(arguments).stdout).unwrap();
        let mut findings = report["findings"].as_array().unwrap().iter();
        findings.find(|finding| finding["check"] == "memory folder").unwrap()["detail"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(std::path::Path::new(&folder(&["doctor", "--json"])), home.memory);
    assert_eq!(
        folder(&["doctor", "--json", "--share"]).replace('\\', "/"),
        "~/.claude/projects/-HOME-shop/memory"
    );
    let name = home.root.file_name().unwrap().to_str().unwrap();
    assert!(
        home.cli(&["doctor"]).stdout.contains(name)
            && !home.cli(&["doctor", "--share"]).stdout.contains(name)
    );
}
