/**
 * Words that hint at what a sentence does. They only add to the signals of structure, which hold in any language.
 * English is matched by whole words; the other languages by stems and endings.
 */
function cue(english: string, others: string): RegExp {
  return new RegExp(`\\b(?:${english.replace(/\s*\n\s*/g, "")})\\b|${others.replace(/\s*\n\s*/g, "")}`, "i");
}

/** An order, a ban or a preference that outlasts the request. */
export const RULE = cue(
  `never|always|must|don['’]?t|do not|shouldn['’]?t|avoid|only|without|unless|until|make sure|remember|keep|stop|leave|
   prefer|from now on|going forward|in future|every|no more|not allowed|we use|required?|
   nunca|siempre|jamais|toujours|niemals|nie|immer|keine?|nicht|sempre|não|cada|chaque|jede[mnrs]?`,
  `ないで|禁止|必ず|絶対|常に|今後|以降|毎回|べき|ダメ|だめ|やめて|不可|こと。|ように|ルール|方針|
   不要|不能|必须|务必|一律|以后|别|말고|마세요|항상|반드시|금지|절대|никогда|всегда|нельзя`,
);

/** Narrower than RULE: words that are seldom said of one request alone. */
export const FOR_GOOD = cue(
  `never|ever|always|from now on|going forward|in (?:the )?future|next time|whenever|(?:each|every) time|not allowed|off[- ]limits|
   nunca|siempre|jamais|toujours|niemals|nie|immer|sempre|asla`,
  `禁止|必ず|絶対|常に|今後|以降|毎回|一律|以后|务必|항상|반드시|금지|절대|никогда|всегда`,
);

/** A request that is a question only out of politeness. */
export const POLITE =
  /(?:^|¿|(?=would you mind))(?:(?:and|also|oh|btw),? )?(?:(?:could|would|can|will) you|(?:do|would) you mind|mind (?:not )?\w+ing|kannst du|könntest du|podrías|puedes|peux-tu|pourrais-tu)\b|(?:いただけ|もらえ|くれ)(?:ますか|ませんか|る[？?]|ない[？?])|주(?:실래요|시겠어요|실 수)|^(?:能不能|可不可以|麻烦)/i;

