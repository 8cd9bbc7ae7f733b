import { describe, expect, onTestFinished, test } from "vitest";
import { scriptedBackend } from "../support/notes.mjs";
import { HOSTS, Sandbox } from "../support/sandbox.mjs";

const SMALL = { COMPACT_PLUS_BRIEFING_CHARS: "6000" };
const THINGS = "parser cache router queue logger mailer billing search export import upload webhook".split(" ");
const THINGS_JA = "画面 検索 通知 決済 認証 帳票 在庫 配送 予約 集計 翻訳 監視".split(" ");

function session(host, env = {}) {
  const sandbox = new Sandbox(env);
  onTestFinished(() => sandbox.close());
  return { sandbox, transcript: sandbox.transcript(host) };
}

/** Ordinary requests, each taken up by the agent's answer. */
function routineWork(transcript, turns, from = 0) {
  for (let index = from; index < from + turns; index++) {
    const thing = `${THINGS[index % THINGS.length]}${index}`;
    transcript.turn(
      `rename the ${thing} module and update its callers`,
      `Renamed the ${thing} module and updated its callers in ${index + 2} files.`,
    );
  }
}

/** Turns that each end with a reason of their own. */
function findings(transcript, turns) {
  for (let n = 0; n < turns; n++)
    transcript.turn("go on", `Job${n} skips shard${n}, because lock${n} guards table${n} and view${n}.`);
}

const userWords = (record) => /## The user's words[^#]*/.exec(record)?.[0] ?? "";

