//! Checks the models for search by meaning, and how much of the index they have embedded.

use memcore::Layout;
use memcore::text::count;
use memembed::Model;
use memindex::Reader;

use super::report::Report;
use crate::config::own_settings;
use crate::semantic::{self, Status};

pub fn check(report: &mut Report, layout: &Layout) {
    let Status { enabled, model, download_bytes, fault } = semantic::status(layout);
    if !enabled {
        let size = if download_bytes > 0 {
            format!(" and downloads {} MB", download_bytes / 1_000_000)
        } else {
            String::new()
        };
        return report.ok(
            "meaning",
            format!("search uses words only. `claude-memory setup --semantic` adds search by meaning{size}"),
        );
    }
    if let Some(fault) = fault {
        return report.problem("meaning", fault.cause, fault.fix);
    }
    let id = Model::embedder(own_settings(layout).semantic.model).id();
    let reader = Reader::open(&layout.search_index()).ok().flatten();
    match reader.map_or(0, |reader| reader.vectors(&id).count_pending(usize::MAX)) {
        0 => report.ok("meaning", format!("on, with {model}")),
        pending => {
            let rest = "found by words until the worker or `claude-memory index` embeds them";
            report.ok(
                "meaning",
                format!("on, with {model}. Still to be embedded: {}, {rest}", count(pending, "item")),
            );
        }
    }
}