/** Opens a reply that takes note of something, and may say it back. */
export const ACKNOWLEDGES =
  /^(?:(?:ok(?:ay)?|sure|yes|はい)[,、] ?)?(?:(?:understood|got it|noted|acknowledged|will do|good to know|verstanden|entendido|compris|i['’]ll (?:remember|keep that))\b|承知|了解|[わ分]かりました|かしこまり|明白|收到|好的|알겠|понял|хорошо)/i;

/** Takes back what was said before. Losing it would leave the earlier word standing. */
export const REVERSAL = cue(
  `never ?mind|actually|instead|scratch that|forget|no longer|changed my mind|after all|revert|undo|on second thought|^no|nope`,
  `やっぱり|やはり|撤回|代わりに|ではなく|じゃなく|取り消|いや、|算了|改成|改为|대신|취소`,
);

export const FAILURE = cue(
  `fail(?:s|ed|ing|ure|ures)?|errors?|broken?|breaks|bugs?|wrong|crash\\w*|reject\\w*|denied|blocked|blocker|regression|
   (?:does|did|wo|ca|could|is|was)(?: ?not|n['’]t)|cannot|missing|stale|mismatch|timed out|times out|corrupt\\w*|reverted`,
  `失敗|エラー|落ち|壊れ|動かな|できな|できません|バグ|不具合|失败|错误|报错|无法|실패|오류|에러|fehler|fall[oó]|échou|ошибк`,
);

/** Narrower than FAILURE: something was tried and went wrong, and the sentence does not say that it is fine now. */
export const SETBACK =
  /^(?!.*\b(?:no|zero|0|without) (?:\w+ )?(?:fail|error))(?!.*\b(?:pass(?:es|ed|ing)?|should (?:fix|resolve))\b).*?(?:\b(?:fail(?:s|ed|ing|ure|ures)?|broke\w*|crash\w*|denied|reverted|timed out|(?:did|does)(?: not|n['’]t) (?:work|help|fix))\b|失敗|落ち|壊れ|動かな|失败|报错|실패)/i;

export const REASON = cue(
  `because|since|so|root cause|caused?|causes|reason|why|due to|therefore|means|otherwise|turns out|(?:issue|problem|fix) (?:is|was)`,
  `ため|ので|だから|原因|理由|つまり|せいで|因为|所以|由于|때문|원인|이유|weil|deshalb|porque|parce que|потому`,
);

export const CHOICE = cue(
  `instead|rather than|decided?|decision|chose|recommend\\w*|going with|trade-?off|intentional\\w*|deliberate\\w*|on purpose|
   avoids?|must|never|only|should|needs?|requires?|no longer|not`,
  `採用|決定|方針|代わりに|ではなく|見送|却下|必要|ことにし|决定|选择|而不是|采用|결정|대신|statt|en vez de|plutôt`,
);

/** Narrower than REASON: names what was behind a problem. */
export const DIAGNOSIS = cue(
  `root cause|because|turns out|(?:issue|problem|bug|cause|reason|fix) (?:is|was)|found (?:it|the)`,
  `原因|ため|せいで|因为|由于|때문|원인|weil|porque|parce que|потому`,
);

/** Joins a fact to what follows from it. */
export const CONSEQUENCE =
  /[,;—] so\b|\b(?:since|so that|that way|otherwise)\b|ので|から、|ことで|所以|因此|므로|deshalb|así que|donc|поэтому/i;

/** Speaks of a way that was not taken. */
export const WEIGHING = cue(
  `would|to avoid|prevents?|even (?:if|though)|rather than|instead of|approach|options?|trade-?off|belongs|
   intentional\\w*|deliberate\\w*|on purpose|overkill|redundant|not worth|risks?|risky|fragile|brittle`,
  `可能性|方針|ではなく|代わりに|而不是|方案|대신|statt|en vez de|plutôt`,
);

/** Something was knowingly left undone, or is to be borne in mind. */
export const LEFT_AS_IS = cue(
  `for now|deferred|skipp(?:ed|ing)|blocked|unrelated|pre-existing|known|follow-?up|out of scope|workaround|left|leav(?:e|ing)|
   not (?:yet|verified|tested|run|pushed|committed)|caveat|limitation|convention|note`,
  `制限|見送|保留|ていません|未[完了確対実検]|暂时|尚未|보류|noch nicht|por ahora`,
);

export const NEGATION = cue(`not|no|cannot|never|\\w+n['’]t|nicht|keine?|pas|não`, `ません|ない|不|没|않|없|не `);

/** Says what is about to be looked at. What was found comes in a later message. */
export const LOOKING = cue(
  `(?:let me|let['’]s|i['’]ll|i will|i['’]m|i am|i need to|i want to|going to)(?: \\w+){0,2}? (?:check|look|read|inspect|verif|confirm|
   (?:re-?)?run|see|examin|search|wait|poll|find|understand|review|investigat|explor|grab|pull|fetch|try|test)\\w*|whether`,
  `(?:確認|調査|実行|検証)します|让我(?:看|检查)|확인하겠`,
);

/** Work that is left, or not yet known to hold. */
export const OPEN = cue(
  `still|remain\\w*|yet|pending|todo|next|follow-?up|unverified|untested|uncommitted|unpushed|deferred|later|waiting|left|temporar\\w+`,
  `未[完了確対実検]|残り|残って|まだ|保留|次[はに]|待ち|尚未|还没|剩余|下一步|아직|남은|noch nicht|todavía|pendiente`,
);

/** Says of a claim that it is wrong, or not yet known to hold. */
export const VERDICT = cue(
  `refut\\w+|ruled out|dismissed|disproved|abandoned|dropped|reverted|rejected|wrong|false|misleading|mistaken|supersed\\w+|
   propos\\w+|theory|guess|unconfirmed|unverified|untested|never|cannot|not|no|\\w+n['’]t|nicht|pas|não`,
  `ない|ません|未|誤|否定|提案|不|没|않|не `,
);

/** Admits that something said before was wrong. */
export const CONCEDES = cue(
  `you(?:['’]re| are| were) (?:\\w+ )?(?:right|correct)|i was wrong|my (?:mistake|bad|apologies)|i (?:mis(?:read|took|understood|sed)|overlooked)|
   good (?:catch|point)|fair (?:point|enough)|correction|scratch that|i apologi[sz]e|^(?:wait|hmm)|du hast recht|tienes razón|tu as raison`,
  `おっしゃる(?:通|とお)り|ご指摘の(?:通|とお)り|すみません|申し訳|訂正|誤りでした|你说得对|抱歉|更正|죄송|정정|вы правы|ты прав`,
);

/** Breaks off a line of thought within a message. */
export const SECOND_THOUGHT = /\b(?:(?:But w|W)ait|Actually)(?:,| ?—| -)|いや、|待ってください|等等，/;

export const GUESSES = cue(
  `might|may be|could be|probably|likely|i suspect|perhaps|maybe|vielleicht|quizás?|peut-être`,
  `かもしれ|おそらく|也许|可能是|아마|возможно`,
);

/** Announces the next action, which the tool call after it records better. */
export const NARRATION =
  /^(?:(?:now|next|first|then|ok(?:ay)?|good|great|perfect|so)[,.!]? )*(?:let me|let['’]s|i['’]ll|i will|i['’]m (?:now |also |just )?\w+ing|i am \w+ing|i need to|checking|running|looking)\b|(?:確認|調査|実行)します。?$|(?:てみます|ていきます)。?$|^(?:让我|我来)/i;

/** Between two calls, these also tell of the next one. Japanese has one tense for what is and what will be. */
export const NARRATION_MIDTURN = new RegExp(
  String.raw`${NARRATION.source}|^(?:(?:now|next),? (?:for|\w+ing|add|update|fix|run|I have)|need to|will)\b|(?:[しせ]ます|入ります|ましょう)。?\s*$`,
  "i",
);

/** Says that something is under way. */
export const WAITING = cue(
  `still (?:running|going|in progress|pending|building|compiling)|remains? (?:pending|running)|waiting (?:for|on)|so far|in flight`,
  `実行中|待っています|待機中`,
);

/** Opens with a word that points back, and makes no sense without the sentence before it. */
export const POINTS_BACK =
  /^(?:(?:this(?! (?:repo|project|codebase|branch|PR|machine|session))|that|these|those|it|its|they|so|but|and|which|both|otherwise|however|instead|then|same|either|neither)\b|それ|これ|その|この|しかし|ただし|なので|つまり|だから|这|那|但|所以|그래서|하지만)/i;

/** Leaves its point to what comes after its colon. */
export const POINTS_ON =
  /\b(?:to|is|are|was|were|be|has|have|with|for|by|of|in|on|at|from|into|as|like|that|this|and|but|because|also|now|only|either|says|shows|run|except|unless|if|when|until|without|before|after)[:：]$|\b(?:following|these|here|below|two|three|four|five)\b|以下|次の|[はがをに][:：]$|如下|다음/i;

/** Opens by taking away from the sentence before it, which would mislead alone. */
export const QUALIFIES = /^(?:(?:but|however|except|aber|pero|mais)\b|しかし|ただし|ですが|でも|但|不过|하지만|но )/i;

/** Offers a next step without a question mark. */
export const OFFER =
  /^(?:if you(?: want|['’]d like| like| prefer)|let me know|say the word)\b|^(?:必要|ご希望|よろしけれ)(?:なら|であれ|ば)/i;

/** A bare yes or no, or a pick from a list. */
export const ASSENT =
  /^(?:(?:y(?:es|ep|eah|up)?|no(?:pe)?|ok(?:ay)?|sure|go(?: ahead| for it)|do (?:it|that|both|\d)|please do|proceed|approved?|agreed|lgtm|sounds good|s[ií]|ja|nein|oui|\d|[a-d]$)(?![\w'’])|はい|いいえ|うん|ええ|お願い|それで|了解|どうぞ|好的?|可以|是的|네|예|아니|да|нет|👍)/i;

/** Lets the work go on, and asks for nothing new. */
export const GO_ON =
  /^(?:(?:y(?:es|ep|eah)?|ok(?:ay)?|sure|please|continue|proceed|go (?:ahead|on)|carry on|keep going|next(?: step)?|do it|はい|続けて|続行|進めて|次へ|お願いします?|ください|继续|계속)[\s,.!、。]*){1,4}$/i;

/** Opens with a refusal. */
export const TURNS_DOWN =
  /^(?:no(?:pe)?(?:[,.!]|$)|(?:scrap|drop|forget|cancel|discard) (?:it|(?:that|this|the) plan|that)\b|いいえ|いや[、,]|却下|その(?:計画|プラン|案)は(?:やめ|なし|却下))/i;

/** Allows something, and so may lift a ban. */
export const PERMITS = cue(
  `you (?:can|may)|feel free|(?:is|it['’]s|that['’]s|are) (?:now )?(?:ok(?:ay)?|fine|allowed)|go ahead|no need to|anymore`,
  `[てで]も?(?:いい|良い|よい|OK|大丈夫|構)|解除|許可|可以|해도 (?:돼|됩|괜찮)|можно|darfst|puedes|tu peux`,
);

/** A question that is put to the user, as a rhetorical one is not. */
export const ADDRESSED = cue(
  `(?:shall|should|can|may|do) (?:I|we)|you|your|want|prefer|proceed|confirm|ok(?:ay)?|soll ich|möchtest|quieres|veux|voulez`,
  `ましょうか|ますか|よろしい|いいですか|ください|要不要|是否|吗|까요|هل`,
);

/** Waits for the user's word without a question mark. */
export const ASKS_LEAVE =
  /^\W*please confirm\b|^\W*let me know (?:which|whether)\b|(?:確認|承認|指示)を?(?:お願いします|ください)。?\s*$/i;

export const QUESTION =
  /(?<![→=>:] )[?？؟]["”')*」]*\s*(?:\p{Emoji_Presentation}\s*)?$|(?:ますか|ですか|でしょうか|ましょうか|까요)[。.]?\s*$/u;

/** A line of output that tells of an error. */
export const ERROR_LINE =
  /\b(?:\w*error|\w*exception|fatal|fail(?:ed|ure|ing)?|panic|denied|refused|not found|no such|cannot|unable to|undefined|timed out)\b|エラー|失敗|[✗✖×]/i;
