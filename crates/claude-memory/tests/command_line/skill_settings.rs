//! The `memory-config` skill advises only settings that exist, with values that they take.

use memcore::settings::{Key, TABLES};

#[test]
fn each_setting_in_the_skill_can_be_set() {
    let skill = include_str!("../../../../skills/memory-config/SKILL.md");
    let is_setting = |code: &&str| {
        code.split_once('.').is_some_and(|(start, _)| TABLES.iter().any(|(table, _)| *table == start))
    };
    let settings: Vec<&str> = skill.split('`').skip(1).step_by(2).filter(is_setting).collect();
    assert!(settings.contains(&"learning.review true"), "{settings:?}");
    for setting in settings {
        let (name, value) = setting.split_once(' ').unwrap_or((setting, ""));
        let key = Key::named(name).unwrap();
        assert!(["", "URL"].contains(&value) || key.parse(value).is_ok(), "{setting}");
    }
}
