//! Clean-up, editing and accounting, through the real binaries.

mod accounting;
mod any_markdown;
mod chosen_folder;
mod clean_up;
mod commands;
mod concurrency;
mod duplicates;
mod forgetting;
mod properties;
mod purging;
mod scheduling;
mod staleness;
mod support;

testkit::every_file_is_declared!();
