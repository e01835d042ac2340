//! Decides whose account a call goes on. A session's text is sent on the session's own account, or not at all.

use memagents::claude_code::account::{Account, Obstacle, Route};
use memcore::{Project, Settings};
use memstore::Context;
use memstore::db::Job;

#[derive(Clone)]
pub struct Payer {
    pub project: Project,
    pub account: Account,
    /// Whether a person, and not a program, caused the call.
    pub attended: bool,
}

impl Payer {
    pub fn of_job(job: &Job) -> Self {
        Self {
            project: job.project.clone(),
            account: Account::from_stored(&job.provider),
            attended: job.attended,
        }
    }

    /// Returns the payer of work that a command does itself, and that belongs to no session.
    pub fn of_command(context: &Context, project: &Project) -> Self {
        let account = Account::assumed(project, &context.layout, &context.environment);
        Self { project: project.clone(), account, attended: true }
    }

    /// Returns how the client can be called for this payer.
    pub(crate) fn route(&self, context: &Context, settings: &Settings) -> Result<Route, Obstacle> {
        let any = || Route {
            fingerprint: memagents::claude_code::account::worker_id(&context.environment),
            ..Route::default()
        };
        self.own_route(context).or_else(|obstacle| settings.privacy.any_account.then(any).ok_or(obstacle))
    }

    /// Returns how the client can be called on this very account, whatever `privacy.any_account` says.
    pub fn own_route(&self, context: &Context) -> Result<Route, Obstacle> {
        self.account.route(&self.project, &context.layout, &context.environment)
    }
}
