//! Chooses the model that a provider's name in the settings stands for.

use memagents::claude_code::account::Obstacle;
use memcore::Settings;
use memcore::settings::Provider;
use memstore::Context;

use crate::Payer;
use crate::client::Client;
use crate::http::HttpModel;
use crate::model::Model;

/// Fails if the call would go on another account than the payer's. That concerns only the client, since the
/// user has named the other providers' accounts in our own settings.
pub(crate) fn model<'a>(
    context: &'a Context,
    payer: &Payer,
    provider: Provider,
    settings: &'a Settings,
) -> Result<Box<dyn Model + 'a>, Obstacle> {
    let environment = &context.environment;
    Ok(match provider {
        Provider::Client => {
            Box::new(Client::new(&context.layout, environment, payer.route(context, settings)?))
        }
        Provider::Anthropic => Box::new(HttpModel::anthropic(settings, environment)),
        Provider::OpenAi => Box::new(HttpModel::openai(settings, environment)),
    })
}

/// Fails if no call to this provider could be made for this payer.
pub fn check_account(
    context: &Context,
    payer: &Payer,
    provider: Provider,
    settings: &Settings,
) -> crate::Result<()> {
    Ok(model(context, payer, provider, settings).map(drop).map_err(crate::Failure::Account)?)
}
