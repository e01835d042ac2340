//! Makes every model call: it checks the account and the caps, counts the cost, and may start a pause.

use memagents::claude_code::account::{Account, Obstacle, Route, worker_id};
use memcore::settings::Provider;
use memcore::{Project, Settings};
use memstore::Context;
use memstore::db::Job;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::client::Client;
use crate::http::HttpModel;
use crate::model::Model;
use crate::{ActivePause, Cap, Error, Request, Result, Task, pause, schema, system_prompt};

/// Calls models for one project. A session's text is sent on the session's own account, or not at all.
pub struct Caller<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub account: Account,
    /// Whether a person, and not a program, caused the calls.
    pub attended: bool,
}

impl<'a> Caller<'a> {
    pub fn for_job(context: &'a Context, job: &'a Job, settings: &'a Settings) -> Self {
        let account = Account::from_stored(&job.provider);
        Self { context, project: &job.project, settings, account, attended: job.attended }
    }

    /// Makes the caller for work that a command does itself, and that belongs to no session.
    pub fn for_command(context: &'a Context, project: &'a Project, settings: &'a Settings) -> Self {
        let account = Account::assumed(project, &context.layout, &context.environment);
        Self { context, project, settings, account, attended: true }
    }

    /// Puts together the call that asks the task's model for an answer of the type `A`.
    pub fn request<A: JsonSchema>(&self, task: Task, input: String) -> Result<Request> {
        let (own, _) = task.settings_and_prompt(self.settings);
        Ok(Request {
            task,
            provider: own.provider,
            model: own.model.clone(),
            system_prompt: system_prompt(task, self.settings, &self.context.environment)?,
            schema: schema::schema_of::<A>().to_string(),
            input,
            timeout: std::time::Duration::from_secs(own.timeout_seconds.into()),
            max_usd: self.settings.spend.usd_per_call,
        })
    }

    /// Asks the task's model for an answer of the type `A`.
    pub fn ask<A: DeserializeOwned + JsonSchema>(&self, task: Task, input: String) -> Result<A> {
        let Self { context, settings, attended, .. } = *self;
        let request = self.request::<A>(task, input)?;
        let model = self.model(task)?;
        let (store, now) = (&context.store, context.now());
        let bytes = request.system_prompt.len() + request.input.len();
        let call = store.transaction_with(|| {
            match Cap::reached(&store.usage(now)?, task, attended, &settings.spend) {
                Some(cap) => Err(Error::Capped(cap)),
                None => Ok(store.start_call(task, attended, bytes, now)?),
            }
        })?;
        let reply = model.ask(&request);
        // A call that the provider turned away for free must not use up the day's calls.
        if reply.usd == 0.0 && reply.answer.as_ref().is_err_and(Error::stops_all_calls) {
            store.cancel_call(call)?;
        } else {
            store.finish_call(call, reply.usd)?;
        }
        context
            .log(format_args!("{task:?} call to {}: {bytes} bytes sent, ${:.4}", request.model, reply.usd));
        pause::update(context, &model.account(), &reply)?;

        let mut answer = reply.answer?;
        schema::match_enum_case(&mut answer, &schema::schema_of::<A>());
        // serde's own message would quote the answer, and the log holds no conversation text.
        serde_json::from_value(answer)
            .map_err(|_| Error::Other("its answer did not follow the schema".into()))
    }

    /// Returns the pause on this account's calls to the task's provider, if there is one now.
    pub fn active_pause(&self, task: Task) -> Result<Option<ActivePause>> {
        let Ok(model) = self.model(task) else { return Ok(None) };
        let stored = self.context.store.pause(&model.account())?;
        Ok(stored.and_then(|stored| ActivePause::at(stored, self.context.now())))
    }

    /// Fails if the task's calls cannot be made on this account.
    pub fn check_account(&self, task: Task) -> Result<()> {
        self.model(task).map(drop)
    }

    /// Returns how the client can be called on this very account, whatever `privacy.any_account` says.
    pub fn own_route(&self) -> Result<Route, Obstacle> {
        self.account.route(self.project, &self.context.layout, &self.context.environment)
    }

    /// Chooses the task's model. Only the client can be on the wrong account, since the user has named the other
    /// providers' accounts in our own settings.
    fn model(&self, task: Task) -> Result<Box<dyn Model + 'a>> {
        let (settings, environment) = (self.settings, &self.context.environment);
        Ok(match task.provider(settings) {
            Provider::Client => {
                let route = match self.own_route() {
                    Err(_) if settings.privacy.any_account => {
                        Route { fingerprint: worker_id(environment), ..Route::default() }
                    }
                    own => own.map_err(Error::Account)?,
                };
                Box::new(Client { environment, folder: self.context.layout.data(), route })
            }
            Provider::Anthropic => Box::new(HttpModel::anthropic(settings, environment)),
            Provider::OpenAi => Box::new(HttpModel::openai(settings, environment)),
        })
    }
}
