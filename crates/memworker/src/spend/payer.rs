//! Whose account a call goes on. A session's text is sent on the session's own account, or not at all.

use memcore::account::{Account, Obstacle, Route};
use memcore::notice::Subject;
use memcore::settings::Provider;
use memcore::{Project, Settings};

use crate::store::Job;
use crate::{Context, Result};

const TOLD: &str = "told of account ";

#[derive(Clone)]
pub(crate) struct Payer {
    pub project: Project,
    pub account: Account,
}

impl Payer {
    pub fn of_job(job: &Job) -> Self {
        Self { project: job.project.clone(), account: Account::from_stored(&job.provider) }
    }

    /// For work that a command does itself, and that belongs to no session.
    pub fn of_command(context: &Context, project: &Project) -> Self {
        let account = Account::assumed(project, &context.layout, &context.environment);
        Self { project: project.clone(), account }
    }

    /// Runs `work`, whose model calls go on this account. Outside of this, no call to the client is made.
    pub fn pays_for<T>(self, context: &Context, work: impl FnOnce() -> T) -> T {
        let earlier = context.payer.replace(Some(self));
        let result = work();
        context.payer.replace(earlier);
        result
    }

    /// Whatever `privacy.any_account` says.
    pub fn own_route(&self, context: &Context) -> Result<Route, Obstacle> {
        self.account.route(&self.project, &context.layout, &context.environment)
    }
}

/// How a call to this provider may be made for the present payer.
pub(crate) fn route(context: &Context, provider: Provider, settings: &Settings) -> Result<Route, Obstacle> {
    // The user has named the other providers' accounts in our own settings.
    if provider != Provider::Client {
        return Ok(Route::default());
    }
    let own = context.payer.borrow().as_ref().ok_or(Obstacle::OtherAccount)?.own_route(context);
    let any = || Route { fingerprint: context.environment.provider_hash(), ..Route::default() };
    own.or_else(|obstacle| settings.privacy.any_account.then(any).ok_or(obstacle))
}

/// Tells the user once for each cause. A job of another account needs no notice, since that has its own worker.
pub(crate) fn report_obstacle(context: &Context, obstacle: Obstacle, project: &Project) -> Result<()> {
    let told = format!("{TOLD}{}", obstacle.mark());
    if obstacle != Obstacle::OtherAccount && context.store.counter(None, &told)? == 0 {
        let message = format!(
            "memcore has not learnt from a session in {}, since {obstacle}. {}",
            project.name(),
            obstacle.advice()
        );
        context.log(&message);
        Subject::general(&format!("account-{}", obstacle.mark())).post(&context.layout, &message)?;
        context.store.set_counter(None, &told, 1)?;
    }
    Ok(())
}
