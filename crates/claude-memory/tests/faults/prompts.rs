//! Faults that only the wording of the prompt guards against.

use testkit::{Home, Task};

#[test]
fn the_model_is_told_that_a_one_off_request_is_no_rule_and_that_nothing_is_a_good_answer() {
    let home = Home::new();
    home.hold_session("Skip the tests this time.");
    let prompt = home.calls(Task::Learn)[0].system_prompt.to_lowercase();
    assert!(prompt.contains("one-off") && prompt.contains("empty"), "{prompt}");
    assert!(!home.memory_md_path().exists());
}
