//! Names what each system is asked about another process.

/// A fact about a process. In the lists of arguments and variables, a zero byte follows each item.
#[derive(Clone, Copy)]
pub(crate) enum ProcessInfo {
    Program,
    Arguments,
    Variables,
}
