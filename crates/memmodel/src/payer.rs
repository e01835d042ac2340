//! Whose account a call goes on. A session's text is sent on the session's own account, or not at all.

use memagents::claude_code::account::{Account, Obstacle, Route};
use memcore::notice::Subject;
use memcore::settings::Provider;
use memcore::{Project, Settings};
use memstore::Context;
use memstore::db::{Job, Property};

use crate::Result;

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

    /// For work that a command does itself, and that belongs to no session.
    pub fn of_command(context: &Context, project: &Project) -> Self {
        let account = Account::assumed(project, &context.layout, &context.environment);
        Self { project: project.clone(), account, attended: true }
    }

    /// Whatever `privacy.any_account` says.
    pub fn own_route(&self, context: &Context) -> Result<Route, Obstacle> {
        self.account.route(&self.project, &context.layout, &context.environment)
    }
}

/// How a call to this provider may be made for this payer.
pub fn route(
    context: &Context,
    payer: &Payer,
    provider: Provider,
    settings: &Settings,
) -> Result<Route, Obstacle> {
    // The user has named the other providers' accounts in our own settings.
    if provider != Provider::Client {
        return Ok(Route::default());
    }
    let own = payer.own_route(context);
    let any = || Route {
        fingerprint: memagents::claude_code::account::worker_id(&context.environment),
        ..Route::default()
    };
    own.or_else(|obstacle| settings.privacy.any_account.then(any).ok_or(obstacle))
}

/// Tells the user once for each cause. A job of another account needs no notice, since that has its own worker.
pub fn report_obstacle(context: &Context, obstacle: Obstacle, project: &Project) -> Result<()> {
    let told = Property::named(format_args!("told of account {}", obstacle.mark()));
    if obstacle != Obstacle::OtherAccount && context.store.set_property(None, &told, true)? {
        let message = format!(
            "memcore has not learnt from a session in {}, since {obstacle}. {}",
            project.name(),
            obstacle.advice()
        );
        context.log(&message);
        Subject::general(&format!("account-{}", obstacle.mark())).post(&context.layout, &message)?;
    }
    Ok(())
}
