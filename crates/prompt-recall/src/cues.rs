//! Lists the phrases that show what a prompt or a sentence is for, and finds them in a text.
//!
//! Phrases are separated by `|`, in lower case and without accents. A `*` stands for the rest of a word. Only
//! `POINTS_BACK` decides whether recall may speak, so only that list has other languages than English.

use memcore::text;
use memindex::fold;

/// These refer to an earlier time or conversation. Each language starts a new line.
pub const POINTS_BACK: &str = "\
last time|last week|last month|last night|last session|yesterday|the other day|days ago|weeks ago|months ago|\
a while ago|a while back|earlier session*|earlier conversation*|previous conversation*|which session|session where|\
back when|you remember|i remember|you recall|i recall|remind me|tell me again|explain again|understand again|\
i once|we once|in the past|\
haben wir|hatten wir|wir hatten|warum wurde*|wie war|was war|letzte* woche|letzte* mal|gestern|neulich|damals|\
erinner*|weisst du noch|\
avons nous|avait on|a t on|on avait|nous avions|pourquoi on a|comment on a|derniere fois|semaine derniere|d hier|\
hier on|hier nous|fait hier|l autre jour|te souviens|rappelle moi|quel* etait|etait quoi|\
hicimos|decidimos|elegimos|habiamos|resolvimos|arreglamos|solucionamos|ultima vez|semana pasada|ayer|otro dia|\
recuerdas|te acuerdas|recuerdame|cual era|cual fue|\
fizemos|escolhemos|tinhamos|resolvemos|corrigimos|semana passada|ontem|outro dia|lembra|qual era|qual foi|\
perche abbiamo|come abbiamo|quando abbiamo|abbiamo deciso|avevamo|ultima volta|settimana scorsa|ieri|ricordi|\
hebben we|hadden we|vorige keer|vorige week|gisteren|weet je nog|\
*lismy|ostatnim razem|zeszlym tygodniu|wczoraj|pamietasz|\
*mistik|*mustuk|gecen sefer|gecen hafta|hatirliyor*|\
kemarin|minggu lalu|waktu itu|\
lan truoc|tuan truoc|hom qua";

/// The same, in other scripts. They are found inside words too, since several of these have no spaces.
const POINTS_BACK_IN_OTHER_SCRIPTS: &str = "\
прошлый раз|прошлой неделе|вчера|помнишь|напомни|мы решили|почему мы|зачем мы|как мы|когда мы|где мы|что мы|\
минулого разу|минулого тижня|вчора|нагадай|чому ми|як ми|\
上次|之前我们|我们之前|以前|昨天|上周|上週|当时|當時|当初|还记得|還記得|我们为什么|为什么我们|我們為什麼|解决的|\
前回|昨日|先週|この前|っけ|覚えてる|覚えていま|\
지난번|저번|어제|지난주|예전에|기억나|했었|었지|\
المرة الماضية|الأسبوع الماضي|تذكر|قررنا|\
פעם הקודמת|שבוע שעבר|אתמול|החלטנו|\
पिछली बार|पिछले हफ़्ते|हमने|\
ครั้งที่แล้ว|เมื่อวาน";

/// These ask about what was done, or take it as a model.
pub const PAST_TENSE: &str = "did we|did i|did not we|have we|had we|were we|\
way we *ed|how we *ed|like we *ed|as we *ed|way we did|how we did|like we did|as we did|we already|previously|where we *ed";
pub const PAST_OPENINGS: &str = "what was|what were|which was|there was a";
/// These mean the work in hand, and never an earlier session's.
pub const THIS_WORK: &str = "this pr|the pr|this mr|this pull request|this branch|local branch|current branch|\
this commit|last commit|latest commit|this change*|these change*|this diff|did you|you just|we just|just now|above";
pub const QUESTION_WORDS: &str = "what|why|how|where|when|which|who";
/// With these, a question is an order, unless it asks for an explanation.
pub const ORDERS: &str = "can you|could you|would you|will you|please|let s";
pub const ASKS_TO_EXPLAIN: &str = "explain|tell me|me understand|summary|summarize|summarise";
pub const PROPOSES: &str = "can we|could we|should we|shall we";

/// These name routine work, for which no earlier session is a guide.
pub const CHORES: &str = "review|test|tests|lint*|rebase|push|commit this|merge conflict*|comments";

/// With these, the user makes a choice or gives its reason.
pub const DECIDES: &str =
    "because|so that|instead|rather|decided|chose|prefer|go with|always|never|from now on";
/// With these, a sentence gives a cause, a choice or an outcome.
pub const EXPLAINS: &str = "because|cause|caused|reason|the issue was|the problem was|the bug was|the issue is|\
the problem is|so that|fix|fixed|fixes|solution|instead|rather than|decided|chose";
/// A heading or a lead-in with one of these introduces how a problem was solved.
pub const SOLUTION: &str =
    "fix|the fix|solution|the solution|approach|decision|recommendation|my recommendation";
/// With these, a sentence says that something has changed.
pub const CHANGES: &str = "is now|are now|now uses|now use|no longer|any more|anymore|instead of|switched|moved to|\
changed to|replaced|renamed|reverted|from now on";
/// With these, the user reports a fault or asks for work.
pub const COMPLAINS: &str =
    "error|errors|fails|failed|failing|broken|bug|crash*|not work*|hangs|fix|can you|could you";
/// The same, though these may be in a plain fact too.
pub const MAY_COMPLAIN: &str =
    "wrong|issue*|problem*|does not|is not|are not|cannot|still|keeps|slow|i get|i got|please";
/// With these, Claude says what it will do next, or offers to.
pub const ANNOUNCES: &str = "let me|i ll|i will|i need to|i m going to|now i can|now i have|now i understand|would you like|would you prefer|want me to|should i";
/// In a few words, these only report that all is well, or lead to a report.
pub const ROUTINE: &str = "pass|passes|passed|passing|clean|done|complete|perfect|great|excellent|good|right|summary|\
here s|here is|in place|following plan";
/// These headings could stand over anything.
pub const LABELS: &str =
    "context|summary|changes summary|overview|changes|changes made|what changed|implementation|plan|notes";

/// A text, prepared for finding phrases in it.
pub struct Words {
    folded: String,
    words: Vec<String>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let folded = fold(text);
        Self { words: text::words(&folded), folded }
    }

    pub fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| (0..self.words.len()).any(|at| self.has_at(at, phrase)))
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    pub fn is(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| phrase.split(' ').eq(&self.words))
    }

    pub fn starts_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.has_at(0, phrase))
    }

    pub fn points_back(&self) -> bool {
        let in_other_script =
            || fold(POINTS_BACK_IN_OTHER_SCRIPTS).split('|').any(|cue| self.folded.contains(cue));
        self.has(POINTS_BACK) || !self.folded.is_ascii() && in_other_script()
    }

    fn has_at(&self, at: usize, phrase: &str) -> bool {
        let matches = |wanted: &str, word: &str| match (wanted.strip_prefix('*'), wanted.strip_suffix('*')) {
            // `need` is no past tense.
            (Some(end), _) => word.ends_with(end) && !word.ends_with("eed"),
            (_, Some(start)) => word.starts_with(start),
            _ => word == wanted,
        };
        (at..)
            .zip(phrase.split(' '))
            .all(|(at, wanted)| self.words.get(at).is_some_and(|word| matches(wanted, word)))
    }
}
