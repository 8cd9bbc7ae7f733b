import { expect, test } from "vitest";
import { sentences } from "../../src/text/segment.ts";

test.each([
  [["直しました。", "「保存」は二回押せます。"]],
  [["規則は「本番に触らない。確認は手元で行う。」です。", "守ります。"]],
  [["Run `a. b` first. ", "then e.g. the rest."]],
])("%j are whole sentences", (whole) => {
  expect(sentences(whole.join(""))).toEqual(whole);
});
