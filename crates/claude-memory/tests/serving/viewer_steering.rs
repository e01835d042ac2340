//! Rules and the review queue in the viewer.

use serde_json::json;
use testkit::{Home, Task};

use crate::viewer_client::Viewer;

#[test]
fn a_rule_shows_its_record_and_stops_holding_when_it_is_switched_off() {
    let home = Home::new();
    home.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}});
    let is_held = || home.session().hook("tool-guard", "PreToolUse", call.clone()).ok().contains("deny");
    let viewer = Viewer::start(&home);
    for (on, state, held) in [(true, "on", 1), (false, "off", 1), (true, "on", 2)] {
        assert_eq!(
            viewer.change(json!({"action": "switch_rule", "id": home.id_of("pnpm"), "on": on})).0,
            200
        );
        assert_eq!(is_held(), on);
        let rule = viewer.get("rules")["rules"][0].take();
        assert_eq!(json!([rule["state"], rule["held"], rule["followed"]]), json!([state, held, held]));
    }
}

#[test]
fn a_proposal_shows_its_evidence_and_diff_and_is_decided_once() {
    let home = Home::new();
    home.write_memory_md("- Staging listens on port 8443.\n");
    home.cli(&["config", "set", "learning.review", "true"]).ok();
    home.answer_operations(
        Task::Learn,
        json!([
            {"op": "supersede", "entry": "e1", "text": "Staging listens on port 9443.", "evidence": "Staging now listens on port 9443"},
            {"op": "add", "kind": "feedback", "text": "Always use pnpm.", "evidence": "We always use pnpm"},
        ]),
    );
    home.hold_session("Staging now listens on port 9443, we moved it from 8443. We always use pnpm.");
    let viewer = Viewer::start(&home);
    let proposals = viewer.get("review")["proposals"].take();
    let [replace, add] = ["replace", "add"]
        .map(|action| proposals.as_array().unwrap().iter().find(|one| one["action"] == action).unwrap());
    assert_eq!(
        replace["diff"],
        json!([["same", "Staging listens on port "], ["removed", "8443."], ["added", "9443."]])
    );
    assert!(add["diff"].is_null() && add["origin"]["evidence"].as_str().unwrap().contains("always use pnpm"));

    let accept =
        json!({"action": "accept", "ids": [replace["id"]], "text": "Staging listens on port 9443 now."});
    let reject = json!({"action": "reject", "ids": [add["id"]]});
    assert_eq!(
        [&accept, &reject, &accept, &reject].map(|one| viewer.change(one.clone()).0),
        [200, 200, 400, 400]
    );
    assert_eq!(home.memory_md(), "- Staging listens on port 9443 now.\n");
    assert_eq!(viewer.get("review")["proposals"], json!([]));
}
