//! Secrets are planted by each way in. Each test shows that the text around them arrived, and that they did not.

mod forms;
mod injected;
mod planted;
mod review;
mod rules;
mod sync;
mod vectors;
