// Verbs of saying and wanting are too many to list, so a clause whose subject is the user is a claim unless it is
// known to be none. Every repetition here is bounded, so matching takes linear time.
import { oneOf } from "../wording.ts";

const { raw } = String;

/** With one of these before it, "user" is someone in the software and not the person in the session. */
const SOMEONE_ELSE = oneOf("a an each every any end new test db database admin root anonymous logged-in same");
export const PERSON = raw`\b(?<!\b${SOMEONE_ELSE}[ -]|_ )${oneOf("user human operator owner maintainer developer requester")}`;
/** All that may stand between the person and the verb. A noun there, as in "the user table", ends the match. */
export const BETWEEN = oneOf(raw`has have had did does do will (?:has|had|did|does|do|wo)n't not never yet to now then
  also later already since just still again [a-z]{2,12}ly \[[\w:]{2,16}\] [a-z]{2,12}ed(?:_[a-z]{1,12}){0,3}_and`);

const CLAUSE_START = raw`(?<=^\W{0,3}|[,:(—–] ?|\b(?:and|but|so|because|since|as|which|that) )`;

/** What people do at a keyboard or in a program. It lends their authority to nothing. */
const DEED = raw`${oneOf(`click press tap typ enter open clos submit upload download log logg sign(?!(?:s|ed)_off) visit land
  navigat scroll receiv get see lack own belong exist need interrupt past attach shar report notic observ test tri retri restart
  reboot install creat edit push merg commit committ rotat upgrad switch run use work review complain`)}(?:e?[sd]|e)?\b`;
/** A participle may describe a noun instead, as in "user deleted in the admin panel". */
const PAST = raw`${oneOf("[a-z]{2,14}ed took made left put set felt held kept meant spoke sent stood threw understood")}\b(?! (?:in|by|from|at|via|\w{1,20} (?:are|were|have))\b)`;
/** "Records" is a verb in "the user records a veto", and a noun in "user records are kept". A rule tells of a program. */
const PRESENT = raw`(?!(?:[ih]s|[hw]as|does)\b)[a-z]{2,14}[a-rt-z]s(?=:| ${oneOf("the an? that to us it this all no any [a-z]{2,12}ing")}\b| “)(?![^,:]{0,60}\b(?:are|were|have|when|whenever|if|every|each)\b)`;
const ATTITUDE = oneOf(`comfortable satisfied content keen open opposed against adamant aware convinced sure good cool
  alright willing in_favou?r in_agreement`);

/** An operator or an owner is too often a part of the software to be taken with any verb. */
export const USER_AND_VERB = raw`${CLAUSE_START}(?:the )?(?!operator|owner)${PERSON} (?:${BETWEEN} ){0,4}(?!${DEED})(?:${PAST}|${PRESENT})`;

const ENGLISH = [
  USER_AND_VERB,
  raw`${PERSON} (?:is|was|seems) (?:[a-z]{2,12}ly )?${ATTITUDE}\b`,
  raw`${PERSON} (?:does not|doesn't|did not|didn't) (?:mind|object|care)\b`,
];

/** Of the languages below. With `\p{L}` and its flag, compiling these patterns would keep the user waiting 0.1 s. */
const LETTER = "[a-zß-žа-џґ]";

/**
 * The user, and verbs that put a clause in the past or state a wish. What a program's users do is told in the present.
 * Each match takes the words after the verb too, which may say "not yet".
 */
const EUROPEAN: readonly (readonly [noun: string, verb: string])[] = [
  [
    "(?:be)?nutzer(?:in)?|anwender(?:in)?",
    raw`hat(?:te)?|ist einverstanden|will|möchte|wünscht|bevorzugt|verlangt|erlaubt|genehmigt|bat|gab|entschied|${LETTER}{3,16}te`,
  ],
  ["utilisat(?:eur|rice)", "a|avait|est d'accord|veut|souhaite|préfère|demande|autorise|accepte|approuve|confirme"],
  [
    "usu[aá]ri[oa]|utilizador",
    raw`ha|había|dijo|dio|disse|quiso|quiere|quer|prefi?ere|pide|pede|autoriza|aprueba|está de ac${LETTER}{4,5}|${LETTER}{1,16}(?:ó|ou|eu|iu)`,
  ],
  ["utente", "ha|aveva|è d'accordo|vuole|preferisce|chiede|autorizza|approva"],
  ["gebruiker", raw`heeft|had|wil|gaf|vroeg|zei|koos|ging|gaat akkoord|${LETTER}{3,16}[dt]e`],
  [
    "пользователь|користувач",
    raw`хочет|просит|требует|предпочитает|разрешает|согласен|${LETTER}{1,16}[аеияі][лв](?:а|ся)?`,
  ],
  ["użytkownik", raw`chce|woli|prosi|${LETTER}{2,16}ła?`],
];
const ADVERB = oneOf("ya también no ne não já non уже также явно не nie se lo le");

/** Korean marks its subject and its past tense. Chinese marks neither, but for 已 and 了. */
const EAST_ASIAN = [
  "사용자(?:가|는|께서) .{0,60}?(?:했|였|았|었|원[함한합]|선호|확인함|동의|결정)",
  "(?:用户|用戶|使用者)(?:已|明确|明確|也|还|随后)?(?:已|确认|確認|希望|决定|決定|表示|指示|认可|拒绝|想要|选择了)(?!框|页|弹窗|按钮|登录|注册)",
];

export const USER_NOUNS: string = [...EUROPEAN.map(([noun]) => noun), "사용자|用户|用戶|使用者"].join("|");

export const USER_AS_SUBJECT: readonly string[] = [
  ...ENGLISH,
  ...EUROPEAN.map(
    ([noun, verb]) =>
      raw`(?<!${LETTER}|\b(?:un|um|ein|een|cada|jeder|chaque) )(?:${noun}) (?:${ADVERB} ){0,2}(?:${verb})(?!${LETTER})[^,:“]{0,60}`,
  ),
  ...EAST_ASIAN,
];
