//! Stop and StopFailure: tells the worker that the session has grown. That alone causes no model call.

use memagents::Response;
use memagents::spool::Event;

fn main() {
    memhooks::run_reporting("extract-learnings", |hook| {
        hook.send_to_worker(Event::Changed, &hook.settings());
        Response::Nothing
    });
}