describe.each(HOSTS)("on %s", (host) => {
  test("a statement that the agent did not act on outlasts the requests that it did act on", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    routineWork(transcript, 3);
    transcript.turn("Our warehouse scanners run firmware 2.1, the payload ceiling there is 4 KB.", "Understood.");
    transcript.turn(
      "rename the audit module\n\nAmounts are integer cents in this codebase.",
      "Renamed the audit module.",
    );
    routineWork(transcript, 150, 3);
    const { record } = await sandbox.compact(transcript);
    expect(record).toContain("Our warehouse scanners run firmware 2.1, the payload ceiling there is 4 KB.");
    expect(record).toContain("Amounts are integer cents in this codebase.");
    expect(record).not.toContain("rename the cache13 module");
  });

  test("so does one in Japanese, with no cue word", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const request = (index) => {
      const thing = `${THINGS_JA[index % THINGS_JA.length]}${index}`;
      transcript.turn(
        `${thing}のモジュール名を変更して呼び出し元も更新して`,
        `${thing}のモジュール名を変更し、呼び出し元を更新しました。`,
      );
    };
    request(0);
    transcript.turn("倉庫の端末は古い機種で、一度に送れる量は四キロバイトが上限です。", "承知しました。");
    for (let index = 1; index < 150; index++) request(index);
    const { record } = await sandbox.compact(transcript);
    expect(record).toContain("倉庫の端末は古い機種で、一度に送れる量は四キロバイトが上限です。");
    expect(record).not.toContain("検索13のモジュール名を変更して");
  });

  test.each([
    ["that the agent only said back", "Staging runs on Postgres 12.", "Got it: staging runs on Postgres 12."],
    ["that it said back in Japanese", "うちはタブ派です", "承知しました。うちはタブ派です、とのことですね。"],
    ["that is put as a polite question", "Could you run migrations past Dana's rota first?", "Fine."],
    [
      "that follows a paste",
      "$ make\n12:01:07 |ERR| [x=1] (7/9) => {0x3f} prices here are whole yen amounts.",
      "Fine.",
    ],
  ])("so does a rule %s", async (_, prompt, answer) => {
    const { sandbox, transcript } = session(host, SMALL);
    routineWork(transcript, 3);
    transcript.turn(prompt, answer);
    routineWork(transcript, 150, 3);
    expect((await sandbox.compact(transcript)).record).toContain(prompt.slice(-30));
  });

  test("a rule is not shown without the later word that overrules it", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    routineWork(transcript, 2);
    transcript.turn("Never touch the kafka consumer.", "Understood.");
    routineWork(transcript, 5, 2);
    transcript.turn("go ahead and edit the kafka consumer", "I will go ahead and edit the kafka consumer.");
    routineWork(transcript, 150, 7);
    expect(userWords((await sandbox.compact(transcript)).record)).toMatch(
      /Never touch the kafka consumer[\s\S]*edit the kafka consumer/,
    );
  });

  test("a listed ban keeps the line that makes it one", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    transcript.turn("Do none of these:\n- push to main\n- delete the fixtures", "Understood.");
    routineWork(transcript, 100);
    expect((await sandbox.compact(transcript)).record).toContain(
      '"Do none of these: - push to main - delete the fixtures"',
    );
  });

  test("a yes comes with the question that it answered, and a new request does not", async () => {
    const { sandbox, transcript } = session(host);
    transcript
      .turn("Look at the schema.", "The old column is unused. Shall I drop legacy_total from orders?")
      .turn("yes")
      .turn("fix the linting");
    const { record } = await sandbox.compact(transcript);
    expect(record).toMatch(/\(replying to: Shall I drop legacy_total from orders\?\) "yes"/);
    expect(record).toContain('(last request, answered) "fix the linting"');
  });

  const OFFER = "Two ways:\n1. **Drop** the column\n2. Keep it behind a view\n\nWhich do you prefer?";
  test.each([
    [OFFER, "2", "(replying to: Which do you prefer? … 2. Keep it behind a view)"],
    [OFFER, "let's do 1 and 2, in separate commits please, and tell me when", "1. Drop the column … 2. Keep it"],
    ["### Option A: Redis\nFast.\n### Option B: Postgres\nDurable.", "go with B", "said: Option B: Postgres)"],
    ["案A：Redis を使う\n案B：Postgres を使う\nどちらにしますか？", "Bでお願いします", "案B：Postgres を使う)"],
    // A count is no pick, and of two lists neither is surely meant.
    [OFFER, "fix 2 typos first", "(replying to: Which do you prefer?)"],
    [
      `1. Read\n2. Test\nThen:\n1. Ship\n2. Tell\n${"A remark.\n".repeat(5)}Is that all right?`,
      "2",
      "(replying to: Is that all right?)",
    ],
  ])("a pick from a list comes with the item that it names: %#", async (offer, reply, label) => {
    const { sandbox, transcript } = session(host);
    transcript.turn("Look at the schema.", offer).turn(reply).turn("fix the linting");
    expect((await sandbox.compact(transcript)).record).toContain(label);
  });

  test("pins stay word for word until they are unpinned", async () => {
    const { sandbox, transcript } = session(host, { COMPACT_PLUS_BRIEFING_CHARS: "2000" });
    transcript.turn("pin: deploy  only on Tuesdays\npin：ログは英語\npin: keep port 8443 free\n```\npin: 13\n```");
    routineWork(transcript, 40);
    const before = (await sandbox.compact(transcript)).text;
    for (const pin of ["deploy  only on Tuesdays", "ログは英語", "keep port 8443 free"])
      expect(before).toContain(`(pinned) "${pin}"`);
    expect(before).not.toContain('(pinned) "13"');

    transcript.turn("unpin: port 8443\nunpin：ログ");
    const after = (await sandbox.compact(transcript)).text;
    expect(after).toContain("only on Tuesdays");
    expect(after).not.toMatch(/8443|ログは英語/);
  });

  test("pins that overflow the record go to the state", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const pins = Array.from({ length: 45 }, (_, index) => `service number ${index} is owned by another team`);
    transcript.turn(pins.map((pin) => `pin: ${pin}`).join("\n")).turn("Start.");
    const { record, state } = await sandbox.compact(transcript);
    expect(pins.filter((pin) => record.includes(pin) === state.includes(pin))).toEqual([]);
    expect(state).toContain("(pinned)");
  });

  test("the /compact text ranks what is kept", async () => {
    const briefing = async (focus) => {
      const { sandbox, transcript } = session(host, { COMPACT_PLUS_BRIEFING_CHARS: "4000" });
      routineWork(transcript, 2);
      transcript
        .user("look around")
        .agent("The thumbnails are generated lazily at the edge on the first request.", { final: false })
        .shell("ls");
      for (let index = 0; index < 60; index++) {
        transcript.turn(
          `check item ${index}`,
          `The ${THINGS[index % 12]}${index} test fails because lock${index} is taken twice, so retry${index} cannot work.`,
        );
      }
      if (focus && host === "codex") transcript.turn(`/compact ${focus}`, "Noted.");
      return (await sandbox.compact(transcript, { payload: host === "claude" ? { custom_instructions: focus } : {} }))
        .text;
    };
    expect(await briefing(null)).not.toContain("generated lazily");
    expect(await briefing("keep the details about thumbnails")).toContain("generated lazily");
  });

  test("the agent's passages keep what they need to make sense", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const finding =
      "The nightly job holds the ledger lock for the whole of the export run, about an hour. This could be a blocking issue, because the migration fails without that lock.";
    transcript.turn("Review it.", `Let me check the logs.\n\n${finding}\n\nThe options that remain are:`);
    routineWork(transcript, 100);
    const { text } = await sandbox.compact(transcript);
    expect(text).toContain(finding);
    expect(text).not.toMatch(/Let me check the logs|options that remain/);
  });

  test("the state repeats none of the record's passages, and says what it had no room for", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    for (let index = 0; index < 80; index++) {
      transcript.user(`step ${index}`).edit(`${sandbox.project}/src/module-${index}.ts`);
      transcript.agent(`Approach alpha${index} was rejected because beta${index} cannot stream.`).endTurn();
    }
    transcript.turn("thanks");
    const { record, state } = await sandbox.compact(transcript);
    const approaches = (text) => text.match(/alpha\d+/g) ?? [];
    expect(Math.min(approaches(record).length, approaches(state).length)).toBeGreaterThan(5);
    expect(approaches(state).filter((name) => approaches(record).includes(name))).toEqual([]);
    expect(state).toContain(`(${80 - state.match(/src\/module-/g).length} more in state.md)`);
  });

  test("a conclusion in bold is a sentence, and no heading", async () => {
    const { sandbox, transcript } = session(host);
    transcript.turn("Can we cache it?", "**A shared cache would leak prices between tenants.**");
    routineWork(transcript, 3);
    expect((await sandbox.compact(transcript)).record).toMatch(/A shared cache would leak prices between tenants\.$/m);
  });

  test("a reason outlasts remarks on what is about to be looked at", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const reason = "Polling would hold a connection per tab, so the dashboard uses server-sent events.";
    transcript.turn("Pick a transport.", reason).user("Go on.");
    for (let index = 0; index < 80; index++) {
      const remark = `The ${THINGS[index % 12]}${index} job is quiet, and I'm checking whether shard${index} logged an error.`;
      transcript.agent(remark, { final: false }).shell("ls");
    }
    expect((await sandbox.compact(transcript)).text).toContain(reason);
  });

  test("one command of its kind is shown before many that are alike", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    transcript.user("Go.").shell("seedctl load --tenant demo --reset");
    for (let index = 0; index < 60; index++) transcript.shell(`gofmt -w internal/file${index}.go`);
    routineWork(transcript.endTurn(), 60);
    const { state } = await sandbox.compact(transcript);
    expect(state).toContain("Ran `seedctl load --tenant demo --reset`");
    expect(state.split("gofmt").length).toBeLessThan(10);
  });

  test("notes past their share still come before a long list of commands", async () => {
    const { sandbox, transcript } = session(host);
    const notes = Array.from(
      { length: 30 },
      (_, index) => `Lock${index} ${THINGS.map((thing) => thing + index).join(" ")} holds`,
    );
    scriptedBackend(sandbox, { constraints: notes });
    transcript.user("Go.");
    for (let index = 0; index < 150; index++) transcript.shell(`tool${index} --mode fast${index} --into out${index}`);
    const { state } = await sandbox.compact(transcript.agent("Done.").endTurn());
    expect(notes.filter((note) => !state.includes(note))).toEqual([]);
    expect(state.length).toBeGreaterThan(9500);
  });

  test("prose inside a pasted log is not taken for a rule, and an announcement is no conclusion", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const log = (from) => Array.from({ length: 6 }, (_, index) => `12:0${index}:0${from} [w${index}] 0x${from}f`);
    routineWork(transcript, 2);
    transcript.user(["look at this", ...log(1), "Keep the lease only until it expires", ...log(2), "why?"].join("\n"));
    transcript.agent("Let me run the whole integration suite against the staging cluster nodes.").endTurn();
    routineWork(transcript, 150, 2);
    expect((await sandbox.compact(transcript)).text).not.toMatch(/Keep the lease|Let me run/);
  });

  test("what was open long ago is not listed among the blockers", async () => {
    const { sandbox, transcript } = session(host);
    transcript.turn("Look.", "The warehouse importer is still waiting on vendor credentials.");
    routineWork(transcript, 12);
    transcript.turn("Look again.", "The billing exporter is still waiting on schema review.");
    routineWork(transcript, 1, 12);
    const { stdout } = await sandbox.run(["show", transcript.path, "--state"]);
    expect(stdout).toMatch(
      /## Session Decisions[^#]*warehouse importer[^#]*## Constraints and Blockers[^#]*billing exporter/,
    );
  });

  test("requests that were dealt with are no constraints, even where there is room for them", async () => {
    const { sandbox, transcript } = session(host);
    transcript.turn("Never touch the kafka consumer.", "Understood.");
    routineWork(transcript, 3);
    const { stdout } = await sandbox.run(["show", transcript.path, "--state"]);
    expect(stdout).toMatch(/## Session Decisions[^#]*User: "rename the cache1 module/);
    expect(stdout).toMatch(/## Constraints and Blockers[^#]*Never touch the kafka consumer/);
    expect(stdout).toMatch(/## Current Phase[^#]*last request, answered\) "rename the router2 module/);
  });

  test.each([
    [
      "You're right, I misread it: the nightly import",
      "The nightly import stalls because the proxy drops idle sockets.",
    ],
    [
      "ご指摘の通りです。夜間の取り込みが止まる原因はプロキシではありません。",
      "夜間の取り込みが止まる原因は、プロキシが接続を切るためです。",
    ],
  ])("a finding that the agent took back gives way to others: %s", async (admission, finding) => {
    const shown = async (reply) => {
      const { sandbox, transcript } = session(host, SMALL);
      findings(transcript, 60);
      transcript.turn("why does it stall?", finding).turn("are you sure?", reply);
      routineWork(transcript, 2);
      return (await sandbox.compact(transcript)).text.includes(finding);
    };
    expect(await shown("Yes.")).toBe(true);
    expect(await shown(`${admission} stalls whatever the proxy does with sockets.`)).toBe(false);
  });

  test("a finding is not shown without the But that follows it", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    findings(transcript, 60);
    const finding =
      "The library reads init.defaultBranch from the global config, because `ConfigScoped` merges every scope.";
    transcript.turn("is there a setting?", `${finding} But it is so for new ones.`);
    routineWork(transcript, 2);
    expect((await sandbox.compact(transcript)).text).toContain("merges every scope. But it is so for new ones.");
  });

  test("a pasted review leaves room for what the agent found, and for the rule after it", async () => {
    const { sandbox, transcript } = session(host, { COMPACT_PLUS_BRIEFING_CHARS: "10000" });
    for (const round of [1, 2, 3]) {
      const remarks = Array.from(
        { length: 30 },
        (_, n) => `Chapter ${round}${n} must only cite sources that are public.`,
      );
      transcript.turn(["Here is the review.", ...remarks, `Drafts stay in folder d${round}.`].join("\n"), "Done.");
    }
    findings(transcript, 60);
    const { record, text } = await sandbox.compact(transcript);
    expect(record).toContain("Drafts stay in folder d1.");
    expect(text.match(/must only cite/g).length).toBeLessThan(text.match(/ guards /g).length);
  });

  test("a brief that was sent twice, with a change, is quoted once", async () => {
    const { sandbox, transcript } = session(host);
    const brief = [
      "Never push to the release branch.",
      ...THINGS.map((thing) => `The ${thing} is described. `.repeat(6)),
    ];
    transcript
      .turn(brief.join("\n"))
      .turn([...brief, "Start now."].join("\n"))
      .turn("thanks");
    expect((await sandbox.compact(transcript)).text.match(/Never push to the release/g)).toHaveLength(1);
  });

  test("the agent's last words stand in the state once", async () => {
    const { sandbox, transcript } = session(host);
    transcript.turn("Look.", "The billing exporter is still waiting on schema review.");
    const { stdout } = await sandbox.run(["show", transcript.path, "--state"]);
    expect(stdout.match(/billing exporter/g)).toHaveLength(1);
  });

  test("a table's rows read as a list under their header", async () => {
    const { sandbox, transcript } = session(host);
    const options =
      "| Store | Durable | Verdict |\n|---|---|---|\n| Redis | no | rejected, since carts must outlive a restart |";
    transcript.turn("compare", options).turn("thanks", "Anything else.");
    const { record } = await sandbox.compact(transcript);
    expect(record).toContain(
      "] Store | Durable | Verdict: • Redis | no | rejected, since carts must outlive a restart\n",
    );
  });

  test("a Japanese announcement between two calls is no conclusion, while the finding before it is", async () => {
    const { sandbox, transcript } = session(host);
    transcript
      .user("直して")
      .agent("在庫の集計は夜間バッチの締め時刻に依存しています。設定ファイルの締め時刻を修正します。");
    transcript.shell("ls").agent("終わりました。");
    const { record } = await sandbox.compact(transcript);
    expect(record).toContain("締め時刻に依存しています。");
    expect(record).not.toContain("修正します");
  });

  test("a recommendation comes with the option that it names", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const advice = "I'd lean toward option 2, because the queue must never lose job7 when broker9 fails.";
    transcript.turn("how?", `1. Keep it as it is for a while\n2. Use an outbox\n\n${advice}`);
    findings(transcript, 80);
    const { text } = await sandbox.compact(transcript);
    expect(text).toContain(`2. Use an outbox ${advice}`);
    expect(text).not.toContain("Keep it as it is");
  });

  test("an item that names an option keeps the line that makes it a ban", async () => {
    const { sandbox, transcript } = session(host, SMALL);
    const item = "Drop table7 before option 2 is deployed, because job9 would fail without it.";
    transcript.turn("how?", `1. Wait\n2. Use an outbox\n\nDo NOT do any of these:\n- ${item}`);
    findings(transcript, 80);
    expect((await sandbox.compact(transcript)).text).toContain(`Do NOT do any of these: • ${item}`);
  });

  test("a passage is not shown under the heading of another part", async () => {
    const { sandbox, transcript } = session(host);
    const report = [
      "## Injection",
      "The metric name reaches the query unescaped, but only after a login.",
      "## Traversal",
      "Let me check the rest of the ingestion code and its callers before I go on with this part of the review.",
      "Anyone on the bus can reach it, because no login guards the ingestion path.",
    ];
    const { record } = await sandbox.compact(transcript.turn("audit", report.join("\n\n")));
    expect(record).toContain("only after a login. Traversal: … Anyone on the bus");
  });

  test("a short session gives a short briefing with all ten sections", async () => {
    const { sandbox, transcript } = session(host);
    const { text, state } = await sandbox.compact(transcript.turn("Add a health check."));
    expect(state.match(/^## /gm)).toHaveLength(10);
    expect(text.length).toBeLessThan(2000);
  });
});

test("Codex, which keeps recent prompts by itself, is not given the routine ones again", async () => {
  const wordsOn = async (host) => {
    const { sandbox, transcript } = session(host);
    routineWork(transcript, 5);
    return userWords((await sandbox.compact(transcript)).record);
  };
  expect(await wordsOn("claude")).toContain("rename the router2 module");
  expect(await wordsOn("codex")).not.toContain("rename the router2 module");
});

test("a refused edit is named by its file, however deep that lies", async () => {
  const { sandbox, transcript } = session("claude");
  const refusal = "The user doesn't want to proceed with this tool use. Instead, the user said:\nnot that one";
  transcript.user("Go.").tool("Edit", { file_path: `/${"folder/".repeat(12)}ledger.ts` }, refusal, { error: true });
  expect((await sandbox.compact(transcript)).record).toContain('(refusing Edit …/ledger.ts) "not that one"');
});

test("a ban outlasts many answers to questions of the moment", async () => {
  const { sandbox, transcript } = session("claude", SMALL);
  transcript.turn("Start.").user("Never force a push.").shell("git push --force-with-lease --dry-run").endTurn();
  for (let index = 0; index < 80; index++) {
    const [question, answer] = [`Title for part ${index}?`, `Name it after ${THINGS[index % 12]}${index}`];
    transcript
      .user(`part ${index}`)
      .tool("AskUserQuestion", { questions: [{ question }] }, `"${question}"="${answer}"`);
    transcript.agent(`${answer}: done for part ${index}.`).endTurn();
  }
  expect((await sandbox.compact(transcript)).record).toContain("Never force a push.");
});
