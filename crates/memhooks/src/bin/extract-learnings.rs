//! Stop and StopFailure: tells the worker that the session has grown. That alone causes no model call.

use memagents::Response;
use memagents::spool::Event;

fn main() {
    memhooks::run("extract-learnings", |hook| {
        hook.hand_over(Event::Changed, &hook.settings());
        Response::Nothing
    });
}
