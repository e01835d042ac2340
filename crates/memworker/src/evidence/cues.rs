//! Recognises by its words what a sentence does: refer back, state a rule, or revoke one.
//!
//! Each list covers English and other widely used languages. A global rule or a removal needs a cue, so
//! there a language that is missing costs a refusal and no wrong change.

use memcore::text::{self, AGREES};

const REFERS_BACK: &str = "that,this,it,those,these,them,option,first,second,third,latter,former,both,one,go with,\
1,2,3,4,a,b,c,no,nope,not,never,why,again,das,nein,nicht,non,ça,eso,isso,não,нет,это,不,这,那,それ,いいえ,그렇게,아니";
/// These say that something is meant to hold beyond the current task.
pub(super) const LASTING: &str = "always,never,every,everywhere,anywhere,whenever,ever,from now,future,going forward,\
general,generally,globally,global,by default,rule,remember,prefer,preference,i like,i hate,i use,all my,\
all of my,all projects,all repos,all your,any project,any repo,each,across,my projects,my repos,not ask,\
not forget,stop,avoid,no more,immer,nie,niemals,allen,jedem,überall,künftig,ab jetzt,ab sofort,\
grundsätzlich,toujours,jamais,tous,partout,chaque,désormais,dorénavant,siempre,nunca,todos,ningún,\
cualquier,cada,de ahora,a partir de,sempre,qualquer,mai,tutti,altijd,nooit,zawsze,nigdy,her zaman,asla,\
всегда,никогда,всех,везде,впредь,отныне,завжди,ніколи,усіх,всіх,надалі,دائما,دائمًا,دائماً,أبدا,أبدًا,\
أبداً,كل,جميع,من الآن,תמיד,हमेशा,कभी,हर,सभी,अब से,เสมอ,ทุก,ห้าม,ต่อไป,luôn,bao giờ,mọi,từ giờ,từ nay,总是,\
始终,永远,一直,以后,今后,每次,所有,任何,一律,不要,禁止,必须,常に,いつも,必ず,今後,これから,毎回,すべて,全て,絶対,항상,언제나,절대,앞으로,모든";
/// An order with one of these is about how to work, and can hold for good without saying so.
const STYLE_VERBS: &str = "answer,reply,respond,write,speak,talk,explain,use,keep,be,call me,indent,antworte,\
schreib,responde,responda,escribe,escreva,réponds,écris,отвечай,пиши,відповідай,回答,回复,答えて,대답해,답변해";
const CURRENT_TASK: &str = "this,that,these,those,here,today,for now,the";
pub(super) const CITES_OTHERS: &str =
    "says,claims,according to,suggests,recommends,sagt,dit,dice,diz,говорит,написано";
/// These say that something has ended. A bare "not" may as well restate a rule.
pub(super) const ENDS: &str = "anymore,any more,longer,no need,not need,not have to,stopped,dropped,removed,deleted,\
scrapped,gone,rid,obsolete,unnecessary,outdated,retired,used to,my mind,take back,nicht mehr,vergiss,veraltet,\
plus besoin,plus la peine,plus nécessaire,oublie,ya no,no hace falta,olvida,não precisa,não mais,esquece,\
больше не,не нужно,не надо,забудь,більше не,не треба,не потрібно,لم يعد,لم نعد,لا داعي,अब नहीं,\
ज़रूरत नहीं,जरूरत नहीं,ไม่ต้อง,เลิก,không cần,nữa,不再,不用,不必,不需要,取消,作废,もう,不要です,不要に,廃止,やめ,더 이상,이제,이제는";
pub(super) const DISCARDS: &str = "forget,drop,remove,delete,archive,ignore,scrap,retire";
pub(super) const PERMITS: &str = "fine,free,allowed,you can,you may,ok to,okay to,go ahead,rule,need,have to,darfst,\
kannst,peux,puedes,pode,можно,можешь,можна,可以,いい";
pub(super) const SWITCHES: &str = "switch,switched,switching,move,moved,moving,migrate,migrated,replace,replaced,\
change,changed,instead,umgestellt,gewechselt,statt,remplacé,passé,migré,cambiamos,migramos,pasamos,\
mudamos,trocamos,перешли,переехали,вместо,перейшли,замість,改,换,迁移,移行,変更,切り替,바꿨어,대신,เปลี่ยน,chuyển";
const CHANGES: &str = "now,actually,wrong,fixed,resolved,upgraded,done,finished,shipped,merged,ended,\
over,dead,deprecated,decommissioned,shut,killed,stop,jetzt,maintenant,ahora,ya,agora,já,теперь,уже,тепер,\
вже,الآن,अब,แล้ว,đã,现在,已,了,今は,ました,지금";
const OFFERS: &str = "i can,i could,i suggest,i recommend,i propose,i d,i would,i ll,i will,let me know,\
if you";
const ASKS: &str = "can you,could you,would you,will you";

const ENGLISH: &str =
    "the,to,and,you,is,are,with,for,of,we,it,not,that,this,use,always,never,when,before,can,please";
/// Words that name no subject, in the languages that have spaces and are not English.
pub(super) const OTHER_STOP_WORDS: &str = "der,die,das,und,ist,nicht,mit,fur,wir,ich,du,bitte,ein,eine,den,dem,zu,auf,\
von,immer,nie,kannst,le,la,les,et,est,pas,avec,pour,nous,je,tu,une,des,dans,que,toujours,jamais,el,los,las,es,con,para,por,\
una,en,de,siempre,nunca,nao,com,sempre,il,che,di,het,een,niet,и,в,не,на,что,с,это,как,для,по,всегда,никогда,завжди,ніколи";

/// Tells whether the words can only be understood together with the message before them.
pub(super) fn refers_back(words: &str) -> bool {
    has_any(words, AGREES) || has_any(words, REFERS_BACK)
}

/// Tells whether the words say how to work. "Answer in German" does, and "Delete the old branches" is a
/// task.
pub(super) fn is_style_rule(words: &str) -> bool {
    has_any(words, STYLE_VERBS) && !has_any(words, CURRENT_TASK) && !asks(words)
}

/// Tells whether the words say that something is different now.
pub(super) fn changes(words: &str) -> bool {
    [ENDS, SWITCHES, CHANGES].iter().any(|cues| has_any(words, cues))
}

/// Tells whether Claude's words give the user something to say yes to.
pub(super) fn offers(words: &str) -> bool {
    asks(words) || has_any(words, OFFERS)
}

pub(super) fn asks(words: &str) -> bool {
    words.contains(['?', '？', '؟']) || has_any(words, ASKS)
}

/// Tells whether the text is plainly not in English.
pub(super) fn is_other_language(text: &str) -> bool {
    let words = text::words(text);
    let count = |list: &str| words.iter().filter(|word| list.split(',').any(|known| known == *word)).count();
    count(OTHER_STOP_WORDS) + words.iter().filter(|word| !word.is_ascii()).count() > count(ENGLISH)
}

/// Tells whether the text has one of these comma-separated words or phrases.
pub(crate) fn has_any(text: &str, cues: &str) -> bool {
    text::has_phrase(text, cues.split(','))
}
