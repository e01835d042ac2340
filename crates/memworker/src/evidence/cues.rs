//! The words that show what a sentence does: agree, point back, lay down a rule, or take one back.
//!
//! Each list covers English and a few other widely used languages. A cue only ever lets an operation
//! through, so a language that is missing costs a refusal and no wrong entry.

use memcore::text;

const AGREES: &str = "yes,yeah,yep,yup,y,ok,okay,sure,agreed,agree,exactly,correct,absolutely,definitely,please do,\
do that,do it,do so,go ahead,go for it,sounds good,good idea,lgtm,perfect,ja,genau,gerne,oui,d accord,sí,si,sì,vale,sim,\
tak,evet,да,давай,так,نعم,כן,हाँ,好,是,对,對,可以,行,はい,うん,お願い,네,예,응,좋아,좋아요";
const POINTS_BACK: &str = "that,this,it,those,these,them,option,first,second,third,latter,former,both,one,go with,\
1,2,3,4,a,b,c,no,nope,not,never,why,again,das,nein,nicht,non,ça,eso,isso,não,нет,это,不,这,那,それ,いいえ,그렇게,아니";
const STANDS: &str = "always,never,every,everywhere,anywhere,whenever,any,all,each,ever,from now,future,going forward,\
general,generally,globally,global,default,rule,remember,prefer,preference,i like,i hate,i want,i use,i am,i m,my,\
do not,don,dont,stop,avoid,no more,not,no,only,instead,immer,nie,niemals,allen,jedem,überall,künftig,ab jetzt,toujours,\
jamais,tous,désormais,siempre,nunca,todos,sempre,mai,tutti,altijd,nooit,zawsze,nigdy,всегда,никогда,всех,впредь,завжди,\
ніколи,دائما,أبدا,תמיד,总是,始终,永远,一直,以后,所有,一律,不要,禁止,必须,常に,いつも,必ず,今後,すべて,全て,絶対,항상,언제나,절대,앞으로,모든";
const TAKES_BACK: &str = "not,no,never,dont,stop,stopped,anymore,longer,forget,drop,dropped,remove,removed,delete,deleted,\
archive,ignore,scrap,gone,obsolete,outdated,wrong,instead,now,fine,free,retire,retired,used to";
const CHANGES: &str = "switch,switched,move,moved,migrate,migrated,replace,replaced,change,changed,instead,now,\
actually,anymore,longer";
const ASKS: &str = "can you,could you,would you,will you";

const ENGLISH: &str =
    "the,to,and,you,is,are,with,for,of,we,it,not,that,this,use,always,never,when,before,can,please";
/// Words that name no subject, in the languages that have spaces and are not English.
pub(super) const OTHER_FUNCTION_WORDS: &str = "der,die,das,und,ist,nicht,mit,fur,wir,ich,du,bitte,ein,eine,den,dem,zu,auf,\
von,immer,nie,kannst,le,la,les,et,est,pas,avec,pour,nous,je,tu,une,des,dans,que,toujours,jamais,el,los,las,es,con,para,por,\
una,en,de,siempre,nunca,nao,com,sempre,il,che,di,het,een,niet,и,в,не,на,что,с,это,как,для,по";

pub(super) fn agrees(message: &str) -> bool {
    // Later in a message, "ok" and "right" are about something else.
    let opening = text::words(message).into_iter().take(4).collect::<Vec<_>>().join(" ");
    has_any(&opening, AGREES) && !has_any(&opening, "no,not,never,nein,nicht,non,нет,不")
}

/// Whether the words can only be understood together with the message before them.
pub(super) fn points_back(words: &str) -> bool {
    has_any(words, AGREES) || has_any(words, POINTS_BACK)
}

/// Whether the words are meant to hold beyond the task at hand.
pub(super) fn stands(words: &str) -> bool {
    has_any(words, STANDS)
}

pub(super) fn takes_back(words: &str) -> bool {
    has_any(words, TAKES_BACK) || is_other_language(words)
}

pub(super) fn changes(words: &str) -> bool {
    has_any(words, CHANGES) || is_other_language(words)
}

pub(super) fn asks(words: &str) -> bool {
    words.contains(['?', '？']) || has_any(words, ASKS)
}

/// Whether the text is plainly not in English.
pub(super) fn is_other_language(text: &str) -> bool {
    let words = text::words(text);
    let count = |list: &str| words.iter().filter(|word| list.split(',').any(|known| known == *word)).count();
    count(OTHER_FUNCTION_WORDS) + words.iter().filter(|word| !word.is_ascii()).count() > count(ENGLISH)
}

pub(super) fn has_any(text: &str, cues: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text::words(text).join(" "));
    let text = spaced(text);
    cues.split(',').any(|cue| text.contains(&spaced(cue)))
}
