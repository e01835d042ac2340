//! Lists the phrases that show what a prompt or a sentence is for.
//!
//! Phrases are separated by `|`, and are in lower case. In the Latin script they have no accents, match whole
//! words, and a `*` stands for the rest of a word. In other scripts they match inside words too.

/// These name an earlier conversation.
pub const EARLIER_TALK: &str = "\
last time|the other day|earlier session*|earlier conversation*|previous conversation*|which session|\
session where|back when|i once|we once|we talked|we discussed|\
letzte* mal|neulich|damals|derniere fois|l autre jour|ultima vez|otro dia|outro dia|ultima volta|vorige keer|\
ostatnim razem|gecen sefer|waktu itu|lan truoc|viime kerralla|forra gangen|minule|\
прошлый раз|минулого разу|上次|当时|當時|当初|前回|この前|지난번|저번|المرة الماضية|פעם הקודמת|पिछली बार|ครั้งที่แล้ว";
/// These name an earlier time. That may as well be a part of the task, as in "show last week's orders".
pub const EARLIER_TIME: &str = "\
last session|last week|last month|last night|yesterday|days ago|weeks ago|months ago|a while ago|a while back|in the past|on *day|\
letzte* woche|gestern|semaine derniere|d hier|hier on|hier nous|fait hier|semana pasada|ayer|semana passada|ontem|\
settimana scorsa|ieri|vorige week|gisteren|zeszlym tygodniu|wczoraj|gecen hafta|kemarin|minggu lalu|tuan truoc|\
hom qua|viime viikolla|eilen|forra veckan|igar|minuly tyden|vcera|\
прошлой неделе|вчера|минулого тижня|вчора|以前|之前|昨天|上周|上週|昨日|先週|어제|지난주|예전에|الأسبوع الماضي|\
שבוע שעבר|אתמול|पिछले हफ़्ते|เมื่อวาน";
/// Beside an earlier time, these show that the prompt is about what happened then.
pub const RECOUNTS: &str =
    "we *ed|you *ed|i *ed|did|was|were|had|made|like|same|as|wie|comme|como|come|zoals|как|一样";
/// These ask about what was done, or take it as a model.
pub const PAST_TENSE: &str = "\
did we|did i|did not we|have we *ed|have we ever|had we|way we *ed|how we *ed|like we *ed|as we *ed|where we *ed|\
way we did|how we did|like we did|as we did|we already|previously|you remember|i remember|you recall|i recall|\
remind me wh*|remind me how|remind me of|remind me about|tell me again|explain again|understand again|\
hatten wir|wir hatten|erinnerst|weisst du noch|on avait|nous avions|te souviens|rappelle moi|\
hicimos|decidimos|elegimos|habiamos|recuerdas|te acuerdas|fizemos|escolhemos|tinhamos|lembra|abbiamo deciso|avevamo|\
ricordi|hadden we|weet je nog|pamietasz|hatirliyor*|\
помнишь|напомни|мы решили|нагадай|还记得|還記得|解决的|っけ|覚えてる|覚えていま|기억나|했었|قررنا|החלטנו";
/// The same, but only in a question.
pub const PAST_TENSE_IN_QUESTION: &str = "\
were we|haben wir|warum wurde*|wie war|was war|avons nous|avait on|a t on|pourquoi on a|comment on a|quel* etait|\
etait quoi|resolvimos|arreglamos|solucionamos|cual era|cual fue|resolvemos|corrigimos|qual era|qual foi|abbiamo|\
hebben we|*lismy|*mistik|*mustuk|\
почему мы|зачем мы|как мы|когда мы|где мы|что мы|чому ми|як ми|我们为什么|为什么我们|我們為什麼|었지|हमने";
pub const WAS: &str = "was|were|did";
pub const PAST_OPENINGS: &str = "what was|what were|which was|there was a";
/// These mean the work in hand, whatever else the prompt says.
pub const THIS_WORK: &str = "\
this pr|this mr|this pull request|this branch|local branch|current branch|this commit|this change*|these change*|\
this diff|diese* pr|diese* branch|cette pr|cette branche|est* pr|esta rama|quest* pr|\
этом pr|этот pr|этой ветке|这个pr|这个 pr|这个分支|このpr|このブランチ|이 pr";
/// These mean it too, unless the prompt names an earlier time.
pub const JUST_NOW: &str = "the pr|last commit|latest commit|you just|we just|just now|above";
pub const QUESTION_WORDS: &str = "what|why|how|where|when|which|who";
/// With these, a question is an order, unless it asks for an explanation.
pub const ORDERS: &str = "can you|could you|would you|will you|please|let s";
pub const ASKS_TO_EXPLAIN: &str = "explain|tell me|me understand|summary|summarize|summarise";
pub const PROPOSES: &str = "can we|could we|should we|shall we";

/// These name routine work, for which no earlier session is a guide.
pub const CHORES: &str = "review|the tests|run test*|run the test*|failing test*|failures|lint*|rebase|push|commit this|merge conflict*|comments";

/// With these, a question asks what happened and not how things are now.
pub const HISTORY: &str = "why|when|was|were|where did|how did|which session|session where|fix*|cause*|solve*|reason|\
warum|wie haben|pourquoi|comment on a|comment avons|por que|como *mos|come abbiamo|почему|как мы|为什么|怎么|なぜ|왜";
/// With these, the user makes a choice or gives its reason.
pub const DECIDES: &str =
    "because|so that|instead|rather|decided|chose|prefer|go with|always|never|from now on";
/// With these, a sentence gives a cause, a choice or an outcome.
pub const EXPLAINS: &str = "because|cause|caused|reason|the issue was|the problem was|the bug was|the issue is|\
the problem is|so that|fix|fixed|fixes|solution|instead|rather than|decided|chose|\
weil|ursache|behoben|parce que|corrige|porque|causa|perche|причин|потому что|исправил|原因|因为|修复|修正|때문";
/// A heading or a lead-in with one of these introduces how a problem was solved.
pub const SOLUTION: &str =
    "fix|the fix|solution|the solution|approach|decision|recommendation|my recommendation";
/// With these, a sentence says that something has changed.
pub const CHANGES: &str = "is now|are now|now use*|now run*|from now on|no longer|any more|anymore|instead of|switched|moved|changed|migrated|replaced|renamed|\
reverted|removed|dropped|reduced|lowered|raised|increased|was wrong|real cause|turned out|\
jetzt|nicht mehr|maintenant|ahora|agora|теперь|больше не|改成|改为|现在";
/// A message that starts with one of these turns down what Claude has just said.
pub const REFUSES: &str = "no|nope|do not|still|that did not|that does not|that is wrong|nein|non|нет";
/// With these, the user reports a fault or asks for work.
pub const COMPLAINS: &str =
    "error|errors|fails|failed|failing|broken|bug|crash*|not work*|hangs|fix|can you|could you";
/// The same, though these may be in a plain fact too.
pub const MAY_COMPLAIN: &str =
    "wrong|issue*|problem*|does not|is not|are not|cannot|still|keeps|slow|i get|i got|please";
/// With these, Claude says what it will do next, or offers to.
pub const ANNOUNCES: &str = "let me|i ll|i will|i need to|i m going to|now i can|now i have|now i understand|would you like|would you prefer|want me to|\
should i";
/// In a few words, these only report that all is well, or lead to a report.
pub const ROUTINE: &str = "pass|passes|passed|passing|clean|done|complete|perfect|great|excellent|good|right|summary|\
here s|here is|in place|following plan";
/// These headings could stand over anything.
pub const LABELS: &str =
    "context|summary|changes summary|overview|changes|changes made|what changed|implementation|plan|notes";
