//! A key is redacted whatever stands before and after it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    memcore::redact(input);
    let (before, after) = input.split_at(input.floor_char_boundary(input.len() / 2));
    let secret = "Zq7Lm2Xv9Rt4".repeat(3);
    if !input.contains(&secret[..4]) {
        let redacted = memcore::redact(&format!("{before} ghp_{secret} {after}"));
        assert!(!redacted.contains(&secret), "{redacted}");
    }
});
