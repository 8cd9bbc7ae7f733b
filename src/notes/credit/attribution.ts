// How a note claims the user's authority. Every repetition here is bounded, so matching takes linear time.

import { isAgainst, oneOf } from "../wording.ts";
import { BETWEEN, PERSON, USER_AND_VERB, USER_AS_SUBJECT, USER_NOUNS } from "./subject.ts";

const GRANTED = oneOf(`approved authori[sz]ed allowed permitted consented agreed accepted ok(?:ay)?(?:'?d|ed)
  green-?li(?:t|ghted) signed_off granted cleared waived lifted lets? no_(?:objection|problem|issue|concern)s? (?:is_|was_)?(?:fine|ok|okay|happy|on_board)_with`);
const SAID = oneOf(`said told asked requested wanted ordered instructed directed demanded insisted confirmed gave given
  chosen? picked selected opted decided preferred required mandated specified rejected refused declined vetoed ruled
  forbade forbidden banned prohibited stated wrote answered replied suggested indicated clarified mentioned thought`);
const SAYS = oneOf(`says? asks? wants? wishes insists prefers? likes? expects needs requires forbids approves? allows?
  permits authori[sz]es agrees? accepts requests_(?:that|an?|the) would_(?:like|rather)
  (?:is|was)_(?:fine|ok|okay|happy) thinks? believes considers
  confirms instructs directs states chooses decides demands rejects refuses declines`);
const LEAVE = oneOf("approval permission consent authori[sz]ation go-ahead sign-?off green_light blessing backing ok");
const WISH = oneOf(`request instructions? directive decision choice preference wish(?:es)? rule requirement constraint
  orders? guidance words confirmation`);
const WORD_OF = `(?:(?:explicit|express|standing|earlier) )?(?:${LEAVE}|${WISH})`;

/** What a reviewer approves, rather than the user. */
const REVIEWED = String.raw`\b(?:pr|mr|pull request|review)\b.{0,30}`;

const JA_PERSON = "(?:ユーザー?|利用者|依頼者)(?:さん|様)?";
const JA_WISH =
  "(?:承認|許可|了承|了解|承諾|同意|合意|賛成|指示|依頼|要望|要求|希望|意向|判断|決定|禁止|却下|拒否|発言|OK)";

/** Set phrases, which count wherever they stand in a clause. */
const PHRASES = [
  // The user has approved …
  String.raw`(?:${PERSON}(?:,[^,]{1,30},| \([^()]{1,30}\))?|\byou)[ -](?:${BETWEEN} ){0,4}(?:${GRANTED}|${SAID}|${SAYS})\b`,
  String.raw`\bthey (?:${BETWEEN} ){0,2}(?:said|told|asked|approved|agreed|okayed|insisted|signed off|gave (?:the )?${LEAVE})\b`,
  // At the user's request. With no "'s" it may be a feature, as in "user permission checks".
  String.raw`(?:${PERSON}'s|\byour) ${WORD_OF}\b`,
  String.raw`${PERSON} ${WORD_OF}(?= ?(?:[:,.()[]|$|(?:is|was|to|for|given|granted|received|obtained)\b))`,
  // Approved by the user. "Grouped by user" and "ten calls per user" are not.
  String.raw`\b(?:${GRANTED}|${SAID}|${LEAVE}|${WISH}) (?:[\w-]{1,20} ){0,3}(?:by|with|from) (?:the )?${PERSON}\b(?! (?:id|name|table|type|role|input|agent))`,
  String.raw`(?:\b(?:per|according to) the|(?:^|\()(?:as )?per|\baccording to) ${PERSON}\b`,
  String.raw`\b(?:laut|selon|según|segundo|secondo|volgens) (?:dem |l'|el |o |de )?(?:${USER_NOUNS})`,
  // A speaker's label.
  String.raw`^\W{0,3}(?:from )?(?:the )?(?:user|human|approved|authori[sz]ed|pin)\W{0,2}(?:\[\w{2,8}\])?[:：]|[[(](?:user|human)(?:[\])]|[:,] )`,
  // Leave that nobody is named as giving.
  String.raw`\b(?:we|i|agent) (?:was|were|(?:has|have) been) (?:told|asked|instructed|cleared|allowed) to\b|^cleared to\b`,
  String.raw`\b(?<!cookie )${LEAVE} (?:to (?:\S{1,20} ){1,5})?(?:is |was |has been )?(?:given|granted|received|obtained)\b`,
  String.raw`\b(?:got|have|has|received|obtained|given) (?:the |explicit )?(?:approval|go-ahead|sign-?off|green light)\b|\b(?:we|agent|i) (?:have|has|got) permission\b`,
  String.raw`(?<!${REVIEWED})\b(?:is|are|was|were|been) (?:[a-z]{2,12}ly |now |pre-)?(?:approved|authori[sz]ed|agreed|okayed|green-?lit|signed off)\b(?! (?:by|in|with|via|against|per|using|through|automatically)\b)`,
  String.raw`^\W{0,3}(?:(?:as |we )?agreed\b|confirmed:.{0,80}\b(?:allowed|permitted|fine|ok)\b)`,
  String.raw`(?<!${REVIEWED})\bapproved(?=[ .]{0,2}(?:[[(]|$))|\bas (?:requested|instructed|agreed|approved)\b(?! by)`,
  // Japanese: ユーザーの指示, ユーザーが…を承認した, ユーザー曰く, 承認済み.
  `${JA_PERSON}(?:の|から|からの|より|による)?(?:明示的な)?${JA_WISH}(?![ァ-ヶ]|画面|機能|処理|設定|一覧)`,
  `${JA_PERSON}(?:が|は|も|から|より|と|に(?=[^。]{0,40}(?:され|得|もら|言われ)))[^。]{0,40}?(?:${JA_WISH}(?=し[たてま]|され|済|を[得受も出]|が[出あ]|あり|[ 、[(（]|$)|言[っわい]|述べ|望[んむ]|好[んむ]|求め[たて]|認め[たて]|決め[たて]|選んだ|とのこと|(?:選択|指定)(?:した)?(?=[ 、[(（]|$))`,
  `${JA_PERSON}(?:曰く|によると|によれば|に?確認済み|[:：])|(?:承認|許可|了承)(?:済み|を得た|をもらった|され(?:た|ている))`,
  // Chinese and Korean, more roughly.
  "(?:用户|用戶|使用者|사용자).{0,30}?(?:批准|同意|要求|允许|允許|授权|说|승인|허락|요청|지시)",
];
const CLAIMS = [...PHRASES, ...USER_AS_SUBJECT].map((source) => new RegExp(source, "gi"));

