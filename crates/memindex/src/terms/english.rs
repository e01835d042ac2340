//! Lists the English words that search treats specially.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// The stems of words that come up in any coding conversation and name no subject.
const GENERIC_STEMS: &str = "\
abl actual add agre ahead alreadi alright alway anoth anyth ask awesom back bad base believ better bit \
branch build carri case chang check claud clean code come comment commit complet continu cool correct creat \
current decid differ discuss earlier easi els end enough error even ever everyth exact exampl explain fail \
feel file find fine finish first fix follow full get give go good great guess happen hello help hey hi hmm \
idea implement instead issu keep know last let lgtm like lint linter look lot make mani mayb md mean merg move much need \
never new next nice nope noth ok okay one open outcom part perfect place plan pleas possibl pr probabl problem \
proceed proper push put question quick rather read readi readm real realli reason recal rememb remind remov result retri \
revert review right run say see seem set show simpl sinc singl solv someth sorri sound start step still stop \
stuff sure take talk tell test thank thing think thought typo time today tri understand undo updat use user wait want \
way well whole without work write wrong yeah yep yes yet";

/// Each verb, then its irregular forms. Forms that are also other words, such as `left`, are not here.
const IRREGULAR_VERBS: &str = "become became,begin began begun,break broke broken,bring brought,build built,\
buy bought,catch caught,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,\
feel felt,find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,\
go went gone goes,grow grew grown,hang hung,hear heard,hide hid hidden,hold held,keep kept,know knew known,learn learnt,\
lose lost,make made,mean meant,meet met,override overrode overridden,overwrite overwrote overwritten,pay paid,\
rebuild rebuilt,rewrite rewrote rewritten,run ran,say said,see saw seen,sell sold,send sent,show shown,sleep slept,\
speak spoke spoken,spend spent,take took taken,teach taught,tell told,think thought,throw threw thrown,\
understand understood,win won,write wrote written";

/// Tells whether a term comes up in any coding conversation.
pub fn is_generic(term: &str) -> bool {
    static STEMS: LazyLock<HashSet<&str>> = LazyLock::new(|| GENERIC_STEMS.split(' ').collect());
    STEMS.contains(term)
}

pub(super) fn base_form(word: &str) -> &str {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let verbs = IRREGULAR_VERBS.split(',').filter_map(|verb| verb.split_once(' '));
        verbs.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    BASES.get(word).copied().unwrap_or(word)
}

pub(super) fn irregular_forms(term: &str) -> impl Iterator<Item = &str> {
    let verbs = IRREGULAR_VERBS.split(',').filter_map(|verb| verb.split_once(' '));
    verbs.filter(move |(base, _)| base.starts_with(term)).flat_map(|(_, forms)| forms.split(' '))
}
