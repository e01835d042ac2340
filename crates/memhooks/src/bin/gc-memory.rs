//! SessionEnd: asks for a clean-up if MEMORY.md has grown too large, whoever filled it.

use memagents::Response;
use memagents::spool::Event;
use memcore::files::TextFile;
use memcore::memory::Size;

fn main() {
    memhooks::legacy_arguments::gc_memory();
    memhooks::run("gc-memory", |hook| {
        let settings = hook.settings();
        let memory = TextFile::read_text(&hook.project.memory_file()).inspect_err(|error| hook.log(error));
        // Comments count here, which saves parsing. The worker measures again without them.
        if settings.gc.automatic
            && Size::of(&memory.unwrap_or_default()).exceeds(settings.gc.due_at_session_end())
        {
            hook.send_to_worker(Event::CleanUpDue, &settings);
        }
        Response::Nothing
    });
}