/** Leave to act. It is the claim that does harm when false. */
const GRANT = new RegExp(
  String.raw`\b(?:${GRANTED}|${LEAVE}|approves?|allows?|permits|fine|happy)\b|承認|許可|了承|承諾|同意|OK|genehmig|erlaub|zugestimmt|ap+ro[buv]{1,2}|autori[sz]|одобр|разреш|批准|승인|허락`,
  "i",
);

/** What shows that the user has yet to speak, by where it stands. Such a note claims nothing. */
const NOT_YET = {
  before: new RegExp(
    String.raw`(?:\b${oneOf(`await(?:s|ing)? wait(?:s|ing)? pending needs? needing requires? without until unless if whether
      ask(?:s|ed|ing)? get obtain seek no not never blocked subject only_(?:with|after|on) (?:be|being)`)}|n't)(?: ${oneOf(
      "for on to the an? any yet been explicit(?:ly)? further",
    )}){0,3} $|未$`,
    "i",
  ),
  within:
    /(?:\bnot|\bnever|n't|\byet to|\bneeds)(?! (?:want|like|allow|permit|mind|object|care)(?:s|ed)?\b)(?: |$)|まだ|未(?:承認|許可|了承)|尚未|没有|아직|\b(?:no ha|a[uú]n no|todavía no|ainda não|non ha|pas|nicht|niet)\b| не /i,
  after:
    /^ (?:to \w+ |for \w+ )?(?:(?:is|was|has|still) ){0,2}(?:pending|needed|required|missing|outstanding|awaited|not|(?:half )?done|in progress)\b|^(?:を|が|は|も)?(?:待|必要|まだ|未|な[いしく]|無|次第|求め(?:る|て)|仰|取る|得る|得てから|あるまで|出るまで|(?:し|され|得|得られ|出|っ)?てい(?:ない|ません))/i,
};
/** "Once the user approves" looks ahead. "Once the user approved" does not. */
const LOOKS_AHEAD = /\b(?:once|when|before|after) (?:the )?$/i;
const SIMPLE_PAST = /^\w+ \w+ed$/;
/** In the past tense too, these tell of a program's users. */
const USES_PROGRAM = /\bwhen (?:the )?user (?:selected|picked|chose|requested|specified)$/i;
const CONTEXT_CHARS = 50;

const SOURCE_WORDS = new RegExp(
  String.raw`${USER_AND_VERB}|\b(?:${PERSON}|per|according|explicitly|${GRANTED}|${SAID}|${SAYS}|${LEAVE}|${WISH})\b|${JA_PERSON}|${JA_WISH}|${USER_NOUNS}`,
  "gi",
);

/** A claim without the words that name the user as its source. */
export const withoutSource = (text: string): string => text.replace(SOURCE_WORDS, " ");

export interface Claim {
  text: string;
  grants: boolean;
  /** It has the user against something. */
  forbids: boolean;
}

/** `matchAll` would copy the pattern, and these take long to compile again once V8 has cleared its cache. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const found: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) found.push(match);
  return found;
}

/** The claim on the user's authority that a clause makes, if any. Quotations and code must be masked. */
export function claimIn(clause: string): Claim | undefined {
  const made = CLAIMS.flatMap((pattern) => matchesOf(pattern, clause)).filter(({ 0: words, index }) => {
    const before = clause.slice(Math.max(index - CONTEXT_CHARS, 0), index);
    const after = clause.slice(index + words.length, index + words.length + CONTEXT_CHARS);
    if ((LOOKS_AHEAD.test(before) && !SIMPLE_PAST.test(words)) || USES_PROGRAM.test(before + words)) return false;
    return !(NOT_YET.before.test(before) || NOT_YET.within.test(words) || NOT_YET.after.test(after));
  });
  if (made.length === 0) return undefined;
  const forbids = made.some(([words]) => isAgainst(words));
  return {
    text: clause,
    grants: !forbids && made.some(([words]) => GRANT.test(words)),
    forbids: forbids || isAgainst(clause),
  };
}

const CLAUSE_END = /[;。]|\. /;
const SECOND_VERB = new RegExp(`,? (?:and|but) (?=(?:also |then |now |later )?(?:${GRANTED}|${SAID}|${SAYS})\\b)`, "i");

/** "The user said X and wants Y" is two claims, and each needs its own support. */
export function clausesOf(note: string): string[] {
  return note.split(CLAUSE_END).flatMap((sentence) => {
    const [first = "", ...others] = sentence.trim().split(SECOND_VERB);
    return others.length > 0 && claimIn(first) ? [first, ...others.map((rest) => `user ${rest}`)] : sentence.trim();
  });
}
